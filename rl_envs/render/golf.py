"""Golf: the hole from the side, and the strokes so far."""

from itertools import pairwise
from typing import TYPE_CHECKING

from rl_envs.core.trail import Trail
from rl_envs.problems.finite_mdps import HOLE, SAND, Golf
from rl_envs.render import wording
from rl_envs.render.geometry import Point, curve
from rl_envs.render.palette import AGENT, AMBER, BLUE, GREEN, INK, MUTED, RED, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_TEE, _HOLE, _GROUND = 70, 620, 230
_BUNKER = 716
_MAX_COLUMNS = 30


class GolfScene(Scene[Golf]):
    height = 350

    def background(self, canvas: Canvas) -> None:
        env = self.env
        green = self._ball(min(env.putt, env.tee))[0] - 16
        canvas.box((32, _GROUND, 736, 46), tint(GREEN, 0.4), 6)
        canvas.box((green, _GROUND, _HOLE + 40 - green, 46), GREEN)
        canvas.box((_BUNKER - 42, _GROUND, 84, 46), tint(AMBER, 0.5))
        canvas.box((_HOLE - 11, _GROUND, 22, 22), INK, 2)
        canvas.line([(_HOLE, _GROUND), (_HOLE, _GROUND - 110)], INK, 3)
        flag = [(_HOLE, _GROUND - 112), (_HOLE + 44, _GROUND - 97), (_HOLE, _GROUND - 82)]
        canvas.shape(flag, RED)
        for words, x, colour in (
            ("tee", _TEE, INK),
            ("green", (green + _HOLE) / 2 - 6, WHITE),
            ("sand", _BUNKER, INK),
        ):
            canvas.text(words, (x, _GROUND + 30), 16, colour)
        for distance in range(0, env.tee + 1, -(-env.tee // 14)):
            canvas.text(str(distance), (self._ball(distance)[0], _GROUND + 66), 16, MUTED)
        canvas.text("distance to the hole", ((_TEE + _HOLE) / 2, _GROUND + 96), 15, MUTED)
        canvas.text(f"the driver goes {env.drive}", (32, 26), 17, BLUE, align=0)
        canvas.text(f"the putter goes {env.putt}", (32, 52), 17, INK, align=0)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        spots = [self._ball(state) for state in wording.visited(trail, 13)]
        for (start, end), club in zip(pairwise(spots), trail.actions[-12:], strict=True):
            length = abs(end[0] - start[0])
            if length > 12:
                lift = min(260, 60 + 0.7 * length) if club else 36
                top = (start[0] + end[0]) / 2, _GROUND - lift
                canvas.arrow(curve(start, top, (end[0], _GROUND - 18)), (INK, BLUE)[club], 2.5)
            canvas.disc(start, 4, MUTED)
        canvas.disc(spots[-1], 9, AGENT)

    def text(self, trail: Trail) -> list[str]:
        env, ball = self.env, self.env.states[wording.visited(trail)[-1]]
        stride = -(-env.tee // _MAX_COLUMNS)
        cells = ["O", *("=" if d <= env.putt else "." for d in range(1, env.tee + 1, stride))]
        if ball != SAND:
            cells[-(-ball // stride)] = "@"
        line = " ".join(cells[::-1]) + ("   :@:" if ball == SAND else "   :::")
        return [f"{line}   = green, O hole, ::: sand", wording.history(env, trail)]

    def _ball(self, state: int) -> Point:
        distance = self.env.states[state]
        if distance == SAND:
            return _BUNKER, _GROUND - 5
        x = _HOLE + (_TEE - _HOLE) * distance / self.env.tee
        return x, _GROUND + (11 if distance == HOLE else -9)
