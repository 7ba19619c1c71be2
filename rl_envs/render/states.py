"""Any finite problem: a state diagram if it is small, and else its states over time."""

import math
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.finite import INDEX, FiniteEnv
from rl_envs.core.trail import Trail
from rl_envs.render.geometry import Point, curve, placed
from rl_envs.render.palette import AGENT, INK, MUTED, RULE, WHITE, Colour, tint
from rl_envs.render.scene import Scene, short

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_MAX_NODES = 12
_MAX_LABELS = 14  # more outcomes than this would crowd the diagram
_RADIUS = 30
_PLOT_LEFT, _PLOT_TOP, _PLOT_WIDTH, _PLOT_HEIGHT, _PLOT_STEPS = 130, 72, 630, 360, 90


class StatesScene(Scene[FiniteEnv]):
    def __init__(self, env: FiniteEnv) -> None:
        super().__init__(env)
        self.n_states = env.model.n_states
        self.is_small = self.n_states <= _MAX_NODES
        self.height = 300 if self._is_chain else 480

    def background(self, canvas: "Canvas") -> None:
        if not self.is_small:
            self._draw_axes(canvas)
            return
        for edge in self._edges:
            canvas.arrow(self._path(*edge), tint(INK, 0.4))
        if sum(map(len, self._edges.values())) <= _MAX_LABELS:
            for edge, labels in self._edges.items():
                self._label_edge(canvas, *edge, labels)
        for state in range(self.n_states):
            self._draw_node(canvas, state, RULE if self.env.model.terminal[state] else WHITE, INK)

    def foreground(self, canvas: "Canvas", trail: Trail) -> None:
        recent = trail.states[-_PLOT_STEPS - 1 :, INDEX].astype(int).tolist()
        if self.is_small:
            if trail.steps:
                canvas.arrow(self._path(*recent[-2:]), AGENT, 3.5)
            self._draw_node(canvas, recent[-1], AGENT, WHITE)
            return
        points = [self._plotted(step, state) for step, state in enumerate(recent)]
        for point in points:
            canvas.disc(point, 3.5, tint(AGENT, 0.7))
        canvas.disc(points[-1], 7, AGENT)
        canvas.text(f"state {self._name(recent[-1])}", (_PLOT_LEFT, 38), 22, align=0)

    def text(self, trail: Trail) -> list[str]:
        recent = trail.states[-6:, INDEX].astype(int).tolist()
        here = recent[-1]
        lines = ["... " * (trail.steps > 5) + " -> ".join(map(self._name, recent))]
        if self.is_small:
            names = map(self._name, range(self.n_states))
            row = (f"[{name}]" if s == here else f" {name} " for s, name in enumerate(names))
            return [" ".join(row), *lines]
        return [f"[{self._name(here)}], one of {self.n_states:,} states", *lines]

    def _name(self, state: int) -> str:
        return short(self.env.states[state])

    @cached_property
    def _edges(self) -> dict[tuple[int, int], list[str]]:
        """For each pair of states that a step joins: the action, chance and reward of each way."""
        model, edges = self.env.model, defaultdict(list)
        outcomes = model.to_toy_text()
        for state, action in np.argwhere(model.legal & ~model.terminal[:, None]).tolist():
            name = f"{short(self.env.action_names[action], 12)}: " * (model.n_actions > 1)
            for chance, landing, reward, _ in outcomes[state][action]:
                odds = f"p {chance:.2g}, " * (chance < 1)
                edges[state, landing].append(f"{name}{odds}r {reward:.3g}")
        return edges

    @cached_property
    def _is_chain(self) -> bool:
        return self.n_states <= 7 and all(abs(a - b) <= 1 for a, b in self._edges)

    def _node(self, state: int) -> tuple[Point, float]:
        """A state's place, in a row or round an oval, and the direction that is free for a loop."""
        x, y = self.width / 2, self.height / 2
        if self._is_chain:
            pitch = min(340, 680 / max(1, self.n_states - 1), 720 / self.n_states)
            return (x + (state - (self.n_states - 1) / 2) * pitch, y + 20), -math.pi / 2
        angle = math.pi + math.tau * state / self.n_states
        return (x + 250 * math.cos(angle), y + 145 * math.sin(angle)), angle

    def _path(self, source: int, target: int) -> list[Point]:
        """An edge, from rim to rim. It bends to its left, clear of the edge that comes back."""
        (start, outward), (end, _) = self._node(source), self._node(target)
        if source == target:
            controls = placed([(95, -58), (95, 58)], start, outward)
        else:
            length, angle = math.dist(start, end), math.atan2(end[1] - start[1], end[0] - start[0])
            controls = placed([(length / 2, -16 - length / 10)], start, angle)
        points = curve(start, *controls, end, pieces=240)
        outside = [p for p in points if min(math.dist(p, start), math.dist(p, end)) > _RADIUS + 3]
        return [outside[round(i * (len(outside) - 1) / 24)] for i in range(25)]

    def _label_edge(self, canvas: "Canvas", source: int, target: int, labels: list[str]) -> None:
        path = self._path(source, target)
        bulge = path[len(path) // 2]
        right, down = np.subtract(bulge, np.add(path[0], path[-1]) / 2)
        height = 18 * len(labels)
        if abs(right) > abs(down):  # beside the edge
            x, y, align = bulge[0] + math.copysign(8, right), bulge[1], float(right < 0)
        else:
            gap = 22 if self._is_chain and source != target else 8
            x, y = bulge[0] + 2 * right, bulge[1] + math.copysign(gap + height / 2, down)
            align = 0.5
        top = min(max(y - height / 2, 0), self.height - height)
        room = min(x / max(align, 0.01), (self.width - x) / max(1 - align, 0.01)) - 4
        if self._is_chain:
            room = min(room, math.dist(self._node(0)[0], self._node(1)[0]) - 8)
        for i, label in enumerate(labels):
            canvas.text(label, (x, top + 9 + 18 * i), 14, MUTED, align=align, max_width=room)

    def _draw_node(self, canvas: "Canvas", state: int, fill: Colour, ink: Colour) -> None:
        """A circle, or for a terminal state the book's square."""
        (x, y), _ = self._node(state)
        for radius, colour in ((_RADIUS, INK), (_RADIUS - 2, fill)):
            if self.env.model.terminal[state]:
                half = radius - 4
                canvas.box((x - half, y - half, 2 * half, 2 * half), colour, 4)
            else:
                canvas.disc((x, y), radius, colour)
        name = short(self.env.states[state], 10)
        canvas.text(name, (x, y), 19, ink, max_width=2 * _RADIUS - 12)

    def _plotted(self, step: int, state: int) -> Point:
        y = _PLOT_TOP + _PLOT_HEIGHT * (1 - state / (self.n_states - 1))
        return _PLOT_LEFT + _PLOT_WIDTH * step // _PLOT_STEPS, round(y)

    def _draw_axes(self, canvas: "Canvas") -> None:
        for state in np.linspace(0, self.n_states - 1, 5).round().astype(int).tolist():
            x, y = self._plotted(0, state)
            canvas.box((x, y, _PLOT_WIDTH, 1), RULE)
            canvas.text(self._name(state), (x - 14, y), 16, MUTED, align=1, max_width=x - 24)
        at = _PLOT_LEFT + _PLOT_WIDTH / 2, _PLOT_TOP + _PLOT_HEIGHT + 26
        canvas.text(f"the last {_PLOT_STEPS} steps", at, 15, MUTED)
