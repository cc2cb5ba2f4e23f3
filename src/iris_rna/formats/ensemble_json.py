"""ensemble.json: the fields of `Ensemble`, with positions counted from 1."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from iris_rna.formats.ensemble_checks import faults
from iris_rna.model.duplexes import Duplexes, Extent
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.rna import Span
from iris_rna.model.sample import Sample, one_sample_each
from iris_rna.model.structure import PairProbabilities
from iris_rna.runtime.atomic import write_atomically
from iris_rna.runtime.errors import FormatError, IrisError

FORMAT = 1
Result = TypeVar("Result")
ARM_STARTS = np.array([1, 0, 1, 0])
Whole = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Position = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]
Probability = Annotated[float, msgspec.Meta(ge=0)]


class _StoredDuplexes(msgspec.Struct):
    files: tuple[str, ...]
    rows: list[tuple[Position, Position, Position, Position, Whole, Whole, Extent]]
    samples: tuple[Sample, ...] = ()


class _Format(msgspec.Struct):
    format: int


class _Stamp(_Format):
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
        start, end = msgspec.convert(stored, tuple[Position, Whole])
        return Span(start - 1, end)
    if kind is PairProbabilities:
        table = np.array(
            msgspec.convert(stored, list[tuple[Position, Position, Probability]]), float
        )
        table = table.reshape(-1, 3)
        return PairProbabilities(table[:, :2] - 1, table[:, 2])
    found = msgspec.convert(stored, _StoredDuplexes)
    rows = np.array(found.rows, int).reshape(-1, 7)
    counts, source, extent = rows[:, 4:].T
    if (source >= len(found.files)).any():
        raise ValueError("a duplex comes from a file that is not listed")
    return Duplexes(rows[:, :4] - ARM_STARTS, counts, source, extent, found.files, found.samples)


def is_ensemble_file(path: Path) -> bool:
    try:
        msgspec.json.decode(path.read_bytes(), type=_Stamp)
    except (OSError, msgspec.DecodeError):
        return False
    return True


def stored_bytes(result: Any) -> bytes:
    """An `Ensemble`, or any other dataclass of results."""
    encode = msgspec.json.Encoder(enc_hook=encode_value).encode
    fields = {"format": FORMAT, **vars(result)}
    if isinstance(result, Ensemble) and not result.reads.joined:  # Earlier results lack this key.
        fields["reads"] = {k: v for k, v in vars(result.reads).items() if k != "joined"}
    # A key per line: the head is readable, and the long tables stay compact.
    lines = (encode(key) + b": " + encode(value) for key, value in fields.items())
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def write_ensemble(ensemble: Ensemble, path: str | PathLike[str]) -> None:
    if Path(path).exists() and not is_ensemble_file(Path(path)):
        raise IrisError(f"{path} exists and is not an IRIS result. Choose another name.")
    write_atomically(path, stored_bytes(ensemble))


def read_stored(path: str | PathLike[str], kind: type[Result]) -> Result:
    content = Path(path).read_bytes()
    try:
        if (found := msgspec.json.decode(content, type=_Format).format) != FORMAT:
            raise FormatError(path, f"it has result format {found}. Upgrade IRIS to open it.")
        return msgspec.json.decode(content, type=kind, dec_hook=_decode)
    except FormatError:
        raise
    except (msgspec.DecodeError, ValueError, LookupError, OverflowError, IrisError) as error:
        raise FormatError(path, f"not a whole IRIS result ({error}).") from error


def read_ensemble(path: str | PathLike[str]) -> Ensemble:
    if Path(path).is_dir():
        raise FormatError(path, "is a folder. Give the ensemble.json of one RNA in it.")
    ensemble = read_stored(path, Ensemble)
    if fault := next(faults(ensemble), None):
        raise FormatError(path, f"{fault}. Run iris predict again to replace it.")
    return ensemble
