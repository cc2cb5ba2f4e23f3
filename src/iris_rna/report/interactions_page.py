"""interactions.html, and its figures."""

from collections.abc import Iterator
from itertools import zip_longest

from iris_rna.model.interactions import Interaction, Interactions
from iris_rna.report.figures.interactions import contact_map, evidence, network
from iris_rna.report.figures.plate import Plate, house_style
from iris_rna.report.inline_svg import page_figure
from iris_rna.report.templating import render

MOST_MAPS, MOST_ROWS, MOST_HYBRIDS = 30, 500, 100
HYBRID_BLOCK = 10  # columns


def hybrid_lines(group: Interaction) -> tuple[str, str, str]:
    """The first arm from its 5' end, the pairs, and the second from its 3' end."""
    marks = group.hybrid.split("&")
    strands = (group.arms[0].sequence, marks[0]), (group.arms[1].sequence[::-1], marks[1][::-1])
    paired = [[at for at, mark in enumerate(own) if mark != "."] for _, own in strands]
    (top, _), (bottom, _) = strands
    lead = max(paired[0][0], paired[1][0])
    columns = list(
        zip(
            top[: paired[0][0]].rjust(lead),
            " " * lead,
            bottom[: paired[1][0]].rjust(lead),
            strict=True,
        )
    )
    ends = zip([*paired[0][1:], None], [*paired[1][1:], None], strict=True)
    for i, j, (next_i, next_j) in zip(*paired, ends, strict=True):
        columns.append((top[i], ":" if {top[i], bottom[j]} == {"G", "U"} else "|", bottom[j]))
        gap = " " if next_i is None else "-"
        loops = zip_longest(top[i + 1 : next_i], bottom[j + 1 : next_j], fillvalue=gap)
        columns += [(a, " ", b) for a, b in loops]
    first, bars, second = map("".join, zip(*columns, strict=True))
    return f"5\N{PRIME} {first} 3\N{PRIME}", f"   {bars}", f"3\N{PRIME} {second} 5\N{PRIME}"


def _in_blocks(lines: tuple[str, ...]) -> list[list[str]]:
    """So that a long hybrid wraps, with its lines kept together."""
    width = max(map(len, lines))
    starts = range(0, width, HYBRID_BLOCK)
    return [[line.ljust(width)[at : at + HYBRID_BLOCK] for line in lines] for at in starts]


def interaction_plates(
    found: Interactions, most_maps: int | None = None
) -> Iterator[tuple[str, str, Plate]]:
    """Each figure's kind and file name. A map is numbered by its row in rna_pairs.tsv.

    The pairs with a significant group get one or, if there is none, all pairs do.
    """
    yield "network", "network", network(found)
    if found.groups:
        yield "evidence", "evidence", evidence(found.groups[:MOST_ROWS])
    called = len({group.rnas for group in found.significant})
    for number, pair in enumerate(found.pairs[: called or None][:most_maps], 1):
        yield "between", f"contacts-{number}", contact_map(pair, found.groups)


def interactions_page(found: Interactions, folders: dict[str, str], links: list[str]) -> str:
    """`folders` has those of the RNAs that were folded, and `links` the run's other pages."""
    names = {f"contacts-{n}": "_".join(pair.rnas) for n, pair in enumerate(found.pairs, 1)}
    with house_style():
        drawn = {
            name: page_figure(plate, kind, name, f"{names.get(name, 'interactions')}_{name}")
            for kind, name, plate in interaction_plates(found, MOST_MAPS)
        }
    duplexes = [group for group in found.groups if group.kind == "duplex"][:MOST_HYBRIDS]
    return render(
        "interactions.html",
        found=found,
        overview=drawn.pop("network"),
        evidence=drawn.pop("evidence", None),
        maps=list(zip(found.pairs, drawn.values(), strict=False)),
        groups=found.groups[:MOST_ROWS],
        hybrids=[(group, _in_blocks(hybrid_lines(group))) for group in duplexes],
        folders=folders,
        links=links,
    )
