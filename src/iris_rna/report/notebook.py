"""An ensemble in a notebook's cell."""

from base64 import b64encode
from html import escape

from iris_rna.model.ensemble import Ensemble
from iris_rna.report import plot


def cell_html(ensemble: Ensemble) -> str:
    kind = "overview" if len(ensemble.domains) > 1 else "arcs"
    image = b64encode(plot(ensemble, kind).to_bytes("png", dpi=160)).decode()  # type: ignore[attr-defined]
    return (
        f'<pre style="overflow-x: auto; white-space: pre">{escape(repr(ensemble))}</pre>'
        f'<img src="data:image/png;base64,{image}" alt="The {kind} figure" '
        'style="max-width: min(100%, 50rem)">'
    )
