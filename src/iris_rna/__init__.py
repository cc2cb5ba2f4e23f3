"""RNA structure ensembles from crosslinking reads."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from iris_rna.runtime.errors import IrisError
from iris_rna.runtime.version import __version__

if TYPE_CHECKING:
    from iris_rna.analysis.duplex_groups import group_numbers
    from iris_rna.analysis.evaluation.compare import evaluate
    from iris_rna.analysis.planting import plant_switch
    from iris_rna.analysis.random_folds import random_structures
    from iris_rna.analysis.simulated_interactions import random_sites, simulate_between
    from iris_rna.analysis.simulation import Experiment, simulate, simulate_conditions
    from iris_rna.formats.fasta import read_fasta
    from iris_rna.model.comparison import Comparison
    from iris_rna.model.duplexes import Duplexes
    from iris_rna.model.ensemble import Ensemble
    from iris_rna.model.interactions import Interactions
    from iris_rna.model.rna import Rna
    from iris_rna.model.sample import Sample
    from iris_rna.model.settings import Settings
    from iris_rna.reads import ReadRules, read_duplexes
    from iris_rna.run.batch import compare, predict_all
    from iris_rna.run.prediction import find_interactions, predict, predict_each_k
    from iris_rna.run.support import support

# Loaded on first use, so that `iris --help` does not wait for NumPy and Numba.
_HOMES = {
    "analysis.evaluation.compare": ("evaluate",),
    "analysis.duplex_groups": ("group_numbers",),
    "analysis.planting": ("plant_switch",),
    "analysis.random_folds": ("random_structures",),
    "analysis.simulated_interactions": ("random_sites", "simulate_between"),
    "analysis.simulation": ("Experiment", "simulate", "simulate_conditions"),
    "formats.fasta": ("read_fasta",),
    "model.comparison": ("Comparison",),
    "model.duplexes": ("Duplexes",),
    "model.ensemble": ("Ensemble",),
    "model.interactions": ("Interactions",),
    "model.rna": ("Rna",),
    "model.sample": ("Sample",),
    "model.settings": ("Settings",),
    "reads": ("ReadRules", "read_duplexes"),
    "run.batch": ("compare", "predict_all"),
    "run.support": ("support",),
    "run.prediction": ("find_interactions", "predict", "predict_each_k"),
}
__all__ = [
    "Comparison",
    "Duplexes",
    "Ensemble",
    "Experiment",
    "Interactions",
    "IrisError",
    "ReadRules",
    "Rna",
    "Sample",
    "Settings",
    "__version__",
    "compare",
    "evaluate",
    "find_interactions",
    "group_numbers",
    "plant_switch",
    "predict",
    "predict_all",
    "predict_each_k",
    "random_sites",
    "random_structures",
    "read_duplexes",
    "read_fasta",
    "simulate",
    "simulate_between",
    "simulate_conditions",
    "support",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"iris_rna.{home}"), name)
    raise AttributeError(f"module 'iris_rna' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
