"""Mountain car: the hill, the flag, the car and its throttle."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.problems.mountain_car import MountainCar
from rl_envs.render.geometry import Point, placed
from rl_envs.render.palette import AGENT, BLUE, GREEN, INK, MUTED, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _RIGHT, _LEVEL, _FLOOR = 72, 728, 226, 388
_BODY = [(-23, -11), (23, -11), (23, -17), (12, -20), (6, -29), (-12, -29), (-18, -20), (-23, -19)]
_WINDOW = [(-13, -21), (8, -21), (4, -27), (-10, -27)]
_TRAIL_STEPS = 40
_TEXT_ROWS, _TEXT_COLUMNS = 10, 61


class HillScene(Scene[MountainCar]):
    chart = "planes:MountainCarChart"
    height = 428

    def at(self, position: float) -> Point:
        """The point of the road at a position. Its height is sin(3 * position)."""
        rules = self.env.rules
        scale = (_RIGHT - _LEFT) / (rules.goal - rules.wall)
        rise = min(130, scale / 3) if rules.gravity else 0
        return _LEFT + (position - rules.wall) * scale, _LEVEL - rise * math.sin(3 * position)

    def background(self, canvas: Canvas) -> None:
        wall, goal = self.env.rules.wall, self.env.rules.goal
        road = [self.at(position) for position in np.linspace(wall, goal, 330)]
        road = [(32, road[0][1]), *road, (768, road[-1][1])]
        canvas.shape([*road, (768, _FLOOR), (32, _FLOOR)], tint(GREEN, 0.22))
        canvas.line(road, tint(INK, 0.75), 3)
        canvas.box((32, road[0][1] - 48, 10, 49), MUTED, 2)
        x, y = self.at(goal)
        canvas.shape([(x, y - 64), (x + 36, y - 52), (x, y - 40)], GREEN)
        canvas.line([(x, y), (x, y - 64)], INK, 3)
        for position in (wall, goal):
            x = self.at(position)[0]
            canvas.line([(x, _FLOOR), (x, _FLOOR + 5)], MUTED)
            canvas.text(f"{position:g}", (x, _FLOOR + 19), 16, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        recent = trail.states[-_TRAIL_STEPS:, 0].tolist()
        for i, position in enumerate(recent, _TRAIL_STEPS - len(recent)):
            (x, y), freshness = self._on_car(position, [(0, -16)])[0], i / _TRAIL_STEPS
            canvas.disc((round(x), round(y)), 3, tint(AGENT, 0.15 + 0.6 * freshness))
        position = recent[-1]
        canvas.shape(self._on_car(position, _BODY), AGENT, 2)
        canvas.shape(self._on_car(position, _WINDOW), tint(AGENT, 0.2))
        for wheel in self._on_car(position, [(-14, -8), (14, -8)]):
            canvas.disc(wheel, 7, INK)
            canvas.disc(wheel, 2.5, WHITE)
        if throttle := _throttle(trail):
            arrow = [(-18 * throttle, -45), (22 * throttle, -45)]
            canvas.arrow(self._on_car(position, arrow), BLUE, 4)
        canvas.text(_reading(trail), (self.width / 2, _FLOOR + 19), 16, MUTED)

    def text(self, trail: Trail) -> list[str]:
        wall, goal = self.env.rules.wall, self.env.rules.goal
        heights = np.sin(3 * np.linspace(wall, goal, _TEXT_COLUMNS)) * bool(self.env.rules.gravity)
        rows = 1 + np.rint((1 - heights) / 2 * (_TEXT_ROWS - 2)).astype(int)
        letters = np.full((_TEXT_ROWS, _TEXT_COLUMNS), " ")
        letters[rows, np.arange(_TEXT_COLUMNS)] = "."
        letters[rows[0] - 1, 0], letters[rows[-1] - 1, -1] = "|", "G"
        car = round((trail.states[-1, 0] - wall) / (goal - wall) * (_TEXT_COLUMNS - 1))
        letters[rows[car] - 1, car] = "@"
        if 0 <= (beside := car + _throttle(trail)) < _TEXT_COLUMNS and beside != car:
            letters[rows[car] - 1, beside] = ">" if beside > car else "<"
        return [*map("".join, letters.tolist()), _reading(trail)]

    def _on_car(self, position: float, points: Sequence[Point]) -> list[Point]:
        """Where points given about the car's foot lie, with the car at this position."""
        (x, y), (ahead_x, ahead_y) = self.at(position), self.at(position + 1e-6)
        return placed(points, (x, y), math.atan2(ahead_y - y, ahead_x - x))


def _throttle(trail: Trail) -> int:
    return int(trail.actions[-1]) - 1 if trail.steps else 0


def _reading(trail: Trail) -> str:
    position, velocity = trail.states[-1]
    return f"position {position:+.3f}   velocity {velocity:+.4f}"
