"""Baird's counterexample, whose 42 dashed outcomes share one rail."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.trail import Trail
from rl_envs.problems.counterexamples import Baird
from rl_envs.render import arrangement, wording
from rl_envs.render.diagram import LINE, RADIUS, DiagramScene
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, BLUE, INK, MUTED, Colour
from rl_envs.render.scene import Scene
from rl_envs.render.states import HistoryScene
from rl_envs.render.ways import way_taken

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_RAIL, _UPPER, _LOWER, _SIDE = 76, 170, 350, 770
_GAP = RADIUS + 3


def baird_scene(env: Baird) -> Scene[FiniteEnv]:
    return BairdScene(env) if env.model.n_states <= 9 else HistoryScene(env)


class BairdScene(DiagramScene):
    env: Baird

    def __init__(self, env: Baird) -> None:
        super().__init__(env)
        self.lower = env.model.n_states - 1
        xs = [40 + 700 * (i + 0.5) / self.lower for i in range(self.lower)]
        self.centres, self.height = [*((x, _UPPER) for x in xs), (390, _LOWER)], 460

    def background(self, canvas: Canvas) -> None:
        self.draw_heading(canvas, "every reward is 0")
        _dashes(canvas, [(self._up(0)[-1][0], _RAIL), (_SIDE, _RAIL)], LINE, 2)
        for state in range(self.lower + 1):
            _dashes(canvas, self._up(state), LINE, 2)
            canvas.arrow(self._solid(state), LINE)
            self.draw_node(canvas, state, is_current=False)
        for state in range(self.lower):
            x, y = self._down(state)[0]
            _dashes(canvas, self._down(state), LINE, 2, head=True)
            canvas.text(wording.chance(1 / self.lower), (x + 7, y + 22), 15, MUTED, align=0)
        dashed, solid = map(wording.chance, self.env.behaviour_policy[0])
        for y, line, colour in (
            (_LOWER, f"behaviour: dashed {dashed}, solid {solid}", INK),
            (_LOWER + 28, "target: always solid", INK),
            (_LOWER + 56, "estimated values", BLUE),
        ):
            canvas.text(line, (32, y), 16, colour, align=0)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        if way := way_taken(self.ways, trail):
            if way.target == self.lower:
                canvas.arrow(self._solid(way.source), AGENT, 3.5)
            else:
                _dashes(
                    canvas, self._up(way.source) + self._down(way.target), AGENT, 3.5, head=True
                )
        self.draw_node(canvas, wording.visited(trail)[-1], is_current=True)

    def _solid(self, state: int) -> list[Point]:
        if state == self.lower:
            return arrangement.loop(self.centres[state], math.pi / 2, _GAP)
        return arrangement.route(self.centres[state], self.centres[-1], (_GAP, _GAP), 0)

    def _up(self, state: int) -> list[Point]:
        x, y = self.centres[state]
        if state == self.lower:
            return [(x + _GAP, y), (_SIDE, y), (_SIDE, _RAIL)]
        return [(x - 16, y - RADIUS), (x - 16, _RAIL)]

    def _down(self, state: int) -> list[Point]:
        x, y = self.centres[state]
        return [(x + 12, _RAIL), (x + 12, y - RADIUS - 1)]


def _dashes(
    canvas: Canvas, corners: list[Point], colour: Colour, width: float, head: bool = False
) -> None:
    for start, end in pairwise(corners):
        marks = np.linspace(start, end, 2 * max(1, round(math.dist(start, end) / 14))).tolist()
        for dash in zip(marks[::2], marks[1::2], strict=True):
            canvas.line(dash, colour, width)
    if head:
        x, y = corners[-1]
        canvas.arrow([(x, y - 16), (x, y)], colour, width)
