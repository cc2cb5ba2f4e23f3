import numpy as np
import pytest

import iris_rna as iris
from iris_rna.analysis.planting import plantable_helices
from iris_rna.analysis.simulation import reads_from_sites
from iris_rna.formats.structures import read_structure
from iris_rna.methods.maxent.proportions import estimate_proportions
from iris_rna.model.helix_list import list_helices
from iris_rna.model.read_model import ReadModel
from iris_rna.model.structure import pairs_from_dot_bracket, stem_pairs
from iris_rna.report import result_files
from iris_rna.run.example import CONFORMATIONS, U2

STRAND, PARTNER = "GCAGUCCGAUGC", "GCAUCGGACUGC"


def with_partners(*starts):
    """A strand at base 30, and a helix for each of its partners."""
    bases = ["A"] * (max(starts) + 50)
    for start, strand in ((30, STRAND), *((start, PARTNER) for start in starts)):
        bases[start : start + 12] = strand
    return iris.Rna("rivals", "".join(bases)), [stem_pairs(30, s + 11, 12) for s in starts]


def reads_on(rna, helices, counts, seed=0):
    random = np.random.default_rng(seed)
    parts = zip(helices, counts, strict=True)
    return np.vstack([reads_from_sites(h, None, n, len(rna), 25, random) for h, n in parts])


@pytest.mark.parametrize("counts", [(300, 100), (100, 300), (300, 200, 100)])
def test_states_follow_from_switches_and_probabilities_from_proportions(counts):
    rna, helices = with_partners(*(120, 200, 280)[: len(counts)])
    ensemble = iris.predict(rna, reads_on(rna, helices, counts))
    shares = np.array(counts) / sum(counts)
    proportions = [state.proportion for state in ensemble.structures]
    assert proportions == pytest.approx(sorted(shares, reverse=True), abs=0.05)
    found = [ensemble.pair_probabilities.at(helix[2:-2]).mean() for helix in helices]
    assert sorted(found, reverse=True) == pytest.approx(proportions, abs=0.01)
    for switch in ensemble.switches:
        assert switch.stability > 0.95
        assert tuple(sorted(switch.groups)) in {each.groups for each in ensemble.conflicts}
        assert [h.probability for h in switch.helices] == pytest.approx(
            switch.proportions, abs=0.05
        )


def test_a_switch_may_span_domains():
    rna, helices = with_partners(120, 2500)
    ensemble = iris.predict(rna, reads_on(rna, helices, (300, 100)))
    (switch,) = ensemble.long_range_switches
    assert not any(domain.switches for domain in ensemble.domains)
    assert switch.proportions == pytest.approx((0.75, 0.25), abs=0.05)
    for state, helix in zip(ensemble.structures, helices, strict=True):
        assert state.pairs[:12].tolist() == helix.tolist()
        assert ensemble.pair_probabilities.at(helix).mean() == pytest.approx(state.proportion, 0.05)


@pytest.mark.parametrize(
    ("starts", "counts"),
    [((120, 2500), (100, 300)), ((1200, 2500), (300, 100)), ((120, 2500), (300, 100))],
)
@pytest.mark.parametrize("k", [None, 2])
def test_each_side_of_a_switch_between_domains_is_in_the_state_that_it_names(
    tmp_path, starts, counts, k
):
    rna, helices = with_partners(*starts)
    iris.predict(rna, reads_on(rna, helices, counts), k=k).save(tmp_path / "ensemble.json")
    ensemble = iris.Ensemble.load(tmp_path / "ensemble.json")
    (switch,) = ensemble.long_range_switches
    held_by = {stem: each.states for each in list_helices(ensemble) for stem in each.stems}
    for helix, letter, share in zip(switch.helices, switch.states, switch.proportions, strict=True):
        state = ensemble.structures["AB".index(letter)]
        assert {*map(tuple, helix.pairs)} <= {*map(tuple, state.pairs)}
        assert (held_by[helix], state.proportion) == (letter, share)
    files = result_files(ensemble, page=k is None)
    assert b"state_B" in files["states.bp"]


def test_overlapping_arms_give_no_impossible_pair():
    rna = iris.Rna("palindrome", "A" * 50 + "GC" * 20 + "A" * 60)
    (group,) = iris.predict(rna, [[50, 90, 52, 84]] * 50).groups
    first, second = group.hybrid.split("&")
    assert group.left.start + first.rfind("(") + 3 < group.right.start + second.find(")")


