"""Randomly drawn tasks with a branching factor (Sections 8.5 and 8.6)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_envs.core import building, checks
from rl_envs.core.building import Outcome
from rl_envs.core.finite import FiniteEnv, read_only
from rl_envs.core.model import MAX_OUTCOMES
from rl_envs.core.states import States
from rl_envs.core.tabulating import END, tabulate


def _task_rng(task_seed: int) -> np.random.RandomState:
    """NumPy promises that this older generator gives the same numbers in every release."""
    return np.random.RandomState(checks.integer("task_seed", task_seed, 0, 2**32 - 1))


class BranchingState(FiniteEnv):
    """One state with many equally likely successors, to compare expected and sample updates.

    State 0 leads to one of the states 1 to `branching`, for no reward. There is one dummy action.

    The book only says that the successors' values are known. We draw them from a standard normal,
    keep them in `successor_values`, and let each successor pay its value and end.

    Args:
        branching: How many successors there are, the book's b.
        weights: How likely each is, in proportion, for Exercise 8.6. By default, equally.
        task_seed: The seed from which the values are drawn.
    """

    scene = "backup:SuccessorsScene"

    def __init__(
        self,
        branching: int = 10,
        weights: Sequence[float] | None = None,
        task_seed: int = 0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        b = checks.integer("branching", branching, 1, 200_000)
        shares = [1] * b if weights is None else weights
        shares = checks.each(checks.number, "weights", shares, b, low=0, high=1e100)
        if not (total := sum(shares)):
            raise ValueError("weights must not all be 0")
        self.successor_values = read_only(_task_rng(task_seed).standard_normal(b))

        def outcomes(state: int, action: str) -> list[Outcome]:
            if state:
                return [(1, END, self.successor_values[state - 1])]
            return [(share / total, i + 1, 0) for i, share in enumerate(shares)]

        problem = tabulate(outcomes, ["go"], 0, terminal=END, states=[*range(b + 1), END])
        super().__init__(*problem, gamma=gamma, **options)


class RandomMDP(FiniteEnv):
    """A random task in which each action leads to one of a few equally likely states, or ends.

    Episodes start in state 0, and the last state is the terminal one. The task is drawn once, from
    `task_seed`, so `reset` never changes it.

    Where the book is silent, we draw the successors with replacement, give each branch one fixed
    reward from a standard normal, and pay nothing for ending.

    Args:
        n_states: How many states there are, besides the terminal one.
        branching: How many successors each state and action has, the book's b.
        n_actions: How many actions there are.
        p_end: The probability that a step ends the episode.
        task_seed: The seed from which the task is drawn.
    """

    scene = "backup:BackupScene"

    def __init__(
        self,
        n_states: int = 1000,
        branching: int = 3,
        n_actions: int = 2,
        p_end: float = 0.1,
        task_seed: int = 0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        n = checks.integer("n_states", n_states, 1, 10_000_000)
        b = checks.integer("branching", branching, 1, MAX_OUTCOMES)
        n_pairs = (n + 1) * checks.integer("n_actions", n_actions, 1, 10_000)
        p_end = checks.number("p_end", p_end, 1e-9, 1)
        building.check_size(n_pairs * (b + 1))
        rng = _task_rng(task_seed)
        landings, rewards = np.full((n_pairs, b + 1), n, np.int32), np.zeros((n_pairs, b + 1))
        landings[:, :b] = rng.randint(n, size=(n_pairs, b), dtype=np.int32)
        rewards[:, :b] = rng.standard_normal((n_pairs, b))
        model = building.from_rows(
            np.arange(n_pairs).reshape(n + 1, -1),
            np.arange(n_pairs + 1) * (b + 1),
            landings.ravel(),
            np.tile([*[(1 - p_end) / b] * b, p_end], n_pairs),
            outcome_rewards=rewards.ravel(),
            terminal=np.arange(n + 1) == n,
            initial=np.arange(n + 1) == 0,
        )
        super().__init__(model, States([*range(n), END]), gamma=gamma, **options)
