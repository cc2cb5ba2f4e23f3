"""Whether the parts of a stored result fit each other, as figures and exports assume."""

from collections.abc import Iterator, Sequence

from iris_rna.model.ensemble import Ensemble, State
from iris_rna.model.rna import NUCLEOTIDE_CODES, Span
from iris_rna.model.structure import pairs_from_dot_bracket
from iris_rna.runtime.errors import IrisError


def _structure_faults(
    states: Sequence[State], candidates: Sequence[str], length: int, whose: str
) -> Iterator[str]:
    structures = [*(state.dot_bracket for state in states), *candidates]
    if not states or any(len(structure) != length for structure in structures):
        yield f"{whose} structures do not span its sequence"
    try:
        for structure in structures:
            pairs_from_dot_bracket(structure)
    except IrisError as error:
        yield f"one of {whose} structures is damaged ({str(error).rstrip('.')})"
    shares = (share for state in states for share in (state.proportion, *(state.interval or ())))
    if not all(0 <= round(share, 6) <= 1 for share in shares):
        yield f"{whose} proportions are not between 0 and 1"


def faults(ensemble: Ensemble) -> Iterator[str]:
    """Each is sought only once those before it are ruled out."""
    length, duplexes = len(ensemble.sequence), ensemble.duplexes
    if not length or set(ensemble.sequence.upper()) - NUCLEOTIDE_CODES - {"T"}:
        yield "its sequence is not RNA"
    yield from _structure_faults(ensemble.structures, (), length, "its")
    pairs = ensemble.pair_probabilities.pairs
    if (pairs >= length).any():
        yield "it lists a pair outside its sequence"
    if ensemble.reactivity is not None and len(ensemble.reactivity) != length:
        yield f"it has {len(ensemble.reactivity):,} reactivities for {length:,} bases"
    if duplexes.arms.max(initial=0) > length:
        yield "it lists a duplex outside its sequence"

    helices = [*ensemble.helices, *ensemble.long_range_helices, *ensemble.pseudoknots]
    helices += [helix for switch in ensemble.switches for helix in switch.helices]
    spans: dict[str, list[Span]] = {
        "region": [] if ensemble.region is None else [ensemble.region],
        "domain": [domain.span for domain in ensemble.domains],
        "helix": [span for helix in helices for span in (helix.left, helix.right)],
        "cluster": [span for c in ensemble.unexplained_clusters for span in (c.left, c.right)],
    }
    for kind, listed in spans.items():
        if not all(span.start < span.end <= length for span in listed):
            yield f"it lists a {kind} outside its sequence"
    for helix in helices:
        if len(helix.left) != len(helix.right) or helix.left.end > helix.right.start:
            yield f"the strands of its helix {helix.left}/{helix.right} do not match"
    stems = set(ensemble.helices)
    if not all(each.stems and stems.issuperset(each.stems) for each in ensemble.bulged_helices):
        yield "one of its bulged helices is not made of its helices"
    if len({len(helix.reads_by_file) for helix in (*helices, *ensemble.bulged_helices)}) > 1:
        yield "one of its helices lacks the reads of a file"
    for number, domain in enumerate(ensemble.domains, 1):
        size, whose = len(domain.span), f"domain {number}'s"
        yield from _structure_faults(domain.structures, domain.candidates, size, whose)
    states = len(ensemble.structures)
    fullest = max((len(domain.structures) for domain in ensemble.domains), default=states)
    if fullest < states and not ensemble.long_range_switches:
        yield "its domains lack some of its states"
    if ensemble.locus:
        sizes = [exon.end - exon.start for exon in ensemble.locus.exons]
        if sum(sizes) != length or min(sizes) < 1:
            yield "its exons do not add up to its sequence"
