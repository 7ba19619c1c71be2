"""Traces as frames and visits as dots, on a map whose colours are taken by another layer."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.render.charts import legend
from rl_envs.render.charts.marks import SIZES, shares_of, sizes_of
from rl_envs.render.charts.scale import figure
from rl_envs.render.charts.tables import Floats, Layer
from rl_envs.render.palette import PINK, PURPLE, WHITE

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_SMALLEST_CELL = 6


def draw_amount(canvas: Canvas, layer: Layer, middles: Floats, side: float) -> legend.Key:
    """`middles` has the middle of the cell of each of the layer's numbers."""
    marked = np.flatnonzero(layer.numbers)
    if side < _SMALLEST_CELL:  # one mark, the largest, for all the cells that it would cover
        marked = marked[(-abs(layer.numbers[marked])).argsort()]
        _, firsts = np.unique((middles[marked] // _SMALLEST_CELL) @ (1, 1j), return_index=True)
        marked, side = marked[firsts], _SMALLEST_CELL
    amounts, middles = abs(layer.numbers[marked]), middles[marked]
    words = f"{layer.title} ≤ {figure(amounts.max(initial=0))}"
    if layer.title == "trace":
        _draw_frames(canvas, middles, sizes_of(shares_of(amounts)), side)
        return legend.outline_key(words, PINK)
    sizes = sizes_of(np.sqrt(shares_of(amounts, faintest=0)))  # so that areas follow the counts
    for size in np.unique(sizes).tolist():
        places, radius = middles[sizes == size] + 0.33 * side, max(1, 0.12 * side * size / SIZES)
        canvas.stamp([(0, 0)], WHITE, places, radius + (side > 12))
        canvas.stamp([(0, 0)], PURPLE, places, radius)
    return legend.dot_key(words, PURPLE)


def _draw_frames(canvas: Canvas, middles: Floats, sizes: Floats, side: float) -> None:
    widths = np.ceil(0.09 * side * sizes[sizes > 0] / SIZES)
    canvas.frames(middles[sizes > 0], side - 1, widths, PINK)
