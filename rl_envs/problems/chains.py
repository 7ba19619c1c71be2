"""Reward processes that run along a fixed line or round a ring (chapters 6, 9, 10 and 15)."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np

from rl_envs.core import checks
from rl_envs.core.finite import FiniteEnv, read_only
from rl_envs.core.tabulating import END, Tabulated, reward_process

MAX_LENGTH = 10_000
LEGS = ("leave office", "reach car", "leave highway", "behind truck", "home street")


def _chain(states: Sequence[str], rewards: Sequence[float], last: str = END) -> Tabulated:
    """Each state pays its reward and leads to the next. The final one leads to `last`."""
    steps = zip(states, [*states[1:], last], rewards, strict=True)
    return reward_process({state: [(1, to, reward)] for state, to, reward in steps}, states[0])


class DrivingHome(FiniteEnv):
    """One drive home from the office. A reward is the minutes that a leg takes.

    A state's value is the time still to go. There is one dummy action.

    Args:
        minutes: How long each of the five legs takes.
        predictions: The time to go that the driver expects before each leg. The attribute of this
            name ends with a 0 for home.
    """

    def __init__(
        self,
        minutes: Sequence[float] = (5, 15, 10, 10, 3),
        predictions: Sequence[float] = (30, 35, 15, 10, 3),
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        minutes = checks.each(checks.number, "minutes", minutes, len(LEGS), low=0)
        predictions = checks.each(checks.number, "predictions", predictions, len(LEGS))
        self.predictions = read_only([*predictions, 0])
        super().__init__(*_chain(LEGS, minutes), gamma=gamma, **options)


class InterestChain(FiniteEnv):
    """A line of states that share weights in pairs, of which only the first is of interest.

    Every step pays 1, and there is one dummy action. The env carries `features` and `interest`.

    Args:
        n_states: How many states come before the end.
        group: How many neighbours share a weight.
        step_reward: The reward of every step.
    """

    def __init__(
        self,
        n_states: int = 4,
        group: int = 2,
        step_reward: float = 1.0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        n = checks.integer("n_states", n_states, 1, MAX_LENGTH)
        groups = np.arange(n) // checks.integer("group", group, 1, MAX_LENGTH)
        self.features = read_only(np.append(groups, -1)[:, None] == np.unique(groups))
        self.interest = read_only(np.arange(n + 1) == 0)
        rewards = [checks.number("step_reward", step_reward)] * n
        problem = _chain([f"s{i + 1}" for i in range(n)], rewards)
        super().__init__(*problem, gamma=gamma, **options)


class Ring(FiniteEnv):
    """Go round a ring of states A, B, ... for ever, starting at A. There is one dummy action.

    Args:
        rewards: The reward of leaving each state. Their number is the size of the ring.
    """

    def __init__(
        self, rewards: Sequence[float] = (1, 0), gamma: float | None = None, **options: Any
    ) -> None:
        rewards = checks.each(checks.number, "rewards", rewards)
        n = checks.integer("the length of rewards", len(rewards), 1, MAX_LENGTH)
        states = list(ascii_uppercase[:n]) if n <= 26 else [f"s{i + 1}" for i in range(n)]
        super().__init__(*_chain(states, rewards, states[0]), gamma=gamma, **options)


class CueReward(FiniteEnv):
    """A trial that runs from a cue, through a fixed wait, to one reward.

    Learning moves the TD error from the reward back to the cue. There is one dummy action.

    The book gives no lengths. Nothing predicts the cue, so we start each episode at it: the TD
    error at the cue is its estimated value less 0.

    Args:
        delay: How many steps after the cue the reward comes.
        reward: Its size.
        p_omit: The probability that a trial leaves it out.
    """

    def __init__(
        self,
        delay: int = 5,
        reward: float = 1.0,
        p_omit: float = 0.0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        waits = range(1, checks.integer("delay", delay, 1, MAX_LENGTH))
        reward, p_omit = checks.number("reward", reward), checks.number("p_omit", p_omit, 0, 1)
        states = ["cue", *(f"wait {i}" for i in waits)]
        table: dict[str, Any] = {states[i - 1]: [(1, states[i], 0)] for i in waits}
        table[states[-1]] = [(1 - p_omit, END, reward), (p_omit, END, 0)]
        super().__init__(*reward_process(table, "cue"), gamma=gamma, **options)
