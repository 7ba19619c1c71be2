"""Problems along a line: the random walks and the short corridor."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.problems.random_walk import RandomWalk
from rl_envs.problems.short_corridor import ShortCorridor
from rl_envs.render import wording
from rl_envs.render.diagram import LINE
from rl_envs.render.geometry import Point, curve
from rl_envs.render.palette import AGENT, AMBER, BLUE, GREEN, INK, MUTED, RED, RULE, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _WIDTH, _Y = 60, 680, 104
_PAST_TOP, _PAST_STEPS, _PAST_PITCH = 168, 21, 10
_MAX_NODES, _MAX_COLUMNS = 25, 61


class WalkScene(Scene[RandomWalk]):
    """The line, and under it the way that the walker came."""

    height = 412

    def __init__(self, env: RandomWalk) -> None:
        super().__init__(env)
        self.last = env.n_states + 1
        self.has_nodes = env.n_states <= _MAX_NODES
        self.radius = min(26, 0.4 * _WIDTH / self.last) if self.has_nodes else 10

    def background(self, canvas: Canvas) -> None:
        env = self.env
        reach = "one state" if env.max_jump == 1 else f"1 to {env.max_jump} states"
        side = "to the side that you choose" if len(env.action_names) > 1 else "left or right"
        canvas.text(f"each step goes {reach} {side}", (self.width / 2, 24), 15, MUTED)
        if self.radius > 20 and env.max_jump == 1:
            for state in range(1, self.last):
                for way in (-1, 1):
                    x, gap = self._x(state), way * (self.radius + 4)
                    canvas.arrow([(x + gap, _Y), (self._x(state + way) - gap, _Y)], LINE)
        else:
            canvas.line([(_LEFT, _Y), (_LEFT + _WIDTH, _Y)], LINE)
        marks = np.linspace(0, env.n_states, 11)[1:-1].round().astype(int).tolist()
        for state in range(1, self.last) if self.has_nodes else marks:
            canvas.box((self._x(state), _PAST_TOP, 1, _PAST_STEPS * _PAST_PITCH), RULE)
            if self.has_nodes:
                self._draw_node(canvas, state, is_current=False)
            else:
                canvas.box((self._x(state) - 1, _Y - 5, 2, 10), LINE)
                canvas.text(str(state), (self._x(state), _Y + 30), 15, MUTED, max_width=64)
        canvas.text("start", (self._x(env.start), _PAST_TOP - 16), 15, GREEN)
        for state, reward in ((0, env.left_reward), (self.last, env.right_reward)):
            self._draw_node(canvas, state, is_current=False)
            colour = GREEN if reward > 0 else RED if reward < 0 else MUTED
            canvas.text(wording.signed(reward), (self._x(state), _Y - self.radius - 20), 22, colour)
        canvas.text("earlier steps lie lower", (self.width / 2, self.height - 16), 15, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        recent = wording.visited(trail, _PAST_STEPS + 1)[::-1]
        here, jump = recent[0], self.env.max_jump
        past = [(round(self._x(s)), _PAST_TOP + i * _PAST_PITCH) for i, s in enumerate(recent)]
        canvas.line(past, tint(AGENT, 0.6))
        canvas.disc(past[0], 4, AGENT)
        if not self.has_nodes and 0 < here < self.last:
            low, high = self._x(max(here - jump, 1)), self._x(min(here + jump, self.last - 1))
            canvas.line([(low, _Y), (high, _Y)], tint(AGENT, 0.5), 7)
            canvas.text(str(here), (self._x(here), _Y - 52), 20, AGENT)
        if trail.steps and abs(self._x(recent[1]) - self._x(here)) > 14:
            y = _Y - self.radius - 3
            start, end = (self._x(recent[1]), y), (self._x(here), y)
            canvas.arrow(curve(start, ((start[0] + end[0]) / 2, y - 36), end), AGENT)
        self._draw_node(canvas, here, is_current=True)

    def text(self, trail: Trail) -> list[str]:
        env, here = self.env, wording.visited(trail)[-1]
        if self.has_nodes:
            names = ["|", *map(str, env.states[1:-1]), "|"]
            line = "".join(f"[{n}]" if s == here else f" {n} " for s, n in enumerate(names))
        else:
            cells = ["|", *"." * (_MAX_COLUMNS - 2), "|"]
            inside = 1 + (here - 1) * (_MAX_COLUMNS - 2) // env.n_states
            cells[0 if not here else inside] = "@"
            line = "".join(cells)
        left, right = wording.signed(env.left_reward), wording.signed(env.right_reward)
        return [f"{left} {line} {right}", wording.history(env, trail)]

    def _x(self, state: int) -> float:
        return _LEFT + _WIDTH * state / self.last

    def _draw_node(self, canvas: Canvas, state: int, is_current: bool) -> None:
        x, is_end = self._x(state), state in (0, self.last)
        fill = AGENT if is_current else RULE if is_end else WHITE
        for radius, colour in ((self.radius, INK), (self.radius - 1.6, fill)):
            if is_end:
                canvas.box((x - radius, _Y - radius, 2 * radius, 2 * radius), colour, 3)
            else:
                canvas.disc((x, _Y), radius, colour)
        if self.has_nodes and not is_end:
            size, ink = min(22, 1.05 * self.radius), WHITE if is_current else INK
            canvas.text(str(self.env.states[state]), (x, _Y), size, ink)


class CorridorScene(Scene[ShortCorridor]):
    """The cells near the agent, with where each action leads."""

    height = 290
    _MAX_CELLS, _TOP, _DEPTH = 7, 60, 170

    def background(self, canvas: Canvas) -> None:
        sight = "sees its cell" if self.env.observe_cell else "cannot tell the cells apart"
        canvas.text(f"the agent {sight}", (self.width / 2, 28), 16, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        here = wording.visited(trail)[-1]
        cells = self._near(here)
        side = min(170, 736 / len(cells))
        edges = self.width / 2 + side * (np.arange(len(cells) + 1) - len(cells) / 2)
        canvas.box((edges[0] - 1, self._TOP - 2, side * len(cells) + 2, self._DEPTH + 4), INK)
        for cell, (left, right) in zip(cells, pairwise(edges), strict=True):
            is_goal, is_switched = cell == self.env.length, cell in self.env.switched
            fill = tint(GREEN, 0.3) if is_goal else tint(AMBER, 0.25) if is_switched else WHITE
            canvas.box((left + 1, self._TOP, side - 2, self._DEPTH), fill)
            x = (left + right) / 2
            notes = ["start"] * (cell == 0) + ["switched"] * is_switched + ["goal"] * is_goal
            at = x, self._TOP + self._DEPTH + 24
            canvas.text(", ".join(notes) or f"cell {cell}", at, 17, MUTED, max_width=side)
            if is_goal:
                canvas.text("G", (x, self._TOP + 124), 40, GREEN)
            else:
                self._draw_actions(canvas, (x, self._TOP + 134), side, is_switched)
            if cell == here:
                canvas.disc((x, self._TOP + 52), 26, AGENT)

    def text(self, trail: Trail) -> list[str]:
        here = wording.visited(trail)[-1]
        cells = self._near(here)
        marks = {self.env.length: "G", **dict.fromkeys(self.env.switched, "x"), here: "@"}
        row = "|".join(f" {marks.get(cell, '.')} " for cell in cells)
        return [f"|{row}|  x: switched", wording.history(self.env, trail)]

    def _near(self, here: int) -> range:
        n_cells = self.env.length + 1
        first = max(0, min(here - self._MAX_CELLS // 2, n_cells - self._MAX_CELLS))
        return range(first, min(n_cells, first + self._MAX_CELLS))

    def _draw_actions(self, canvas: Canvas, at: Point, side: float, is_switched: bool) -> None:
        x, y = at
        for name, way, colour in (("left", -1, BLUE), ("right", 1, RED)):
            way = -way if is_switched else way
            canvas.arrow([(x + way * 8, y), (x + way * side * 0.44, y)], colour, 3)
            canvas.text(name, (x + way * side * 0.24, y - 22), 17, colour)
