"""index.html: a run's RNAs in one table."""

from collections import Counter
from collections.abc import Sequence

from iris_rna.model.summary import FAILED, OK, SKIPPED, SummaryRow
from iris_rna.report.templating import render

SHOWN_AT_ONCE = 500
ORDER = {FAILED: 0, OK: 1}  # a failure must not hide below thousands of rows


def index_text(rows: Sequence[SummaryRow], links: Sequence[str] = ()) -> str:
    ordered = sorted(rows, key=lambda row: (ORDER.get(row.status, len(ORDER)), -row.reads))
    counts = Counter(row.status for row in rows)
    return render(
        "index.html",
        rows=ordered,
        shown=SHOWN_AT_ONCE,
        links=links,
        folded=counts[OK],
        skipped=counts[SKIPPED],
        failed=counts[FAILED],
        several=sum(len(row.proportions) > 1 for row in rows),
    )
