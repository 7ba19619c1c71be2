"""A small finite problem as a state diagram, with its probabilities, rewards and features."""

import math
import textwrap
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.tabulating import END
from rl_envs.core.trail import Trail
from rl_envs.render import arrangement, wording
from rl_envs.render.arrangement import Edge, Room
from rl_envs.render.geometry import Box, Point, placed
from rl_envs.render.palette import AGENT, BLUE, GREEN, INK, MUTED, RULE, WHITE, tint
from rl_envs.render.scene import Scene, short
from rl_envs.render.ways import listed, way_taken, ways_from

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

RADIUS, _HALF_SQUARE = 38, 20
LINE = tint(INK, 0.45)
# Past these, labels would crowd the diagram, and the current state's outcomes are listed under it.
_MAX_LABELS, _MAX_OVAL_EDGES = 16, 8
_LIST_ROWS = 4
_LINE_HEIGHT, _LETTER_WIDTH = 20, 7.8


class DiagramScene(Scene[FiniteEnv]):
    """A node is a state. Where there is room, each way of ending has a square of its own."""

    def __init__(self, env: FiniteEnv) -> None:
        super().__init__(env)
        n = env.model.n_states
        self.ways = [way for state in range(n) for way in ways_from(env, state)]
        live = np.flatnonzero(~env.model.terminal).tolist()
        self._nodes = live + [way.target for way in self.ways if way.target not in live]
        squares = iter(range(len(live), len(self._nodes)))
        self._edges = [
            (live.index(w.source), live.index(w.target) if w.target in live else next(squares))
            for w in self.ways
        ]
        self._nodes += [state for state in range(n) if state not in self._nodes]
        found = None
        if len(self.ways) <= _MAX_LABELS:
            found = arrangement.as_layers(len(self._nodes), self._joined, self.width)
        self._is_tree = found is not None
        if found is None:
            self._nodes, self._edges = list(range(n)), [(w.source, w.target) for w in self.ways]
            found = arrangement.as_row(n, self._joined, self.width)
        self._is_crowded = len(self.ways) > _MAX_LABELS or (
            found is None and len(self._joined) > _MAX_OVAL_EDGES
        )
        found = found or arrangement.as_oval(n, self._joined, self.width)
        self.centres, self._loop_angles, self._bottom = found
        if np.count_nonzero(self.env.model.initial) in (2, 3):
            self._bottom += 14  # each start's label has a second line
        self.height = self._bottom + self._is_crowded * (_LINE_HEIGHT * _LIST_ROWS + 12)

    def background(self, canvas: Canvas) -> None:
        self.draw_heading(canvas, "p: probability    r: reward")
        for path in self._paths.values():
            canvas.arrow(path, LINE)
        for edge, (left, top, width, _) in self._label_boxes.items():
            for i, label in enumerate(self._labels(edge)):
                at = left + width / 2, top + _LINE_HEIGHT * (i + 0.5)
                canvas.text(label, at, 16, INK, max_width=width + 12)
        for node in range(len(self._nodes)):
            self.draw_node(canvas, node, is_current=False)
            self._mark_start(canvas, node)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        node = self._nodes.index(wording.visited(trail)[-1])
        if way := way_taken(self.ways, trail):
            edge = self._edges[self.ways.index(way)]
            canvas.arrow(self._paths[edge], AGENT, 3.5)
            node = edge[1]
        self.draw_node(canvas, node, is_current=True)
        for i, line in enumerate(self._onward(trail, 2 * _LIST_ROWS) if self._is_crowded else ()):
            column, row = divmod(i, _LIST_ROWS)
            at = 40 + 370 * column, self._bottom + _LINE_HEIGHT * (row + 0.5)
            canvas.text(line, at, 16, INK, align=0, max_width=350)

    def text(self, trail: Trail) -> list[str]:
        here, names = wording.visited(trail)[-1], list(map(short, self.env.states))
        row = " ".join(f"[{name}]" if s == here else f" {name} " for s, name in enumerate(names))
        onward = [f"  {line}" for line in self._onward(trail, _MAX_LABELS)]
        return [row, wording.history(self.env, trail), *onward]

    def draw_heading(self, canvas: Canvas, legend: str) -> None:
        canvas.text(wording.task(self.env), (32, 24), 15, MUTED, align=0)
        canvas.text(legend, (self.width - 32, 24), 15, MUTED, align=1)

    def draw_node(self, canvas: Canvas, node: int, is_current: bool) -> None:
        """A circle, or for a terminal state the book's square."""
        (x, y), state = self.centres[node], self._nodes[node]
        name = short(self.env.states[state], 20)
        if self.env.model.terminal[state]:
            for half, colour in (
                (_HALF_SQUARE, INK),
                (_HALF_SQUARE - 2, (RULE, AGENT)[is_current]),
            ):
                canvas.box((x - half, y - half, 2 * half, 2 * half), colour, 3)
            if name != END and not is_current:
                canvas.text(name, (x, y + _HALF_SQUARE + 13), 15, MUTED, max_width=96)
            return
        canvas.disc((x, y), RADIUS, INK)
        canvas.disc((x, y), RADIUS - 2, AGENT if is_current else WHITE)
        words = textwrap.wrap(name, 8, max_lines=2, placeholder="...", break_long_words=False)
        lines = [(word, 22 if len(name) < 6 else 16, INK) for word in words]
        if self._has_features:
            lines.append((wording.estimate(self._features[state]), 16, BLUE))
        for i, (line, size, colour) in enumerate(lines):
            at = x, y + 20 * (i - (len(lines) - 1) / 2)
            canvas.text(line, at, size, WHITE if is_current else colour, max_width=2 * RADIUS - 14)
        if not is_current and (note := self._note(state)):
            canvas.text(note, (x, y + RADIUS + 16), 16, BLUE, max_width=120)

    @property
    def _features(self) -> np.ndarray:
        return getattr(self.env, "features", np.empty(0))

    @property
    def _has_features(self) -> bool:
        return np.ndim(self._features) == 2 and len(self._features) == self.env.model.n_states

    def _note(self, state: int) -> str:
        for name, form in (("interest", "interest {:g}"), ("predictions", "expects {:g}")):
            if hasattr(self.env, name):
                return form.format(getattr(self.env, name)[state])
        return ""

    @property
    def _joined(self) -> list[Edge]:
        return list(dict.fromkeys(self._edges))

    def _onward(self, trail: Trail, limit: int) -> list[str]:
        here = wording.visited(trail)[-1]
        return listed(self.env, [way for way in self.ways if way.source == here], limit)

    def _labels(self, edge: Edge) -> list[str]:
        return [way.label for way, its in zip(self.ways, self._edges, strict=True) if its == edge]

    def _reach(self, node: int) -> float:
        return _HALF_SQUARE + 7 if self.env.model.terminal[self._nodes[node]] else RADIUS + 3

    @cached_property
    def _paths(self) -> dict[Edge, list[Point]]:
        """An edge is straight, unless it must clear the edge that comes back or another node."""
        paths = {}
        for a, b in self._joined:
            start, end = self.centres[a], self.centres[b]
            if a == b:
                paths[a, b] = arrangement.loop(start, self._loop_angles[a], self._reach(a))
                continue
            others = [centre for i, centre in enumerate(self.centres) if i not in (a, b)]
            least = (8 + math.dist(start, end) / 16) * ((b, a) in self._edges)
            for bend in (least, 40, -40, 70, -70, least):
                paths[a, b] = arrangement.route(start, end, (self._reach(a), self._reach(b)), bend)
                if all(math.dist(p, other) > RADIUS + 4 for p in paths[a, b] for other in others):
                    break
        return paths

    @cached_property
    def _room(self) -> Room:
        room = Room(self.width, self._bottom)
        for path in self._paths.values():
            room.take(path)
        for node, (x, y) in enumerate(self.centres):
            reach = self._reach(node)
            rim = [placed([(reach, 0)], (x, y), math.tau * i / 48)[0] for i in range(48)]
            room.take(rim)
            room.take_box((x - reach / 2, y - reach / 2, reach, reach))
            if self._note(self._nodes[node]):
                room.take_box((x - 50, y + reach, 100, 24))
        return room

    @cached_property
    def _label_boxes(self) -> dict[Edge, Box]:
        boxes = {}
        for edge in self._joined if not self._is_crowded else ():
            labels = self._labels(edge)
            size = _LETTER_WIDTH * max(map(len, labels)), _LINE_HEIGHT * len(labels)
            path = self._paths[edge]
            # A falling branch is labelled underneath, away from its sibling.
            falls = self._is_tree and path[-1][1] > path[0][1] + 5
            boxes[edge] = self._room.claim_beside(path[::-1] if falls else path, size)
        return boxes

    def _mark_start(self, canvas: Canvas, node: int) -> None:
        initial, centre = self.env.model.initial, self.centres[node]
        chance = float(initial[self._nodes[node]])
        if not chance or np.count_nonzero(initial) > 3:
            return
        angle = self._room.freest_angle(centre, RADIUS + 42)
        reach = self._reach(node)
        words = ["start"] if chance == 1 else ["start", wording.chance(chance)]
        beyond = 2 + max(abs(math.cos(angle)) * 24, 9 * len(words))
        spots = [(reach + 24, 0), (reach, 0), (reach + 24 + beyond, 0)]
        tail, tip, (x, y) = placed(spots, centre, angle)
        canvas.arrow([tail, tip], GREEN)
        for i, word in enumerate(words):
            canvas.text(word, (x, y + 17 * (i - (len(words) - 1) / 2)), 16, GREEN)
