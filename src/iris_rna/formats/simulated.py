"""Simulated reads as BAM or BEDPE, with the structures that they came from."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pysam

from iris_rna.formats import bedpe
from iris_rna.formats.cigar import MATCH, SKIP
from iris_rna.formats.ensemble_json import read_ensemble
from iris_rna.formats.pieces import SIMULATED
from iris_rna.formats.structures import read_structures
from iris_rna.formats.text import content_lines
from iris_rna.formats.tsv import spreadsheet_text, table_text
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.joined_reads import JoinedReads
from iris_rna.model.rna import Rna
from iris_rna.model.structure import Pairs, dot_bracket_with_knots
from iris_rna.runtime.atomic import replacing, write_atomically
from iris_rna.runtime.errors import FormatError, IrisError

TRUTH_HEADER = re.compile(rf">.* {SIMULATED}, proportion (\d+(?:\.\d+)?)")


def write_bam(path: Path, reads: Sequence[tuple[Rna, Duplexes]]) -> None:
    """A gapped record per read, sorted by position."""
    header = {
        "HD": {"VN": "1.6", "SO": "coordinate"},
        "SQ": [{"SN": rna.name, "LN": len(rna)} for rna, _ in reads],
        "CO": [f"Reads {SIMULATED}"],
    }
    with (
        replacing(path) as partial,
        pysam.AlignmentFile(str(partial), "wb", header=header, threads=2) as bam,
    ):
        record = pysam.AlignedSegment(bam.header)
        record.mapping_quality = 255
        for record.reference_id, (rna, duplexes) in enumerate(reads):
            bases, merged = rna.sequence.replace("U", "T"), duplexes.merged()
            for number, (a, b, c, d) in enumerate(merged.arms.repeat(merged.counts, 0).tolist(), 1):
                record.query_name = f"simulated_{record.reference_id + 1}_{number}"
                record.reference_start = a
                record.query_sequence = bases[a:b] + bases[c:d]
                record.cigartuples = [(MATCH, b - a), (SKIP, c - b), (MATCH, d - c)]
                bam.write(record)


def _is_simulated(path: Path) -> bool:
    if path.suffix != ".bam":
        with path.open("rb") as file:
            return SIMULATED.encode() in file.readline(4096)
    try:
        with pysam.AlignmentFile(str(path), check_sq=False) as bam:
            return SIMULATED in str(bam.header)
    except (OSError, ValueError):
        return False


def simulation_files(path: Path, *, with_reference: bool = False) -> tuple[Path, ...]:
    """The reads, their .truth.dbn and, if asked, their FASTA."""
    plain = Path(str(path).removesuffix(".gz"))
    if path.suffix != ".bam" and plain.suffix != ".bedpe":
        raise IrisError(f"{path} must end in .bam, .bedpe or .bedpe.gz.")
    truth, reference = path.with_name(f"{path.name}.truth.dbn"), plain.with_suffix(".fa")
    return (path, truth, reference) if with_reference else (path, truth)


def _refuse_foreign(reads: Path, truth: Path, *others: Path) -> None:
    # BEDPE has no room for a mark: it is ours if its truth file is beside it.
    is_own_table = reads.suffix != ".bam" and truth.exists() and bedpe.is_ours(reads)
    for file in (truth, *others) if is_own_table else (reads, truth, *others):
        if file.exists() and not _is_simulated(file):
            raise IrisError(f"{file} exists, and is not an IRIS simulation. Choose another -o.")


def write_between(
    path: Path, reads: JoinedReads, sites: Iterable[tuple[tuple[int, int], Pairs]]
) -> Path:
    """Write the reads, and name the table of the true pairs."""
    if simulation_files(path)[0].suffix == ".bam":
        raise IrisError("Reads between RNAs are written as BEDPE. Give -o NAME.bedpe.")
    truth = path.with_name(f"{path.name}.truth.tsv")
    _refuse_foreign(path, truth)
    rows = (
        (number, spreadsheet_text(reads.names[a]), i, spreadsheet_text(reads.names[b]), j)
        for number, ((a, b), pairs) in enumerate(sites, 1)
        for i, j in (pairs + 1).tolist()
    )
    table = table_text(["duplex", "rna1", "base1", "rna2", "base2"], rows)
    write_atomically(truth, f"# Reads {SIMULATED}\n{table}")
    bedpe.write_bedpe(path, {}, between=reads)
    return truth


def write_reference(path: Path, rna: Rna) -> Path:
    write_atomically(path, f">{rna.name} for reads {SIMULATED}\n{rna.sequence}\n")
    return path


def write_simulation(
    path: Path,
    rna: Rna,
    duplexes: Duplexes,
    structures: Sequence[str],
    proportions: Sequence[float],
    *,
    with_reference: bool = False,
) -> tuple[Path, Path]:
    """Write the reads, their .truth.dbn and, if asked, a FASTA; name the last two."""
    _, truth, reference = simulation_files(path, with_reference=True)
    _refuse_foreign(*simulation_files(path, with_reference=with_reference))
    shares = [proportion / sum(proportions) for proportion in proportions]
    records = (
        f">{rna.name} {SIMULATED}, proportion {share:.4f}\n{rna.sequence}\n{structure}\n"
        for structure, share in zip(structures, shares, strict=True)
    )
    write_atomically(truth, "".join(records))
    if with_reference:
        write_reference(reference, rna)
    if path.suffix == ".bam":
        write_bam(path, [(rna, duplexes)])
    else:
        bedpe.write_bedpe(path, {rna.name: duplexes})
    return reference, truth


def read_true_ensemble(path: Path, rna: Rna) -> tuple[list[str], list[float]]:
    """The RNA's structures in a file, and their proportions: equal, unless it states them."""
    if path.suffix == ".json":
        states = [state for state in read_ensemble(path).structures if state.proportion > 0]
        structures, proportions = [s.dot_bracket for s in states], [s.proportion for s in states]
    else:
        records = read_structures(path)
        fitting = [
            (known.pairs, share)
            for known, share in zip(records, _stated_shares(path, len(records)), strict=True)
            if known.sequence in (None, rna.sequence) and known.length in (0, len(rna))
            if known.pairs.max(initial=0) < len(rna)
        ]
        structures = [dot_bracket_with_knots(len(rna), pairs) for pairs, _ in fitting]
        proportions = [share for _, share in fitting]
    if not structures or len(structures[0]) != len(rna):
        raise FormatError(path, f"has no structure of {rna.name} ({len(rna):,} nt).")
    return structures, proportions


