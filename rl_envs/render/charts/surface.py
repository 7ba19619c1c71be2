"""Numbers over a plane as a surface, seen from the front right and above."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_envs.render.charts.axes import Axis, number_axis
from rl_envs.render.charts.scale import Scale
from rl_envs.render.charts.tables import Floats
from rl_envs.render.geometry import Box
from rl_envs.render.palette import AGENT, INK, MUTED, RULE, WHITE

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_MOST_POINTS = 41  # along a side; finer arrays are sampled


def draw_surface(
    canvas: Canvas,
    box: Box,
    axes: tuple[Axis, Axis],
    numbers: Floats,
    scale: Scale,
    here: tuple[int, int] | None,
) -> None:
    """`numbers` is (x, y), with at least two along each. `here` is the entry to mark."""
    left, top, width, height = box[0] - 22, *box[1:]
    x_axis, y_axis = axes
    z_axis = number_axis("", scale.low, scale.high, most=max(3, min(8, int(height / 40))))

    def at(x: Any, y: Any, z: Any) -> Any:
        """From shares of the three axes."""
        across, up = 0.62 * x + 0.38 * y, 0.12 * (1 - x) + 0.34 * y + 0.54 * z
        return np.stack(np.broadcast_arrays(left + width * across, top + height * (1 - up)), -1)

    def line(colour: tuple[int, int, int], *corners: tuple[float, float, float]) -> None:
        canvas.graph(np.array([at(*corner) for corner in corners]), colour, 1)

    for value, words in z_axis.ticks:
        z = z_axis.share(value)
        line(RULE, (0, 0, z), (0, 1, z), (1, 1, z))
        canvas.text(words, at(0, 0, z) - (7, 0), 15, MUTED, align=1, max_width=54)
    line(RULE, (0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 1, 1))
    line(RULE, (0, 1, 0), (0, 1, 1))
    line(MUTED, (0, 0, 1), (0, 0, 0), (1, 0, 0), (1, 1, 0))
    for value, words in x_axis.ticks[:: math.ceil(len(x_axis.ticks) * 50 / width)]:
        canvas.text(words, at(x_axis.share(value), 0, 0) + np.array((-4, 15)), 15, MUTED)
    for value, words in y_axis.ticks[:: math.ceil(len(y_axis.ticks) * 45 / height)]:
        canvas.text(words, at(1, y_axis.share(value), 0) + np.array((10, 7)), 15, MUTED, align=0)
    canvas.text(x_axis.title, at(0.4, 0, 0) + np.array((-10, 42)), 16, INK)
    canvas.text(y_axis.title, (left + width + 24, top + height + 4), 16, INK, align=1)

    xs, ys = (
        np.linspace(0, n - 1, min(n, _MOST_POINTS)).round().astype(int) for n in numbers.shape
    )
    heights = numbers[np.ix_(xs, ys)]
    heights[np.isinf(heights)] = np.nan
    points = at(
        (xs[:, None] + 0.5) / len(numbers), (ys + 0.5) / numbers.shape[1], z_axis.share(heights)
    )
    # The far side first, so that the near side hides it.
    i, j = np.indices((len(xs) - 1, len(ys) - 1))[:, :, ::-1].transpose(0, 2, 1).reshape(2, -1, 1)
    corners = i + np.array([0, 1, 1, 0]), j + np.array([0, 0, 1, 1])
    means = heights[corners].mean(axis=1)
    if (is_whole := ~np.isnan(means)).any():
        canvas.facets(points[corners][is_whole], scale.colours[scale.levels(means[is_whole])])
    is_alone = ~np.isnan(heights)
    is_alone[corners[0][is_whole], corners[1][is_whole]] = False
    canvas.stamp([(0, 0)], INK, points[is_alone], 2)
    if here is not None and np.isfinite(numbers[here]):
        x, y = np.add(here, 0.5) / numbers.shape
        spot = at(x, y, z_axis.share(numbers[here]))
        canvas.disc(spot, 8, WHITE)
        canvas.disc(spot, 6, AGENT)
