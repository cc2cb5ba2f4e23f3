import numpy as np
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st

import iris_rna as iris
from iris_rna.folding.constrained import minimum_energy_pairs
from iris_rna.folding.energies import boltzmann_weights, thermal_energy
from iris_rna.folding.pair_set import all_pairs
from iris_rna.formats.constraint_files import ConstraintFile
from iris_rna.methods.maxent.evidence import Evidence
from iris_rna.methods.maxent.fit import Fit
from iris_rna.model.constraints import Constraints
from iris_rna.model.read_model import ReadModel
from iris_rna.model.structure import pairs_from_dot_bracket, split_into_stems
from iris_rna.run.example import CONFORMATIONS, U2

READS = iris.simulate(CONFORMATIONS, (0.7, 0.3), iris.Experiment(efficiency_sd=0.1))


def line(length, pairs=(), unpaired=()):
    marks = np.full(length, ".")
    marks[list(unpaired)] = "x"
    for i, j in pairs:
        marks[[i, j]] = "(", ")"
    return "".join(marks)


@given(st.integers(0, 1000), st.sampled_from([4.0, 28.0, 37.0, 42.5, 65.0]))
def test_constraints_and_temperature_agree_with_viennarna(random_rna, seed, temperature):
    sequence, random = random_rna(90, seed).sequence, np.random.default_rng(seed)
    # Some pairs of a fold that is not the best one, and some of its unpaired bases.
    fold = RNA.fold_compound(sequence, RNA.md(temperature=5, max_bp_span=50)).mfe()[0]
    pairs, free = pairs_from_dot_bracket(fold), [at for at, mark in enumerate(fold) if mark == "."]
    text = line(90, pairs[random.random(len(pairs)) < 0.2], random.choice(free, 6))

    oracle = RNA.fold_compound(sequence, RNA.md(temperature=temperature))
    oracle.hc_add_from_db(text, RNA.CONSTRAINT_DB_DEFAULT | RNA.CONSTRAINT_DB_ENFORCE_BP)
    oracle.pf()
    weights, nothing = (
        boltzmann_weights(sequence, temperature),
        Evidence.of(None, 90, ReadModel(), 1),
    )
    fit = Fit(weights, nothing, np.zeros(90), Constraints.of(sequence, [text]))
    ours = np.triu(fit.ensemble(all_pairs(sequence)).notable().matrix(90))
    assert ours == pytest.approx(np.array(oracle.bpp())[1:, 1:], abs=5e-4)


@pytest.mark.parametrize("temperature", [10, 28, 60])
def test_optima_and_reported_energies_are_viennarnas_at_that_temperature(temperature):
    details = RNA.md(temperature=temperature)
    oracle = RNA.fold_compound(U2.sequence, details)
    assert thermal_energy(temperature) == pytest.approx(RNA.exp_param(details).kT / 1000)
    best = minimum_energy_pairs(U2.sequence, temperature)
    assert best.tolist() == pairs_from_dot_bracket(oracle.mfe()[0]).tolist()
    for method in ("maxent", "paper"):
        found = iris.predict(U2, READS, temperature=temperature, method=method)
        assert found.temperature == temperature
        for state in found.structures:
            assert state.free_energy == pytest.approx(
                oracle.eval_structure(state.dot_bracket), abs=0.011
            )


def test_heat_melts_the_fold():
    paired = [
        iris.predict(U2, temperature=t).pair_probabilities.values.sum() for t in (10, 37, 60, 95)
    ]
    assert paired == sorted(paired, reverse=True)
    assert paired[-1] < paired[1] / 2


@pytest.mark.parametrize("options", [{}, {"k": 3}, {"region": (20, 187)}])
def test_every_state_obeys_the_constraints_against_the_reads(options):
    minor = pairs_from_dot_bracket(CONFORMATIONS[1])
    forced, footprint = minor[(minor[:, 0] > 100) & (minor[:, 0] < 106)], range(66, 76)
    found = iris.predict(U2, READS, constraints=line(len(U2), forced, footprint), **options)
    assert found.pair_probabilities.at(forced) == pytest.approx(1, abs=1e-4)
    assert not found.pair_probabilities.paired(len(U2))[footprint].any()
    for state in found.structures:
        assert {*map(tuple, forced)} <= {*map(tuple, state.pairs)}
        assert not np.isin(state.pairs, footprint).any()


