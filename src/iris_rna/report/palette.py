"""Colours that readers with red-green or blue-yellow colour blindness can tell apart."""

# Okabe and Ito's palette, then three of Paul Tol's muted colours.
DISTINCT = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#882255",
    "#999933",
    "#332288",
)
INK, SOFT_INK, SHARED, FAINT = "#1d2329", "#59636e", "#a4abb3", "#d9dde1"
# For what must stand out and is no state.
ACCENT, SECOND_ACCENT = "#8e24aa", "#8c6d1f"

# Each ramp darkens steadily, so it also reads in grey.
PROBABILITY = ("#f0d264", "#7fbfae", "#1c6fc0")
SUPPORT = ("#d2d2d2", "#7cc78f", "#0b7d45")
REACTIVITY = ("#b9d3ea", "#f5ab35", "#d7301f")

HEAT = ("#ffffff", "#c3c8cd", "#5a626b")
MATRIX = ("#ffffff", "#8fc1e3", "#2171b5", "#08234d")
DIVERGING = ("#2166ac", "#92c5de", "#ffffff", "#f4a582", "#b2182b")
ENERGY = ("#2b7bba", "#9ecae1", "#f2f7fd")
LANDSCAPE_SUPPORT = ("#f5fbf3", "#a1d99b", "#2a924a")


def distinct(index: int) -> str:
    return DISTINCT[index % len(DISTINCT)]
