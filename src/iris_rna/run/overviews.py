"""What a run says of all its RNAs together."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from iris_rna.analysis.conditions.changes import compare_counts
from iris_rna.formats.comparison_files import read_counts
from iris_rna.formats.file_names import COUNTS
from iris_rna.model.comparison import Comparison
from iris_rna.model.sample import Condition
from iris_rna.model.summary import OK, SummaryRow
from iris_rna.run.solving import one_blas_thread
from iris_rna.store.result_folder import condition_folders


def compare_results(
    folder: Path, rows: Sequence[SummaryRow], conditions: Sequence[Condition], samples: list[str]
) -> Comparison:
    """From the counts that each RNA's folder holds."""
    done, parts = [row for row in rows if row.status == OK], condition_folders(conditions)
    counted = [read_counts(folder / row.folder / COUNTS) for row in done]
    with one_blas_thread():
        comparison = compare_counts(counted, conditions, samples)
    folders = {row.rna: tuple(f"{row.folder}/{part}" for part in parts) for row in done}
    return replace(comparison, folders=folders)
