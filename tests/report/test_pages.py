from dataclasses import replace
from xml.etree import ElementTree

import pytest
from PIL import Image

from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.summary import FAILED, OK, SKIPPED, SummaryRow
from iris_rna.report import result_files
from iris_rna.report.index import index_text
from iris_rna.store.output_folder import is_our_page
from iris_rna.store.result_folder import folder_names

SCRIPT = "<script>alert(1)</script>"


def saved(ensemble, folder):
    folder.mkdir(exist_ok=True)
    (path := folder / "report.html").write_bytes(result_files(ensemble)["report.html"])
    assert is_our_page(path)
    return path


@pytest.fixture(scope="module")
def report(two_states, tmp_path_factory):
    return saved(two_states, tmp_path_factory.mktemp("report"))


def column(page, table, number):
    return page.locator(f"{table} tbody td:nth-child({number})").all_inner_texts()


def downloaded(page, figure, file_format):
    with page.expect_download() as download:
        page.click(f"[data-name={figure}] [data-download={file_format}]")
    assert download.value.suggested_filename == f"{figure}.{file_format}"
    return download.value.path()


def test_the_answer_comes_first(visit, report, two_states):
    page = visit(report)
    answer = page.locator("section").first.inner_text()
    assert answer.startswith("2 states")
    for state in two_states.structures:
        assert f"{state.proportion:.0%}" in answer
        assert "{:.0%} to {:.0%}".format(*state.interval) in answer
    assert "These helices compete" in answer
    assert f"{two_states.reads.used:,} usable reads" in answer
    assert "12,000" in page.inner_text("#reads")
    assert page.locator("figure svg").count() == 7
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    assert len(ids) == len(set(ids))


def test_pointing_at_a_helix_describes_it_and_marks_it_everywhere(visit, report, two_states):
    helix = max(two_states.switches[0].helices, key=lambda helix: helix.reads)
    number = two_states.helices.index(helix) + 1
    page = visit(report)
    shape = page.locator(f".structure [data-helix='{number}']").first
    shape.hover()
    tip = page.inner_text("#tip").replace("\N{EN DASH}", "-")
    assert f"{helix.left} / {helix.right}" in tip
    assert f"Probability: {helix.probability:.2f}" in tip
    assert f"Reads: {helix.reads:,}" in tip
    for view in ("arcs", "structure", "reads", "support", "probabilities", "helices"):
        marked = page.locator(f".{view} .marked").all()
        assert {each.get_attribute("data-helix") for each in marked} == {str(number)}
    page.hover("h1")
    assert page.locator(".marked").count() == 0
    assert page.is_hidden("#tip")
    shape.click()
    page.hover("h1")
    assert page.locator(".arcs .marked").count() == 1


def test_copying_and_sorting(visit, report, two_states):
    page = visit(report)
    page.get_by_label("Copy state B").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == two_states.structures[1].dot_bracket
    reads = sorted(helix.reads for helix in two_states.helices)
    for expected in (reads, reads[::-1]):
        page.locator(".helices th").get_by_text("Reads", exact=True).click()
        assert column(page, ".helices", 7) == [f"{count:,}" for count in expected]


def test_a_download_is_the_figure_as_shown(visit, report):
    page = visit(report)
    page.select_option(".arcs select", "support")
    assert page.locator(".structure .layer-support").first.is_visible()
    assert page.locator(".structure .layer-state").first.is_hidden()
    svg = ElementTree.parse(downloaded(page, "arcs", "svg")).getroot()
    words = "".join(svg.itertext())
    assert "Read support" in words
    assert "Only in A" not in words
    assert not svg.findall(".//{*}polygon")
    with Image.open(downloaded(page, "support", "png")) as png:
        assert png.width == 1410
        assert len(png.getcolors(2**24)) > 20


def test_a_long_rna_leads_from_the_overview_to_each_domain(visit, long_rna, tmp_path):
    page = visit(saved(long_rna, tmp_path))
    assert page.locator("details").count() == len(long_rna.domains) > 1
    page.hover(f"#helix-{len(long_rna.helices)}")
    assert page.locator(".overview .marked").count() == 1
    page.click("[data-domain='2']")
    page.locator("#domain-2 .structure .hotspots polygon").last.hover()
    assert "Helix" in page.inner_text("#tip")
    assert page.is_hidden("#domain-1 figure >> nth=0")
    ElementTree.parse(downloaded(page, "domain-2-structure", "svg"))


@pytest.mark.parametrize("name", [SCRIPT, "../../x", '"><img src=x onerror=alert(1)> $a^$'])
def test_a_name_stays_text(visit, bare, tmp_path, name):
    ensemble = bare(
        "(((...)))",
        name=name,
        notes=(name,),
        reads=ReadFates(5, {name: 1}),
        duplexes=Duplexes([(0, 3, 6, 9)], 5, files=[name]),
    )
    ensemble = replace(ensemble, parameters={name: name, "probe": name}, reactivity=(2.0,) * 9)
    folder = folder_names([name])[name]
    report = saved(ensemble, tmp_path / folder)
    rows = [SummaryRow.of(ensemble, folder), SummaryRow(name, 9, 0, FAILED, note=name)]
    (tmp_path / "index.html").write_text(index_text(rows))
    page = visit(tmp_path / "index.html")
    assert column(page, "#rnas", 1) == [name, name]
    page.click("#rnas a")
    page.wait_for_url(report.as_uri())
    assert page.inner_text("h1") == name
    assert page.locator("main script, main img").count() == 0


def test_the_index_sorts_and_searches_rows_that_it_does_not_show(visit, tmp_path):
    rows = [SummaryRow(f"gene{n}", 100 + n, n % 90, SKIPPED, note="few reads") for n in range(1200)]
    rows.append(SummaryRow("U2", 187, 2500, OK, (0.7, 0.3), 0.9, 1, "U2"))
    (tmp_path / "index.html").write_text(index_text(rows))
    assert is_our_page(tmp_path / "index.html")
    page = visit(tmp_path / "index.html")
    assert page.inner_text("#count") == "Showing 500 of 1,201"
    assert page.inner_text("#rnas tbody tr >> nth=0").split()[:3] == ["U2", "187", "2,500"]
    page.click("#more")
    assert page.locator("#rnas tbody tr").count() == 1000
    for _ in range(2):
        page.get_by_role("button", name="Length").click()
    assert column(page, "#rnas", 2)[:2] == ["1,299", "1,298"]
    page.fill("#search", "GENE1170")
    assert column(page, "#rnas", 1) == ["gene1170"]


def test_an_index_without_pages_links_to_none():
    rows = [SummaryRow("U2", 187, 2500, OK, (1.0,), 0.9, 1, "U2")]
    assert "U2/report.html" in index_text(rows)
