"""The gambler's problem (Example 4.3)."""

from typing import Any

import numpy as np

from rl_envs.core import checks
from rl_envs.core.array_rules import from_array_rules
from rl_envs.core.finite import FiniteEnv

MAX_GOAL = 4096  # the model has goal ** 2 / 2 outcomes


class Gambler(FiniteEnv):
    """Stake part of your capital on coin flips, until you reach the goal or lose it all.

    The state is the capital and the action is the stake, at most what you have and at most what
    you lack. Reaching the goal pays 1, so a state's value is the probability of winning from it.

    The book gives no start; ours is uniform. It allows a stake of 0, which always ties for best
    and never ends the game, so we make that illegal unless you ask for it.

    Args:
        p_heads: The probability of winning a flip.
        goal: The capital that wins.
        start: The first capital, or None for any with equal probability.
        zero_stake: Whether a stake of 0 is legal.
    """

    scene = "capital:CapitalScene"

    def __init__(
        self,
        p_heads: float = 0.4,
        goal: int = 100,
        start: int | None = None,
        zero_stake: bool = False,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        self.p_heads = p_heads = checks.number("p_heads", p_heads, 0, 1)
        self.goal = goal = checks.integer("goal", goal, 2, MAX_GOAL)
        least = 0 if checks.flag("zero_stake", zero_stake) else 1
        starts = range(1, goal) if start is None else [checks.integer("start", start, 1, goal - 1)]

        capital, stake = np.ogrid[: goal + 1, : goal // 2 + 1]
        won, lost = capital + stake, capital - stake
        model = from_array_rules(
            [(p_heads, won, won == goal), (1 - p_heads, lost, 0)],
            starts=np.array(starts),
            terminal=np.isin(capital[:, 0], (0, goal)),
            legal=(least <= stake) & (stake <= np.minimum(capital, goal - capital)),
        )
        super().__init__(model, gamma=gamma, **options)
