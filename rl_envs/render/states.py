"""Any finite problem: a state diagram if it is small, and else its states over time."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.trail import Trail
from rl_envs.render.diagram import DiagramScene
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, MUTED, RULE, tint
from rl_envs.render.scene import Scene, short
from rl_envs.render.wording import history, visited

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

MAX_NODES = 12
_LEFT, _TOP, _WIDTH, _HEIGHT, _STEPS = 130, 72, 630, 360, 90


def any_scene(env: FiniteEnv) -> Scene[FiniteEnv]:
    return DiagramScene(env) if env.model.n_states <= MAX_NODES else HistoryScene(env)


class HistoryScene(Scene[FiniteEnv]):
    height = 480

    def background(self, canvas: Canvas) -> None:
        for state in np.linspace(0, len(self.env.states) - 1, 5).round().astype(int).tolist():
            x, y = self._plotted(0, state)
            canvas.box((x, y, _WIDTH, 1), RULE)
            canvas.text(self._name(state), (x - 14, y), 16, MUTED, align=1, max_width=x - 24)
        at = _LEFT + _WIDTH / 2, _TOP + _HEIGHT + 26
        canvas.text(f"the last {_STEPS} steps", at, 15, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        recent = visited(trail, _STEPS + 1)
        points = [self._plotted(step, state) for step, state in enumerate(recent)]
        for point in points:
            canvas.disc(point, 3.5, tint(AGENT, 0.7))
        canvas.disc(points[-1], 7, AGENT)
        canvas.text(f"state {self._name(recent[-1])}", (_LEFT, 38), 22, align=0)

    def text(self, trail: Trail) -> list[str]:
        here = self._name(visited(trail)[-1])
        return [f"[{here}], one of {len(self.env.states):,} states", history(self.env, trail)]

    def _name(self, state: int) -> str:
        return short(self.env.states[state])

    def _plotted(self, step: int, state: int) -> Point:
        y = _TOP + _HEIGHT * (1 - state / (len(self.env.states) - 1))
        return _LEFT + _WIDTH * step // _STEPS, round(y)
