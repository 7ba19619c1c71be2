"""A state's actions as cells, and its numbers as lines."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rl_envs.render.charts import legend, marks
from rl_envs.render.charts.chart import favour
from rl_envs.render.charts.scale import BLANK, Scale, action_scale, figure
from rl_envs.render.charts.tables import Tables
from rl_envs.render.geometry import Point
from rl_envs.render.palette import INK, MUTED, RED, RULE, WHITE, Colour, tint

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas


def draw_pad(
    canvas: Canvas,
    tables: Tables,
    state: int,
    corner: tuple[int, int],
    side: int,
    actions: Sequence[int],
    draw_symbol: Callable[[int, Point, Colour], None],
) -> list[legend.Key]:
    """Nine actions in three rows. `actions` is in reading order."""
    is_taken = np.zeros(9, bool) if tables.policy is None else favour(tables.policy[state]) > 0
    cells, keys = action_cells(tables, [state], is_taken)
    canvas.box((corner[0] - 2, corner[1] - 2, 3 * side + 4, 3 * side + 4), RULE)
    for place, action in enumerate(actions):
        left, top = corner[0] + place % 3 * side, corner[1] + place // 3 * side
        box, x, (words, colour, ink) = (
            (left + 2, top + 2, side - 4, side - 4),
            left + side / 2,
            cells[action],
        )
        canvas.box(box, colour)
        draw_symbol(action, (x, top + side * (0.38 if words else 0.5)), ink)
        canvas.text(words, (x, top + 0.75 * side), side / 4.6, ink, max_width=side - 16)
        if is_taken[action]:
            marks.draw_outline(canvas, box, 4)
    return keys


def action_cells(
    tables: Tables, states: Sequence[int], is_taken: NDArray[np.bool_]
) -> tuple[list[tuple[str, Colour, Colour]], list[legend.Key]]:
    """The text, colour and ink of each action of each state, and the legend.

    A cell shows the action's value, or else its probability, or else only whether it is taken.
    """
    keys = [legend.outline_key(tables.policy_title)] * bool(is_taken.any())
    if tables.q_values is not None:
        numbers = tables.q_values[states]
        scale = action_scale(numbers)
    elif tables.policy is not None and tables.has_chances:
        numbers = np.where(tables.policy[states] > 0, tables.policy[states], np.nan)
        scale = Scale("probability", np.ones(1), is_amount=True)
    else:
        return [("", tint(RED, 0.25 * taken), INK) for taken in is_taken.flat], keys
    colours = [
        WHITE if level == BLANK else tuple(colour)
        for level, colour in enumerate(scale.colours.tolist())
    ]
    levels = scale.levels(numbers).ravel().tolist()
    cells = [
        (words, colours[i], scale.inks[i])
        for words, i in zip(scale.figures(numbers), levels, strict=True)
    ]
    return cells, legend.scale_keys(scale) * (set(levels) != {BLANK}) + keys


def draw_readings(canvas: Canvas, tables: Tables, state: int, at: Point, size: int) -> None:
    """A line for each of the state's numbers, from `at` down."""
    for i, layer in enumerate(tables.layers()):
        y = at[1] + 1.5 * size * i
        canvas.text(layer.title, (at[0], y), size, MUTED, align=0)
        x = at[0] + canvas.text_width(layer.title, size) + size / 2
        canvas.text(figure(layer.numbers[state]) or "-", (x, y), size, INK, align=0)
