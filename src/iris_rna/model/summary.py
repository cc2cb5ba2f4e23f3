"""One line per RNA of a run."""

from dataclasses import dataclass

from iris_rna.model.ensemble import Ensemble

OK, SKIPPED, FAILED = "ok", "skipped", "failed"


@dataclass(frozen=True)
class SummaryRow:
    """With several `domains`, the proportions are those of the whole-molecule structures."""

    rna: str
    length: int
    reads: int
    status: str
    proportions: tuple[float, ...] = ()
    explained_share: float | None = None
    domains: int = 0
    folder: str = ""
    note: str = ""  # why it was skipped, or failed

    @classmethod
    def of(cls, ensemble: Ensemble, folder: str) -> "SummaryRow":
        return cls(
            ensemble.rna,
            len(ensemble.sequence),
            ensemble.reads.used,
            OK,
            tuple(state.proportion for state in ensemble.structures),
            ensemble.explained_share,
            len(ensemble.domains),
            folder,
        )
