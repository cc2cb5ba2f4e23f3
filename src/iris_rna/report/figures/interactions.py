"""The network of RNAs, the evidence for their groups, and the contact map of two."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from iris_rna.model.interactions import Interaction, Interactions, RnaPair
from iris_rna.model.rna import Span
from iris_rna.report import palette
from iris_rna.report.figures.matrices import LEFT
from iris_rna.report.figures.plate import Plate, house_style, label, position_ticks, symbol
from iris_rna.report.figures.scales import Scale
from iris_rna.report.figures.strokes import strokes

MOST_RNAS, MOST_LABELS = 40, 12
KINDS = {"duplex": palette.ACCENT, "contact": palette.SECOND_ACCENT, "": palette.SHARED}
FEWEST_EXPECTED = 0.001
WIDEST = 5.0  # points


def _links(found: Interactions) -> dict[tuple[str, str], tuple[str, int]]:
    """Each pair's best kind of group, and those groups' reads. With none, all pairs' reads."""
    reads: Counter[tuple[str, str]] = Counter()
    for group in found.significant:
        reads[group.rnas] += group.reads
    reads = reads or Counter({pair.rnas: pair.reads for pair in found.pairs})
    kinds = {g.rnas: g.kind for g in sorted(found.significant, key=lambda g: g.kind == "duplex")}
    links: dict[tuple[str, str], tuple[str, int]] = {}
    shown: set[str] = set()
    for rnas, count in reads.most_common():
        if len(shown.union(rnas)) <= MOST_RNAS:
            shown.update(rnas)
            links[rnas] = kinds.get(rnas, ""), count
    return links


def _around_circle(links: Sequence[tuple[str, str]]) -> list[str]:
    """In an order that keeps partners near each other."""
    names = list(dict.fromkeys(rna for pair in links for rna in pair))
    ends = np.array([[names.index(rna) for rna in pair] for pair in links])
    graph = sparse.csr_array((np.ones(len(ends)), ends.T), (len(names),) * 2)
    return [names[at] for at in reverse_cuthill_mckee(graph + graph.T, symmetric_mode=True)]


@house_style()
def network(found: Interactions) -> Plate:
    links = _links(found)
    names, most = _around_circle(list(links)), max(reads for _, reads in links.values())
    radius = 0.55 + 0.03 * len(names)
    margin = 0.45 + 0.065 * max(len(label(name)) for name in names)
    side, tall = max(2 * (radius + margin), 4.6), 2 * (radius + (margin if len(names) > 2 else 0))
    plate = Plate(tall + 0.55, side)
    axes = plate.panel(0, 0, side, tall)
    axes.set(xlim=(-side / 2, side / 2), ylim=(-tall / 2, tall / 2))
    axes.set_axis_off()
    angles = np.pi - 2 * np.pi * np.arange(len(names)) / len(names)
    places = dict(
        zip(names, radius * np.column_stack([np.cos(angles), np.sin(angles)]), strict=True)
    )
    for (a, b), (kind, reads) in reversed(links.items()):
        start, end = places[a], places[b]
        sideways = 0.3 / radius * start[::-1] * (1, -1) * (a == b)
        pull = 1 - 0.45 / radius if a == b else 0.4
        curve = np.array([[start, pull * start + sideways, pull * end - sideways, end]])
        strokes(axes, curve, KINDS[kind], max(WIDEST * (reads / most) ** 0.5, 0.5), curved=True)
    for name, angle in zip(names, angles, strict=True):
        left = np.cos(angle) < -1e-9
        axes.plot(*places[name], "o", ms=6, color=palette.INK, mec="white", zorder=3)
        x, y = places[name] * (1 + 0.1 / radius)
        axes.text(
            x,
            y,
            label(name),
            rotation=np.degrees(angle) - 180 * left,
            rotation_mode="anchor",
            ha="right" if left else "left",
            va="center",
        )
    used = {kind for kind, _ in links.values()}
    keys = [
        symbol(kind.capitalize() or "No significant group", colour, "", ls="-", lw=2)
        for kind, colour in KINDS.items()
        if kind in used
    ]
    keys.append(
        symbol(f"{most:,} reads", palette.SOFT_INK, "", ls="-", lw=WIDEST, solid_capstyle="butt")
    )
    plate.symbol_key(side / 2, tall + 0.3, keys, loc="center")
    return plate


