"""The short corridor with switched actions (Example 13.1)."""

from collections.abc import Iterable
from typing import Any

from rl_envs.core import checks
from rl_envs.core.building import Outcome
from rl_envs.core.finite import FiniteEnv, read_only
from rl_envs.core.tabulating import tabulate


class ShortCorridor(FiniteEnv):
    """Walk right to the goal through three cells that look the same. A step pays -1.

    In the second cell the actions are switched, so neither fixed action ever arrives and the best
    policy is random. The observation is always 0, and `action_features` tell only the action.

    `model`, `P` and `s` are in terms of the hidden cells. So `solve` gives the optimum of an agent
    that sees its cell, while `policy_value` judges an agent by what it observes. We truncate
    episodes at 1000 steps.

    Args:
        length: How many cells come before the goal.
        switched: The cells in which left goes right and right goes left.
        step_reward: The reward of every step.
        observe_cell: Whether the observation is the cell.
    """

    scene = "walk:CorridorScene"

    def __init__(
        self,
        length: int = 3,
        switched: Iterable[int] = (1,),
        step_reward: float = -1.0,
        observe_cell: bool = False,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        self.length = checks.integer("length", length, 1, 10_000)
        self.switched = frozenset(
            checks.integer("a cell of switched", cell, 0, self.length - 1)
            for cell in checks.listed("switched", switched)
        )
        reward = checks.number("step_reward", step_reward)
        self.observe_cell = checks.flag("observe_cell", observe_cell)

        def walk(cell: int, action: str) -> list[Outcome]:
            goes_right = (action == "right") != (cell in self.switched)
            return [(1, cell + 1 if goes_right else max(cell - 1, 0), reward)]

        problem = tabulate(
            walk,
            ["left", "right"],
            start=0,
            terminal=self.length,
            observe=lambda cell: cell if self.observe_cell else 0,
        )
        super().__init__(*problem, gamma=gamma, **options)
        n_observations = problem.model.observations.max() + 1
        self.action_features = read_only([[[0, 1], [1, 0]]] * n_observations)
