"""The windy gridworld and its variants (Example 6.5, Exercises 6.9 and 6.10)."""

from collections.abc import Iterator, Sequence
from typing import Any

from rl_envs.core import checks
from rl_envs.core.building import Outcome
from rl_envs.core.grid import Cell, GridEnv
from rl_envs.core.layout import Layout, read_layout

LAYOUT = """
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    S . . . . . . G . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
"""


class WindyGrid(GridEnv):
    """Walk from S to G while the wind of the column being left pushes you up.

    The book leaves open what happens at an edge. We add the move and the wind, then clip once.

    Args:
        layout: The map, in `.`, `S` and `G`.
        wind: The upward push of each column.
        gusts: Equally likely additions to the wind, in the columns that have any.
        n_actions: 4 for the plain moves, 8 for king's moves, 9 to be able to stay as well.
        step_reward: The reward of every step.
    """

    def __init__(
        self,
        layout: Layout = LAYOUT,
        wind: Sequence[int] = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0),
        gusts: Sequence[int] = (0,),
        n_actions: int = 4,
        step_reward: float = -1.0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        cells = read_layout(layout, ".SG", required="SG")
        self.wind = checks.each(checks.integer, "wind", wind, length=cells.shape[1])
        self.gusts = checks.each(checks.integer, "gusts", gusts)
        self.step_reward = checks.number("step_reward", step_reward)
        if checks.integer("n_actions", n_actions) not in (4, 8, 9):
            raise ValueError(f"n_actions must be 4, 8 or 9, not {n_actions}")
        super().__init__(cells, n_actions, gamma=gamma, **options)

    def outcomes(self, cell: Cell, move: Cell) -> Iterator[Outcome]:
        down, right = move
        wind = self.wind[cell[1]]
        gusts = self.gusts if wind else (0,)
        for gust in gusts:
            yield 1 / len(gusts), self.moved(cell, down - wind - gust, right), self.step_reward
