"""An overlay as plots along the states, one under another, as in Figure 4.3."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.render.charts import legend
from rl_envs.render.charts.axes import Axes, Axis, count_axis, number_axis
from rl_envs.render.charts.chart import Chart, favour
from rl_envs.render.charts.scale import extent
from rl_envs.render.charts.tables import Floats, Layer, Tables
from rl_envs.render.palette import AGENT, BLUE, INK, PURPLE, RED, Colour, tint
from rl_envs.render.scene import Scene, short

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _TOP, _GAP, _FOOT = 96, 32, 20, 60
_MOST_DOTTED = 130  # a line through more states than this has no dots


class SeriesChart(Chart[Scene[Any]]):
    width, height = 880, 560
    state_title, action_title = "state", "action"

    def __init__(self, scene: Scene[Any], is_ordered: bool = True) -> None:
        """Where the states are in order, a line joins them."""
        super().__init__(scene)
        self.is_ordered = is_ordered

    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        plots: list[Layer | Floats] = [*tables.layers()]
        if tables.policy is not None and (self.domain.n_actions > 1 or not plots):
            plots.insert(tables.values is not None, tables.policy)
        plots = plots or [Layer("", np.full(len(self.domain.shown), np.nan), False)]
        pitch = (self.height - _TOP - _FOOT + _GAP) // len(plots)
        states = count_axis(self.state_title, len(self.domain.shown), self._name, most=11)
        keys: list[legend.Key] = []
        for i, plot in enumerate(plots):
            box = _LEFT, _TOP + i * pitch, self.width - _LEFT - 36, pitch - _GAP
            bare = states._replace(title="", ticks=[(place, "") for place, _ in states.ticks])
            x, most = states if plot is plots[-1] else bare, max(3, min(8, pitch // 30))
            if isinstance(plot, Layer):
                low, high = extent(plot.numbers)
                y = number_axis(
                    plot.title, min(low, 0) if plot.is_amount else low, high, 0.06, most
                )
            else:
                y = self._action_axis(tables.policy_title, most)
            axes = Axes(box, x, y)
            axes.draw(canvas, is_ruled=True)
            if (state := self.here(trail)) is not None:
                canvas.box((round(axes.at(state, 0)[0]) - 1, box[1], 3, box[3]), AGENT)
            if isinstance(plot, Layer):
                keys += self._draw_layer(canvas, axes, plot)
            else:
                self._draw_policy(canvas, axes, plot)
        if trail is not None:
            keys.append(legend.line_key("now", AGENT))
        legend.draw_legend(canvas, keys, (self.width / 2, _TOP / 2), self.width)

    def _name(self, state: int) -> str:
        return short(self.domain.label(state), 14)

    def _action_axis(self, title: str, most: int) -> Axis:
        names = self.env.action_names
        axis = count_axis(
            f"{title}: {self.action_title}", len(names), lambda a: short(names[a], 9), most
        )
        margin = 0.03 * len(names)
        return axis._replace(low=axis.low - margin, high=axis.high + margin)

    def _draw_layer(self, canvas: Canvas, axes: Axes, layer: Layer) -> list[legend.Key]:
        numbers = np.where(self.domain.shown, layer.numbers, np.nan)
        colour, is_finite = PURPLE if layer.is_amount else BLUE, np.isfinite(numbers)
        points = np.column_stack(
            axes.at(np.arange(len(numbers)), numbers.clip(axes.y.low, axes.y.high))
        )
        is_joined = self.is_ordered and len(numbers) <= 4 * axes.box[2]
        is_dotted = is_finite.copy()
        if is_joined:
            for first, end in np.flatnonzero(
                np.diff(is_finite, prepend=False, append=False)
            ).reshape(-1, 2):
                if end - first > 1:
                    canvas.graph(points[first:end], colour, 2.5)
                    is_dotted[first:end] = len(numbers) <= _MOST_DOTTED
        self._draw_dots(canvas, points[is_dotted], colour)
        self._draw_dots(canvas, points[np.isinf(numbers)], RED)
        return [legend.dot_key("infinite, drawn at the edge", RED)] * bool(np.isinf(numbers).any())

    def _draw_policy(self, canvas: Canvas, axes: Axes, policy: Floats) -> None:
        """A dot for each action, paler if it is less likely."""
        shares = np.ceil(4 * favour(policy) - 1e-6)
        for share in range(1, 5):
            points = np.column_stack(axes.at(*np.nonzero(shares == share)))
            self._draw_dots(canvas, points, tint(INK, share / 4))

    def _draw_dots(self, canvas: Canvas, points: Floats, colour: Colour) -> None:
        radius = min(5, max(2, round(330 / len(self.domain.shown))))
        if len(points) > 2000:  # most would be drawn over
            spots = np.unique(np.rint(points / 2) @ (2, 2j))
            points = np.column_stack([spots.real, spots.imag])
        canvas.stamp([(0.5, 0.5)], colour, points - 0.5, radius)


class GamblerChart(SeriesChart):
    state_title, action_title = "capital", "stake"
