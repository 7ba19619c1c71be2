"""An overlay on a grid."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.render.cells import MARGIN
from rl_envs.render.charts.chart import Chart
from rl_envs.render.charts.scale import AMOUNTS, Scale, figure
from rl_envs.render.charts.tables import Domain, Tables
from rl_envs.render.grid import GridScene
from rl_envs.render.palette import AGENT, MUTED

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas


class GridChart(Chart[GridScene]):
    def __init__(self, scene: GridScene) -> None:
        if not isinstance(scene, GridScene):
            raise ValueError(f"{scene.env} takes no overlay: only grids do")
        super().__init__(scene)
        self.width, self.height = scene.width, scene.height

    def domain(self) -> Domain:
        domain, cells = super().domain(), self.env.cells
        shown = domain.shown & ~np.isin(cells, ["#", "C"]).ravel()
        return domain._replace(shape=cells.shape, shown=shown)

    def background(self, canvas: "Canvas") -> None:
        self.scene.background(canvas)

    def foreground(self, canvas: "Canvas", tables: Tables, trail: Trail | None) -> None:
        scene, side, shown = self.scene, self.scene.side, self.domain().shown
        traces = None if tables.traces is None else tables.traces.sum(axis=1)
        layers = {"value": tables.values, "visits": tables.visits, "trace": traces}
        name, numbers = next(
            ((name, layer) for name, layer in layers.items() if layer is not None),
            ("", np.full(len(shown), np.nan)),
        )
        scale = Scale(numbers) if name == "value" else Scale(numbers, AMOUNTS)
        levels, colours = scale.levels(numbers), scene.colours.copy()
        if name:
            colours.reshape(-1, 3)[shown] = scale.colours[levels[shown]]
            canvas.text(name, (self.width / 2 - 130, MARGIN / 2), 15, MUTED, align=1)
            scale.draw(canvas, (self.width / 2 - 70, 10, 140, 12))
        scene.fill(canvas, colours)
        for state, cell in enumerate(np.ndindex(colours.shape[:2]) if side >= 14 else ()):
            (x, y), ink = scene.at(*cell), scale.ink(levels[state])
            canvas.text(scene._label(cell), (x - side * 0.36, y + side * 0.34), side * 0.26, ink)
            if shown[state] and side >= 36:
                words = figure(numbers[state], scale.format())
                canvas.text(words, (x, y - side * 0.34), side * 0.22, ink)
            for action in () if tables.policy is None else np.flatnonzero(tables.policy[state]):
                move = self.env.grid.moves[action]
                share = tables.policy[state, action] / tables.policy[state].max()
                down, right = move / (np.hypot(*move) or 1) * side * 0.32 * share
                tail = x, y + side * 0.12
                if not move.any():
                    canvas.disc(tail, side * 0.08, ink)
                elif share > 0.2:
                    canvas.arrow([tail, (x + right, tail[1] + down)], ink, side / 36)
        if trail is not None:
            canvas.disc(scene.at(*scene._cell(trail.states[-1, 1])), max(5, side * 0.14), AGENT)
