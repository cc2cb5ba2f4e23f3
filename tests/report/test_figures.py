from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pytest
import RNA
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path
from matplotlib.text import Text
from scipy.spatial.distance import pdist, squareform

from iris_rna import Duplexes, IrisError, Rna, predict
from iris_rna.methods.paper.score import support_matrix
from iris_rna.model.duplexes import ReadFates
from iris_rna.model.structure import pair_keys
from iris_rna.report import palette, result_files
from iris_rna.report.figures import KINDS
from iris_rna.report.figures.colouring import Colouring
from iris_rna.report.figures.layout import base_places
from iris_rna.report.figures.plate import house_style
from iris_rna.report.figures.voronoi import voronoi_cells
from iris_rna.report.landscape import base_pair_distances, landscape_of, scaled_to_plane
from iris_rna.report.view import View


def label_boxes(figure):
    drawn = {}
    original = Text.draw

    def record(text, renderer):
        original(text, renderer)
        if text.get_visible() and text.get_text():
            drawn[text] = text.get_window_extent(renderer)

    with pytest.MonkeyPatch.context() as patch, house_style():
        patch.setattr(Text, "draw", record)
        FigureCanvasAgg(figure).draw()
    return [(text.get_text(), box) for text, box in drawn.items()]


def assert_legible(figure):
    labels = label_boxes(figure)
    assert labels
    page = figure.bbox.padded(0.5)
    assert [words for words, box in labels if page.count_contains(box.corners()) < 4] == []
    assert [
        (first, second)
        for (first, a), (second, b) in combinations(labels, 2)
        if a.padded(-0.5).overlaps(b.padded(-0.5))
    ] == []


@pytest.mark.parametrize("kind", KINDS)
def test_labels_neither_overlap_nor_leave_the_figure(two_states, kind):
    options = {"mutual_information": np.eye(150)[::-1]} if kind == "conservation" else {}
    assert_legible(two_states.plot(kind, **options))


@pytest.mark.parametrize(
    ("kind", "domain"),
    [("overview", None), ("arcs", None), ("support", None), ("structure", 2), ("reads", 2)],
)
def test_labels_of_a_long_rna(long_rna, kind, domain):
    assert_legible(long_rna.plot(kind, **({"domain": domain} if domain else {})))


@pytest.mark.parametrize("kind", ["arcs", "structure", "support", "landscape", "overview"])
def test_labels_of_ten_states(bare, kind):
    states = ["." * (3 * n) + "((((....))))" + "." * (30 - 3 * n) for n in range(10)]
    ensemble = bare(*states, duplexes=Duplexes([(0, 16, 22, 40)], 50))
    assert_legible(ensemble.plot(kind))


@pytest.mark.parametrize("dot_bracket", [".", "." * 130, "(())", "((((..[[[..))))....]]]"])
def test_odd_structures_still_get_figures(bare, dot_bracket, capfd):
    for kind in ("arcs", "structure", "probabilities", "landscape"):
        assert b"nan" not in bare(dot_bracket).plot(kind).to_bytes("svg").split(b"base64")[0]
    assert capfd.readouterr().err == ""


def test_figures_are_repeatable_and_leave_matplotlib_as_it_was(two_states):
    first = result_files(two_states)
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "path"}):
        assert result_files(two_states) == first
        assert matplotlib.rcParams["font.size"] == 30
    figure = two_states.plot()
    assert figure.canvas.manager is None
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert figure.to_bytes("pdf") == two_states.plot().to_bytes("pdf")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("pie", {}, "must be one of arcs"),
        ("arcs", {"domain": 2}, "no domain 2"),
        ("arcs", {"colour_by": "reactivity"}, "no reactivity to colour by"),
        ("reads", {}, "no reads"),
        ("support", {}, "no reads"),
        ("reactivity", {}, "no reactivities"),
        ("conservation", {"mutual_information": np.eye(3)}, "a 9 by 9 matrix"),
    ],
)
def test_a_figure_without_its_data_says_so(bare, kind, options, message):
    with pytest.raises(IrisError, match=message):
        bare("(((...)))").plot(kind, **options)


def test_a_landscape_needs_one_domain(long_rna):
    with pytest.raises(IrisError, match="Choose one, from 1 to"):
        long_rna.plot("landscape")


def test_beta_fits_are_drawn_only_for_scores_from_0_to_1(two_states):
    assert [len(axes.lines) for axes in two_states.plot("reactivity").axes] == [2, 2]
    unbounded = replace(two_states, reactivity=tuple(np.linspace(-0.2, 3, 150)))
    assert [len(axes.lines) for axes in unbounded.plot("reactivity").axes] == [0, 0]


