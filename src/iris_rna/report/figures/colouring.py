"""What the pairs and bases of a structure can be coloured by."""

import numpy as np
from numpy.typing import NDArray

from iris_rna.model.settings import one_of
from iris_rna.report import palette
from iris_rna.report.figures.plate import KEY_WIDTH, Plate, symbol
from iris_rna.report.figures.scales import NO_VALUE, Scale, tint
from iris_rna.report.view import View
from iris_rna.runtime.errors import IrisError

COLOURINGS = ("state", "probability", "support", "reactivity")
RAMPS = {"support": palette.SUPPORT, "reactivity": palette.REACTIVITY}
WHITE_UNDER_LETTERS = 0.42
# By colouring, and by whether it is for bases.
REMARKS = {
    ("probability", True): "Of the pair drawn, or of being unpaired",
    ("support", True): "White: unpaired",
    ("reactivity", True): "White: no data",
    ("reactivity", False): "The higher of a pair's two bases. Dark grey: no data",
}


def colourings_of(view: View) -> list[str]:
    """Those that this result has the data for; the first is the default."""
    possible = (len(view.states) > 1, True, len(view.duplexes), view.reactivity is not None)
    return [name for name, has_data in zip(COLOURINGS, possible, strict=True) if has_data]


def _scale(view: View, name: str, white: float) -> Scale:
    ramp = [tint(colour, white) for colour in RAMPS.get(name, palette.PROBABILITY)]
    if name == "support":
        return Scale.of_support(ramp, view.support.max())
    if name == "reactivity":
        return Scale.linear(view.reactivity_name, ramp, 0, view.reactivity_top)
    return Scale.linear("Probability", ramp)


class Colouring:
    """Colours under letters are `pale`, so that the letters can be read."""

    def __init__(self, view: View, name: str, pale: bool) -> None:
        self.view, self.name = view, name
        self.white = WHITE_UNDER_LETTERS if pale else 0
        self.scale = _scale(view, name, self.white)
        self.shared = tint(palette.SHARED, self.white)

    @classmethod
    def chosen(cls, view: View, colour_by: str | None, *, pale: bool = False) -> "Colouring":
        possible = colourings_of(view)
        name = one_of(COLOURINGS, colour_by or possible[0], "The colouring")
        if name not in ("state", *possible):
            raise IrisError(
                f"Bases {view.span} of this result have no {name} to colour by. "
                f"Choose {' or '.join(possible)}."
            )
        return cls(view, name, pale)

    def _of_state(self, state: int) -> str:
        return tint(palette.distinct(state), self.white)

    def of_pairs(self, state: int) -> NDArray[np.str_]:
        view, pairs = self.view, self.view.pairs[state]
        if self.name == "state":
            return np.where(view.in_every_state(pairs), self.shared, self._of_state(state))
        if self.name == "support":
            return self.scale(view.support_at(pairs))
        if self.name == "reactivity" and view.reactivity is not None:
            return self.scale(np.fmax(*view.reactivity[pairs].T), palette.SOFT_INK)
        return self.scale(view.probabilities.at(pairs))

    def of_bases(self, state: int) -> NDArray[np.str_]:
        view = self.view
        if self.name == "reactivity" and view.reactivity is not None:
            return self.scale(view.reactivity)
        colours, of_pairs = np.full(view.length, NO_VALUE), self.of_pairs(state)
        if self.name == "probability":
            colours = self.scale(1 - view.paired)
            colours[view.paired_outside] = self.scale(view.paired[view.paired_outside])
        colours[view.pairs[state]] = of_pairs[:, None]
        return colours

    def draw_key(self, plate: Plate, left: float, top: float, *, for_bases: bool) -> None:
        if self.name == "state":
            letters = self.view.letters
            symbols = [symbol("Pair in every state", self.shared)]
            label = "Only in {}" if len(letters) == 2 else "Others of {}"
            for index, letter in enumerate(letters if len(letters) > 1 else ""):
                symbols.append(symbol(label.format(letter), self._of_state(index)))
            plate.symbol_key(left, top + 0.04, symbols, ncols=min(len(symbols), 4))
            return
        plate.colour_key(left, top, self.scale)
        if remark := REMARKS.get((self.name, for_bases)):
            plate.write(left + KEY_WIDTH + 0.2, top + 0.04, remark, color=palette.SOFT_INK)
