"""What a run says of all its RNAs together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from iris_rna.analysis.conditions.between import count_interactions
from iris_rna.analysis.conditions.changes import compare_counts
from iris_rna.formats.comparison_files import comparison_files, read_counts
from iris_rna.formats.file_names import COUNTS, SUMMARY
from iris_rna.formats.interaction_files import interaction_files
from iris_rna.formats.summary_table import summary_text
from iris_rna.model.comparison import Comparison, Counted
from iris_rna.model.interactions import Interaction
from iris_rna.model.summary import OK, SummaryRow
from iris_rna.report import overview_pages
from iris_rna.run.inputs import Inputs
from iris_rna.run.solving import one_blas_thread
from iris_rna.runtime.progress import Progress
from iris_rna.store.result_folder import condition_folders

MOST_PARTNERS = 200  # in an RNA's own result


class Overviews:
    """The groups between RNAs are found at once. The rest waits for the RNAs' results."""

    def __init__(self, inputs: Inputs, progress: Progress) -> None:
        library, self.conditions = inputs.library, inputs.request.conditions
        self.interactions = found = inputs.interactions(progress)
        self.may_interact = bool(
            found.reads or (library.samples and len(library.between.names) > 1)
        )
        self.partners: dict[str, list[Interaction]] = defaultdict(list)
        for group in found.significant:
            for rna in set(group.rnas):
                if len(self.partners[rna]) < MOST_PARTNERS:
                    self.partners[rna].append(group)
        self.counted = Counted()
        if self.conditions and found.groups:
            within = library.reads_by_rna_and_sample()
            self.counted = count_interactions(found, library.all_between, within, self.conditions)

    def comparison(self, folder: Path, rows: Sequence[SummaryRow]) -> Comparison | None:
        """From the counts that each RNA's folder holds."""
        if not self.conditions:
            return None
        done, parts = [row for row in rows if row.status == OK], condition_folders(self.conditions)
        counted = [*(read_counts(folder / row.folder / COUNTS) for row in done), self.counted]
        with one_blas_thread():
            comparison = compare_counts(counted, self.conditions, self.interactions.samples)
        folders = {row.rna: tuple(f"{row.folder}/{part}" for part in parts) for row in done}
        return replace(comparison, folders=folders)

    def files(
        self, folder: Path, rows: Sequence[SummaryRow], comparison: Comparison | None, pages: bool
    ) -> dict[str, str]:
        files = {SUMMARY: summary_text(rows)}
        if self.may_interact:
            files |= interaction_files(self.interactions)
        if comparison:
            files |= comparison_files(comparison)
        return files | (
            overview_pages(folder, rows, comparison, self.interactions) if pages else {}
        )
