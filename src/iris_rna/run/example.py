"""The embedded sample: human U2 snRNA, with reads simulated from two conformations."""

from pathlib import Path

from iris_rna.analysis.simulation import Experiment, simulate
from iris_rna.formats.simulated import write_simulation
from iris_rna.model.rna import Rna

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


def write_example_inputs(folder: Path) -> tuple[Path, Path]:
    """The FASTA and the BAM."""
    reads = folder / "U2_simulated.bam"
    duplexes = simulate(CONFORMATIONS, PROPORTIONS, EXPERIMENT)
    reference, _ = write_simulation(
        reads, U2, duplexes, CONFORMATIONS, PROPORTIONS, with_reference=True
    )
    return reference, reads
