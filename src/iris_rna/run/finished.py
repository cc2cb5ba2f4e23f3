"""What a run on many RNAs returns."""

from dataclasses import dataclass
from pathlib import Path

from iris_rna.formats.file_names import ENSEMBLE
from iris_rna.model.comparison import Comparison
from iris_rna.model.duplexes import ReadFates
from iris_rna.model.ensemble import Ensemble
from iris_rna.model.interactions import Interactions
from iris_rna.model.summary import FAILED, OK, SKIPPED, SummaryRow
from iris_rna.runtime.errors import IrisError


@dataclass(frozen=True, repr=False)
class Run:
    """What `predict_all` did: a row per RNA, and the fate of all reads and of each sample's."""

    folder: Path
    rows: tuple[SummaryRow, ...]
    fates: ReadFates
    notes: tuple[str, ...]
    sample_fates: dict[str, ReadFates]
    interactions: Interactions
    comparison: Comparison | None

    def with_status(self, status: str) -> list[SummaryRow]:
        return [row for row in self.rows if row.status == status]

    def load(self, rna: str, condition: str | None = None) -> Ensemble:
        """The ensemble of all samples, or of one condition of a comparison."""
        if condition is not None:
            names = [each.name for each in self.comparison.conditions] if self.comparison else []
            if not self.comparison or rna not in self.comparison.folders or condition not in names:
                raise IrisError(f"This run has no result for {rna} in condition {condition}.")
            own = self.comparison.folders[rna][names.index(condition)]
            return Ensemble.load(self.folder / own / ENSEMBLE)
        for row in self.with_status(OK):
            if row.rna == rna:
                return Ensemble.load(self.folder / row.folder / ENSEMBLE)
        raise IrisError(f"This run has no result for {rna}.")

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(self.with_status(s)):,} {s}" for s in (OK, SKIPPED, FAILED))
        return f"RNAs: {counts}. Results are in {self.folder}"
