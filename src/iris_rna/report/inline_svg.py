"""A figure as SVG inside a page, with shapes to point at."""

import base64
import re
import zlib

import numpy as np
from markupsafe import Markup

from iris_rna.report.figures.colouring import LAYER
from iris_rna.report.figures.plate import POINTS, Plate

# Matplotlib numbers the groups of every figure alike, and ids must be unique in a page.
GROUP_ID = re.compile(rf'<g id="(?:({LAYER}[a-z-]+)|[^"]*)"')
OWN_ID = re.compile(r'( id="|href="#|url\(#)')
IMAGE = re.compile(r"(<image[^>]*>)")
NEEDLESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+")


def _shortened(svg: str) -> str:
    """To hundredths of a point, which halves it; but an image's scale factor must stay exact."""
    parts = IMAGE.split(svg)
    parts[::2] = [NEEDLESS_DIGITS.sub("", part) for part in parts[::2]]
    return "".join(parts)


def _hotspots(plate: Plate) -> str:
    shapes = []
    for what, number, axes, outline in plate.hotspots:
        x, y = axes.transData.transform(outline).T * POINTS / plate.dpi
        points = np.column_stack([x, plate.get_figheight() * POINTS - y]).round(1)
        listed = " ".join(map(str, points.ravel().tolist()))
        shape = f'<polygon data-{what}="{number}" points="{listed}"/>'
        shapes.append((-np.ptp(points, axis=0).sum(), shape))
    # The smallest lie on top, so that each can be reached.
    return f'<g class="hotspots">{"".join(shape for _, shape in sorted(shapes))}</g>'


def inline_svg(plate: Plate, name: str) -> Markup:
    """`name` makes its ids unique. No figure holds text from a user's file."""
    svg = plate.to_bytes("svg").decode()
    svg = svg[svg.index("<svg") : svg.rindex("</svg>")]
    svg = GROUP_ID.sub(lambda found: f'<g class="{found[1]}"' if found[1] else "<g", svg)
    svg = OWN_ID.sub(rf"\1{name}-", _shortened(svg))
    return Markup(" ".join(svg.split()) + _hotspots(plate) + "</svg>")


def packed(svg: str) -> str:
    """For the page to unpack when it is looked at: a genome's figures would be 20 MB."""
    return base64.b64encode(zlib.compress(svg.encode(), 4)).decode()