def test_a_switch_beside_a_constraint_stays():
    shared = pairs_from_dot_bracket(CONFORMATIONS[0])
    shared = next(shared[rows] for rows in split_into_stems(shared) if shared[rows[0], 0] == 67)
    found = iris.predict(U2, READS, constraints=line(len(U2), shared))
    assert [state.proportion for state in found.structures] == pytest.approx([0.7, 0.3], abs=0.1)


def test_a_lone_distant_pair_is_forced(random_rna):
    sequence = f"AAG{random_rna(1500).sequence}CAA"
    found = iris.predict(sequence, constraints=line(len(sequence), [(2, 1503)]))
    assert found.pair_probabilities.at(np.array([[2, 1503]])) == pytest.approx(1, abs=1e-4)
    assert found.structures[0].pairs[0].tolist() == [2, 1503]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["(.........)..", "x............"], "base 1 must both pair, with 11, and not pair"),
        (["(.........)..", "(..........)."], "base 1 must pair with both 11 and 12"),
        (["(.........)..", ".(.........)."], "bases 2 and 12 and of bases 1 and 11 cross"),
        (["(...)........"], "bases 1 and 5 are G and A, and cannot pair"),
        (["........(.).."], "bases 9 and 11 are too close"),
        (["((........).."], "base 1 is never closed"),
        (["[.........].."], r"the '\[' at base 1"),
        (["(.........)."], "12 symbols for 13 bases"),
    ],
)
def test_a_contradiction_names_its_bases(run_iris, tmp_path, lines, cause):
    (tmp_path / "r.fa").write_text(">r\nGGGAAAAAGACCC\n")
    (tmp_path / "c.dbn").write_text("\n".join(lines))
    with pytest.raises(iris.IrisError, match=cause):
        iris.predict(tmp_path / "r.fa", constraints=tmp_path / "c.dbn")
    given = ("-i", tmp_path / "r.fa", "--constraints", tmp_path / "c.dbn", "-o", tmp_path / "out")
    status, _, error = run_iris("predict", *given)
    assert (status, "c.dbn" in error) == (1, True)


def test_a_loop_that_no_fold_can_have_is_named():
    with pytest.raises(iris.IrisError, match="cannot pair within the other constraints"):
        iris.predict(f"G{'A' * 40}GAAAACC", constraints=f"({'x' * 40}(....))")


@given(
    st.integers(5, 200),
    st.sampled_from(["", ">U2_simulated\n", ">other\n", "My idea\n"]),
    st.booleans(),
)
def test_a_file_reads_alike_however_it_is_laid_out(tmp_path_factory, width, top, with_sequence):
    text, path = line(len(U2), [(2, 32)], range(40, 70)), tmp_path_factory.getbasetemp() / "c.dbn"
    parts = [U2.sequence.lower().replace("u", "t")] * with_sequence + [text.upper()]
    path.write_text(
        top + "".join(f"{p[at : at + width]}\r\n" for p in parts for at in range(0, 187, width))
    )
    found = ConstraintFile(path, [U2.name]).of(U2, alone=True)
    assert str(found) == "paired 3-3/33-33; unpaired 41-70"


def test_in_a_batch_a_constraint_needs_its_rnas_name(tmp_path):
    (tmp_path / "r.fa").write_text(">a\nGGGGAAAACCCC\n>b\nGGGGAAAACCCC\n")
    (tmp_path / "c.dbn").write_text(">b\nxxxx........\n")
    options = {"constraints": tmp_path / "c.dbn", "report": False, "threads": 1}
    run = iris.predict_all(tmp_path / "r.fa", [], tmp_path / "out", **options)
    assert [len(run.load(name).structures[0].pairs) for name in "ab"] == [4, 0]
    (tmp_path / "c.dbn").write_text("xxxx........\n")
    run = iris.predict_all(tmp_path / "r.fa", [], tmp_path / "out", **options)
    assert ["name of its RNA" in row.note for row in run.rows] == [True, True]
