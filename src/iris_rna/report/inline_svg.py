"""A figure as SVG inside a page, with shapes to point at."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup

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
    if own and element.tag != "g":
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
    group = Element("g", {"class": "hotspots"})
    # The first are the weightiest, so they lie on top.
    for mark, axes, place in reversed(plate.hotspots):
        x, y = axes.transData.transform(place) * POINTS / plate.dpi
        path = f"M{x:.1f} {plate.get_figheight() * POINTS - y:.1f}h.3"
        look = {"class": "point", "stroke-width": "8"}
        group.append(Element("path", {"data-mark": mark, "d": path, **look}))
    return group


def _inline_svg(plate: Plate, name: str) -> Markup:
    """`name` makes its ids unique."""
    root = ElementTree.fromstring(plate.to_bytes("svg"))
    for element in root.iter():
        _spell_for_html(element)
        _make_ids_unique(element, name)
        _shorten_numbers(element)
    root.attrib |= {"xmlns": SVG, "xmlns:xlink": XLINK}
    root.append(_hotspots(plate))
    return Markup(" ".join(ElementTree.tostring(root, "unicode").split()))


@dataclass(frozen=True)
class PageFigure:
    kind: str
    id: str  # unique on its page
    name: str  # of its download
    svg: str


def page_figure(plate: Plate, kind: str, unique: str, name: str) -> PageFigure:
    return PageFigure(kind, unique, name, _inline_svg(plate, unique))