def test_a_contact_is_a_conflict_and_no_switch():
    rna, (helix,) = with_partners(120)
    rna = iris.Rna("contact", rna.sequence + "C" * 150)
    ensemble = iris.predict(rna, reads_on(rna, [helix, np.array([[36, 250]])], (300, 200)))
    assert [(g.kind, g.is_significant) for g in ensemble.groups[:2]] == [
        ("duplex", True),
        ("contact", True),
    ]
    assert [conflict.groups for conflict in ensemble.conflicts] == [(1, 2)]
    (state,) = ensemble.structures
    assert state.interval == (0.5, 1.0)


def test_a_few_reads_make_no_switch_and_bound_the_state_that_was_missed():
    rna, helices = with_partners(120, 200)
    (state,) = iris.predict(rna, reads_on(rna, helices, (2000, 5))).structures
    assert 0.7 < state.interval[0] < 0.95


def test_the_seed_changes_only_the_samples_that_are_drawn():
    reads = iris.simulate(CONFORMATIONS, (0.7, 0.3))
    one, other = (iris.predict(U2, reads, seed=seed) for seed in (0, 1))
    assert one.switches
    assert (one.structures, one.switches, one.groups) == (
        other.structures,
        other.switches,
        other.groups,
    )
    assert one.domains[0].candidates != other.domains[0].candidates


def test_halves_of_the_reads_find_the_same_switch():
    reads = iris.simulate(CONFORMATIONS, (0.7, 0.3), iris.Experiment(reads=4000))
    one, other = (iris.predict(U2, reads[first::2]) for first in range(2))
    assert one.switches[0].proportions == pytest.approx(other.switches[0].proportions, abs=0.1)
    sure = one.pair_probabilities.at_least(0.9).pairs
    assert other.pair_probabilities.at(sure).min() > 0.5


@pytest.mark.parametrize("seed", range(4))
def test_stripes_and_silent_helices_make_no_second_state(seed):
    experiment = iris.Experiment(reads=3000, stripes=0.3, silent=0.4)
    ensemble = iris.predict(U2, iris.simulate(CONFORMATIONS[:1], None, experiment, seed=seed))
    assert len(ensemble.structures) == 1


def test_intervals_hold_nine_times_in_ten():
    random, model, held = np.random.default_rng(0), ReadModel(), []
    for share in random.uniform(0.1, 0.9, 2000):
        rates = 300 * random.lognormal(0, model.efficiency_sd, 2) * (share, 1 - share)
        _, ((low, high), _) = estimate_proportions(np.diag(1 + random.poisson(rates)), 1, model)
        held.append(low < share < high)
    assert np.mean(held) == pytest.approx(0.9, abs=0.025)


@pytest.mark.parametrize("share", [0, 0.3])
def test_a_switch_planted_in_real_reads(data, share):
    library = iris.read_duplexes(data / "paper/reads/SNORD17.bam", data / "paper/references.fa")
    name = max(library.names, key=library.used)
    rna, reads = library.rna(name), library.duplexes(name)
    helix = plantable_helices(read_structure(data / "paper/rfam-structures.dbn", rna), reads)[0]
    case = iris.plant_switch(rna, reads, helix, share)
    assert [case.rna.sequence[base] for base in case.moved.ravel()] == [
        rna.sequence[base] for base in helix.ravel()
    ]
    proportions = [state.proportion for state in iris.predict(case.rna, case.duplexes).structures]
    assert proportions == pytest.approx([1 - share, share] if share else [1], abs=0.08)


@pytest.mark.parametrize("unit", ["CAG", "CUG"])
def test_a_repeat_is_a_hairpin_that_slips(unit):
    sequence = unit * 120
    ensemble = iris.predict(sequence)
    assert len(ensemble.structures[0].pairs) > 100
    assert any("slips" in note for note in ensemble.notes)
    pairs = pairs_from_dot_bracket(ensemble.structures[0].dot_bracket)
    reads = reads_from_sites(pairs, None, 2000, len(sequence), 25, np.random.default_rng(0))
    assert iris.predict(sequence, reads).explained_share > 0.9


@pytest.mark.parametrize("length", [290, 310, 1000])
def test_a_perfect_hairpin_of_any_length_folds_without_reads(random_rna, length):
    strand = random_rna(length).sequence
    ensemble = iris.predict(f"{strand}GAAA{strand.translate(str.maketrans('ACGU', 'UGCA'))[::-1]}")
    hairpin = stem_pairs(0, 2 * length + 3, length)
    assert ensemble.pair_probabilities.at(hairpin).mean() > 0.95
    assert len(ensemble.structures[0].pairs) >= length - 2
