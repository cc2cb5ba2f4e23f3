"""`predict`: one RNA, from files or from arrays in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from iris_rna.formats.names import listing
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.rna import Rna
from iris_rna.model.settings import Settings
from iris_rna.reads import ReadRules
from iris_rna.run.inputs import FilePath, Files, Inputs, Reference
from iris_rna.run.job import Job
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.machine import usable_cores
from iris_rna.runtime.progress import Progress, silent

Reads = Files | Duplexes | ArrayLike


def _is_files(value: Any) -> bool:
    first = value[0] if isinstance(value, list | tuple) and value else value
    return isinstance(first, str | PathLike)


def _as_duplexes(reads: Any) -> Duplexes:
    return reads if isinstance(reads, Duplexes) else Duplexes(reads)


def _as_reference(reference: Reference) -> Reference:
    """A string of letters is a sequence, unless a file has that name."""
    if isinstance(reference, str) and "".join(reference.split()).isalpha():
        return (
            reference
            if len(reference) < 200 and Path(reference).exists()
            else Rna("RNA", reference)
        )
    return reference


def _only_rna(inputs: Inputs) -> str:
    library = inputs.library
    names = [name for name in library.names if library.used(name)] or library.names
    if len(names) > 1:
        raise IrisError(
            f"There are {len(names):,} RNAs: {listing(names)}. Choose one with rna=, or run them "
            "all with predict_all."
        )
    inputs.singled_out = True
    return names[0]


def _job(
    reference: Reference,
    reads: Any,
    settings: Settings,
    progress: Progress,
    rna: str | None = None,
    control: Any = None,
    reactivity: Any = None,
    **reading: Any,
) -> Job:
    if not isinstance(rna, str | None):
        raise IrisError("rna= takes one name. For several RNAs, use predict_all.")
    settings.refuse_unused(control, reactivity)
    inputs = Inputs(
        _as_reference(reference),
        reads if _is_files(reads) else (),
        settings,
        rnas=[rna] if rna else (),
        control=control if _is_files(control) else None,
        reactivity=reactivity if _is_files(reactivity) else None,
        progress=progress,
        **reading,
    )
    job = inputs.job(_only_rna(inputs))
    if reads is not None and not _is_files(reads):
        duplexes = _as_duplexes(reads)
        job = replace(job, duplexes=duplexes, fates=ReadFates(duplexes.total))
    if control is not None and not _is_files(control):
        job = replace(job, control=_as_duplexes(control))
    if reactivity is not None and not _is_files(reactivity):
        job = replace(job, reactivity=np.asarray(reactivity, float))
    return job


def predict(
    reference: Reference,
    reads: Reads | None = None,
    *,
    rna: str | None = None,
    control: Reads | None = None,
    reactivity: FilePath | ArrayLike | None = None,
    annotation: FilePath | None = None,
    rules: ReadRules | None = None,
    rename: Mapping[str, str] | None = None,
    threads: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Ensemble:
    """The ensemble of one RNA.

    `reference` is a FASTA file, an `Rna` or a plain sequence. `reads` and `control` are one
    or more files, or `Duplexes`, or rows of (start, end, start, end), 0-based and half-open;
    rows in memory are used as they are. `reactivity` is a file or a value per base, NaN
    where there is none. The other keywords are those of `Settings`, such as `method` and `k`.
    """
    reading: dict[str, Any] = {"annotation": annotation, "rules": rules, "rename": rename}
    job = _job(
        reference, reads, Settings(**settings), progress, rna, control, reactivity, **reading
    )
    return job.run(threads or usable_cores(), progress)


def predict_each_k(
    reference: Reference,
    reads: Reads | None,
    ks: Sequence[int],
    *,
    threads: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> dict[int, Ensemble]:
    """As `predict`, for several numbers of structures. The folding is done once."""
    chosen = {name: options.pop(name) for name in Settings.__dataclass_fields__ if name in options}
    if not (settings := [Settings(**{**chosen, "k": k}) for k in ks]):
        return {}
    job = _job(reference, reads, settings[0], progress, **options)
    return dict(zip(ks, job.run_for_each(ks, threads or usable_cores(), progress), strict=True))
