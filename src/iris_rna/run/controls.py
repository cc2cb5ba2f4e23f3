"""How deep a control is beside the samples. An RNA's chimeras cannot tell: they are enriched."""

from collections.abc import Iterable, Sequence

import numpy as np

from iris_rna.groups.background import background_by_sample
from iris_rna.model.control import Depths
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.rna import Span
from iris_rna.model.settings import LONGEST_RNA
from iris_rna.reads import Library
from iris_rna.reads.fates import Fate, count_of

NO_LIGATION = (Fate.NO_GAP, Fate.SHORT_GAP, Fate.INTRON)
MOST_RNAS = 30  # whose backgrounds are fitted


def _mapped(fates: ReadFates) -> int:
    return fates.reads - count_of(fates, Fate.UNMAPPED)


def _have_sizes(libraries: list[ReadFates]) -> bool:
    """Whether all files hold more than chimeras, and were filtered alike."""
    plain = (2 * sum(count_of(f, fate) for fate in NO_LIGATION) > _mapped(f) for f in libraries)
    ungapped = {10 * count_of(fates, Fate.NO_GAP) > _mapped(fates) for fates in libraries}
    return all(plain) and len(ungapped) == 1


def _stretch(both: Sequence[Duplexes]) -> Span:
    """As far as reads reach or, of a chromosome, a part that stands for the whole."""
    ends = np.concatenate([each.arms[:, 1::2].ravel() for each in both])
    if (furthest := int(ends.max(initial=1))) <= LONGEST_RNA:
        return Span(0, furthest)
    start = max(int(np.median(ends)) - LONGEST_RNA // 2, 0)
    return Span(start, start + LONGEST_RNA)


def depths_by_background(rnas: Iterable[tuple[Duplexes, Duplexes]]) -> Depths:
    """From each RNA's reads and control reads."""
    totals: tuple[dict[str, float], dict[str, float]] = ({}, {})
    for both in rnas:
        span = _stretch(both)
        for total, reads in zip(totals, both, strict=True):
            background = background_by_sample(reads.within(span).merged(), len(span))
            for sample, own in zip(reads.samples, background.round(1).tolist(), strict=True):
                total[sample.name] = total.get(sample.name, 0) + own
    return Depths(*totals, "background")


def depths_of(library: Library, control: Library) -> Depths:
    """The same whichever RNAs a run has chosen."""
    samples, controls = library.sample_fates, control.sample_fates
    if _have_sizes([*samples.values(), *controls.values()]):
        sizes = ({name: _mapped(f) for name, f in each.items()} for each in (samples, controls))
        return Depths(next(sizes), next(sizes), "library size")
    deepest = np.argsort(-library.rows_by_rna, kind="stable")[:MOST_RNAS].tolist()
    return depths_by_background((library.duplexes_on(n), control.duplexes_on(n)) for n in deepest)
