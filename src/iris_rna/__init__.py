"""RNA structure ensembles from crosslinking reads."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from iris_rna.errors import IrisError
from iris_rna.version import __version__

if TYPE_CHECKING:
    from iris_rna.batch.run import predict_all
    from iris_rna.duplexes import Duplexes
    from iris_rna.ensemble import Ensemble
    from iris_rna.evaluation.compare import evaluate
    from iris_rna.io.fasta import read_fasta
    from iris_rna.prediction import predict, predict_each_k
    from iris_rna.reads import ReadRules, read_duplexes
    from iris_rna.rna import Rna
    from iris_rna.settings import Settings
    from iris_rna.simulation import Experiment, random_structures, simulate

# Loaded on first use, so that `iris --help` does not wait for NumPy and Numba.
_HOMES = {
    "batch.run": ("predict_all",),
    "duplexes": ("Duplexes",),
    "ensemble": ("Ensemble",),
    "evaluation.compare": ("evaluate",),
    "io.fasta": ("read_fasta",),
    "prediction": ("predict", "predict_each_k"),
    "reads": ("ReadRules", "read_duplexes"),
    "rna": ("Rna",),
    "settings": ("Settings",),
    "simulation": ("Experiment", "random_structures", "simulate"),
}
__all__ = [
    "Duplexes",
    "Ensemble",
    "Experiment",
    "IrisError",
    "ReadRules",
    "Rna",
    "Settings",
    "__version__",
    "evaluate",
    "predict",
    "predict_all",
    "predict_each_k",
    "random_structures",
    "read_duplexes",
    "read_fasta",
    "simulate",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"iris_rna.{home}"), name)
    raise AttributeError(f"module 'iris_rna' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
