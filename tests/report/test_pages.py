import re
from dataclasses import replace

import numpy as np
import pytest

from iris_rna import Ensemble, Rna, predict
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.helix_list import list_helices
from iris_rna.model.summary import FAILED, OK, SKIPPED, SummaryRow
from iris_rna.report.index import index_text
from iris_rna.store.output_folder import is_our_page
from iris_rna.store.result_folder import folder_names

SCRIPT, DASH = "</script><script>alert(1)</script>", "\N{EN DASH}"


def column(page, table, number):
    return page.locator(f"{table} tbody td:nth-child({number})").all_inner_texts()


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
    assert page.locator("figure svg").count() == 8
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    assert len(ids) == len(set(ids))


def test_the_first_screen_names_long_range_helices(visit, long_report):
    page = visit(long_report)
    assert "11-16 / 881-886 (7 reads" in page.inner_text("#long-range").replace(DASH, "-")
    assert page.locator("#long-range").bounding_box()["y"] < 400


def test_the_first_screen_names_a_large_group_that_no_state_explains(visit, saved):
    arms = np.repeat([(0, 25, 60, 85), (100, 125, 160, 185)], (100, 300), axis=0)
    arms += np.random.default_rng(0).integers(0, 5, arms.shape)
    ensemble = predict(Rna("unpaired", "A" * 220), Duplexes(arms))
    largest = max(ensemble.groups, key=lambda group: group.reads)
    assert f"The largest is {largest.left}/{largest.right} (300 reads)" in repr(ensemble)
    page = visit(saved(ensemble))
    assert "100% of the reads are in groups that it does not" in page.inner_text("#answer h2")
    assert re.findall(r"\((\d+) reads", page.inner_text("#unexplained")) == ["300", "100"]
    page.click("#unexplained .chip")
    assert page.inner_text("#groups .marked td >> nth=0") == str(largest.number)


def test_reads_that_fit_both_sides_of_a_switch_are_said_to(visit, saved, two_states):
    (domain,) = two_states.domains
    switches = (replace(domain.switches[0], shared_reads=483),)
    page = visit(saved(replace(two_states, domains=(replace(domain, switches=switches),))))
    assert "483 of these reads fit both" in page.inner_text("#answer")


def test_copying_and_sorting(visit, report, two_states):
    page = visit(report)
    page.get_by_text("Copy state B").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == two_states.structures[1].dot_bracket
    reads = sorted(each.helix.reads for each in list_helices(two_states))
    for expected in (reads, reads[::-1]):
        page.locator("#helices th").get_by_text("Reads", exact=True).click()
        assert column(page, "#helices", 7) == [f"{count:,}" for count in expected]


@pytest.mark.parametrize(
    "dot_bracket", [".", "." * 130, "()", "(())(())", "((((..[[[..))))....]]]"]
)
def test_odd_structures_are_drawn(visit, saved, bare, dot_bracket):
    page = visit(saved(bare(dot_bracket)))
    assert page.locator(".structure .letter").count() == len(dot_bracket)
    assert not re.search("NaN|undefined|Infinity", page.inner_html("#explore"))


def test_released_results_get_a_working_page(visit, saved, released):
    for path in sorted((released / "format-1").iterdir()):
        ensemble = Ensemble.load(path)
        page = visit(saved(ensemble), "range=1-150")
        assert page.locator("#explore .canvas svg").count() == 6
        assert page.locator("#helices tbody tr").count() > 0


@pytest.mark.parametrize("name", [SCRIPT, "../../x", '"><img src=x onerror=alert(1)> $a^$'])
def test_a_name_stays_text(visit, saved, bare, tmp_path, name):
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
    assert name in page.text_content(".arcs svg")
    page.get_by_role("link", name="All RNAs").click()
    page.wait_for_url((tmp_path / "index.html").as_uri())


def test_the_index_sorts_and_searches_rows_that_it_does_not_show(visit, tmp_path):
    rows = [SummaryRow(f"gene{n}", 100 + n, n % 90, SKIPPED, note="few reads") for n in range(1200)]
    rows.append(SummaryRow("U2", 187, 2500, OK, (0.7, 0.3), 0.9, 1, "U2"))
    (tmp_path / "index.html").write_text(index_text(rows))
    assert is_our_page(tmp_path / "index.html")
    page = visit(tmp_path / "index.html")
    assert page.inner_text("#rnas-count span") == "Showing 500 of 1,201"
    assert page.inner_text("#rnas tbody tr >> nth=0").split()[:3] == ["U2", "187", "2,500"]
    page.click("#rnas-count button")
    assert page.locator("#rnas tbody tr").count() == 1000
    for _ in range(2):
        page.get_by_role("button", name="Length").click()
    assert column(page, "#rnas", 2)[:2] == ["1,299", "1,298"]
    page.fill("#search", "GENE1170")
    assert column(page, "#rnas", 1) == ["gene1170"]
    page.fill("#search", "u2")
    (tmp_path / "U2").mkdir()
    (tmp_path / "U2" / "report.html").write_text("<h1>U2</h1>")
    page.click("#rnas a")
    for leave in (page.go_back, page.reload):
        leave()
        assert (page.input_value("#search"), column(page, "#rnas", 1)) == ("u2", ["U2"])


def test_an_index_without_pages_links_to_none():
    rows = [SummaryRow("U2", 187, 2500, OK, (1.0,), 0.9, 1, "U2")]
    assert "U2/report.html" in index_text(rows)
