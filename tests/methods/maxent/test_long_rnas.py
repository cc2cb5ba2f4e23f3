import numpy as np
import pytest

import iris_rna as iris
from iris_rna.analysis.scores import overlap
from iris_rna.formats.ensemble_json import stored_bytes
from iris_rna.model.duplexes import Extent
from iris_rna.model.structure import PairProbabilities, pairs_from_dot_bracket
from iris_rna.run.example import CONFORMATIONS, U2

ENDS = "GCGGAUCCGUAGC", "GCUACGGAUCCGC"
MARGIN = "A" * 20


@pytest.fixture(scope="module")
def genome(random_rna):
    """Two switches 2 kb apart, at 80% and 50%, and a helix between the two ends."""
    spacer = random_rna(2000)
    (middle,) = iris.random_structures(spacer, 1)
    pieces = ["", ENDS[0], U2.sequence + spacer.sequence + U2.sequence, ENDS[1], ""]
    structures = [
        ("." * len(MARGIN)).join(["", "(" * 13, a + middle + b, ")" * 13, ""])
        for a in CONFORMATIONS
        for b in CONFORMATIONS
    ]
    experiment = iris.Experiment(reads=15_000, efficiency_sd=0)
    duplexes = iris.simulate(structures, (0.4, 0.4, 0.1, 0.1), experiment)
    return iris.Rna("genome", MARGIN.join(pieces)), duplexes


@pytest.fixture(scope="module")
def ensemble(genome):
    return iris.predict(*genome, threads=2)


def test_distant_switches_have_their_own_proportions(ensemble):
    first, second = (domain for domain in ensemble.domains if domain.switches)
    assert first.span.end < second.span.start
    assert first.structures[0].proportion == pytest.approx(0.8, abs=0.12)
    assert second.structures[0].proportion == pytest.approx(0.5, abs=0.1)


def test_the_helix_between_the_ends_is_listed(ensemble):
    helix = max(ensemble.long_range_helices, key=lambda each: each.right.end - each.left.start)
    assert helix.pairs[0].tolist() == [20, len(ensemble.sequence) - 21]
    assert helix.probability > 0.8
    assert helix.reads > 100


def test_the_printed_count_of_helices_between_domains_is_the_tables(random_rna):
    found = iris.predict(random_rna(1500, 3))
    listed = found.frame("helices")["kind"].to_list().count("long-range")
    assert listed > len(found.long_range_helices)
    assert f"; {listed} helices between domains" in str(found)


def test_reads_raise_a_far_helix_that_must_displace_long_ones(random_rna):
    middle = random_rna(3400, 1).sequence
    sequence = middle[:700] + ENDS[0] + middle[700:] + ENDS[1] + MARGIN
    structure = "." * 700 + "(" * 13 + "." * 2700 + ")" * 13 + "." * len(MARGIN)
    reads = iris.simulate([structure], experiment=iris.Experiment(reads=500))
    found = iris.predict(sequence, reads).pair_probabilities
    assert found.at(pairs_from_dot_bracket(structure)).max() > 0.5


def test_domains_tile_the_rna_and_structures_span_it(ensemble):
    borders = [edge for domain in ensemble.domains for edge in domain.span]
    assert [0, *borders[1::2]] == [*borders[::2], len(ensemble.sequence)]
    assert sum(state.proportion for state in ensemble.structures) == pytest.approx(1)
    for state in ensemble.structures:
        assert len(state.dot_bracket) == len(ensemble.sequence)
        bases = {
            "".join(sorted(ensemble.sequence[i] + ensemble.sequence[j])) for i, j in state.pairs
        }
        assert bases == {"AU", "CG", "GU"}
    assert ensemble.pair_probabilities.paired(len(ensemble.sequence)).max() <= 1 + 1e-6


def test_one_thread_gives_the_same_result(genome, ensemble):
    assert stored_bytes(iris.predict(*genome, threads=1)) == stored_bytes(ensemble)


def test_a_region_keeps_the_whole_rnas_numbering(genome):
    rna, duplexes = genome
    start = rna.sequence.rindex(U2.sequence)
    ensemble = iris.predict(rna, duplexes, region=(start + 1, start + len(U2)))
    truth = [pairs_from_dot_bracket(each) + start for each in CONFORMATIONS]
    assert (
        overlap(ensemble.pair_probabilities, PairProbabilities.of_mixture(truth, [0.5, 0.5])) > 0.8
    )
    assert ensemble.structures[0].dot_bracket.startswith("." * start)
    assert ensemble.reads.total == duplexes.total > ensemble.reads.used


def test_points_guide_the_fold_but_give_one_state():
    arms = iris.simulate(CONFORMATIONS[1:]).arms
    points = np.column_stack([arms[:, 1] - 1, arms[:, 1], arms[:, 2], arms[:, 2] + 1])
    ensemble = iris.predict(U2, iris.Duplexes(points, extent=Extent.JUNCTION_SIDES))
    assert len(ensemble.structures) == 1
    assert ensemble.parameters["as_proximity"]


def test_the_length_limit():
    with pytest.raises(iris.IrisError, match=r"limit is 50,000.*--region"):
        iris.predict("ACGU" * 12_501)
