"""The pages on paper, on a phone, and as saved figures."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from iris_rna.cli.main import main
from iris_rna.model.helix_list import all_helices
from iris_rna.model.interactions import Interactions, RnaPair
from iris_rna.report.interactions_page import interactions_page

CUT_OFF = """() => [...document.querySelectorAll("td, pre, .canvas svg")]
  .filter((each) => each.getBoundingClientRect().right > document.documentElement.clientWidth)
  .map((each) => each.textContent)"""


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    assert main(["example", "--compare", "-o", str(folder)]) == 0
    return folder / "comparison.html"


@pytest.fixture(scope="module")
def network(long_rna, tmp_path_factory):
    (group,) = long_rna.partners
    pair = RnaPair(group.rnas, (900, 200), 9, 0.1, (10, 10), ((5, 5, 9),))
    found = Interactions(reads=9, samples=("a",), groups=(group,), pairs=(pair,))
    path = tmp_path_factory.mktemp("network") / "interactions.html"
    path.write_text(interactions_page(found, {}, []))
    return path


@pytest.fixture
def printed(visit):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, of Poppler, on PATH")

    def text_of(path, view=""):
        pdf = visit(path, view).pdf(format="A4")
        text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()
        return text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-").replace("\f", "")

    return text_of


def test_printing_keeps_dot_brackets_energies_and_rows(printed, report, two_states):
    text = printed(report, "figure-structure=8")
    assert "".join(re.findall(r"^ *\d+ ([ACGU]+)$", text, re.M)) == two_states.sequence
    for letter, state in zip("AB", two_states.structures, strict=True):
        lines = re.findall(rf"^ *{letter} ([][().]+)$", text, re.M)
        assert "".join(lines) == state.dot_bracket
        assert re.search(rf"{letter} +{state.proportion:.0%}.* {state.free_energy:.1f}", text)
    assert text.count("5\N{PRIME} (1)") == 2, "a zoomed drawing is printed whole"


def test_printing_opens_lists_and_shows_every_row(printed, long_report, long_rna):
    text = printed(long_report, "rows-helices=5")
    for each in all_helices(long_rna):
        helix = each.helix
        assert re.search(rf"{each.number} +{helix.left} +{helix.right} .* {helix.reads:,} ", text)
    for state in (state for domain in long_rna.domains for state in domain.structures):
        assert f"{state.free_energy:.1f}" in text


def test_printing_keeps_the_last_columns_of_a_comparison(printed, visit, comparison):
    q_value = visit(comparison).inner_text("#switches-1 td >> nth=-1")
    assert q_value in printed(comparison)


@pytest.mark.parametrize("name", ["report", "long_report", "comparison", "network"])
def test_a_phone_shows_every_cell_and_whole_figures(visit, request, name):
    page = visit(request.getfixturevalue(name), width=360)
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("name", ["comparison", "network"])
def test_the_rows_of_other_pages_have_marks_too(visit, request, name):
    page = visit(request.getfixturevalue(name))
    for table in page.locator("table").all():
        figure = page.locator(f"#{table.get_attribute('data-figure')}")
        rows = table.locator("tbody tr")
        assert figure.locator("[data-mark]").count() == rows.count()
        rows.last.locator("td").last.click()
        expect(figure.locator(".marked")).to_be_in_viewport()
        expect(rows.last).to_be_in_viewport()


def test_every_report_of_a_run_links_to_its_index(visit, comparison):
    reports = list(comparison.parent.rglob("report.html"))
    assert len(reports) == 3
    for path in reports:
        page = visit(path)
        page.get_by_role("link", name="All RNAs").click()
        assert page.inner_text("#rnas td >> nth=0") == "U2_simulated"


def downloaded(page, figure, file_format):
    with page.expect_download() as download:
        page.click(f".{figure} [data-download={file_format}]")
    return download.value.suggested_filename, download.value.path()


def test_a_saved_figure_names_its_rna_range_and_colouring(visit, report):
    page = visit(report, "range=20-120&mark=helix-3")
    page.select_option("#colour", "reads")
    name, path = downloaded(page, "arcs", "svg")
    assert name == "simulated_20-120_arcs_by_reads.svg"
    words = "".join(ElementTree.parse(path).getroot().itertext())
    assert "simulated, bases 20\N{EN DASH}120: base pairs, coloured by reads" in words
    assert "Reads behind the helix" in words
    assert "data-mark" not in path.read_text()


@pytest.mark.parametrize("figure", ["structure", "landscape"])
def test_a_png_carries_its_resolution(visit, report, figure):
    name, path = downloaded(visit(report), figure, "png")
    assert name.startswith("simulated_")
    with Image.open(path) as png:
        assert png.width == 7 * 300
        assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert len(png.getcolors(2**24)) > 20
