"""The smallest tasks for a first Q-learner: a walk along a line, and one across a square."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rl_envs.core import checks
from rl_envs.core.grid import Cell, checked_cell, checked_shape
from rl_envs.core.layout import MAX_CELLS
from rl_envs.problems.gridworld import GridWorld, refuse_layout


class LineWalker(GridWorld):
    """Walk from the left end of a line to the goal at its right end. The actions are left, right.

    It is not in the book. Pay at the goal, charge for each step, or both.

    Args:
        n_cells: The length of the line, with the goal.
        goal_reward: What is added to the reward of the step onto the goal.
        step_reward: The reward of every step.
        **options: Other keywords of `GridWorld-v0`, such as `random_start`.
    """

    move_names = {2: ("left", "right")}

    def __init__(
        self,
        n_cells: int = 10,
        goal_reward: float = 1.0,
        step_reward: float = 0.0,
        gamma: float | None = 0.9,
        **options: Any,
    ) -> None:
        refuse_layout(options)
        line = "S" + "." * (checks.integer("n_cells", n_cells, 2, MAX_CELLS) - 2) + "G"
        options = {"n_actions": 2, "slip_to": "others", "gamma": gamma, **options}
        super().__init__(line, goal_reward=goal_reward, step_reward=step_reward, **options)


class GridWalker(GridWorld):
    """Walk from the top left corner of a grid to the goal in the opposite one.

    It is not in the book. Pay at the goal, charge for each step, or both.

    Args:
        size: The rows and columns, or one number for both.
        walls: The cells that cannot be entered.
        goal_reward: What is added to the reward of the step onto the goal.
        step_reward: The reward of every step.
        **options: Other keywords of `GridWorld-v0`, such as `random_start`.
    """

    def __init__(
        self,
        size: int | Sequence[int] = 5,
        walls: Iterable[Cell] = (),
        goal_reward: float = 1.0,
        step_reward: float = 0.0,
        gamma: float | None = 0.9,
        **options: Any,
    ) -> None:
        refuse_layout(options)
        cells = np.full(checked_shape("size", size), ".")
        if cells.size < 2:
            raise ValueError("size must leave room for a start and a goal")
        for wall in [checked_cell("walls", wall, cells) for wall in checks.listed("walls", walls)]:
            cells[wall] = "#"
        if "#" in (cells[0, 0], cells[-1, -1]):
            raise ValueError("walls must leave the start and the goal free")
        cells[0, 0], cells[-1, -1] = "S", "G"
        super().__init__(
            cells, goal_reward=goal_reward, step_reward=step_reward, gamma=gamma, **options
        )
