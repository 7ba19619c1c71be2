"""Rod maneuvering: the obstacles, the rod and the poses that it has been through."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.model_rules import INDEX
from rl_envs.core.trail import Trail
from rl_envs.problems.rod import RodManeuvering, clear_of
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, AMBER, GREEN, INK, RULE, WHITE, Colour, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

SIDE, MARGIN = 540, 32
_TRAIL_STEPS = 64
_TEXT_ROWS, _TEXT_COLUMNS = 24, 48


class RodScene(Scene[RodManeuvering]):
    chart = "rod:RodChart"
    width = height = SIDE + 2 * MARGIN

    def background(self, canvas: Canvas) -> None:
        canvas.box((MARGIN - 1, MARGIN - 1, SIDE + 2, SIDE + 2), RULE)
        canvas.box((MARGIN, MARGIN, SIDE, SIDE), WHITE)
        self.draw_landmarks(canvas)

    def draw_landmarks(self, canvas: Canvas) -> None:
        for corners in self.env.obstacles:
            canvas.shape(list(map(_at, corners)), tint(INK, 0.55))
        for state, name, colour in self._marked():
            self._draw_rod(canvas, state, tint(colour, 0.6), 11)
            tail, head = self.env.ends[state]
            canvas.text(name, _at(tail + (tail - head) / abs(tail - head) * 0.035), 18, colour)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        *earlier, state = trail.states[-_TRAIL_STEPS - 1 :, INDEX].astype(int).tolist()
        self.draw_poses(canvas, earlier, tint(AGENT, 0.45))
        self._draw_rod(canvas, state, AGENT, 6)

    def draw_poses(self, canvas: Canvas, states: list[int], colour: Colour) -> None:
        for pose in dict.fromkeys(states):
            canvas.line(list(map(_at, self.env.ends[pose])), colour, 1.5)

    def text(self, trail: Trail) -> list[str]:
        state = int(trail.states[-1, INDEX])
        rows, columns = np.indices((_TEXT_ROWS, _TEXT_COLUMNS)) + 0.5
        middles = columns / _TEXT_COLUMNS + 1j * rows / _TEXT_ROWS
        free = clear_of(self.env.obstacles, middles, middles + 1e-6)
        shown = np.where(free, ".", "#")
        for pose, body, tip in ((self.env.goal, "g", "G"), (state, "o", "@")):
            tail, head = self.env.ends[pose]
            points = np.linspace(tail, head, _TEXT_COLUMNS)
            row = (points.imag * _TEXT_ROWS).astype(int).clip(0, _TEXT_ROWS - 1)
            column = (points.real * _TEXT_COLUMNS).astype(int).clip(0, _TEXT_COLUMNS - 1)
            shown[row, column] = body
            shown[row[-1], column[-1]] = tip
        poses = f"pose {self.env.states[state]}, goal {self.env.states[self.env.goal]}"
        return [*map("".join, shown.tolist()), poses]

    def _marked(self) -> list[tuple[int, str, Colour]]:
        return [(self.env.start, "start", AMBER), (self.env.goal, "goal", GREEN)]

    def _draw_rod(self, canvas: Canvas, state: int, colour: Colour, width: float) -> None:
        """The knob is the head, towards which "forward" moves."""
        tail, head = map(_at, self.env.ends[state])
        canvas.line([tail, head], colour, width)
        canvas.disc(head, width / 2 + 4, colour)


def _at(point: complex) -> Point:
    return MARGIN + SIDE * point.real, MARGIN + SIDE * point.imag
