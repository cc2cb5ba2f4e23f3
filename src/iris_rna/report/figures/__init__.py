"""The figures. Each takes an `Ensemble` and returns a Matplotlib figure, without pyplot.

`domain` counts from 1, as in the report; left out, a figure shows all that was folded.
"""

from collections.abc import Callable

from iris_rna.report.figures.arc_diagram import arcs
from iris_rna.report.figures.domain_map import overview
from iris_rna.report.figures.drawing import structure
from iris_rna.report.figures.histograms import reactivity
from iris_rna.report.figures.matrices import conservation, probabilities, support
from iris_rna.report.figures.plate import Plate
from iris_rna.report.figures.read_groups import reads
from iris_rna.report.figures.voronoi import landscape

KINDS: dict[str, Callable[..., Plate]] = {
    "arcs": arcs,
    "structure": structure,
    "reads": reads,
    "support": support,
    "probabilities": probabilities,
    "conservation": conservation,
    "reactivity": reactivity,
    "landscape": landscape,
    "overview": overview,
}
