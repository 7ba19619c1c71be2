"""Puddle world: the square, the puddles shaded by depth, the goal and the path."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.problems.puddle_world import PuddleWorld, depth
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, BLUE, GREEN, MUTED, PAPER, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _TOP, _SIDE = 60, 28, 440
_SHADES, _TRAIL_STEPS, _TEXT_CELLS = 5, 100, 20


def _at(x: float, y: float) -> Point:
    return _LEFT + _SIDE * x, _TOP + _SIDE * (1 - y)


class PuddleScene(Scene[PuddleWorld]):
    chart = "planes:PuddleChart"
    width, height = 560, 512

    def background(self, canvas: Canvas) -> None:
        rules, right, floor = self.env.rules, _LEFT + _SIDE, _TOP + _SIDE
        canvas.box((_LEFT, _TOP, _SIDE, _SIDE), WHITE)
        for shade in range(_SHADES):
            reach = _SIDE * rules.radius * (1 - shade / _SHADES)
            for ends in rules.puddles.tolist():
                canvas.shape([_at(*ends[:2]), _at(*ends[2:])], tint(BLUE, (shade + 1) / 6), reach)
        near, far = max(rules.goal - 1, 0), min(rules.goal, 1)
        corners = (near, 1), (1, 1), (1, near), (far, near), (near, far)
        canvas.shape([_at(*corner) for corner in corners], GREEN)
        # Puddles may reach past the square.
        for margin in ((0, 0, _LEFT, 999), (right, 0, 99, 999), (0, 0, 999, _TOP)):
            canvas.box(margin, PAPER)
        canvas.box((0, floor, 999, 199), PAPER)
        canvas.line([_at(0, 0), _at(1, 0), _at(1, 1), _at(0, 1), _at(0, 0)], MUTED)
        canvas.text("goal", (right + 8, _TOP + 12), 17, GREEN, align=0)
        for words, at in (("0", (_LEFT - 12, floor + 16)), ("1", (right, floor + 16))):
            canvas.text(words, at, 16, MUTED)
        canvas.text("1", (_LEFT - 12, _TOP), 16, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        path = [_at(x, y) for x, y in trail.states[-_TRAIL_STEPS:].tolist()]
        canvas.line(path, tint(AGENT, 0.6), 2.5)
        canvas.disc(path[-1], 10, WHITE)
        canvas.disc(path[-1], 8, AGENT)
        canvas.text(self._reading(trail), (self.width / 2, _TOP + _SIDE + 22), 16, MUTED)

    def text(self, trail: Trail) -> list[str]:
        centres = ((np.arange(_TEXT_CELLS) + 0.5) / _TEXT_CELLS).tolist()
        letters = np.array([[self._ground(x, y) for x in centres] for y in centres])
        cells = (trail.states[-_TRAIL_STEPS:] * _TEXT_CELLS).astype(int).clip(0, _TEXT_CELLS - 1)
        letters[cells[:, 1], cells[:, 0]] = "*"
        letters[cells[-1, 1], cells[-1, 0]] = "@"
        return [*map(" ".join, letters[::-1].tolist()), self._reading(trail)]

    def _ground(self, x: float, y: float) -> str:
        if x + y >= self.env.rules.goal - 1e-9:
            return "G"
        return "~" if depth(self.env.rules, x, y) else "."

    def _reading(self, trail: Trail) -> str:
        x, y = trail.states[-1]
        return f"x {x:.3f}   y {y:.3f}   depth {depth(self.env.rules, x, y):.3f}"
