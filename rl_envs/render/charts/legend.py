"""A row of keys that says what a chart's colours and marks mean."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_envs.render.charts.marks import draw_outline
from rl_envs.render.charts.scale import LEVELS, Scale
from rl_envs.render.geometry import Box, Point
from rl_envs.render.palette import INK, MUTED, RED, Colour

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_GAP, _SPACE = 5, 16  # within a key, and between keys


class Key(NamedTuple):
    """A sample between two texts."""

    before: str
    width: int
    draw: Callable[[Canvas, Box], None]
    after: str


def draw_legend(canvas: Canvas, keys: Sequence[Key], middle: Point, room: float) -> None:
    """Centred on `middle`, and in smaller type if it would be wider than `room`."""
    for size in range(15, 6, -1):
        texts = [
            (canvas.text_width(k.before, size), canvas.text_width(k.after, size)) for k in keys
        ]
        total = sum(map(sum, texts)) + sum(key.width + 2 * _GAP + _SPACE for key in keys) - _SPACE
        if total <= room:
            break
    x, y = round(middle[0] - total / 2), round(middle[1])
    for key, (before, after) in zip(keys, texts, strict=True):
        left = x + before + _GAP
        key.draw(canvas, (left, y - 7, key.width, 14))
        words = (key.before, (x, y), MUTED), (key.after, (left + key.width + _GAP, y), MUTED)
        canvas.texts(words, size, align=0)
        x = left + key.width + _GAP + after + _SPACE


def bar_key(low: str, colours: NDArray[np.uint8], high: str) -> Key:
    def draw(canvas: Canvas, box: Box) -> None:
        canvas.box((box[0] - 1, box[1] - 1, box[2] + 2, box[3] + 2), MUTED)
        canvas.raster(box, colours[None])

    return Key(low, 14 if len(colours) == 1 else 96, draw, high)


def swatch_key(colour: Colour, words: str) -> Key:
    return bar_key("", np.array([colour], np.uint8), words)


def scale_keys(scale: Scale, titled: bool = True) -> list[Key]:
    low, high = scale.figures([scale.low, scale.high])
    title = f"{scale.title}   " * titled
    if scale.low == scale.high and not scale.is_cut:
        keys = [bar_key(title, scale.colours[scale.levels(np.array([scale.low]))], low)]
    else:
        keys = [bar_key(title + "≤ " * scale.is_cut + low, scale.colours[:LEVELS], high)]
    for end in scale.infinities:
        keys.append(bar_key("", scale.colours[scale.levels(np.array([end]))], str(end)))
    return keys


def arrow_key(words: str, colour: Colour = INK) -> Key:
    def draw(canvas: Canvas, box: Box) -> None:
        canvas.arrow([(box[0], box[1] + 7), (box[0] + box[2], box[1] + 7)], colour)

    return Key("", 20, draw, words)


def line_key(words: str, colour: Colour) -> Key:
    return Key("", 20, lambda canvas, box: canvas.box((box[0], box[1] + 6, 20, 2), colour), words)


def dot_key(words: str, colour: Colour, radius: float = 5) -> Key:
    return Key("", 12, lambda c, box: c.disc((box[0] + 6, box[1] + 7), radius, colour), words)


def outline_key(words: str, colour: Colour = RED) -> Key:
    return Key("", 18, lambda canvas, box: draw_outline(canvas, box, 2, colour), words)
