"""An overlay on rod maneuvering: a map over all headings, and the poses that the policy takes."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.render.charts import legend
from rl_envs.render.charts.amounts import draw_amount
from rl_envs.render.charts.chart import Chart
from rl_envs.render.charts.routes import by_place, likeliest_route
from rl_envs.render.charts.scale import BLANK, Scale
from rl_envs.render.charts.tables import Tables
from rl_envs.render.palette import INK, WHITE
from rl_envs.render.rod import MARGIN, SIDE, RodScene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas


class RodChart(Chart[RodScene]):
    width, height = RodScene.width, RodScene.height

    def __init__(self, scene: RodScene) -> None:
        super().__init__(scene)
        across, down, _ = self.env.states.coordinates()
        self.n = int(across.max()) + 1
        self.places = down * self.n + across

    def background(self, canvas: Canvas) -> None:
        self.scene.background(canvas)

    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        n, keys, side = self.n, [], SIDE / (self.n - 1)
        layers = [by_place(layer, self.places, n * n, "heading") for layer in tables.layers()]
        if layers:
            scale = Scale(*layers[0])
            levels = scale.levels(layers[0].numbers).reshape(n, n)
            nearest = np.rint(np.arange(SIDE) / side).astype(int)
            scale.colours = np.where(
                np.arange(len(scale.colours))[:, None] == BLANK, WHITE, scale.colours
            ).astype(np.uint8)
            canvas.paletted((MARGIN, MARGIN), levels[np.ix_(nearest, nearest)], scale.colours)
            self.scene.draw_landmarks(canvas)
            keys += legend.scale_keys(scale)
        middles = MARGIN + side * np.indices((n, n)).reshape(2, -1)[::-1].T
        keys += [draw_amount(canvas, layer, middles, side) for layer in layers[1:]]
        if tables.policy is not None:
            self.scene.draw_poses(
                canvas, likeliest_route(self.env.model, tables.policy, self.env.start), INK
            )
            keys.append(legend.line_key(tables.policy_title, INK))
        legend.draw_legend(canvas, keys, (self.width / 2, MARGIN / 2), self.width - 16)
        if trail is not None:
            self.scene.foreground(canvas, trail)
