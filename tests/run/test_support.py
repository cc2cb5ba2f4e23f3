import csv

import numpy as np
import pytest

import iris_rna as iris
from iris_rna.model.structure import pairs_from_dot_bracket
from iris_rna.run.example import CONFORMATIONS, U2

READS = iris.simulate(CONFORMATIONS[:1], None, iris.Experiment(efficiency_sd=0.1))
GIVEN = {"open": "." * len(U2), "other": CONFORMATIONS[1], "true": CONFORMATIONS[0]}


@pytest.fixture(scope="module")
def verdicts():
    return iris.support(U2, READS, GIVEN)


def test_the_true_structure_ranks_first_and_its_rival_contradicts_a_group(verdicts):
    true, other, unpaired = verdicts.structures
    assert (true.name, other.name, unpaired.score) == ("true", "other", 0)
    assert true.score > 0.9 > other.score
    assert "contradicted" in {each.how for each in other.missed}
    assert {each.how for each in unpaired.missed} == {"left out"}


def test_a_helix_has_the_reads_that_hold_one_of_its_pairs_well_inside_both_arms(verdicts):
    pairs, arms = pairs_from_dot_bracket(CONFORMATIONS[0]), READS.arms
    margins = (0.15 * np.diff(arms)[:, ::2]).astype(int).repeat(2, axis=1) * (1, -1, 1, -1)
    cores = np.where((arms == 0) | (arms == len(U2)), arms, arms + margins)
    for helix in verdicts.structures[0].helices:
        own = pairs[(pairs[:, 0] >= helix.left.start) & (pairs[:, 0] < helix.left.end)]
        inside = (cores[:, None, ::2] <= own) & (own < cores[:, None, 1::2])
        assert (helix.pairs, helix.reads) == (len(own), inside.all(axis=2).any(axis=1).sum())
    assert sum(helix.pairs for helix in verdicts.structures[0].helices) == len(pairs)


def test_only_helices_that_were_crosslinked_are_enriched(verdicts):
    true, other, _ = ({str(h.left): h for h in each.helices} for each in verdicts.structures)
    assert true["38-44"].enrichment > 3
    assert true["38-44"].q_value < 0.01
    assert other["36-40"].enrichment < 2
    assert other["36-40"].q_value > 0.1


def test_the_command_writes_both_tables_and_keeps_the_users_files(
    run_iris, example_inputs, tmp_path
):
    fasta, reads = example_inputs
    given, out = ("-i", fasta, "-r", reads, "--structure", f"{reads}.truth.dbn"), tmp_path / "s.tsv"
    out.write_text("mine")
    assert run_iris("support", *given, "-o", out)[0] == 1
    out.unlink()
    for _ in range(2):
        status, printed, _ = run_iris("support", *given, "-o", out)
        assert (status, printed[:3]) == (0, "1. ")
    rows = list(csv.DictReader(out.read_text().splitlines(), delimiter="\t"))
    assert {row["rank"] for row in rows} == {"1", "2"}
    assert max(int(row["reads"]) for row in rows) > 500
    assert "contradicted" in (tmp_path / "s.groups.tsv").read_text()


def test_a_structure_of_another_length_is_refused():
    with pytest.raises(iris.IrisError, match="does not fit"):
        iris.support(U2, READS, {"short": "((....))"})


def test_a_3d_structure_may_have_base_triples_and_pairs_that_turners_model_lacks(tmp_path):
    pairs = [*(pairs_from_dot_bracket(CONFORMATIONS[0]) + 1).tolist(), (38, 150), (106, 108)]
    np.savetxt(tmp_path / "pairs.tsv", pairs, "%d")
    (found,) = iris.support(U2, READS, tmp_path / "pairs.tsv").structures
    assert (found.score > 0.9, found.free_energy < -50) == (True, True)
