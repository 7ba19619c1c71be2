"""Grids that pay only at the goal: Figure 7.4, the Dyna maze and its kin, and the four rooms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.grid import Cell, checked_cell, checked_shape
from rl_envs.core.layout import Layout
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
    . . . . . # # # G # #
    . . . . . # . . . . .
    . . . . . # . . . . .
    . . . . . . . . . . .
    . . . . . # . . . . .
"""


class Maze(GridWorld):
    """What the book's mazes share."""

    def __init__(self, layout: Layout, **options: Any) -> None:
        self._implies_goal_reward = "goal_reward" not in options
        usual: dict[str, Any] = {"step_reward": 0.0, "goal_reward": 1.0, "gamma": 0.95}
        super().__init__(layout, **usual | options)


class OpenGrid(Maze):
    """Cross an empty grid from S to G. Only the step onto G pays.

    The book gives neither that reward nor a discount. Ours are the Dyna maze's: 1 and 0.95.

    Args:
        layout: The map.
        **options: Any other keyword of `GridWorld-v0`, such as `goal_reward`.
    """

    def __init__(self, layout: Layout = OPEN, **options: Any) -> None:
        super().__init__(layout, **options)


class DynaMaze(Maze):
    """Find the way from S to G between walls. The step onto G pays 1, and no other pays.

    Example 8.4 refines the maze without saying how. We turn each cell into a block: the start is
    the top left of its block, and the whole of G's block is the goal. Scales (1, 1), (1, 2),
    (2, 2), (2, 4) and so on give the example's sizes.

    Args:
        layout: The map.
        scale: The rows and columns of a block, or one number for both.
        **options: Any other keyword of `GridWorld-v0`, such as `goal_reward`.
    """

    def __init__(
        self, layout: Layout = DYNA, scale: int | Sequence[int] = 1, **options: Any
    ) -> None:
        self._scale = checked_shape("scale", scale)
        super().__init__(layout, **options)

    def _read_cells(self, layout: Layout, required: str) -> NDArray[np.str_]:
        coarse = super()._read_cells(layout, required)
        down, across = checked_shape("scale", self._scale, coarse.size)
        cells = np.where(coarse == "S", ".", coarse).repeat(down, axis=0).repeat(across, axis=1)
        cells[::down, ::across] = coarse
        return cells


class EscapeMaze(DynaMaze):
    """Escaping pays 1 and nothing is discounted, so a slow escape is as good as a quick one.

    The exercise has no map. Ours is the Dyna maze.

    Args:
        layout: The map.
        **options: Any other keyword of `DynaMaze-v0`. `step_reward=-1` mends the task.
    """

    def __init__(self, layout: Layout = DYNA, gamma: float = 1.0, **options: Any) -> None:
        super().__init__(layout, gamma=gamma, **options)


class FourRooms(Maze):
    """Cross four rooms to a goal that pays 1. One move in three goes another way than chosen.

    The book defines options but has no task for them. This is the usual one, after Sutton, Precup
    and Singh (1999), without its outer wall. We start in the top left corner.

    Args:
        goal: The goal's cell, in place of the map's G. Ours is the east hallway, and the other
            usual one is (8, 8).
        slip: The probability of making one of the other three moves.
        layout: The map.
        **options: Other keywords of `GridWorld-v0`, such as `random_start`.

    Attributes:
        hallways: The cells that lie between two walls, where options usually end.
    """

    def __init__(
        self, goal: Cell | None = None, slip: float = 1 / 3, layout: Layout = ROOMS, **options: Any
    ) -> None:
        self._goal = goal
        super().__init__(layout, slip=slip, **{"gamma": 0.9, "slip_to": "others"} | options)
        wall = np.pad(self.cells == "#", 1)
        is_narrow = (wall[:-2, 1:-1] & wall[2:, 1:-1]) | (wall[1:-1, :-2] & wall[1:-1, 2:])
        self.hallways = tuple(map(tuple, np.argwhere(is_narrow & (self.cells != "#")).tolist()))

    def _read_cells(self, layout: Layout, required: str) -> NDArray[np.str_]:
        cells = super()._read_cells(layout, required)
        if self._goal is not None:
            self._goal = checked_cell("goal", self._goal, cells)
            if cells[self._goal] == "S" and required:
                raise ValueError(f"goal: {self._goal} is the start")
            cells[cells == "G"] = "."
            cells[self._goal] = "G"
        return cells
