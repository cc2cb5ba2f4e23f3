"""`support`: the reads behind given structures."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from iris_rna.analysis.structure_support import judge_structures
from iris_rna.formats.ensemble_json import read_ensemble
from iris_rna.formats.names import listing, plain_name
from iris_rna.formats.structures import KnownStructure, read_structures, structures_of
from iris_rna.formats.text import FilePath
from iris_rna.groups.calling import find_groups
from iris_rna.model.structure import pairs_from_dot_bracket
from iris_rna.model.verdict import Verdicts
from iris_rna.reads import explain_no_reads
from iris_rna.reads.reference import ReferenceSource
from iris_rna.run.inputs import Inputs, Selection
from iris_rna.run.prediction import request_for_one
from iris_rna.run.request import ReadSource
from iris_rna.run.solving import one_blas_thread
from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.progress import Progress, silent

MOST_STRUCTURES = 1_000

Structures = FilePath | Sequence[FilePath] | Mapping[str, str]


def _records(path: FilePath) -> list[KnownStructure]:
    if Path(path).suffix != ".json":
        return read_structures(path)
    found = read_ensemble(path)
    return [KnownStructure(found.rna, found.sequence, state.pairs) for state in found.structures]


def _sources(structures: Structures) -> dict[FilePath, list[KnownStructure]]:
    if isinstance(structures, Mapping):
        return {
            name: [KnownStructure(name, None, pairs_from_dot_bracket(text), text)]
            for name, text in structures.items()
        }
    paths = [structures] if isinstance(structures, str | PathLike) else structures
    return {path: _records(path) for path in paths}


def _chosen_rna(inputs: Inputs, records: list[KnownStructure]) -> str:
    """The only RNA with reads, or else the one with the structures' name or length."""
    library, names = inputs.library, {plain_name(each.name) for each in records}
    read = inputs.deep_enough(1).names or library.names
    named = [name for name in read if plain_name(name) in names]
    fitting = [name for name in read if library.length(name) in {each.length for each in records}]
    for options in (read, named, fitting):
        if len(options) == 1:
            return options[0]
    raise IrisError(f"Choose the structure's RNA with --rna: {listing(named or fitting or read)}.")


def support(
    reference: ReferenceSource,
    reads: ReadSource | None,
    structures: Structures,
    *,
    threads: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Verdicts:
    """Rank one RNA's `structures`: one or more files, or dot-brackets by name. Nothing is folded.

    It takes the keywords of `predict` on reads, and `temperature` for the free energies.
    """
    sources = _sources(structures)
    records = [record for own in sources.values() for record in own]
    inputs = Inputs(request_for_one(reference, reads=reads, **options), progress, threads)
    name = _chosen_rna(inputs, records)
    job, given = inputs.job(name, Selection((name,), singled_out=True)), {}
    for source, own in sources.items():
        fitting = structures_of(source, own, job.rna)
        for number, record in enumerate(fitting, 1):
            title = record.name if record.name != name or len(sources) == 1 else Path(source).name
            title += f" {number}" * (sum(each.name == record.name for each in fitting) > 1)
            given[f"{source}: {title}" if title in given else title] = record.pairs
    if not 0 < len(given) <= MOST_STRUCTURES:
        raise IrisError(f"Give from 1 to {MOST_STRUCTURES:,} structures, not {len(given):,}.")
    with one_blas_thread():
        groups = find_groups(job.duplexes.merged(), len(job.rna), job.read_model, job.control)
        if groups is None:
            raise IrisError(f"{name}: {explain_no_reads(job.fates)}")
        verdicts = judge_structures(job.rna, given, groups, job.settings.temperature)
    return Verdicts(name, tuple(verdicts))
