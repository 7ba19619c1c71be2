"""The square wave, and the example drawn from it."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.problems.square_wave import SquareWave
from rl_envs.render.palette import AGENT, BLUE, MUTED, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _RIGHT, _TOP, _BOTTOM, _AXIS = 88, 752, 76, 226, 260
_TEXT_COLUMNS = 61


class WaveScene(Scene[SquareWave]):
    height = 312

    def background(self, canvas: Canvas) -> None:
        rules = self.env.rules
        zero, high = self._y(0), self._y(rules.height)
        rise, fall = self._x(rules.rise), self._x(rules.fall)
        pulse = [(rise, zero), (rise, high), (fall, high), (fall, zero)]
        canvas.shape(pulse, tint(BLUE, 0.15))
        canvas.line([(_LEFT, zero), *pulse, (_RIGHT, zero)], BLUE, 4)
        canvas.line([(_LEFT, _AXIS), (_RIGHT, _AXIS)], MUTED)
        for x in {rules.low, rules.rise, rules.fall, rules.high}:
            canvas.line([(self._x(x), _AXIS), (self._x(x), _AXIS + 6)], MUTED)
            canvas.text(f"{x:g}", (self._x(x), _AXIS + 20), 16, MUTED)
        for level in (0, rules.height):
            canvas.text(f"{level:g}", (_LEFT - 16, self._y(level)), 16, MUTED, align=1)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        x = self._x(trail.states[-1, 0])
        canvas.line([(x, _TOP - 26), (x, _AXIS)], tint(AGENT, 0.5))
        canvas.disc((x, _AXIS), 6, AGENT)
        if trail.steps:
            canvas.disc((x, self._y(trail.reward)), 11, WHITE)
            canvas.disc((x, self._y(trail.reward)), 9, AGENT)
        canvas.text(_reading(trail), (min(max(x, 130), 670), _TOP - 42), 18)

    def text(self, trail: Trail) -> list[str]:
        rules = self.env.rules
        xs = np.linspace(rules.low, rules.high, _TEXT_COLUMNS)
        levels = np.where((xs >= rules.rise) & (xs < rules.fall), rules.height, 0)
        lines = ["".join(np.where(levels == level, "_", " ")) for level in sorted({0, *levels})]
        column = int(abs(xs - trail.states[-1, 0]).argmin())
        return [*lines[::-1], " " * column + "@", _reading(trail)]

    def _x(self, x: float) -> float:
        rules = self.env.rules
        return _LEFT + (_RIGHT - _LEFT) * (x - rules.low) / (rules.high - rules.low)

    def _y(self, level: float) -> float:
        return _TOP if level > min(self.env.rules.height, 0) else _BOTTOM


def _reading(trail: Trail) -> str:
    height = f"{trail.reward:g}" if trail.steps else "?"
    return f"x = {trail.states[-1, 0]:.3f}, height {height}"
