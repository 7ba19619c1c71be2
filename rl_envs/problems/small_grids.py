"""The gridworlds of chapters 3 and 4 (Examples 3.5 and 4.1, Exercise 4.2)."""

from collections.abc import Mapping
from typing import Any

from rl_envs.core import checks
from rl_envs.core.grid import Cell
from rl_envs.core.layout import Layout
from rl_envs.problems.gridworld import GridWorld, refuse_layout

UP, RIGHT, DOWN, LEFT = range(4)

TELEPORT_LAYOUT = (".....",) * 5
TELEPORTS = {(0, 1): ((4, 1), 10.0), (0, 3): ((2, 3), 5.0)}

SMALL_LAYOUT = """
    T . . .
    . . . .
    . . . .
    . . . T
"""


class TeleportGrid(GridWorld):
    """Any action in A pays 10 and leads to A'; any in B pays 5 and leads to B'. It never ends.

    Bumping into an edge costs 1, and other moves are free. The book gives no start; ours is
    uniform.

    Args:
        layout: The map.
        teleports: `{cell: (destination, reward)}`.
        step_reward: The reward of an ordinary move.
        bump_reward: The reward of a move into an edge.
        **options: Any other keyword of `GridWorld-v0`.
    """

    def __init__(
        self,
        layout: Layout = TELEPORT_LAYOUT,
        teleports: Mapping[Cell, tuple[Cell, float]] = TELEPORTS,
        step_reward: float = 0.0,
        bump_reward: float = -1.0,
        gamma: float | None = 0.9,
        **options: Any,
    ) -> None:
        options = {"random_start": True, "terminals": "", "teleports": teleports, **options}
        super().__init__(
            layout, step_reward=step_reward, bump_reward=bump_reward, gamma=gamma, **options
        )


class SmallGrid(GridWorld):
    """Reach either of two corners of a 4 x 4 grid, at a cost of 1 a step.

    States 1 to 14 have the book's numbers, and its one terminal state is our 0 and 15. The book
    gives no start; ours is uniform.

    Args:
        layout: The map, with `T` for the terminal cells.
        step_reward: The reward of every step.
        **options: Any other keyword of `GridWorld-v0`.
    """

    def __init__(
        self, layout: Layout = SMALL_LAYOUT, step_reward: float = -1.0, **options: Any
    ) -> None:
        options.setdefault("random_start", True)
        super().__init__(layout, step_reward=step_reward, **options)
        if self.cells.shape[1] == 4:
            self.cell_names = {self.states[s]: str(s) for s in range(self.cells[:4].size)[1:-1]}


class SmallGridExtended(SmallGrid):
    """The 4 x 4 grid with one more cell below 13, whose moves lead to 12, 13, 14 and itself.

    The book calls that cell 15. Here it is `(4, 1)`, state 17, in a fifth row that is otherwise
    wall. The start is uniform, the new cell included.

    Args:
        entrance: Whether moving down from 13 enters the new cell, as in the second question.
        step_reward: The reward of every step.
        **options: Other keywords of `GridWorld-v0`.
    """

    def __init__(self, entrance: bool = False, step_reward: float = -1.0, **options: Any) -> None:
        refuse_layout(options)
        passages = {((4, 1), LEFT): (3, 0), ((4, 1), UP): (3, 1), ((4, 1), RIGHT): (3, 2)}
        if not checks.flag("entrance", entrance):
            passages[(3, 1), DOWN] = (3, 1)
        options["passages"] = {**passages, **checks.mapping("passages", options.get("passages"))}
        super().__init__(SMALL_LAYOUT + "# . # #", step_reward, **options)
        self.cell_names = {**self.cell_names, (4, 1): "15"}
