"""Colours and short figures for numbers."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.render.charts.tables import Floats
from rl_envs.render.geometry import Box
from rl_envs.render.palette import INK, MUTED, WHITE, Colour

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

LEVELS = 64
BLANK = LEVELS  # the level of NaN


def ramp(*stops: Colour) -> NDArray[np.uint8]:
    """A colour for each level, and one for NaN."""
    places = np.linspace(0, len(stops) - 1, LEVELS)
    parts = [np.interp(places, range(len(stops)), part) for part in zip(*stops, strict=True)]
    return np.vstack([np.column_stack(parts).round(), (236, 234, 230)]).astype(np.uint8)


# Each of these changes steadily in lightness, so it reads without colour vision, and in grey.
VALUES = ramp((38, 58, 122), (44, 116, 172), (88, 176, 190), (176, 220, 188), (253, 250, 206))
AMOUNTS = ramp((253, 251, 253), (208, 196, 228), (150, 122, 190), (84, 44, 134))


class Scale:
    """Spreads a ramp over the finite numbers of an array."""

    def __init__(
        self, numbers: Floats, colours: NDArray[np.uint8] = VALUES, floor: float = -math.inf
    ) -> None:
        """Numbers below `floor` all get the first colour."""
        low, self.high = extent(numbers)
        self.low, self.is_cut = max(low, floor), low < floor
        self.colours = colours
        self.is_dark: list[bool] = (colours @ (0.3, 0.59, 0.11) < 135).tolist()

    def levels(self, numbers: Floats) -> NDArray[Any]:
        if self.high > self.low:
            shares = (numbers.clip(self.low, self.high) - self.low) / (self.high - self.low)
        else:
            shares = np.where(numbers < self.low, 0, self.colours is VALUES)
        return np.where(np.isnan(numbers), BLANK, shares * (LEVELS - 1) + 0.5).astype(np.intp)

    def ink(self, level: int) -> Colour:
        """What can be read on a level's colour."""
        return WHITE if self.is_dark[level] else INK

    def format(self, digits: int = 3) -> str:
        """The format that gives all these numbers the same decimals, where that is short."""
        size = max(abs(self.low), abs(self.high))
        if not 0.01 <= size < 1e5:
            return ".2g"
        return f".{max(0, digits - 1 - max(-1, math.floor(math.log10(size))) - (size < 1))}f"

    def draw(self, canvas: "Canvas", box: Box) -> None:
        """A level bar, with its ends written beside it."""
        left, top, width, height = box
        ends = np.linspace(self.low, self.high, LEVELS)
        canvas.raster(box, self.colours[self.levels(ends)][None])
        low, high = (figure(end, self.format()) for end in (self.low, self.high))
        y = top + height / 2
        canvas.text("≤" * self.is_cut + low, (left - 5, y), 14, MUTED, align=1, max_width=48)
        canvas.text(high, (left + width + 5, y), 14, MUTED, align=0, max_width=48)


def extent(numbers: Floats) -> tuple[float, float]:
    finite = numbers[np.isfinite(numbers)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def figure(number: float, spec: str = ".3g") -> str:
    """Nothing for NaN, and no decimals for a whole number."""
    if number != number:
        return ""
    if abs(number) < 1e5 and number == int(number):
        return str(int(number))
    return format(number, "z" + spec)
