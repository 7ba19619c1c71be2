"""Cliff walking (Example 6.6)."""

from typing import Any

from rl_envs.core.layout import Layout
from rl_envs.problems.gridworld import GridWorld

LAYOUT = """
    . . . . . . . . . . . .
    . . . . . . . . . . . .
    . . . . . . . . . . . .
    S C C C C C C C C C C G
"""


class CliffWalking(GridWorld):
    """Walk from S to G. A step onto the cliff sends you back to S, and the episode goes on.

    Args:
        layout: The map, in `.`, `S`, `G` and `C` for the cliff.
        step_reward: The reward of an ordinary step.
        cliff_reward: The reward of a fall.
        **options: Any other keyword of `GridWorld-v0`.
    """

    def __init__(
        self,
        layout: Layout = LAYOUT,
        step_reward: float = -1.0,
        cliff_reward: float = -100.0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        super().__init__(
            layout, step_reward=step_reward, cliff_reward=cliff_reward, gamma=gamma, **options
        )
