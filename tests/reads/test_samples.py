from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from iris_rna import IrisError, Sample


def reads_by_sample(library):
    duplexes = library.duplexes("rna")
    return np.bincount(duplexes.sample, duplexes.counts).tolist()


def test_each_plain_file_has_the_fates_that_it_has_alone(files, ragged):
    short_arms, no_gap = [[10, 15, 60, 65]] * 4, [files.line("whole", 0, "rna", 5, "50M")]
    paths = [files.reads([*ragged(50), *short_arms]), files.reads(ragged(70)), files.sam(no_gap)]
    library = files.read(paths)
    assert library.samples == tuple(Sample(path.name, path.name) for path in paths)
    assert library.sample_fates == {path.name: files.read(path).fates for path in paths}
    dropped = sum((Counter(fates.dropped) for fates in library.sample_fates.values()), Counter())
    assert library.fates.dropped == dropped == {"short arm": 4, "no gap": 1}
    assert reads_by_sample(library) == [50, 70]


def test_files_of_the_same_reads_are_one_sample(files, ragged):
    arms = ragged(60)
    bam = files.bam(files.reads(arms[:40], "chimeric.sam"))
    junctions = files.reads(arms, "Chimeric.out.junction")
    other = files.reads(ragged(30), prefix="other")
    library = files.read([bam, other, junctions])
    assert library.samples == (
        Sample(bam.name, [bam.name, junctions.name]),
        Sample(other.name, other.name),
    )
    assert reads_by_sample(library) == [60, 30]
    assert [fates.total for fates in library.sample_fates.values()] == [140, 30]


def test_given_samples_are_never_merged(files, ragged):
    first, second = files.reads(ragged(60)), files.reads(ragged(60))
    assert reads_by_sample(files.read(Sample("x", [first, second]))) == [60]
    library = files.read([Sample("x", first), Sample("y", second)])
    assert reads_by_sample(library) == [60, 60]
    assert "so both count" in library.notes[0]


def test_an_amplified_sample_is_thinned_and_its_neighbour_is_not(files, ragged):
    paths = [
        files.reads(ragged(300).repeat(50, axis=0), prefix="amplified"),
        files.reads(ragged(3000), prefix="plain"),
    ]
    library = files.read(paths)
    assert reads_by_sample(library) == [pytest.approx(300, abs=3), 3000]
    # Piles are listed for the pool alone.
    alone = {path.name: replace(files.read(path).fates, piles=()) for path in paths}
    assert library.sample_fates == alone


def test_copies_are_counted_over_a_samples_files_but_not_across_samples(files, ragged):
    lanes = [
        files.reads([*ragged(100 + n), *[[200, 220, 270, 290]] * 20], prefix=f"lane{n}-")
        for n in range(3)
    ]
    assert not files.read(lanes).fates.dropped
    assert files.read(Sample("x", lanes)).sample_fates["x"].dropped == {"PCR copy": 59}


def test_a_pile_is_found_in_the_pool(files, ragged):
    deletion = [[120 - n, 140, 200, 220 + n] for n in range(12)]
    paths = [files.reads([*ragged(100 + n), *deletion], prefix=f"rep{n}-") for n in range(2)]
    assert not files.read(paths[0]).fates.dropped
    for fates in files.read(paths).sample_fates.values():
        assert fates.dropped == {"pile on one breakpoint": 12}


def test_names_and_files_are_given_once(files, ragged):
    first, second = files.reads(ragged(5)), files.reads(ragged(6))
    for reads, message in [
        ([Sample("x", first), Sample("x", second)], "Two samples are called x"),
        ([Sample("x", first), Sample("y", first)], "given twice"),
        ([Sample(second.name, first), second], "Rename the sample"),
        ([], "at least one file"),
    ]:
        with pytest.raises(IrisError, match=message):
            files.read(reads)
