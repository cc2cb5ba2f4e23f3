"""The paper's method on an RNA of any length: a long one goes domain by domain."""

from dataclasses import asdict, replace

from iris_rna.folding.constrained import minimum_energy_pairs
from iris_rna.folding.partition import boltzmann_probabilities
from iris_rna.methods.domains import find_domains
from iris_rna.methods.paper.candidates import Candidates, NoCandidatesError, PaperParameters
from iris_rna.methods.paper.generate import constraint_count, supported_stems
from iris_rna.methods.paper.score import support_matrix
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.rna import Span
from iris_rna.model.settings import Settings
from iris_rna.model.solution import DomainSolution, DomainState, Solution
from iris_rna.model.structure import PairProbabilities, as_pairs
from iris_rna.runtime.crew import ALONE, Crew
from iris_rna.runtime.progress import Progress, part_of, silent

LONGEST_UNDIVIDED = 500
MOST_CONSTRAINTS_PER_DOMAIN = 5_000
DEFAULT_K = 2


def _domains(sequence: str, duplexes: Duplexes, temperature: float, crew: Crew) -> list[Span]:
    """The paper has none. Ours rest on Turner's energies and the raw reads alone."""
    length = len(sequence)
    if length <= LONGEST_UNDIVIDED:
        return [Span(0, length)]
    pairs = boltzmann_probabilities(sequence, temperature, crew)
    return find_domains(length, pairs, duplexes.centres, duplexes.counts, longest=LONGEST_UNDIVIDED)


def _parameters(length: int, settings: Settings) -> PaperParameters:
    defaults = PaperParameters.for_length(length)
    given = {name: getattr(settings, name) for name in asdict(defaults)}
    return replace(defaults, **{name: value for name, value in given.items() if value is not None})


def _affordable(sequence: str, duplexes: Duplexes, parameters: PaperParameters) -> PaperParameters:
    """F, raised until a domain's constraints are about as many as the paper's RNAs had."""
    support, fraction = support_matrix(duplexes, len(sequence)), parameters.fraction
    while fraction < 0.999:
        stems = supported_stems(sequence, support, fraction, parameters.stem_lengths)
        if constraint_count(stems) <= MOST_CONSTRAINTS_PER_DOMAIN:
            break
        fraction = round(1 - 0.75 * (1 - fraction), 4)
    return replace(parameters, fraction=fraction)


class PaperSolver:
    """Generates the candidates once; `solve` then picks any number of them."""

    def __init__(
        self,
        sequence: str,
        duplexes: Duplexes,
        settings: Settings,
        progress: Progress = silent,
        crew: Crew = ALONE,
    ) -> None:
        self.sequence, self.temperature = sequence, settings.temperature
        self.spans = _domains(sequence, duplexes, self.temperature, crew)
        self.candidates: list[Candidates | None] = []
        self.parameters: list[PaperParameters] = []
        divided = len(self.spans) > 1
        for span in self.spans:
            own, parameters = duplexes.within(span), _parameters(len(span), settings)
            if divided and settings.fraction is None and len(own):
                parameters = _affordable(sequence[span.slice], own, parameters)
            self.parameters.append(parameters)
            start, end = (1 - (1 - 0.2 * divided) * (1 - edge / len(sequence)) for edge in span)
            try:
                found = Candidates(
                    sequence[span.slice],
                    own,
                    parameters,
                    part_of(progress, start, end),
                    self.temperature,
                    crew,
                )
            except NoCandidatesError:
                if not divided:
                    raise
                found = None
            self.candidates.append(found)

    def _domain(self, span: Span, candidates: Candidates | None, count: int) -> DomainSolution:
        if candidates is None:
            fold = minimum_energy_pairs(self.sequence[span.slice], self.temperature)
            return DomainSolution(span, [DomainState(fold + span.start)])
        states = [
            DomainState(state.pairs + span.start, proportion=state.proportion)
            for state in candidates.pick(count)
        ]
        return DomainSolution(span, states, candidates.dot_brackets)

    def _notes(self, count: int) -> tuple[str, ...]:
        places = list(zip(self.spans, self.candidates, strict=True))
        notes = []
        if bare := [str(span) for span, found in places if found is None]:
            notes.append(f"No stem has read support in {', '.join(bare)}: the MFE stands in there.")
        if few := [str(span) for span, found in places if found and len(found.energies) < count]:
            notes.append(f"Bases {', '.join(few)} have fewer than {count} distinct candidates.")
        return tuple(notes)

    def solve(self, count: int | None) -> Solution:
        count = count or DEFAULT_K
        domains = [
            self._domain(*each, count) for each in zip(self.spans, self.candidates, strict=True)
        ]
        states = [state for domain in domains for state in domain.states]
        probabilities = PairProbabilities.of_mixture(
            [state.nested for state in states], [state.proportion for state in states]
        )
        parameters = [asdict(each) for each in self.parameters]
        used = parameters[0] if len(parameters) == 1 else {"by_domain": parameters}
        between = [DomainState(as_pairs(()))]
        return Solution(
            domains, probabilities, between, None, {"k": count, **used}, self._notes(count)
        )
