"""Rod maneuvering (Example 8.5)."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import checks
from rl_envs.core.array_rules import from_array_rules, reachable
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.states import Coordinates

MAX_POSES = 1_000_000
ACTIONS = ("forward", "backward", "clockwise", "anticlockwise", "slide right", "slide left")

# Measured from the book's figure, in the unit square with y downward.
OBSTACLES = (
    ((0.679, 0.714), (0.753, 0.777), (0.763, 0.874), (0.689, 0.810)),
    ((0.837, 0.837), (0.952, 0.866), (0.854, 0.931), (0.738, 0.903)),
    ((0.801, 0.020), (0.913, 0.072), (0.967, 0.183), (0.855, 0.131)),
    ((0.382, 0.817), (0.393, 0.596), (0.215, 0.463), (0.204, 0.685)),
    ((0.195, 0.260), (0.283, 0.172), (0.248, 0.053), (0.160, 0.141)),
    ((0.744, 0.659), (0.780, 0.446), (0.720, 0.240), (0.683, 0.452)),
    ((0.630, 0.293), (0.588, 0.186), (0.476, 0.167), (0.517, 0.273)),
    ((0.378, 0.427), (0.243, 0.338), (0.085, 0.301), (0.221, 0.390)),
)
_INSET = 0.005  # of the outermost positions


class RodManeuvering(FiniteEnv):
    """Move a rod between obstacles to a goal pose in the fewest steps.

    A pose `(i, j, k)` is a position from the left and from the top, and a heading clockwise from
    the right. Its state is `(i * n_positions + j) * n_headings + k`. The rod moves to the nearest
    position forward or backward, or turns by one heading either way.

    The book gives only a drawing, from which we measured the geometry. A move fails if the rod
    would end up outside the square or across an obstacle. Each step costs 1. Poses that the rod
    can never take have state numbers too, and the model lists them as terminal.

    Args:
        obstacles: Polygons in the unit square, as (x, y) corners in order, with y downward.
        length: The rod's length.
        start: The first pose.
        goal: The pose to reach.
        n_positions: The positions along each side.
        n_headings: The headings in a full turn. The first is half a turning step from the right.
        sideways: Add the two moves across the rod, which the book's text has but not its drawing.
        either_way: Accept the rod at the goal with its ends swapped.
        step_reward: The reward of every step.
        goal_reward: What is added to it at the goal.

    Attributes:
        ends: The rod's tail and head in each state, as (states, 2) numbers `x + yj`.
        fits: Whether each state's pose is clear of the obstacles and the sides.
    """

    scene = "rod:RodScene"

    def __init__(
        self,
        obstacles: Iterable[Sequence[Sequence[float]]] = OBSTACLES,
        length: float = 0.325,
        start: Sequence[int] = (3, 13, 8),
        goal: Sequence[int] = (16, 6, 27),
        n_positions: int = 20,
        n_headings: int = 36,
        sideways: bool = False,
        either_way: bool = False,
        step_reward: float = -1.0,
        goal_reward: float = 0.0,
        gamma: float | None = 1.0,
        **options: Any,
    ) -> None:
        self.obstacles = _polygons(obstacles)
        length = checks.number("length", length, 1e-6, 1)
        n_positions = checks.integer("n_positions", n_positions, 2)
        n_headings = checks.integer("n_headings", n_headings, 2)
        shape = self._shape = n_positions, n_positions, n_headings
        if n_positions**2 * n_headings > MAX_POSES:
            raise ValueError(f"n_positions and n_headings pass the limit of {MAX_POSES:,} poses")
        if checks.flag("either_way", either_way) and n_headings % 2:
            raise ValueError("either_way needs an even n_headings")
        n_actions = 6 if checks.flag("sideways", sideways) else 4
        step_reward = checks.number("step_reward", step_reward)
        goal_reward = checks.number("goal_reward", goal_reward)

        i, j, k = np.indices(shape).reshape(3, -1, 1)
        centre = _INSET * (1 + 1j) + (1 - 2 * _INSET) * (i + 1j * j) / (n_positions - 1)
        heading = np.exp(2j * np.pi * (k + 0.5) / n_headings)
        self.ends = centre + heading * [-length / 2, length / 2]
        self.fits = clear_of(self.obstacles, *self.ends.T)
        self.start, self.goal = self._pose("start", start), self._pose("goal", goal)

        # Per action: the shift in units of the heading, and the turn.
        shift, turn = np.array([1, -1, 0, 0, 1j, -1j]), np.array([0, 0, 1, -1, 0, 0])
        spot = i + 1j * j + np.round(heading.round(9) * shift[:n_actions])
        pose = spot.real.astype(int), spot.imag.astype(int), (k + turn[:n_actions]) % n_headings
        aim = np.ravel_multi_index(pose, shape, mode="clip")
        on_grid = (np.minimum(*pose[:2]) >= 0) & (np.maximum(*pose[:2]) < n_positions)
        here = np.arange(len(aim))
        landing = np.where(on_grid & self.fits[aim], aim, here[:, None])

        turned = (k[:, 0] - self.goal % n_headings) % (
            n_headings // 2 if either_way else n_headings
        )
        at_goal = (here // n_headings == self.goal // n_headings) & (turned == 0)
        starts = np.array([self.start])
        possible = np.isin(here, reachable(starts, landing.__getitem__, MAX_POSES))
        if at_goal[self.start] or not (at_goal & possible).any():
            raise ValueError(f"the goal {goal} must be another pose that start {start} can reach")
        outcome = 1.0, landing, step_reward + goal_reward * at_goal[landing]
        model = from_array_rules([outcome], starts=starts, terminal=at_goal | ~possible)
        states = Coordinates(*map(range, shape))
        super().__init__(model, states, ACTIONS[:n_actions], gamma=gamma, **options)

    def _pose(self, name: str, value: Any) -> int:
        pose = checks.each(checks.integer, name, value, 3, low=0)
        if any(part >= size for part, size in zip(pose, self._shape, strict=True)):
            raise ValueError(f"{name} {pose} is outside the {self._shape} poses")
        state = int(np.ravel_multi_index(pose, self._shape))
        if not self.fits[state]:
            raise ValueError(f"at {name} {pose} the rod meets an obstacle or leaves the square")
        return state


def _polygons(obstacles: Any) -> list[NDArray[np.complex128]]:
    try:
        polygons = [np.array([complex(x, y) for x, y in corners]) for corners in obstacles]
    except TypeError, ValueError:
        raise TypeError("obstacles must be a list of polygons, each a list of (x, y)") from None
    if not all(len(corners) >= 3 and _in_square(corners).all() for corners in polygons):
        raise ValueError("obstacles must each have three or more corners, in the unit square")
    return polygons


def _in_square(points: NDArray[Any]) -> NDArray[np.bool_]:
    return (points.real >= 0) & (points.real <= 1) & (points.imag >= 0) & (points.imag <= 1)


def _side(a: Any, b: Any, point: Any) -> Any:
    """Positive on one side of the line through `a` and `b`, and negative on the other."""
    return ((point - a) * np.conj(b - a)).imag


def clear_of(obstacles: list[NDArray[Any]], tail: Any, head: Any) -> NDArray[np.bool_]:
    """Whether each segment from `tail` to `head` is in the square and meets no obstacle."""
    fits = _in_square(tail) & _in_square(head)
    for corners in obstacles:
        inside = np.zeros_like(fits)
        for a, b in zip(corners, np.roll(corners, 1), strict=True):
            meets_line = (_side(tail, head, a) > 0) != (_side(tail, head, b) > 0)
            tail_side, head_side = _side(a, b, tail), _side(a, b, head)
            fits &= ~(meets_line & (tail_side * head_side <= 0))
            # The tail is inside if the rod's line crosses an odd number of edges ahead of it.
            inside ^= meets_line & (tail_side * (tail_side - head_side) > 0)
        fits &= ~inside
    return fits
