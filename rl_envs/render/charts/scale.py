"""Colours and short figures for numbers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.render.charts.tables import Floats
from rl_envs.render.palette import INK, WHITE, Colour

LEVELS = 64
BLANK, LOWEST, HIGHEST = range(LEVELS, LEVELS + 3)  # the levels of NaN and the two infinities
BLANK_COLOUR = (234, 232, 228)


def ramp(*stops: Colour) -> NDArray[np.uint8]:
    """A colour for each level."""
    places = np.linspace(0, len(stops) - 1, LEVELS)
    parts = [np.interp(places, range(len(stops)), part) for part in zip(*stops, strict=True)]
    others = [BLANK_COLOUR, (16, 16, 22), (255, 214, 64)]
    return np.vstack([np.column_stack(parts).round(), *others]).astype(np.uint8)


# These two change steadily in lightness, so they read without colour vision, and in grey.
VALUES = ramp((38, 58, 122), (44, 116, 172), (88, 176, 190), (176, 220, 188), (253, 250, 206))
AMOUNTS = ramp((253, 251, 253), (208, 196, 228), (150, 122, 190), (84, 44, 134))


def inks(colours: NDArray[np.uint8]) -> list[Colour]:
    """What can be read on each colour."""
    return [WHITE if is_dark else INK for is_dark in colours @ (0.3, 0.59, 0.11) < 140]


class Scale:
    """Spreads a ramp over the finite numbers of an array.

    Attributes:
        colours: One for each level.
        inks: What can be read on each.
    """

    def __init__(
        self, title: str, numbers: Floats, is_amount: bool = False, floor: float = -math.inf
    ) -> None:
        """An amount's scale starts at 0. Numbers below `floor` all get the first colour."""
        self.title, self.is_amount = title, is_amount
        low, self.high = extent(numbers)
        low = min(low, 0) if self.is_amount else low
        self.low, self.is_cut = max(low, floor), low < floor
        self.infinities = [end for end in (-math.inf, math.inf) if (numbers == end).any()]
        self.colours = AMOUNTS if self.is_amount else VALUES
        self.inks = inks(self.colours)

    def levels(self, numbers: Floats) -> NDArray[Any]:
        if self.high > self.low:
            shares = (numbers.clip(self.low, self.high) - self.low) / (self.high - self.low)
        else:
            shares = np.where(numbers < self.low, 0, not self.is_amount)
        levels = np.where(np.isnan(numbers), BLANK, shares * (LEVELS - 1) + 0.5).astype(np.uint8)
        for end in self.infinities:
            levels[numbers == end] = LOWEST if end < 0 else HIGHEST
        return levels

    def figures(self, numbers: Any, digits: int = 3) -> list[str]:
        """The numbers with the same decimals, where that is short."""
        size, listed = max(abs(self.low), abs(self.high)), np.ravel(numbers).tolist()
        if not 0.01 <= size < 1e5:
            return [figure(number, ".2g") for number in listed]
        decimals = max(0, digits - 1 - math.floor(math.log10(size)) - (size < 1))
        usual, small = f".{decimals}f", f".{max(1, decimals)}f"
        return [figure(number, small if abs(number) < 9.95 else usual) for number in listed]


def action_scale(q_values: Floats) -> Scale:
    """For action values. A few very bad actions, such as a fall, must not flatten the others."""
    low, high = extent(np.fmax.reduce(q_values, axis=1))
    floor = low - (high - low) / 2 if high > low else -math.inf
    finite = q_values[np.isfinite(q_values)]
    if np.count_nonzero(finite < floor) > finite.size / 4:
        floor = -math.inf
    return Scale("action value", q_values, floor=floor)


def extent(numbers: Floats) -> tuple[float, float]:
    finite = numbers[np.isfinite(numbers)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def figure(number: float, spec: str = ".3g") -> str:
    """Nothing for NaN, and no decimals for a whole number."""
    if abs(number) < 1e5:
        return str(int(number)) if number % 1 == 0 else format(number, "z" + spec)
    return "" if math.isnan(number) else format(number, ".2g")