def test_a_domain_is_drawn_in_the_whole_rnas_numbering(long_rna):
    figure, span = long_rna.plot("arcs", domain=2), long_rna.domains[1].span
    assert figure.axes[0].get_xlim() == (span.start + 0.5, span.end + 0.5)
    assert figure.texts[-1].get_text() == f"simulated, bases {span}: base pairs, coloured by state"


def test_a_drawing_keeps_every_position_label(bare):
    crowded = "((((" + "((((((...))))((((...))))((((...)))))).." * 40 + "))))"
    labels = {text.get_text() for text in bare(crowded).plot("structure").axes[0].texts}
    assert labels >= {f"{base:,}" for base in range(100, len(crowded), 100)}


def test_a_state_keeps_its_colour_in_the_landscape(two_states):
    marks = [line.get_mfc() for line in two_states.plot("landscape").axes[0].lines]
    assert [colour for colour in marks if colour in palette.DISTINCT[:2]][-4:] == [
        palette.distinct(state) for state in (0, 0, 1, 1)
    ]


def test_a_smoothed_value_is_not_called_reads(two_states):
    words = [text.get_text() for text in two_states.plot("support").texts]
    assert "Support, ln(1 + smoothed reads)" in words


def test_colours_tell_shared_pairs_from_a_states_own(bare):
    view = View(bare("((...))((...)).....", "((...)).....((...))"))
    colouring = Colouring.chosen(view, None)
    for state in (0, 1):
        expected = [palette.SHARED] * 2 + [palette.distinct(state)] * 2
        assert colouring.of_pairs(state).tolist() == expected


def test_support_is_the_papers_and_allows_for_thinning(two_states):
    expected = support_matrix(two_states.duplexes, 150)
    np.testing.assert_allclose(View(two_states).support, expected)
    thinned = replace(two_states, reads=ReadFates(10 * two_states.duplexes.total))
    np.testing.assert_allclose(np.expm1(View(thinned).support), 10 * np.expm1(expected))


def test_coarse_support_peaks_where_the_reads_are(bare):
    view = View(bare("." * 5000, duplexes=Duplexes([(1000, 1030, 4000, 4030)], 99)))
    assert view.support_at(np.array([(1015, 4015)])) == pytest.approx(np.log(100))
    assert view.support_at(np.array([(1100, 4015)])) == pytest.approx(0)


def test_the_reads_figure_numbers_groups_as_the_table_does():
    sites = np.array([(0, 25, 60, 85), (60, 85, 130, 155), (200, 225, 260, 285)])
    arms = sites.repeat((100, 300, 200), axis=0) + np.random.default_rng(0).integers(0, 5, (600, 4))
    figure = predict(Rna("unpaired", "A" * 400), Duplexes(arms)).plot("reads")
    cells = [text.get_text() for text in figure.texts][3:12]
    assert cells == ["3", "100", "1", "1", "300", "3", "2", "200", "none shown"]


def test_no_two_bases_of_a_drawing_cover_each_other(long_rna):
    for state in (state for domain in long_rna.domains for state in domain.structures):
        places = base_places(state.dot_bracket)
        assert pdist(np.column_stack([places.real, places.imag])).min() > 0.85


def test_distances_and_energies_agree_with_vienna(two_states):
    a, b = two_states.structures
    distances = base_pair_distances([pair_keys(a.pairs), pair_keys(b.pairs)])
    assert distances[0, 1] == RNA.bp_distance(a.dot_bracket, b.dot_bracket, RNA.BRACKETS_ANY)
    found = landscape_of(View(two_states))
    assert found.energies[found.states] == pytest.approx([a.free_energy, b.free_energy], abs=0.01)
    assert found.energies[found.minimum_energy] == found.energies.min()
    assert len(set(found.read_free)) == 100


def test_scaling_recovers_a_plane_and_cells_hold_the_nearest_ground():
    random = np.random.default_rng(0)
    distances = pdist(random.uniform(-30, 30, (40, 2)))
    places = scaled_to_plane(squareform(distances))
    np.testing.assert_allclose(pdist(places), distances, atol=0.01)
    ground = random.uniform(-50, 50, (500, 2))
    nearest = np.linalg.norm(ground[:, None] - places, axis=2).argmin(axis=1)
    for index, cell in enumerate(voronoi_cells(places, 50)):
        assert (Path(cell).contains_points(ground) == (nearest == index)).all()
