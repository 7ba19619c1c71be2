"""The frame of a plot: two axes with their ticks and titles."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rl_envs.render.geometry import Box
from rl_envs.render.palette import INK, MUTED, RULE, WHITE

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

Ticks = Sequence[tuple[float, str]]


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: Ticks

    def share(self, value: Any) -> Any:
        """How far along the axis a number or an array lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)


def round_numbers(low: float, high: float, most: int, least_step: float = 0) -> list[float]:
    """At most `most` evenly spaced numbers in the range, with steps of 1, 2 or 5 times a power."""
    rough = max((high - low) / (most - 1), least_step, 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough * (1 - 1e-9))
    return [
        step * i for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


def number_axis(title: str, low: float, high: float, margin: float = 0, most: int = 7) -> Axis:
    if high - low <= 1e-5 * max(abs(low), abs(high), 1e-200):
        spread = abs(high) / 2 if abs(high) > 1e-200 else 1
        low, high = low - spread, high + spread
    low, high = low - margin * (high - low), high + margin * (high - low)
    ticks = [(value, f"{value:z.6g}") for value in round_numbers(low, high, most)]
    return Axis(title, low, high, ticks)


def count_axis(title: str, count: int, name: Callable[[int], str] = str, most: int = 7) -> Axis:
    """With a unit of room for each whole number below `count`."""
    places = map(round, round_numbers(0, count - 1, most, least_step=1))
    return Axis(title, -0.5, count - 0.5, [(place, name(place)) for place in places])


class Axes(NamedTuple):
    box: Box
    x: Axis
    y: Axis

    def at(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The pixel of a point, or of each in two arrays."""
        left, top, width, height = self.box
        return left + width * self.x.share(x), top + height * (1 - self.y.share(y))

    def draw(self, canvas: Canvas, is_ruled: bool = False) -> None:
        left, top, width, height = self.box
        canvas.box((left - 1, top - 1, width + 2, height + 2), MUTED)
        canvas.box(self.box, WHITE)
        for value, words in self.x.ticks:
            x = round(self.at(value, 0)[0])
            canvas.box((x, top + height, 1, 5), MUTED)
            room = min(96, width / len(self.x.ticks) + 4)
            canvas.text(words, (x, top + height + 16), 15, MUTED, max_width=room)
        for value, words in self.y.ticks:
            y = round(self.at(0, value)[1])
            canvas.box((left, y, width * is_ruled, 1), RULE)
            canvas.box((left - 5, y, 5, 1), MUTED)
            canvas.text(words, (left - 9, y), 15, MUTED, align=1, max_width=52)
        canvas.text(
            self.x.title, (left + width / 2, top + height + 38), 16, INK, max_width=width + 40
        )
        widest = max((canvas.text_width(words, 15) for _, words in self.y.ticks), default=0)
        canvas.upward_text(self.y.title, (left - 25 - min(widest, 52), top + height / 2), 16, INK)