def _stated_shares(path: Path, count: int) -> list[float]:
    """Those in the headers of a .truth.dbn, if every structure has one."""
    headers = (TRUTH_HEADER.fullmatch(line) for _, line in content_lines(path))
    # A share that was rounded to 0 must stay positive to be simulated.
    shares = [float(header[1]) or 1e-6 for header in headers if header]
    return shares if len(shares) == count else [1.0] * count


def condition_files(path: Path, conditions: Iterable[str], replicates: int) -> dict[Path, str]:
    """Each replicate's file of reads, named after `path`, and its condition."""
    simulation_files(path)
    stem, suffix = re.split(r"(?=\.(?:bam|bedpe(?:\.gz)?)$)", path.name)
    return {
        path.with_name(f"{stem}.{name}_{number}{suffix}"): name
        for name in conditions
        for number in range(1, replicates + 1)
    }


def write_conditions(
    path: Path,
    rna: Rna,
    libraries: Mapping[str, Sequence[Duplexes]],
    structures: Sequence[str],
    proportions: Mapping[str, Sequence[float]],
) -> Path:
    """Write each replicate with its truth, and a sample sheet, which is named."""
    reads = [each for own in libraries.values() for each in own]
    files = condition_files(path, libraries, len(reads) // len(libraries))
    lines, numbers = [f"# Reads {SIMULATED}", "sample\tcondition\treads"], Counter[str]()
    for file, name in files.items():
        numbers[name] += 1
        lines.append(f"{name}_{numbers[name]}\t{name}\t{file.name}")
    sheet = path.with_name(f"{path.name}.samples.tsv")
    text = "\n".join(lines) + "\n"
    if sheet.exists() and sheet.read_bytes() != text.encode():
        raise IrisError(f"{sheet} exists, and lists other samples. Choose another -o.")
    for (file, name), duplexes in zip(files.items(), reads, strict=True):
        write_simulation(file, rna, duplexes, structures, proportions[name])
    write_atomically(sheet, text)
    return sheet
