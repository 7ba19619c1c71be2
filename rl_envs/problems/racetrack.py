"""The racetracks (Exercise 5.12, Example 8.6)."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import checks
from rl_envs.core.array_rules import RESTART, Outcomes, from_array_rules, reachable
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.layout import Layout, read_layout
from rl_envs.core.states import Coordinates
from rl_envs.problems import tracks

MAX_STATES = 1_000_000
INCREMENTS = np.array(list(product((-1, 0, 1), repeat=2)))  # per action, to up and to right
COAST = 4


class Racetrack(FiniteEnv):
    """Drive from the start line to the finish line in few steps, by changing the velocity.

    Action `3 * (a + 1) + (b + 1)` adds `a` to the upward speed and `b` to the rightward one, each
    -1, 0 or 1. A car that leaves the track starts again, at rest, and the episode goes on.

    The book leaves the details open. We change the velocity first, keep it within its limits,
    and ignore a change that would stop the car. The car then passes the cells nearest to its
    straight path, and the first that is finish or off the track decides. The states are the
    `(row, column, up, right)` that can be reached, with one terminal state per finish cell.

    Args:
        layout: The map, in `.`, `#` for off the track, `S` and `F`.
        max_speed: The limit on each part of the velocity, or None.
        reverse: Whether the car may also stop, and drive down and left.
        noise: The probability that an action changes nothing.
        step_reward: The reward of every step.

    Attributes:
        cells: The map, as a (rows, columns) array of symbols.
    """

    scene = "track:TrackScene"

    def __init__(
        self,
        layout: Layout = tracks.LEFT,
        max_speed: int | None = 4,
        reverse: bool = False,
        noise: float = 0.1,
        step_reward: float = -1.0,
        gamma: float | None = 1.0,
        **options: Any,
    ) -> None:
        self.cells = read_layout(layout, ".#SF", required="SF")
        self.cells.flags.writeable = False
        self.reverse = checks.flag("reverse", reverse)
        self.noise = checks.number("noise", noise, 0, 1)
        self.step_reward = checks.number("step_reward", step_reward)
        # Reaching speed v takes 1 + 2 + ... + v cells, so the map sets a limit of its own.
        top = math.isqrt(2 * max(self.cells.shape)) + 1
        top = top if max_speed is None else min(top, checks.integer("max_speed", max_speed, 1))
        self._speeds = range(-top if self.reverse else 0, top + 1)
        self._shape = (*self.cells.shape, len(self._speeds), len(self._speeds))

        # A car is one number: the place of its (row, column, up, right) among all such tuples.
        rows, columns = np.nonzero(self.cells == "S")
        starts = self._pack(rows, columns, 0, 0)
        cars = reachable(starts, self._successors, MAX_STATES)
        finished = self._has_finished(cars)
        if not finished.any():
            hint = "" if self.reverse else ": the car goes only up and right, unless reverse=True"
            raise ValueError(f"no F cell of the layout can be reached{hint}")
        model = from_array_rules(
            self._outcomes(cars), starts=cars.searchsorted(starts), terminal=finished
        )
        states = Coordinates(*map(range, self.cells.shape), self._speeds, self._speeds, kept=cars)
        names = [f"up {up:+d}, right {right:+d}".replace("+0", "0") for up, right in INCREMENTS]
        super().__init__(model, states, names, gamma=gamma, **options)

    def accelerate(self, up: Any, right: Any, action: Any) -> tuple[Any, Any]:
        """The new velocity. Like `drive`, this takes numbers or arrays."""
        limits = self._speeds[0], self._speeds[-1]
        new_up = np.clip(up + INCREMENTS[action, 0], *limits)
        new_right = np.clip(right + INCREMENTS[action, 1], *limits)
        allowed = (new_up != 0) | (new_right != 0) | self.reverse
        return np.where(allowed, new_up, up), np.where(allowed, new_right, right)

    def drive(self, row: Any, column: Any, up: Any, right: Any) -> tuple[Any, Any, Any]:
        """The row and column where a step at this velocity ends, and the symbol there."""
        n = np.maximum(np.maximum(abs(up), abs(right)), 1)
        i, symbol = np.zeros_like(n), self.cells[row, column]
        for _ in range(np.max(n)):
            i = i + ((i < n) & (symbol != "#") & (symbol != "F"))
            # The nearest cell: floor(speed * i / n + 1/2), in whole numbers.
            at = row - (2 * up * i + n) // (2 * n), column + (2 * right * i + n) // (2 * n)
            inside = np.clip(at[0], 0, self._shape[0] - 1), np.clip(at[1], 0, self._shape[1] - 1)
            symbol = np.where((at[0] == inside[0]) & (at[1] == inside[1]), self.cells[inside], "#")
        return *at, symbol

    def _outcomes(self, cars: NDArray[Any]) -> Iterator[Outcomes]:
        arrivals = self._successors(cars)
        steered = np.where(arrivals == RESTART, RESTART, cars.searchsorted(arrivals))
        coasted = steered[:, [COAST]]
        noise = np.where(steered == coasted, 0, self.noise)
        yield 1 - noise, steered, self.step_reward
        yield noise, coasted, self.step_reward

    def _successors(self, cars: NDArray[Any]) -> NDArray[Any]:
        """Each car after each action, without noise."""
        row, column, up, right = self._unpack(cars[:, None])
        launched = self._pack(row, column, *self.accelerate(up, right, np.arange(9)))
        # Many cars and actions come to the same velocity in the same cell: drive each once.
        distinct, which = np.unique(launched, return_inverse=True)
        row, column, up, right = self._unpack(distinct)
        row, column, symbol = self.drive(row, column, up, right)
        racing = symbol != "F"
        arrivals = self._pack(row, column, up * racing, right * racing)
        return np.where(symbol == "#", RESTART, arrivals)[which.reshape(launched.shape)]

    def _has_finished(self, cars: NDArray[Any]) -> NDArray[np.bool_]:
        return self.cells[self._unpack(cars)[:2]] == "F"

    def _pack(self, row: Any, column: Any, up: Any, right: Any) -> NDArray[Any]:
        parts = row, column, up - self._speeds[0], right - self._speeds[0]
        return np.ravel_multi_index(parts, self._shape, mode="clip")

    def _unpack(self, cars: NDArray[Any]) -> tuple[Any, Any, Any, Any]:
        parts = np.unravel_index(cars.ravel(), self._shape)
        row, column, up, right = (part.reshape(cars.shape) for part in parts)
        return row, column, up + self._speeds[0], right + self._speeds[0]


class RightRacetrack(Racetrack):
    """The right-hand track of Figure 5.5, under the rules of `RacetrackLeft-v0`.

    Args:
        layout: The map, in `.`, `#` for off the track, `S` and `F`.
        **options: Any other keyword of `RacetrackLeft-v0`, such as `noise`.
    """

    def __init__(self, layout: Layout = tracks.RIGHT, **options: Any) -> None:
        super().__init__(layout, **options)


class UnboundedRacetrack(Racetrack):
    """A racetrack with no speed limit, on which the car may also stop and reverse.

    The book does not print its track. Ours is the small one of Barto, Bradtke and Singh (1995),
    under the rules of `RacetrackLeft-v0`, so the counts are near the book's but not equal.

    Args:
        layout: The map, in `.`, `#` for off the track, `S` and `F`.
        **options: Any other keyword of `RacetrackLeft-v0`, such as `noise`.
    """

    def __init__(self, layout: Layout = tracks.SMALL, **options: Any) -> None:
        options = {"max_speed": None, "reverse": True, **options}
        super().__init__(layout, **options)
