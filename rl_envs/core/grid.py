"""The rules that all grid problems share, applied to every cell and action at once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import building, checks
from rl_envs.core.array_rules import RESTART, Outcomes, from_array_rules
from rl_envs.core.layout import MAX_CELLS
from rl_envs.core.model import FiniteModel

Cell = tuple[int, int]

MOVES = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}


@dataclass(frozen=True, eq=False)
class Grid:
    """A map and its constants, as `GridWorld` describes and checks them.

    A state is `row * columns + column`, with row 0 on top.
    """

    cells: NDArray[np.str_]  # (rows, columns) of symbols
    starts: NDArray[np.bool_]  # (rows, columns)
    goals: NDArray[np.bool_]  # (rows, columns): where episodes end
    prizes: NDArray[np.float64]  # (rows, columns): added to the reward of a step that ends there
    moves: NDArray[np.int32]  # (actions, 2): down and right
    step_reward: float
    bump_reward: float
    cliff_reward: float
    wind: tuple[int, ...]
    gusts: tuple[int, ...]
    slip: float
    slip_to: str
    teleports: Mapping[Cell, tuple[Cell, float]]
    passages: Mapping[tuple[Cell, int], Cell]

    def outcomes(self) -> Iterator[Outcomes]:
        """What may follow each state (down the arrays) and action (across them)."""
        for chance, landing, reward in self._steps(0, self.cells.size):
            fell = self.cells.ravel()[landing] == "C"
            landing[fell], reward[fell] = RESTART, self.cliff_reward
            yield chance, landing, reward

    def fall(self, state: int, action: int, next_state: int) -> Cell | None:
        """The cliff cell by which this step came to a start, unless it could have walked there."""
        if not (self._has_cliff and self.starts.flat[next_state]):
            return None
        steps = self._steps(state, state + 1)
        ends = [int(landing[0, action]) for chance, landing, _ in steps if chance.any()]
        falls = [divmod(end, self.cells.shape[1]) for end in ends if self.cells.flat[end] == "C"]
        return falls[0] if falls and next_state not in ends else None

    def model(self, solid: NDArray[np.bool_] | None = None) -> FiniteModel:
        """Walls have state numbers too. If the task has goals, the `solid` ones count as terminal.

        That is all of them, unless the map is one of several.
        """
        n_pairs = self.cells.size * len(self.moves)
        building.check_size(n_pairs * len(self._slips()) * len(self.gusts))
        solid = self.cells == "#" if solid is None else solid
        terminal = (self.goals | (solid & self.goals.any())).ravel()
        starts = np.flatnonzero(self.starts)
        return from_array_rules(self.outcomes(), starts=starts, terminal=terminal)

    def _steps(self, first: int, end: int) -> Iterator[tuple[Any, Any, Any]]:
        """The probability, landing and reward of each slip and gust in states `first:end`."""
        here = np.arange(first, end, dtype=np.int32)[:, None]
        wind = np.array(self.wind, np.int32)[here % self.cells.shape[1]]
        for chance, moves in self._slips():
            for i, gust in enumerate(self.gusts):
                # A calm column has no gusts, and so one outcome.
                gust_chance = np.where(wind, 1 / len(self.gusts), i == 0)
                yield chance * gust_chance, *self._step(here, moves, np.where(wind, wind + gust, 0))

    def _slips(self) -> list[tuple[float, NDArray[np.int32]]]:
        """The move that each action may turn out to make, and how likely that is."""
        if not self.slip:
            others = []
        elif self.slip_to == "sideways":
            others = [self.moves[:, ::-1] * np.array(turn, np.int32) for turn in ((1, -1), (-1, 1))]
        else:
            others = [np.roll(self.moves, -i, axis=0) for i in range(1, len(self.moves))]
        return [(1 - self.slip, self.moves), *((self.slip / len(others), m) for m in others)]

    def _step(self, here: Any, moves: Any, wind: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        """The landing and the reward, given the move made and the wind that blew."""
        n_rows, n_columns = self.cells.shape
        row, column = np.divmod(here, n_columns)
        down, right = moves.T

        aim = self._state(
            ((row + down).clip(0, n_rows - 1), (column + right).clip(0, n_columns - 1))
        )
        blocked = self.cells.ravel()[aim] == "#"
        bumped = blocked | ((aim == here) & moves.any(axis=1))
        aim = np.where(blocked, here, aim)
        # The move and the wind are added, then clipped once: to the free stretch of the column.
        top, bottom = self._free_stretches
        row = np.clip(row + down * ~blocked - wind, top[aim], bottom[aim])
        landing = self._state((row, aim % n_columns))

        def rows_of(cell: Cell) -> slice:
            i = self._state(cell) - int(here[0, 0])
            return slice(max(i, 0), max(i + 1, 0))

        for (cell, action), end in self.passages.items():
            made = rows_of(cell), (moves == self.moves[action]).all(axis=1)
            landing[made], bumped[made] = self._state(end), end == cell
        reward = np.where(bumped, self.bump_reward, self.step_reward)
        for cell, (end, teleport_reward) in self.teleports.items():
            landing[rows_of(cell)], reward[rows_of(cell)] = self._state(end), teleport_reward
        return landing, reward + self.prizes.ravel()[landing]

    def _state(self, cell: Any) -> Any:
        return cell[0] * self.cells.shape[1] + cell[1]

    @cached_property
    def _has_cliff(self) -> bool:
        return "C" in self.cells

    @cached_property
    def _free_stretches(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Per state, the top and bottom rows to which no wall bars the way."""
        rows = np.arange(len(self.cells), dtype=np.int32)[:, None]
        walls = np.pad(self.cells == "#", ((1, 1), (0, 0)))
        top = np.maximum.accumulate(np.where(walls[:-2], rows, 0))
        bottom = np.minimum.accumulate(np.where(walls[2:], rows, rows[-1])[::-1])[::-1]
        return top.ravel(), bottom.ravel()


def standing_room(cells: NDArray[np.str_], goals: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The cells from which a step can be taken."""
    return ~goals & (cells != "#") & (cells != "C")


def checked_cell(name: str, value: Any, cells: NDArray[np.str_]) -> Cell:
    """A (row, column) on the map, and not in a wall."""
    row, column = checks.each(checks.integer, name, value, 2)
    if not (0 <= row < cells.shape[0] and 0 <= column < cells.shape[1]):
        raise ValueError(f"{name}: {row, column} is off the map, whose shape is {cells.shape}")
    if cells[row, column] == "#":
        raise ValueError(f"{name}: {row, column} is a wall")
    return row, column


def checked_shape(name: str, value: Any, cells_each: int = 1) -> tuple[int, int]:
    """Rows and columns, from the pair or from one number for both."""
    pair = value if np.iterable(value) else (value, value)
    n_rows, n_columns = checks.each(checks.integer, name, pair, 2, low=1)
    if n_rows * n_columns * cells_each > MAX_CELLS:
        raise ValueError(f"{name}={value} makes more than the limit of {MAX_CELLS:,} cells")
    return n_rows, n_columns
