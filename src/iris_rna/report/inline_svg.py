"""A figure as SVG inside a page, with shapes to point at."""

import base64
import re
import zlib
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from markupsafe import Markup

from iris_rna.report.figures.colouring import LAYER
from iris_rna.report.figures.plate import POINTS, Plate

SVG, XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
NEEDLESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+")


def _spell_for_html(element: Element) -> None:
    """HTML knows no namespaces: only bare tags, and `xlink:href` by that name."""
    element.tag = element.tag.removeprefix(f"{{{SVG}}}")
    if link := element.attrib.pop(f"{{{XLINK}}}href", None):
        element.set("xlink:href", link)


def _make_ids_unique(element: Element, name: str) -> None:
    """Matplotlib numbers the parts of every figure alike, and a page holds many figures."""
    own = element.attrib.pop("id", "")
    if own.startswith(LAYER):
        element.set("class", own)
    elif own and element.tag != "g":
        element.set("id", f"{name}-{own}")
    for key, value in element.items():
        if key == "xlink:href" and value.startswith("#"):
            element.set(key, f"#{name}-{value[1:]}")
        elif "url(#" in value:
            element.set(key, value.replace("url(#", f"url(#{name}-"))


def _shorten_numbers(element: Element) -> None:
    """To hundredths of a point, which halves it; but an image's scale factor must stay exact."""
    if element.tag != "image":
        for key, value in element.items():
            element.set(key, NEEDLESS_DIGITS.sub("", value))


def _hotspots(plate: Plate) -> Element:
    shapes = []
    for what, number, axes, outline in plate.hotspots:
        x, y = axes.transData.transform(outline).T * POINTS / plate.dpi
        points = np.column_stack([x, plate.get_figheight() * POINTS - y]).round(1)
        listed = " ".join(map(str, points.ravel().tolist()))
        shapes.append((-np.ptp(points, axis=0).sum(), f"data-{what}", str(number), listed))
    group = Element("g", {"class": "hotspots"})
    # The smallest lie on top, so that each can be reached.
    for _, key, value, listed in sorted(shapes):
        group.append(Element("polygon", {key: value, "points": listed}))
    return group


def inline_svg(plate: Plate, name: str) -> Markup:
    """`name` makes its ids unique."""
    root = ElementTree.fromstring(plate.to_bytes("svg"))
    for element in root.iter():
        _spell_for_html(element)
        _make_ids_unique(element, name)
        _shorten_numbers(element)
    root.attrib |= {"xmlns": SVG, "xmlns:xlink": XLINK}
    root.append(_hotspots(plate))
    return Markup(" ".join(ElementTree.tostring(root, "unicode").split()))


def packed(svg: str) -> str:
    """For the page to unpack when it is looked at: a genome's figures would be 20 MB."""
    return base64.b64encode(zlib.compress(svg.encode(), 4)).decode()
