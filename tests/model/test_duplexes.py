import pickle
from pathlib import Path

import pytest

from iris_rna import Duplexes, IrisError, Sample
from iris_rna.model.rna import Span

ARMS = [[50, 70, 90, 110], [0, 20, 40, 60], [0, 20, 40, 60], [0, 20, 40, 60]]
SAMPLES = (Sample("x", ["a", "c"]), Sample("y", "b"))
DUPLEXES = Duplexes(ARMS, source=[2, 1, 0, 1], files=("a", "b", "c"), samples=SAMPLES)


def test_each_file_is_a_sample_unless_told_otherwise():
    duplexes = Duplexes(ARMS, source=[1, 0, 0, 1], files=("a", "b"))
    assert duplexes.samples == (Sample("a", "a"), Sample("b", "b"))
    assert duplexes.sample.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("derived", "sample"),
    [
        (DUPLEXES, [0, 1, 0, 1]),
        (DUPLEXES[1:], [1, 0, 1]),
        (DUPLEXES.shifted(5), [0, 1, 0, 1]),
        (DUPLEXES.within(Span(0, 70)), [1, 0, 1]),
        (DUPLEXES.merged(), [0, 1, 0]),
        (DUPLEXES.replace(counts=2), [0, 1, 0, 1]),
        (DUPLEXES[:0].merged(), []),
        (pickle.loads(pickle.dumps(DUPLEXES)), [0, 1, 0, 1]),
    ],
)
def test_new_duplexes_keep_their_samples(derived, sample):
    assert (derived.samples, derived.sample.tolist()) == (SAMPLES, sample)


@pytest.mark.parametrize("files", [("a", "b"), ("a", "b", "c", "d")])
def test_samples_must_cover_the_files(files):
    with pytest.raises(IrisError, match="each of their files once"):
        Duplexes(files=files, samples=SAMPLES)


def test_a_sample_needs_a_name_and_a_file():
    assert Sample("x", Path("a.bam")) == Sample("x", ["a.bam"])
    for name, files in (("", "a.bam"), ("x", [])):
        with pytest.raises(IrisError, match="needs a name and at least one file"):
            Sample(name, files)
