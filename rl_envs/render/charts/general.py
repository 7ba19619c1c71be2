"""An overlay on any problem with numbered states: a table if they are few, and else plots."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.trail import Trail
from rl_envs.problems.random_walk import RandomWalk
from rl_envs.render.charts import legend, marks
from rl_envs.render.charts.actions import action_cells
from rl_envs.render.charts.chart import Chart, favour
from rl_envs.render.charts.scale import Scale, figure
from rl_envs.render.charts.series import SeriesChart
from rl_envs.render.charts.tables import Layer, Tables
from rl_envs.render.palette import AGENT, BLUE, MUTED, PURPLE, RULE, tint
from rl_envs.render.scene import Scene, short

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_MOST_ROWS = 16
_MARGIN, _TOP, _NAMES, _GAP = 32, 72, 150, 20


def any_chart(scene: Scene[Any]) -> Chart[Any]:
    if isinstance(scene.env, RandomWalk):
        return SeriesChart(scene)
    table = TableChart(scene)
    return table if len(table.states) <= _MOST_ROWS else SeriesChart(scene, is_ordered=False)


class TableChart(Chart[Scene[Any]]):
    """A row for each state: bars for its numbers, and a cell for each action."""

    def __init__(self, scene: Scene[Any]) -> None:
        super().__init__(scene)
        self.states = np.flatnonzero(self.domain.shown)
        self.pitch = min(64, max(32, 440 // max(len(self.states), 1)))
        self.width = 960 if self.domain.n_actions > 4 else 800
        self.height = _TOP + self.pitch * len(self.states) + 24

    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        canvas.text("state", (_MARGIN + 22, _TOP - 16), 16, MUTED, align=0)
        for row, state in enumerate(self.states.tolist()):
            top = _TOP + row * self.pitch
            canvas.box((_MARGIN, top, self.width - 2 * _MARGIN, 1), RULE)
            name = self.domain.label(state) if isinstance(self.env, FiniteEnv) else state
            at = _MARGIN + 22, top + self.pitch / 2
            canvas.text(short(name), at, 20, align=0, max_width=_NAMES - 30)
            if state == self.here(trail):
                canvas.disc((_MARGIN + 8, at[1]), 7, AGENT)
        layers, n_actions = tables.layers(), self.domain.n_actions
        has_actions = tables.policy is not None and (n_actions > 1 or not layers)
        left, room = _MARGIN + _NAMES, self.width - 2 * _MARGIN - _NAMES
        cells = min(120 * n_actions, room - 110 * len(layers)) * has_actions
        for layer in layers:
            width = (room - cells) // len(layers)
            self._draw_bars(canvas, layer, left, width - _GAP)
            left += width
        if has_actions:
            self._draw_actions(canvas, tables, left, cells)

    def _draw_bars(self, canvas: Canvas, layer: Layer, left: int, width: int) -> None:
        numbers = layer.numbers[self.states]
        scale, room = Scale(layer.title, numbers), width - 68
        low, high = min(scale.low, 0), max(scale.high, 0)
        ends = (
            left + 68 + room * ((np.append(numbers, 0).clip(low, high) - low) / (high - low or 1))
        )
        colour, zero = tint(PURPLE if layer.is_amount else BLUE, 0.8), round(ends[-1])
        canvas.text(layer.title, (left, _TOP - 16), 16, MUTED, align=0, max_width=width)
        for row, words in enumerate(scale.figures(numbers)):
            middle = _TOP + row * self.pitch + self.pitch // 2
            canvas.text(words, (left + 58, middle), 19, align=1, max_width=64)
            if np.isfinite(numbers[row]):
                end = round(ends[row])
                canvas.box((min(zero, end), middle - 9, abs(end - zero), 18), colour)
        canvas.box((zero, _TOP, 1, self.pitch * len(numbers)), MUTED)

    def _draw_actions(self, canvas: Canvas, tables: Tables, left: int, width: int) -> None:
        assert tables.policy is not None
        names, is_taken = self.env.action_names, favour(tables.policy[self.states]) > 0
        cells, keys = action_cells(tables, self.states.tolist(), is_taken)
        legend.draw_legend(canvas, keys, (self.width / 2, 20), self.width - 2 * _MARGIN)
        pitch = width / len(names)
        stride, gap = math.ceil(44 / pitch), int(pitch > 10)
        for action in range(0, len(names), stride):
            at = left + pitch * (action + 0.5), _TOP - 16
            canvas.text(short(names[action], 14), at, 16, MUTED, max_width=pitch * stride - 4)
        visits = tables.visits
        if visits is None or visits.shape[1] < len(names) or self.pitch < 48:
            visits = None
        outlines = set()
        for (row, action), (words, colour, ink) in zip(
            np.ndindex(is_taken.shape), cells, strict=True
        ):
            x, top = round(left + pitch * action), _TOP + self.pitch * row
            box = x + gap, top + 2, round(left + pitch * (action + 1)) - x - 2 * gap, self.pitch - 3
            canvas.box(box, colour)
            if is_taken[row, action]:
                outlines.add((*box[:2], max(box[2], 4), box[3]))
            if stride == 1:
                middle, y = x + pitch / 2, top + self.pitch / 2 - 8 * (visits is not None)
                canvas.text(words, (middle, y), 18, ink, max_width=pitch - 14)
                if visits is not None:
                    count = f"n {figure(visits.item(self.states[row], action))}"
                    canvas.text(count, (middle, y + 21), 13, ink, max_width=pitch - 12)
        for outline in outlines:
            marks.draw_outline(canvas, outline)
