"""The windy gridworld and its variants (Example 6.5, Exercises 6.9 and 6.10)."""

from collections.abc import Sequence
from typing import Any

from rl_envs.core.layout import Layout
from rl_envs.problems.gridworld import GridWorld

LAYOUT = """
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    S . . . . . . G . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
"""


class WindyGrid(GridWorld):
    """Walk from S to G while the wind of the column being left pushes you up.

    The book leaves open what happens at an edge. We add the move and the wind, then clip once.

    Args:
        layout: The map, in `.`, `S` and `G`.
        wind: The upward push of each column.
        gusts: Equally likely additions to the wind, in the columns that have any.
        n_actions: 4 for the plain moves, 8 for king's moves, 9 to be able to stay as well.
        step_reward: The reward of every step.
        **options: Any other keyword of `GridWorld-v0`.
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
        if wind is None:
            raise TypeError("wind must be a sequence of numbers, not None")
        options |= {"wind": wind, "gusts": gusts, "n_actions": n_actions}
        super().__init__(layout, step_reward=step_reward, gamma=gamma, **options)
