"""`predict`: one RNA, from files or from arrays in memory."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from iris_rna.model.ensemble import Ensemble
from iris_rna.model.interactions import Interactions
from iris_rna.model.rna import Rna
from iris_rna.reads.reference import ReferenceSource
from iris_rna.reads.samples import ReadFiles
from iris_rna.run.inputs import Inputs
from iris_rna.run.request import ReadSource, Request
from iris_rna.run.solving import solve, solve_each
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_cores
from iris_rna.runtime.progress import Progress, silent


def _as_reference(reference: ReferenceSource) -> ReferenceSource:
    """A string of letters is a sequence, unless a file has that name."""
    if not isinstance(reference, str) or not "".join(reference.split()).isalpha():
        return reference
    is_file = len(reference) < 200 and Path(reference).exists()
    return reference if is_file else Rna("RNA", reference)


def request_for_one(reference: ReferenceSource, rna: str | None = None, **options: Any) -> Request:
    if not isinstance(rna, str | None) or "rnas" in options:
        raise IrisError("rna= takes one name. For several RNAs, use predict_all.")
    return Request.of(reference=_as_reference(reference), rnas=[rna] if rna else (), **options)


def predict(
    reference: ReferenceSource,
    reads: ReadSource | None = None,
    *,
    threads: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Ensemble:
    """The ensemble of one RNA, which `rna` names if the reference has several.

    `reference` is a FASTA file, an `Rna` or a plain sequence. `reads` and `control` are one
    or more files or `Sample`s, or `Duplexes`, or rows of (start, end, start, end), 0-based and
    half-open; rows in memory are used as they are. `reactivity` is a file or a value per base,
    NaN where there is none. `annotation`, `rules` and `rename` are as in `read_duplexes`. The
    other keywords are those of `Settings`, such as `method` and `k`.
    """
    job = Inputs(request_for_one(reference, reads=reads, **options), progress, threads).only_job()
    return solve(job, threads or usable_cores(), progress)


def predict_each_k(
    reference: ReferenceSource,
    reads: ReadSource | None,
    ks: Sequence[int],
    *,
    threads: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> dict[int, Ensemble]:
    """As `predict`, for several numbers of structures. The folding is done once."""
    if not len(ks):
        return {}
    options["k"] = ks[0]
    request = request_for_one(reference, reads=reads, **options)
    for k in ks:
        replace(request.settings, k=k)  # refuses a bad number before the work starts
    job = Inputs(request, progress, threads).only_job()
    return dict(zip(ks, solve_each(job, ks, threads or usable_cores(), progress), strict=True))


def find_interactions(
    reference: ReferenceSource,
    reads: ReadFiles | None = None,
    *,
    threads: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Interactions:
    """The groups between RNAs, without folding any. It takes `predict_all`'s keywords on inputs."""
    request = Request.of(reference=reference, reads=reads, **options)
    return Inputs(request, progress, threads).interactions(progress)