@house_style()
def evidence(groups: Sequence[Interaction]) -> Plate:
    """Each group's reads, against those that random ligation would give it."""
    points = np.array([(max(g.expected, FEWEST_EXPECTED), max(g.reads, 1)) for g in groups])
    kinds = [group.kind if group.is_significant else "" for group in groups]
    plate = Plate(3.1, 4.4)
    axes = plate.panel(LEFT, 0.3, 3.6, 2.3)
    axes.set(xscale="log", yscale="log", ylabel="Reads")
    axes.set_xlabel(f"Reads expected by random ligation (at least {FEWEST_EXPECTED})")
    low, high = np.floor(np.log10(points.min(axis=0))), np.floor(np.log10(points.max(axis=0))) + 1
    high[0] = max(high[0], low[1] + 1)  # so that the line of chance shows
    axes.set(xlim=(10 ** low[0], 10 ** high[0]), ylim=(10 ** low[1], 10 ** high[1]))
    for axis, first, last in zip((axes.xaxis, axes.yaxis), low, high, strict=True):
        ticks = 10 ** np.arange(first, last + 1)
        axis.set_ticks(ticks, [f"{tick:,g}" for tick in ticks])
    axes.minorticks_off()
    axes.axline((1, 1), (10, 10), color=palette.SOFT_INK, lw=0.5, ls=(0, (4, 3)))
    x, y = points[::-1].T
    axes.scatter(x, y, s=9, c=[KINDS[k] for k in kinds[::-1]], lw=0, clip_on=False)
    for group, point in zip(groups, points, strict=True):
        plate.mark(f"group-{group.number}", axes, point)
    names = {kind: kind.capitalize() or "q of 0.05 or more" for kind in KINDS if kind in kinds}
    plate.symbol_key(LEFT, 0.12, [symbol(n, KINDS[kind], "o", 4) for kind, n in names.items()])
    return plate


@house_style()
def contact_map(pair: RnaPair, groups: Sequence[Interaction]) -> Plate:
    """The reads between two RNAs, with rings at those of `groups` that are significant."""
    sizes, cells = np.array(pair.cell_sizes), np.array(pair.cells)
    reads = np.zeros(-(-np.array(pair.lengths) // sizes))
    reads[tuple(cells[:, :2].T)] = cells[:, 2]
    name = "Reads per cell of {} \N{MULTIPLICATION SIGN} {} nt".format(*pair.cell_sizes)
    scale = Scale.of_counts(name, palette.HEAT, np.log1p(reads.max()))
    width, height = 3.6, 3.6 * np.clip((pair.lengths[0] / pair.lengths[1]) ** 0.5, 0.4, 1)
    plate = Plate(height + 1.25, LEFT + width + 0.3)
    axes = plate.panel(LEFT + 0.05, 0.1, width, height)
    bottom, right = reads.shape * sizes + 0.5
    pixels = scale.pixels(np.log1p(reads))
    axes.imshow(pixels, extent=(0.5, right, bottom, 0.5), interpolation="none", aspect="auto")
    axes.set(ylim=(pair.lengths[0] + 0.5, 0.5), xlim=(0.5, pair.lengths[1] + 0.5))
    axes.spines[:].set_visible(True)
    for axis, rna, length in zip((axes.yaxis, axes.xaxis), pair.rnas, pair.lengths, strict=True):
        position_ticks(axis, Span(0, length), 5, f"{label(rna)} (nt)")
    own = [group for group in groups if group.is_significant and group.rnas == pair.rnas]
    for rank, group in enumerate(own):
        y, x = ((arm.span.start + arm.span.end + 1) / 2 for arm in group.arms)
        axes.plot(x, y, "o", ms=9, mfc="none", mec=KINDS[group.kind], mew=0.9, clip_on=False)
        plate.mark(f"group-{group.number}", axes, (x, y))
        if rank < MOST_LABELS:
            axes.annotate(str(group.number), (x, y), (6, 2), textcoords="offset points", size=6.5)
    plate.colour_key(LEFT, height + 0.85, scale)
    keys = [symbol(k.capitalize(), "none", "o", 6, mec=KINDS[k], mew=0.9) for k in KINDS if k]
    if own:
        plate.symbol_key(LEFT + width, height + 0.89, keys, loc="center right")
    return plate
