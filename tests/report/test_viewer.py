"""Ranges, marks, the address and the keyboard, in Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from iris_rna.model.helix_list import all_helices, list_helices
from iris_rna.report import palette

ROWS_WITHOUT_A_MARK = """() => [...document.querySelectorAll("table[data-figure] tbody tr")].filter(
  (row) => !document.querySelector(
    `#${row.closest("table").dataset.figure} [data-mark="${row.dataset.mark}"]`,
  ),
).map((row) => row.textContent)"""


def type_range(page, text):
    page.fill("#range", text)
    page.press("#range", "Enter")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def marks(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(each => each.dataset.mark)")


def test_a_typed_range_shows_what_crosses_a_domain_border(visit, long_report, long_rna):
    border = long_rna.domains[1].span.start
    start, end = border - 80, border + 80
    page = visit(long_report)
    type_range(page, f"{start + 1:,} \N{EN DASH} {end:,}")
    for kind in ("arcs", "structure", "reads", "contacts", "probabilities"):
        assert f"bases {start + 1}\N{EN DASH}{end}" in page.text_content(f".{kind} svg")
    letters = page.locator(".structure .letter").all_text_contents()
    assert "".join(letters[:160]) == long_rna.sequence[start:end]

    reads = long_rna.duplexes
    here = ((reads.arms[:, ::2] < end) & (reads.arms[:, 1::2] > start)).sum(axis=1)
    both, one = reads[here == 2].total, reads[here == 1].total
    assert both * one
    summary = page.inner_text("#range-summary")
    assert "domains 1 to 2" in summary
    assert re.findall(r": ([\d,]+)", summary) == [f"{both:,}", f"{one:,}"]
    assert marks(page, "#helices tbody tr") == [
        f"helix-{each.number}"
        for each in list_helices(long_rna)
        if any(s.start < end and s.end > start for s in (each.helix.left, each.helix.right))
    ]


def test_a_range_shows_its_distant_helices_and_partners(visit, long_report):
    page = visit(long_report, "range=1-100")
    assert "881\N{EN DASH}886" in page.inner_text("#helices")
    assert "883" in page.locator(".arcs text").all_text_contents()
    assert "U3" in page.inner_text("#partners")
    type_range(page, "500")
    assert page.input_value("#range") == "400-600"
    assert "U3" not in page.inner_text("#partners")


@pytest.mark.parametrize("text", ["5000-6000", "0-0", "stem loop", "<b>1</b>"])
def test_a_bad_range_is_refused_in_words(visit, long_report, text):
    page = visit(long_report, "range=1-100")
    type_range(page, text)
    assert text in page.inner_text("#range-error")
    assert page.url.endswith("#range=1-100")
    page = visit(long_report, f"range={text}&mark={text}&colour={text}&sort-helices={text}")
    assert (page.input_value("#range"), page.is_visible("#range-error")) == ("1-900", True)


def test_dragging_chooses_the_range(visit, long_report):
    page = visit(long_report, "at=explore")
    start, end = (centre(page.locator(f".overview text:text-is('{n}')")) for n in (200, 600))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    first, last = map(int, page.input_value("#range").split("-"))
    assert (first, last) == pytest.approx((200, 600), abs=2)
    assert "mark=" not in page.url


@pytest.mark.parametrize("view", ["", "range=1-100", "range=420-480", "range=12-12"])
def test_every_row_has_its_mark(visit, long_report, long_rna, view):
    page = visit(long_report, f"rows-helices=9999&rows-groups=9999&{view}")
    assert page.evaluate(ROWS_WITHOUT_A_MARK) == []
    if not view:
        assert len(marks(page, ":is(#helices, #ruled-out) tbody tr")) == len(all_helices(long_rna))
        assert len(marks(page, "#groups tbody tr")) == len(long_rna.groups)


@pytest.mark.parametrize(("table", "figure"), [("helices", "arcs"), ("groups", "reads")])
def test_a_row_and_its_mark_are_brought_into_view(visit, long_report, table, figure):
    page = visit(long_report)
    page.locator(f"#{table} tbody tr").last.click()
    for _ in range(2):
        expect(page.locator(f"#{table} .marked")).to_be_in_viewport()
        boxes = [each.bounding_box() for each in page.locator(f".{figure} .marked").all()]
        assert any(0 < box["y"] < 800 - box["height"] for box in boxes)
        page = visit(long_report, page.url.partition("#")[2])


def test_pointing_at_a_helix_describes_it_and_a_click_finds_its_row(visit, report, two_states):
    listed = [each for each in list_helices(two_states) if "A" in each.states][-1]
    helix, mark = listed.helix, f"helix-{listed.number}"
    page = visit(report, "at=figure-structure")
    base = helix.left.start
    page.mouse.move(*centre(page.locator(".structure .letter").nth(base)))
    tip = page.inner_text("#tip").replace("\N{EN DASH}", "-")
    assert f"Base {base + 1} ({two_states.sequence[base]}), paired with {helix.right.end}" in tip
    for words in (helix.left, f"Probability: {helix.probability:.2f}", f"Reads: {helix.reads:,}"):
        assert str(words) in tip
    for view in (".arcs", ".structure", ".contacts", ".probabilities", "#helices"):
        assert set(marks(page, f"{view} .marked")) == {mark}
    page.mouse.down()
    page.mouse.up()
    page.get_by_text("Show in table").click()
    expect(page.locator("#helices .marked")).to_be_in_viewport()
    page.keyboard.press("Escape")
    assert page.locator(".marked").count() == 0


def shown(page):
    return (
        page.input_value("#range"),
        page.input_value("#colour"),
        page.get_attribute(".arcs .canvas", "aria-label"),
        marks(page, "#helices tbody tr"),
        page.inner_text("#picked"),
        page.locator("details[open]").count(),
    )


def test_back_reload_and_a_link_show_the_same_view(visit, long_report, long_rna):
    page = visit(long_report)
    views = [shown(page)]
    for step in (
        lambda: page.click("#domain-list summary"),
        lambda: page.click("#domains [data-mark=domain-2]"),
        lambda: page.select_option("#colour", "reads"),
        lambda: page.click("#helices th >> text=Pairs"),
        lambda: page.click("#helices tbody tr >> nth=-1"),
    ):
        step()
        assert shown(page) != views[-1]
        views.append(shown(page))
    assert views[-1][:2] == (str(long_rna.domains[1].span), "reads")
    link = page.url.partition("#")[2]
    page.reload()
    assert shown(page) == views[-1]
    for view in views[-2::-1]:
        page.go_back()
        assert shown(page) == view
    assert shown(visit(long_report, link)) == views[-1]


def test_helices_are_picked_by_keyboard(visit, report):
    page = visit(report)
    page.focus(".arcs .canvas")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.url.endswith("mark=helix-2")
    page.focus("#helices th button >> nth=-1")
    for key in ("Tab", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert set(marks(page, ".arcs .marked")) == {"helix-3"}
    assert page.inner_text("#picked").startswith("Helix: 3")


def test_a_drawing_keeps_its_labels_and_zooms_onto_bases(visit, saved, bare):
    crowded = "((((" + "((((((...))))((((...))))((((...)))))).." * 40 + "))))"
    page = visit(saved(bare(crowded)), "at=figure-structure")
    labels = page.locator(".structure .position").all_text_contents()
    numbers = [int(each.replace(",", "")) for each in labels[2:]]
    assert numbers == list(range(numbers[0], len(crowded), numbers[0]))
    assert page.locator(".structure .letter").count() == 0
    for _ in range(3):
        page.click(".structure [data-zoom='2']")
    frame = page.locator(".structure .canvas").bounding_box()
    places = np.array(
        page.eval_on_selector_all(
            ".structure .letter",
            "all => all.map(each => each.getBoundingClientRect())"
            ".map(box => [box.x + box.width / 2, box.y + box.height / 2])",
        )
    )
    places -= (frame["x"], frame["y"])
    assert ((places > 0) & (places < (frame["width"], frame["height"]))).all(axis=1).sum() > 20


def test_no_two_bases_of_a_drawing_cover_each_other(visit, long_report):
    page = visit(long_report)
    for first, last in ((1, 900), (200, 700), (430, 520)):
        layouts = page.evaluate(
            """([first, last]) => {
              const range = new Stretch(first, last);
              return range.states.map(({ pairs }) =>
                layOut(first, last, nestedOf(range.inside(pairs))).map(({ x, y }) => [x, y]));
            }""",
            [first, last],
        )
        for places in layouts:
            assert len(places) == last - first + 1
            assert pdist(places).min() > 0.8


def test_the_contact_map_counts_whole_reads(visit, report, two_states):
    page = visit(report, "at=figure-contacts")
    assert "Reads per cell of 5 \N{MULTIPLICATION SIGN} 5 nt" in page.text_content(".contacts svg")
    reads = two_states.duplexes
    cells, rows = np.unique(reads.centres // 5, axis=0, return_inverse=True)
    counts = np.bincount(rows, reads.counts).astype(int)
    i, j = 5 * cells[counts.argmax()] + 3
    ticks = page.locator(".contacts text:text-is('100')")
    ones = page.locator(".contacts text:text-is('1')")
    (_, top), (_, low), (left, _), (right, _) = (
        centre(each.nth(n)) for n in (0, 1) for each in (ones, ticks)
    )
    page.mouse.move(left + (right - left) * (i - 1) / 99, top + (low - top) * (j - 1) / 99)
    assert f": {counts.max()} reads" in page.inner_text("#tip")


def test_a_state_keeps_its_colour(visit, report):
    page = visit(report)
    for kind in ("arcs", "structure", "contacts", "landscape"):
        svg = page.inner_html(f".{kind} svg")
        assert all(colour in svg for colour in palette.DISTINCT[:2])
    for kind in ("reads", "reactivity"):
        svg = page.inner_html(f".{kind} svg")
        assert not any(colour in svg for colour in palette.DISTINCT[:2])
