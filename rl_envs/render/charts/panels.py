"""An overlay on states that have two coordinates: a panel for the policy and for each layer."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.trail import Trail
from rl_envs.render.charts import legend
from rl_envs.render.charts.axes import Axes, Axis
from rl_envs.render.charts.chart import Chart, favour
from rl_envs.render.charts.scale import BLANK_COLOUR, Scale, inks
from rl_envs.render.charts.surface import draw_surface
from rl_envs.render.charts.tables import Floats, Layer, Tables
from rl_envs.render.geometry import Box
from rl_envs.render.palette import AGENT, WHITE, Colour
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_HEAD, _FOOT, _LEFT, _RIGHT = 66, 56, 78, 26  # about each plot
_MOST_STRIPES = 12


class Plane(NamedTuple):
    name: str
    states: NDArray[Any]  # as (x, y)
    x: Axis
    y: Axis


class PanelChart[Plain: Scene[Any]](Chart[Plain]):
    """A policy is a map of colours, with a stripe for each of a cell's tied actions."""

    has_surface = True  # whether values are a surface, or a map like the other layers
    action_title = ""

    @abstractmethod
    def planes(self) -> list[Plane]:
        """Each has a row of panels."""

    @abstractmethod
    def action_colours(self) -> list[Colour]:
        """Neighbours must differ in lightness or lie either side of blue and orange."""

    def action_marks(self) -> list[str]:
        """What to write in the cells of each action."""
        return [""] * self.domain.n_actions

    def layers(self, tables: Tables) -> list[Layer]:
        return tables.layers()

    def draw_episode(self, canvas: Canvas, axes: Axes, plane: Plane, trail: Trail | None) -> None:
        """What goes over every map."""
        if here := self._place(plane, trail):
            radius = max(6, min(16, 0.6 * min(np.divide(axes.box[2:], plane.states.shape))))
            ring = np.exp(1j * np.linspace(0, math.tau, 33))[:, None] * radius
            points = np.hstack([ring.real, ring.imag]) + axes.at(*here)
            canvas.graph(points, WHITE, 6)
            canvas.graph(points, AGENT, 3.5)

    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        planes, panels = self.planes(), list[Layer | None](self.layers(tables))
        if tables.policy is not None or not panels:
            panels.insert(0, None)
        n_columns = 2 if len(panels) == 4 and len(planes) == 1 else len(panels)
        n_rows = len(planes) * len(panels) // n_columns
        width, height = self.width // n_columns, self.height // n_rows
        for i, (plane, layer) in enumerate((plane, layer) for plane in planes for layer in panels):
            row, column = divmod(i, n_columns)
            tall = min(height - _HEAD - _FOOT, round(1.25 * (width - _LEFT - _RIGHT)))
            wide = min(width - _LEFT - _RIGHT, round(tall * 1.7))
            left = column * width + (width + _LEFT - _RIGHT - wide) // 2
            top = row * height + (height + _HEAD - _FOOT - tall) // 2
            box = left, top, wide, tall
            if layer is None:
                title, keys = (
                    tables.policy_title,
                    self._draw_policy(canvas, box, plane, tables, trail),
                )
            else:
                title, keys = layer.title, self._draw_layer(canvas, box, plane, layer, trail)
            title = ", ".join(filter(None, (title.capitalize(), plane.name)))
            canvas.text(title, (left + wide / 2, top - 46), 20, max_width=width - 20)
            legend.draw_legend(canvas, keys, (left + wide / 2, top - 19), min(wide + 50, width))

    def _draw_layer(
        self, canvas: Canvas, box: Box, plane: Plane, layer: Layer, trail: Trail | None
    ) -> list[legend.Key]:
        states = np.concatenate([each.states.ravel() for each in self.planes()])
        scale = Scale(layer.title, layer.numbers[states], layer.is_amount)
        numbers = layer.numbers[plane.states]
        if (
            self.has_surface
            and not layer.is_amount
            and min(numbers.shape) > 1
            and not scale.infinities
        ):
            draw_surface(canvas, box, (plane.x, plane.y), numbers, scale, self._place(plane, trail))
            return legend.scale_keys(scale, titled=False)
        axes, levels = Axes(box, plane.x, plane.y), scale.levels(numbers)
        self._draw_map(canvas, axes, scale.colours[levels])
        if box[2] / len(numbers) >= 32 and box[3] / numbers.shape[1] >= 16:
            colours = [scale.inks[level] for level in levels.ravel()]
            self._write(canvas, axes, plane, scale.figures(numbers), colours)
        self.draw_episode(canvas, axes, plane, trail)
        return legend.scale_keys(scale, titled=False)

    def _draw_policy(
        self, canvas: Canvas, box: Box, plane: Plane, tables: Tables, trail: Trail | None
    ) -> list[legend.Key]:
        axes, n_actions = Axes(box, plane.x, plane.y), self.domain.n_actions
        shape = *plane.states.shape, n_actions
        shares = np.zeros(shape) if tables.policy is None else favour(tables.policy[plane.states])
        colours = np.array([*self.action_colours(), BLANK_COLOUR], np.uint8)
        actions = _stripes(shares, _MOST_STRIPES if shape[0] * shape[1] <= 20_000 else 2)
        self._draw_map(canvas, axes, colours[actions], shape[0])
        if min(box[2] / shape[0], box[3] / shape[1]) >= 13:
            alone = np.where(
                np.count_nonzero(shares, axis=2) == 1, shares.argmax(axis=2), n_actions
            )
            marks, ink = [*self.action_marks(), ""], inks(colours)
            self._write(
                canvas, axes, plane, *zip(*((marks[a], ink[a]) for a in alone.flat), strict=True)
            )
        self.draw_episode(canvas, axes, plane, trail)
        names = self.env.action_names
        if self.action_title:
            return [legend.bar_key(f"{self.action_title}   {names[0]}", colours[:-1], names[-1])]
        return list(map(legend.swatch_key, self.action_colours(), names, strict=False))

    def _draw_map(
        self, canvas: Canvas, axes: Axes, colours: NDArray[np.uint8], n_columns: int = 0
    ) -> None:
        axes.draw(canvas)
        canvas.raster(axes.box, colours.swapaxes(0, 1)[::-1])
        left, top, width, height = axes.box
        n_columns, n_rows = n_columns or len(colours), colours.shape[1]
        if min(width / n_columns, height / n_rows) >= 13:
            for i in range(1, n_columns):
                canvas.box((left + round(width * i / n_columns), top, 1, height), WHITE)
            for i in range(1, n_rows):
                canvas.box((left, top + round(height * i / n_rows), width, 1), WHITE)

    def _write(self, canvas: Canvas, axes: Axes, plane: Plane, words: Any, colours: Any) -> None:
        """A text in each cell, in the order of `plane.states`."""
        left, top, width, height = axes.box
        wide, tall = np.divide((width, height), plane.states.shape)
        xs, ys = np.indices(plane.states.shape).reshape(2, -1) + 0.5
        places = np.column_stack([left + wide * xs + 0.5, top + height - tall * ys + 0.5]).tolist()
        longest = max(1, *(canvas.text_width(word, 16) for word in set(words)))
        size = int(min(16, 0.75 * tall, 16 * (wide - 4) / longest))
        canvas.texts(zip(words, places, colours, strict=True), size)

    def _place(self, plane: Plane, trail: Trail | None) -> tuple[int, int] | None:
        places = np.argwhere(plane.states == self.here(trail)).tolist()
        return (places[0][0], places[0][1]) if places else None


def _stripes(shares: Floats, n_stripes: int) -> NDArray[Any]:
    """Split each cell along x among its actions. A cell that has none gets one past the last."""
    bounds = shares.cumsum(axis=2)
    cuts = bounds[:, :, -1:] * (np.arange(n_stripes) + 0.5)[:, None, None, None] / n_stripes
    return (bounds <= cuts).sum(axis=3).swapaxes(0, 1).reshape(-1, shares.shape[1])
