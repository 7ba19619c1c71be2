"""Pole-balancing: the track, the cart, the pole within its limits, and the push."""

import math
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.problems.pole import PoleBalancing
from rl_envs.render.geometry import placed
from rl_envs.render.palette import AGENT, BLUE, GREEN, INK, MUTED, RED, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_MIDDLE, _REACH, _RAIL, _LENGTH = 400, 300, 312, 210
_TEXT_ROWS, _TEXT_REACH, _TEXT_LEAN = 6, 30, 6


class PoleScene(Scene[PoleBalancing]):
    height = 380

    def background(self, canvas: Canvas) -> None:
        canvas.box((32, _RAIL, 736, 5), tint(INK, 0.75), 2)
        for side in (-1, 0, 1):
            x = _MIDDLE + side * _REACH
            canvas.line([(x, _RAIL + 4), (x, _RAIL + 11)], MUTED)
            canvas.text(f"{side * self.env.max_position:g}", (x, _RAIL + 24), 16, MUTED)
            if side:
                canvas.box((x + side * 51 - 5, _RAIL - 44, 10, 45), MUTED, 2)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        env, (position, _, angle, _) = self.env, trail.states[-1, -4:]
        x = _MIDDLE + _REACH * position / env.max_position
        hinge, failed = (x, _RAIL - 46), self._has_failed(trail)
        leans = np.linspace(-env.max_angle, env.max_angle, 25)
        arc = [placed([(0, -_LENGTH - 12)], hinge, lean)[0] for lean in leans]
        canvas.shape([hinge, *arc], tint(RED if failed else GREEN, 0.18))
        canvas.box((x - 45, _RAIL - 46, 90, 34), AGENT, 6)
        canvas.line([hinge, *placed([(0, -_LENGTH)], hinge, angle)], RED if failed else INK, 8)
        for centre, radius in ((hinge, 8), ((x - 27, _RAIL - 10), 10), ((x + 27, _RAIL - 10), 10)):
            canvas.disc(centre, radius, INK)
            canvas.disc(centre, 3, WHITE)
        if push := _push(trail):
            canvas.arrow([(x - 98 * push, _RAIL - 29), (x - 50 * push, _RAIL - 29)], BLUE, 5)
        if failed:
            canvas.text(self._failure(), (_MIDDLE, 22), 20, RED)
        canvas.text(self._reading(trail), (_MIDDLE, _RAIL + 50), 16, MUTED)

    def text(self, trail: Trail) -> list[str]:
        env, (position, _, angle, _) = self.env, trail.states[-1, -4:]
        cart = _TEXT_LEAN + round(_TEXT_REACH * (1 + position / env.max_position))
        lean = _TEXT_LEAN * angle / env.max_angle  # stretched, so that a small angle shows
        letter = "|" if abs(lean) < 2 else "/" if lean > 0 else "\\"
        heights = range(_TEXT_ROWS, 0, -1)
        lines = [" " * (cart + round(lean * height / _TEXT_ROWS)) + letter for height in heights]
        push = _push(trail)
        lines.append(" " * (cart - 3) + ("->" if push > 0 else "  ") + "[@]" + "<-" * (push < 0))
        lines.append(" " * (_TEXT_LEAN - 1) + "|" + "=" * (2 * _TEXT_REACH + 1) + "|")
        return [*lines, self._reading(trail)] + [self._failure()] * self._has_failed(trail)

    def _has_failed(self, trail: Trail) -> bool:
        if not trail.steps:
            return False
        env, (position, speed, angle, spin) = self.env, trail.states[-2, -4:]
        is_off = abs(position + env.dt * speed) > env.max_position
        return bool(is_off or abs(angle + env.dt * spin) > env.max_angle)

    def _failure(self) -> str:
        return "failed, and stood up again" if self.env.continuing else "failed"

    def _reading(self, trail: Trail) -> str:
        position, speed, angle, spin = trail.states[-1, -4:]
        box = "" if self.env.rules.cuts is None else f"   box {trail.states[-1, 0]:.0f}"
        return (
            f"cart {position:+.2f} m, {speed:+.2f} m/s   "
            f"pole {math.degrees(angle):+.1f} deg, {math.degrees(spin):+.0f} deg/s{box}"
        )


def _push(trail: Trail) -> int:
    return 2 * int(trail.actions[-1]) - 1 if trail.steps else 0
