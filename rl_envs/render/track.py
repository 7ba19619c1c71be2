"""Racetracks: the track, the car, its velocity and the steps that it took."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.grid import Cell
from rl_envs.core.model_rules import INDEX
from rl_envs.core.trail import Trail
from rl_envs.problems.racetrack import COAST, Racetrack
from rl_envs.render.cells import MARGIN, CellScene
from rl_envs.render.palette import AGENT, AMBER, GREEN, INK, MUTED, WHITE, tint

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_FILLS = {"S": tint(AMBER, 0.6), "F": tint(GREEN, 0.7), "#": tint(INK, 0.3)}
_TRAIL_STEPS = 24


class TrackScene(CellScene[Racetrack]):
    chart = "track:TrackChart"

    def __init__(self, env: Racetrack) -> None:
        super().__init__(env, env.cells.shape, footer=16)

    def background(self, canvas: Canvas) -> None:
        self.fill(canvas, self.ground())
        for x, symbol, name in ((-220, "S", "start"), (-135, "F", "finish")):
            canvas.box((self.width / 2 + x, self.bottom + 17, 14, 14), _FILLS[symbol], 2)
            canvas.text(name, (self.width / 2 + x + 21, self.bottom + 24), 16, MUTED, align=0)

    def ground(self) -> NDArray[np.uint8]:
        """The colour of each cell."""
        colours = np.full((*self.env.cells.shape, 3), WHITE, np.uint8)
        for symbol, fill in _FILLS.items():
            colours[self.env.cells == symbol] = fill
        return colours

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        steps, radius = list(self._steps(trail)), max(5, self.side * 0.36)
        attempt = max((i + 1 for i, step in enumerate(steps[:-1]) if step[2]), default=0)
        for i, (cell, end, _) in enumerate(steps):
            colour = tint(AGENT, 0.8 if i >= attempt else 0.3)
            canvas.line([self.at(*cell), self.at(*end)], colour, 2.5)
            canvas.disc(self.at(*cell), radius * 0.55, colour)
        for end in {end for _, end, crashed in steps if crashed}:
            self.cross(canvas, end, radius)
        row, column, up, right = self.env.states[int(trail.states[-1, INDEX])]
        here = self.at(row, column)
        if up or right:
            ahead = np.subtract(self.at(row - up, column + right), here)
            room = np.where(ahead < 0, here, np.subtract((self.width, self.bottom + MARGIN), here))
            x, y = here + ahead * min(1, *(room - 4) / np.maximum(abs(ahead), 1e-9))
            canvas.arrow([here, (x, y)], INK, 2)
        canvas.disc(here, radius + 2, WHITE)
        canvas.disc(here, radius, AGENT)
        at = self.width / 2 + 220, self.bottom + 24
        canvas.text(f"velocity: up {up}, right {right}", at, 16, align=1)

    def text(self, trail: Trail) -> list[str]:
        row, column, up, right = self.env.states[int(trail.states[-1, INDEX])]
        steps, cells = list(self._steps(trail)), self.env.cells
        marks = {cell: "*" for cell, _, _ in steps if cells[cell] == "."}
        marks |= {end: "X" for _, end, crashed in steps if crashed}
        lines = self.map_text(cells, marks, (row, column)) + self.window_text((row, column))
        crash = ", after a crash" if steps and steps[-1][2] else ""
        return [*lines, f"velocity: up {up}, right {right}{crash}"]

    def _steps(self, trail: Trail) -> Iterator[tuple[Cell, Cell, bool]]:
        """For each recent step: where it began, where it ended, and whether that was a crash."""
        env = self.env
        cars = [env.states[int(state)] for state in trail.states[-_TRAIL_STEPS - 1 :, INDEX]]
        for i, action in enumerate(trail.actions[-_TRAIL_STEPS:].tolist()):
            cell, end, crashed = cars[i][:2], cars[i + 1][:2], False
            if env.cells[end] == "S" and not any(cars[i + 1][2:]):
                up, right = env.accelerate(cars[i][2], cars[i][3], np.array([action, COAST]))
                for row, column, symbol in zip(
                    *env.drive(cell[0], cell[1], up, right), strict=True
                ):
                    if (row, column) == end:
                        break
                    if crashed := symbol == "#":
                        end = int(row), int(column)
                        break
            yield cell, end, crashed
