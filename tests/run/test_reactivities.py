"""Which RNA of a run gets which reactivities, and what the run says of it."""

import numpy as np
import pytest

import iris_rna as iris
from iris_rna.run.inputs import Inputs
from iris_rna.run.request import Request

GENES = {"A": (0, 60, "+"), "B": (100, 160, "+"), "C": (30, 90, "-"), "D": (200, 260, "-")}


@pytest.fixture
def files(tmp_path, random_rna):
    def write(name, text, genes=GENES):
        (tmp_path / "genome.fa").write_text(f">chr1\n{random_rna(300).sequence}\n")
        (tmp_path / "genes.gtf").write_text(
            "".join(
                f"chr1\tx\texon\t{start + 1}\t{end}\t.\t{strand}\t.\t"
                f'gene_id "G{gene}"; transcript_id "ENST0000{start}.2"; gene_name "{gene}";\n'
                for gene, (start, end, strand) in genes.items()
            )
        )
        (tmp_path / name).write_text(text)
        paths = ("genome.fa", "genes.gtf", name)
        keys = ("reference", "annotation", "reactivity")
        return {key: tmp_path / path for key, path in zip(keys, paths, strict=True)}

    return write


def jobs(**options):
    inputs = Inputs(Request.of(**options))
    chosen = inputs.deep_enough(1)
    return {name: inputs.job(name, chosen) for name in chosen.names}


def measured(**options):
    found = {name: job.reactivity for name, job in jobs(**options).items()}
    return {name: np.isfinite(v).sum() for name, v in found.items() if v is not None}


def track(*spans):
    return "".join(f"chr1\t{at}\t{at + 1}\t0.5\n" for span in spans for at in range(*span))


def row(name):
    return f"{name}\t60\t*" + "\t0.5" * 60 + "\n"


def test_rows_match_by_transcript_gene_or_renaming(files):
    given = files("scores.out", row("ENST00000") + row("GB") + row("C") + row("old"))
    assert list(measured(**given, rename={"old": "D"})) == list("ABCD")
    with pytest.raises(iris.IrisError, match="has values for GB, and none for A"):
        jobs(**files("scores.out", row("GB")), rnas=["A"])


@pytest.mark.parametrize(
    ("name", "spans", "expected"),
    [
        ("x.bedgraph", [(0, 60)], {"A": 60}),
        ("x.bedgraph", [(30, 90)], {"C": 60}),
        ("x.bedgraph", [(0, 300)], {"A": 30, "B": 60, "C": 30, "D": 60}),
        ("x.plus.bedgraph", [(0, 300)], {"A": 60, "B": 60}),
        ("x_minus.bedgraph", [(30, 60)], {"C": 30}),
    ],
)
def test_a_track_serves_the_genes_of_its_strand(files, name, spans, expected):
    assert measured(**files(name, track(*spans))) == expected


def test_a_track_of_unknown_strand_is_refused(files):
    with pytest.raises(iris.IrisError, match="strand is unknown"):
        jobs(**files("x.bedgraph", track((30, 60))))


def test_the_probe_is_the_users_or_else_the_files_and_is_stated(files):
    given = files("x.bedgraph", "track name=DMS\n" + track((0, 60))) | {"rnas": ["A"]}
    named, chosen = jobs(**given)["A"], jobs(**given, probe="SHAPE")["A"]
    assert (named.probe, chosen.probe) == ("DMS", "SHAPE")
    assert "for DMS, as their file says" in named.notes[-1]
    assert not [note for note in chosen.notes if "--probe" in note]


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["A"], ["no values for 5 of 6 RNAs", "A: Took the reactivities for"]),
        (["x", "y"], ["no values for 6 of 6 RNAs", "It names x, y"]),
    ],
)
def test_a_batch_says_what_found_no_rna(files, run_iris, tmp_path, names, said):
    genes = {gene: (40 * at, 40 * at + 60, "+") for at, gene in enumerate("ABCDEF")}
    given = files("scores.out", "".join(map(row, names)), genes)
    options = [part for key, path in given.items() for part in (f"--{key}", path)]
    status, out, _ = run_iris("predict", *options, "-o", tmp_path / "out", "--no-report")
    assert status == 0
    assert all(words in out for words in said)
