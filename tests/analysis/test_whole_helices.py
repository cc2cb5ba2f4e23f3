from dataclasses import replace

import pytest

from iris_rna import Duplexes, Ensemble, IrisError
from iris_rna.analysis.assemble import ensemble_fields
from iris_rna.model.helix_list import list_helices
from iris_rna.model.rna import Span
from iris_rna.model.settings import BODY_TEMPERATURE
from iris_rna.model.solution import DomainSolution, DomainState, Solution
from iris_rna.model.structure import PairProbabilities, pairs_from_dot_bracket, stem_pairs

BULGED = "((((.((((......((((....))))))))..))))"
FIRST_STEM_ALONE = "((((" + "." * 29 + "))))"
# Over the two outer stems, over the outermost alone, and over the second alone.
READS = Duplexes([(0, 10, 26, 37), (0, 4, 33, 37), (5, 9, 27, 31)], [10, 3, 2])


def assembled(domains, between=None):
    length = domains[-1].span.end
    states = [state for domain in domains for state in domain.states]
    probabilities = PairProbabilities.of_mixture(
        [state.pairs for state in states], [state.proportion for state in states]
    )
    solution = Solution(domains, probabilities, [between or DomainState(stem_pairs(0, 0, 0))])
    fields = ensemble_fields("A" * length, solution, READS, BODY_TEMPERATURE)
    return Ensemble(rna="x", sequence="A" * length, method="maxent", **fields)


def folded(*dot_brackets):
    share = 1 / len(dot_brackets)
    states = [DomainState(pairs_from_dot_bracket(each), (), share) for each in dot_brackets]
    return assembled([DomainSolution(Span(0, len(BULGED)), states)])


def test_a_helix_runs_across_small_bulges_and_counts_a_read_once(tmp_path):
    folded(BULGED).save(tmp_path / "ensemble.json")
    ensemble = Ensemble.load(tmp_path / "ensemble.json")
    assert [len(helix.left) for helix in ensemble.helices] == [4, 4, 4]
    whole, beyond_a_large_bulge = list_helices(ensemble)
    assert (whole.helix.left, whole.helix.right, whole.size) == (Span(0, 9), Span(27, 37), 8)
    assert [stem.reads for stem in whole.stems] == [13, 12]
    assert whole.helix.reads == 15
    assert beyond_a_large_bulge.helix == ensemble.helices[2]


def test_stems_of_different_states_stay_apart():
    assert [each.states for each in list_helices(folded(BULGED, FIRST_STEM_ALONE))] == [
        "AB",
        "A",
        "A",
    ]


def test_a_whole_helix_must_be_made_of_listed_ones(tmp_path):
    ensemble = folded(BULGED)
    replace(ensemble, helices=ensemble.helices[1:]).save(tmp_path / "ensemble.json")
    with pytest.raises(IrisError, match="bulged helices"):
        Ensemble.load(tmp_path / "ensemble.json")


def test_a_later_state_keeps_its_helix_where_a_distant_one_needs_the_bases():
    first, second, distant = stem_pairs(0, 15, 4), stem_pairs(0, 30, 4), stem_pairs(27, 70, 4)
    domains = [
        DomainSolution(Span(0, 40), [DomainState(first, (), 0.6), DomainState(second, (), 0.4)]),
        DomainSolution(Span(40, 80), [DomainState(first[:0])]),
    ]
    a, b = assembled(domains, DomainState(distant)).structures
    assert a.pairs.tolist() == first.tolist() + distant.tolist()
    assert b.pairs.tolist() == second.tolist()
