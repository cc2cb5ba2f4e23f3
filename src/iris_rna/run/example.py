"""The embedded sample: human U2 snRNA, with reads simulated from two conformations."""

from pathlib import Path
from tempfile import TemporaryDirectory

from iris_rna.analysis.simulation import Experiment, simulate, simulate_conditions
from iris_rna.formats.simulated import write_conditions, write_reference, write_simulation
from iris_rna.model.rna import Rna
from iris_rna.runtime.atomic import PARTIAL_PREFIX, write_atomically
from iris_rna.store.ledger import Ledger
from iris_rna.store.output_folder import OutputFolder

U2 = Rna(
    "U2_simulated",
    "AUCGCUUCUCGGCCUUUUGGCUAAGAUCAAGUGUAGUAUCUGUUCUUAUCAGUUUAAUAUCUGAUACGUCCUCUAUCCGAGGACAAUAUAUUAA"
    "AUGGAUUUUUGGAAAUAGGAGAUGGAAUAGGAGCUUGCUCCGUCCACUCCACGCAUCGACCUGGUAUUGCAGUACUUCCAGGAACGGUGCACC",
)
# Two stable folds by ViennaRNA's energies. They are not the conformations of the spliceosome.
CONFORMATIONS = (
    "..(((((((.((((....)))).)))...))))....(((((((..((((((........)))))).((((((.....)))))).........)"
    "))))))...........((((.((((...((((....)))).))))))))..((((((.(((((.............)))))..))))))...",
    "..(((((((.((((....)))).)))...))))..(((((......((((((........)))))).((((((.....)))))).........."
    ".....(((((((((...((((.((((...((((....)))).))))))))..........(((......)))...))))))))).)))))...",
)
PROPORTIONS = (0.7, 0.3)
EXPERIMENT = Experiment(reads=3000, efficiency_sd=0.1)
CONDITIONS = {"before": (0.8, 0.2), "after": (0.3, 0.7)}
REPLICATED = Experiment(reads=2000, efficiency_sd=0.1, dispersion=0.01)


def write_example_inputs(folder: Path) -> tuple[Path, Path]:
    """The FASTA and the BAM."""
    reads = folder / "U2_simulated.bam"
    duplexes = simulate(CONFORMATIONS, PROPORTIONS, EXPERIMENT)
    reference, _ = write_simulation(
        reads, U2, duplexes, CONFORMATIONS, PROPORTIONS, with_reference=True
    )
    return reference, reads


def write_comparison_inputs(folder: Path) -> tuple[Path, Path]:
    """The FASTA and the sample sheet."""
    libraries = simulate_conditions(CONFORMATIONS, CONDITIONS, REPLICATED)
    sheet = write_conditions(folder / "U2_simulated.bam", U2, libraries, CONFORMATIONS, CONDITIONS)
    return write_reference(folder / "U2_simulated.fa", U2), sheet


def place_example_inputs(output: Path, notes: list[str], *, compare: bool) -> tuple[Path, Path]:
    """The inputs, in a run's folder. They never change, so any others there are kept."""
    write = write_comparison_inputs if compare else write_example_inputs
    folder, inputs = OutputFolder(output), output / "inputs"
    folder.check()
    with folder.locked(), TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=output) as scratch:
        reference, reads = write(Path(scratch))
        files = {path.name: path.read_bytes() for path in sorted(Path(scratch).iterdir())}
        for name, content in Ledger().make_way(inputs, files, notes).items():
            write_atomically(inputs / name, content)
    return inputs / reference.name, inputs / reads.name
