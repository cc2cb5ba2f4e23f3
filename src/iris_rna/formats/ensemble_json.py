"""ensemble.json: the fields of `Ensemble`, with positions counted from 1."""

from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from iris_rna.model.duplexes import Duplexes
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.rna import Span
from iris_rna.model.sample import Sample, one_sample_each
from iris_rna.model.structure import PairProbabilities, pairs_from_dot_bracket
from iris_rna.runtime.atomic import write_atomically
from iris_rna.runtime.errors import FormatError, IrisError

FORMAT = 1
ARM_STARTS = np.array([1, 0, 1, 0])


class _Stamp(msgspec.Struct):
    format: int
    rna: str


def encode_value(value: Any) -> Any:
    if isinstance(value, Span):
        return [value.start + 1, value.end]
    if isinstance(value, PairProbabilities):
        return list(zip(*(value.pairs.T + 1).tolist(), value.values.tolist(), strict=True))
    if isinstance(value, Duplexes):
        rows = np.column_stack([value.arms + ARM_STARTS, value.counts, value.source, value.extent])
        stored = {"files": value.files, "rows": rows.tolist()}
        if value.samples != one_sample_each(value.files):
            stored["samples"] = value.samples
        return stored
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(type(value))


def _decode(kind: type, stored: Any) -> Any:
    if kind is Span:
        start, end = stored
        return Span(start - 1, end)
    if kind is PairProbabilities:
        table = np.array(stored, float).reshape(-1, 3)
        return PairProbabilities(table[:, :2] - 1, table[:, 2])
    rows = np.array(stored["rows"], int).reshape(-1, 7)
    samples = [Sample(each["name"], each["files"]) for each in stored.get("samples", ())]
    counts, source, extent = rows[:, 4:].T
    return Duplexes(rows[:, :4] - ARM_STARTS, counts, source, extent, stored["files"], samples)


def is_ensemble_file(path: Path) -> bool:
    try:
        msgspec.json.decode(path.read_bytes(), type=_Stamp)
    except (OSError, msgspec.DecodeError):
        return False
    return True


def ensemble_bytes(ensemble: Ensemble) -> bytes:
    encode = msgspec.json.Encoder(enc_hook=encode_value).encode
    fields = {"format": FORMAT, **vars(ensemble)}
    # A key per line: the head is readable, and the long tables stay compact.
    lines = (encode(key) + b": " + encode(value) for key, value in fields.items())
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def write_ensemble(ensemble: Ensemble, path: str | PathLike[str]) -> None:
    if Path(path).exists() and not is_ensemble_file(Path(path)):
        raise IrisError(f"{path} exists and is not an IRIS result. Choose another name.")
    write_atomically(path, ensemble_bytes(ensemble))


def read_ensemble(path: str | PathLike[str]) -> Ensemble:
    if Path(path).is_dir():
        raise FormatError(path, "is a folder. Give the ensemble.json of one RNA in it.")
    content = Path(path).read_bytes()
    try:
        if (found := msgspec.json.decode(content, type=_Stamp).format) != FORMAT:
            raise FormatError(path, f"it has result format {found}. Upgrade IRIS to open it.")
        ensemble = msgspec.json.decode(content, type=Ensemble, dec_hook=_decode)
    except FormatError:
        raise
    except (msgspec.DecodeError, KeyError, IrisError) as error:
        raise FormatError(path, f"not a whole IRIS result ({error}).") from error
    length = len(ensemble.sequence)
    if not ensemble.structures or any(len(s.dot_bracket) != length for s in ensemble.structures):
        raise FormatError(path, "its structures do not span its sequence.")
    for state in ensemble.structures:
        pairs_from_dot_bracket(state.dot_bracket)
    if ((pairs := ensemble.pair_probabilities.pairs) < 0).any() or (pairs >= length).any():
        raise FormatError(path, "it lists a pair outside its sequence.")
    return ensemble
