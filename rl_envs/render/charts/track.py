"""An overlay on a racetrack: a map over all velocities, and the actions of one state."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.problems.racetrack import INCREMENTS
from rl_envs.render.cells import MARGIN
from rl_envs.render.charts import legend
from rl_envs.render.charts.actions import draw_pad, draw_readings
from rl_envs.render.charts.amounts import draw_amount
from rl_envs.render.charts.chart import Chart
from rl_envs.render.charts.routes import by_place, likeliest_route
from rl_envs.render.charts.scale import Scale
from rl_envs.render.charts.tables import Floats, Tables
from rl_envs.render.geometry import Point
from rl_envs.render.palette import INK, MUTED, WHITE, Colour
from rl_envs.render.track import TrackScene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_SIDE, _MOST_ROUTES = 68, 6
_READING_ORDER = [6, 7, 8, 3, 4, 5, 0, 1, 2]


class TrackChart(Chart[TrackScene]):
    def __init__(self, scene: TrackScene) -> None:
        super().__init__(scene)
        self.width, self.height = scene.width + 3 * _SIDE + MARGIN, max(scene.height, 440)
        self.places = np.ravel_multi_index(self.env.states.coordinates()[:2], self.env.cells.shape)

    def background(self, canvas: Canvas) -> None:
        self.scene.background(canvas)

    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        scene, n_cells, keys = self.scene, self.env.cells.size, []
        layers = [by_place(layer, self.places, n_cells, "velocity") for layer in tables.layers()]
        if layers:
            scale, colours = Scale(*layers[0]), scene.ground()
            live = np.unique(self.places[self.domain.shown])
            live = live[self.env.cells.flat[live] == "."]
            colours.reshape(-1, 3)[live] = scale.colours[scale.levels(layers[0].numbers[live])]
            scene.fill(canvas, colours)
            keys += legend.scale_keys(scale)
        keys += [draw_amount(canvas, layer, scene.middles, scene.side) for layer in layers[1:]]
        if tables.policy is not None:
            self._draw_routes(canvas, tables.policy)
            keys.append(legend.line_key(f"{tables.policy_title}, without noise", INK))
        legend.draw_legend(canvas, keys, (self.width / 2, MARGIN / 2), self.width - MARGIN)
        if trail is not None:
            scene.foreground(canvas, trail)
        self._draw_state(canvas, tables, self.shown_state(trail))

    def _draw_routes(self, canvas: Canvas, policy: Floats) -> None:
        starts = np.flatnonzero(self.env.model.initial)
        spread = np.linspace(0, len(starts) - 1, _MOST_ROUTES).round().astype(int)
        for start in np.unique(starts[spread]):
            route = likeliest_route(self.env.model, policy, start)
            points = self.scene.middles[self.places[route]]
            for colour, width in ((WHITE, 3.5), (INK, 1.5)):
                if len(points) > 1:
                    canvas.graph(points, colour, width)
                canvas.stamp([(0, 0)], colour, points, width / 2 + 2)

    def _draw_state(self, canvas: Canvas, tables: Tables, state: int) -> None:
        left, (row, column, up, right) = self.scene.width, self.env.states[state]

        def draw_push(action: int, at: Point, ink: Colour) -> None:
            dy, dx = INCREMENTS[action] * (-11, 11) / (np.hypot(*INCREMENTS[action]) or 1)
            if dx or dy:
                canvas.arrow([(at[0] - dx, at[1] - dy), (at[0] + dx, at[1] + dy)], ink)
            else:
                canvas.disc(at, 4, ink)

        canvas.text(f"row {row}, column {column}", (left, 52), 18, align=0)
        canvas.text(f"velocity: up {up}, right {right}", (left, 76), 16, MUTED, align=0)
        keys = draw_pad(canvas, tables, state, (left, 98), _SIDE, _READING_ORDER, draw_push)
        for i, key in enumerate((keys[:-1], keys[-1:])):
            legend.draw_legend(canvas, key, (left + 1.5 * _SIDE, 322 + 22 * i), 3 * _SIDE + 50)
        if self.domain.shown[state]:
            draw_readings(canvas, tables, state, (left, 374), 16)
