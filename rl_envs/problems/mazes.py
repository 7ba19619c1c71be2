"""Grids that pay only at the goal: Figure 7.4, the Dyna maze and its kin, and the four rooms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_envs.core.grid import Cell, checked_cell, checked_shape
from rl_envs.core.layout import Layout, read_layout
from rl_envs.problems.gridworld import GridWorld

OPEN = """
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . S . . . . G . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
"""

DYNA = """
    . . . . . . . # G
    . . # . . . . # .
    S . # . . . . # .
    . . # . . . . . .
    . . . . . # . . .
    . . . . . . . . .
"""

ROOMS = """
    S . . . . # . . . . .
    . . . . . # . . . . .
    . . . . . . . . . . .
    . . . . . # . . . . .
    . . . . . # . . . . .
    # . # # # # . . . . .
    . . . . . # # # . # #
    . . . . . # . . . . .
    . . . . . # . . . . .
    . . . . . . . . . . .
    . . . . . # . . . . .
"""

# What the book's mazes share.
MAZE: dict[str, Any] = {"step_reward": 0.0, "goal_reward": 1.0, "gamma": 0.95}


class OpenGrid(GridWorld):
    """Cross an empty grid from S to G. Only the step onto G pays.

    The book gives neither that reward nor a discount. Ours are the Dyna maze's: 1 and 0.95.

    Args:
        layout: The map.
        **options: Any other keyword of `GridWorld-v0`, such as `goal_reward`.
    """

    def __init__(self, layout: Layout = OPEN, **options: Any) -> None:
        super().__init__(layout, **MAZE | options)


class DynaMaze(GridWorld):
    """Find the way from S to G between walls. The step onto G pays 1, and no other pays.

    Example 8.4 refines the maze without saying how. We turn each cell into a block: the start is
    the top left of its block, and the whole of G's block is the goal. Scales (1, 1), (1, 2),
    (2, 2), (2, 4) and so on give the example's sizes.

    Args:
        layout: The map, in `.`, `#`, `S`, `G`, `T` and `C`.
        scale: The rows and columns of a block, or one number for both.
        **options: Any other keyword of `GridWorld-v0`, such as `goal_reward`.
    """

    def __init__(
        self, layout: Layout = DYNA, scale: int | Sequence[int] = 1, **options: Any
    ) -> None:
        coarse = read_layout(layout, ".#SGTC", required="")
        down, across = checked_shape("scale", scale, coarse.size)
        cells = np.where(coarse == "S", ".", coarse).repeat(down, axis=0).repeat(across, axis=1)
        cells[::down, ::across] = coarse
        super().__init__(cells, **MAZE | options)


class EscapeMaze(DynaMaze):
    """Escaping pays 1 and nothing is discounted, so a slow escape is as good as a quick one.

    The exercise has no map. Ours is the Dyna maze.

    Args:
        layout: The map.
        **options: Any other keyword of `DynaMaze-v0`. `step_reward=-1` mends the task.
    """

    def __init__(self, layout: Layout = DYNA, gamma: float = 1.0, **options: Any) -> None:
        super().__init__(layout, gamma=gamma, **options)


class FourRooms(GridWorld):
    """Cross four rooms to a goal that pays 1. One move in three goes another way than chosen.

    The book defines options but has no task for them. This is the usual one, after Sutton, Precup
    and Singh (1999), without its outer wall. We start in the top left corner.

    Args:
        goal: The goal's cell: by default the east hallway. The other usual one is (8, 8).
        slip: The probability of making one of the other three moves.
        **options: Other keywords of `GridWorld-v0`, such as `random_start`.

    Attributes:
        hallways: The four cells between rooms, where options usually end.
    """

    hallways = ((2, 5), (5, 1), (6, 8), (9, 5))

    def __init__(self, goal: Cell = (6, 8), slip: float = 1 / 3, **options: Any) -> None:
        cells = read_layout(ROOMS, ".#S")
        goal = checked_cell("goal", goal, cells)
        if cells[goal] == "S" and not options.get("random_start"):
            raise ValueError(f"goal: {goal} is the start")
        cells[goal] = "G"
        options = {**MAZE, "gamma": 0.9, "slip_to": "others", **options}
        super().__init__(cells, slip=slip, **options)
