import numpy as np
import pysam
import pytest

import iris_rna as iris
from iris_rna.formats.bedpe import write_bedpe
from iris_rna.formats.simulated import write_bam
from iris_rna.report import result_files
from iris_rna.run.example import CONFORMATIONS, U2


def reads(count, background, seed):
    experiment = iris.Experiment(reads=count, background=background, efficiency_sd=0)
    return iris.simulate(CONFORMATIONS[:1], None, experiment, seed=seed)


def with_ungapped(path, chimeras, count):
    write_bam(path.with_suffix(".chimeras.bam"), [(U2, chimeras)])
    with (
        pysam.AlignmentFile(path.with_suffix(".chimeras.bam")) as source,
        pysam.AlignmentFile(path, "wb", template=source) as bam,
    ):
        for record in source:
            bam.write(record)
        for number in range(count):
            record.query_name, record.reference_start = f"plain{number}", 0
            record.query_sequence, record.cigarstring = U2.sequence[:30].replace("U", "T"), "30M"
            bam.write(record)
    return path


@pytest.mark.parametrize(("size", "called"), [(20_000, True), (200, False)])
def test_a_control_with_few_chimeras_is_scaled_by_its_library(tmp_path, size, called):
    sample = with_ungapped(tmp_path / "sample.bam", reads(5000, 0.15, 0), 20_000)
    control = with_ungapped(tmp_path / "control.bam", reads(50, 0.15, 1), size)
    found = iris.predict(U2, sample, control=control)
    assert found.parameters["control_scaled_by"] == "library size"
    assert found.parameters["control_scale"] == pytest.approx(25_000 / (size + 50), rel=0.01)
    group = found.groups[0]
    assert (group.is_significant, group.enrichment > 30) == (called, called)
    header, row = result_files(found, page=False)["duplexes.tsv"].decode().splitlines()[:2]
    cells = dict(zip(header.split("\t"), row.split("\t"), strict=True))
    assert int(cells["control_reads"]) == group.control_reads > 5


def test_a_table_is_scaled_by_its_background():
    control = np.vstack([reads(750, 1, 1).arms, reads(40, 0, 2).arms])
    found = iris.predict(U2, reads(5000, 0.15, 0), control=control)
    assert found.parameters["control_scaled_by"] == "background"
    assert 0.8 < found.parameters["control_scale"] < 2.5
    assert found.groups[0].enrichment > 10


def test_the_background_is_that_of_all_rnas_whichever_are_chosen(tmp_path):
    other, paths = iris.Rna("other", U2.sequence), (tmp_path / "a.bedpe", tmp_path / "b.bedpe")
    (tmp_path / "rnas.fa").write_text("".join(f">{r.name}\n{r.sequence}\n" for r in (U2, other)))
    for seed, (path, count) in enumerate(zip(paths, (3000, 30), strict=True)):
        write_bedpe(path, {U2.name: reads(count, 0.15, seed), other.name: reads(5000, 1, seed)})
    found = iris.predict(tmp_path / "rnas.fa", paths[0], control=paths[1], rna=U2.name)
    assert found.parameters["control_scale"] < 1.5
    assert found.groups[0].is_significant
