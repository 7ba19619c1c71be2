"""The rat's maze of two choices (Section 14.6)."""

from collections.abc import Sequence
from typing import Any

from rl_envs.core import checks
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.tabulating import END, from_table


class RatMaze(FiniteEnv):
    """Turn left or right twice, and get what is in the goal box that you come to.

    Devalue the best box, with `rewards=(0, 1, 2, 3)`, and a planner changes its first turn at once
    while cached action values have to be learned again.

    Args:
        rewards: What is in the four boxes, from left to right.
    """

    def __init__(
        self, rewards: Sequence[float] = (0, 4, 2, 3), gamma: float = 1.0, **options: Any
    ) -> None:
        boxes = checks.each(checks.number, "rewards", rewards, 4)
        problem = from_table(
            {
                "S1": {"left": [(1, "S2", 0)], "right": [(1, "S3", 0)]},
                "S2": {"left": [(1, END, boxes[0])], "right": [(1, END, boxes[1])]},
                "S3": {"left": [(1, END, boxes[2])], "right": [(1, END, boxes[3])]},
            },
            start="S1",
        )
        super().__init__(*problem, gamma=gamma, **options)
