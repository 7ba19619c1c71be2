"""Cliff walking (Example 6.6)."""

from collections.abc import Iterator
from typing import Any

from rl_envs.core import checks
from rl_envs.core.building import Outcome
from rl_envs.core.grid import Cell, GridEnv
from rl_envs.core.layout import Layout, read_layout

LAYOUT = """
    . . . . . . . . . . . .
    . . . . . . . . . . . .
    . . . . . . . . . . . .
    S C C C C C C C C C C G
"""


class CliffWalking(GridEnv):
    """Walk from S to G. A step onto the cliff sends you back to S, and the episode goes on.

    Args:
        layout: The map, in `.`, `S`, `G` and `C` for the cliff.
        step_reward: The reward of an ordinary step.
        cliff_reward: The reward of a fall.
    """

    def __init__(
        self,
        layout: Layout = LAYOUT,
        step_reward: float = -1.0,
        cliff_reward: float = -100.0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        self.step_reward = checks.number("step_reward", step_reward)
        self.cliff_reward = checks.number("cliff_reward", cliff_reward)
        super().__init__(read_layout(layout, ".SGC", required="SG"), gamma=gamma, **options)

    def outcomes(self, cell: Cell, move: Cell) -> Iterator[Outcome]:
        landing = self.moved(cell, *move)
        if self.cells[landing] == "C":
            for start in self.start_cells:
                yield 1 / len(self.start_cells), start, self.cliff_reward
        else:
            yield 1.0, landing, self.step_reward
