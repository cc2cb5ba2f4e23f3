"""What decides whether a stored result still holds."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import RNA

from iris_rna.formats.ensemble_json import encode_value
from iris_rna.model.duplexes import COLUMNS, Duplexes
from iris_rna.model.sample import Sample
from iris_rna.run.job import Job
from iris_rna.run.request import Request, is_files
from iris_rna.runtime.code_digest import code_digest
from iris_rna.store.ledger import digest, digest_of


def _digested(value: Any) -> Any:
    """Arrays stand in a fingerprint by their digests, which is far quicker than as text."""
    if isinstance(value, np.ndarray):
        return digest(value.tobytes())
    if isinstance(value, Duplexes):
        return [value.files, value.samples, *(getattr(value, name) for name in COLUMNS)]
    return encode_value(value)


def _fingerprint(described: Any, report: bool) -> str:
    whole = (code_digest(), RNA.__version__, report, described)
    return digest(msgspec.json.encode(whole, enc_hook=_digested))


def job_fingerprint(job: Job, report: bool) -> str:
    """Changes with the job, with our code, and with ViennaRNA's energies.

    Notes are left out: they speak of the other RNAs that were chosen too, and shape no result.
    """
    return _fingerprint(replace(job, notes=()), report)


def _by_content(source: Any) -> list[str]:
    """Files by what they hold, however their paths are spelled."""
    if isinstance(source, Sample):
        return [source.name, *_by_content(source.files)]
    if not isinstance(source, str | PathLike):
        return [part for each in source for part in _by_content(each)]
    files = sorted(Path(source).iterdir()) if Path(source).is_dir() else [Path(source)]
    return [digest_of(file) or file.name for file in files]


def run_fingerprint(request: Request, report: bool) -> str:
    """The same for runs that differ only in the RNAs that they choose."""
    given = vars(replace(request, rnas=(), rules=request.read_rules))
    given["rename"] = dict(request.rename or {})
    return _fingerprint(
        {name: _by_content(v) if is_files(v) else v or None for name, v in given.items()}, report
    )
