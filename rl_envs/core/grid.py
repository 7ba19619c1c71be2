"""The base of problems on a grid of cells."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import building
from rl_envs.core.building import Outcome
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.states import States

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


class GridEnv(FiniteEnv):
    """A grid whose state is `row * columns + column`, with row 0 on top.

    A subclass writes `outcomes`. Episodes start on any S cell and end on any G cell.

    Attributes:
        cells: The map, as a (rows, columns) array of symbols.
        start_cells: The S cells.
    """

    scene = "grid:GridScene"

    def __init__(self, cells: NDArray[np.str_], n_actions: int = 4, **options: Any) -> None:
        self.cells = cells
        self.start_cells = self.find("S")
        states = States(product(*map(range, cells.shape)))
        moves = list(MOVES.values())
        model = building.from_rules(
            states,
            n_actions,
            lambda cell, action: self.outcomes(cell, moves[action]),
            initial=dict.fromkeys(self.start_cells, 1 / len(self.start_cells)),
            terminal=self.find("G"),
        )
        super().__init__(model, states, list(MOVES)[:n_actions], **options)

    def outcomes(self, cell: Cell, move: Cell) -> Iterable[Outcome]:
        """The (probability, next cell, reward) of each thing that `move` may lead to."""
        raise NotImplementedError

    def find(self, symbol: str) -> list[Cell]:
        return [(row, column) for row, column in np.argwhere(self.cells == symbol).tolist()]

    def moved(self, cell: Cell, down: int, right: int) -> Cell:
        """The cell at this offset, stopping at the edges."""
        n_rows, n_columns = self.cells.shape
        return min(max(cell[0] + down, 0), n_rows - 1), min(max(cell[1] + right, 0), n_columns - 1)
