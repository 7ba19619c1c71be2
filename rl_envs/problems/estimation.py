"""Tiny tasks that show the bias or the variance of an estimate (chapters 5 and 6)."""

from typing import Any

from rl_envs.core import checks
from rl_envs.core.finite import FiniteEnv, read_only
from rl_envs.core.tabulating import END, from_table, reward_process, tabulate


def _below_one(name: str, value: Any) -> float:
    if checks.number(name, value, 0, 1) == 1:
        raise ValueError(f"{name} must be less than 1, or an episode would never end")
    return float(value)


class OneStateLoop(FiniteEnv):
    """One state that leads back to itself or ends, and pays 1 either way.

    First-visit and every-visit Monte Carlo read one episode of it differently. There is one dummy
    action. The book leaves the probability open.

    Args:
        p_stay: The probability of coming back.
        step_reward: The reward of every step.
    """

    def __init__(
        self, p_stay: float = 0.9, step_reward: float = 1.0, gamma: float = 1.0, **options: Any
    ) -> None:
        p, reward = _below_one("p_stay", p_stay), checks.number("step_reward", step_reward)
        problem = reward_process({"s": [(p, "s", reward), (1 - p, END, reward)]}, start="s")
        super().__init__(*problem, gamma=gamma, **options)


class InfiniteVariance(FiniteEnv):
    """One state, where ordinary importance sampling has infinite variance.

    Right ends the episode with nothing. Left mostly comes back, and otherwise ends it with a
    reward. `target_policy` always goes left, and `behaviour_policy` goes either way.

    Args:
        p_stay: The probability that left comes back.
        reward: The reward when left ends the episode.
        p_left: The probability that the behaviour policy goes left.
    """

    def __init__(
        self,
        p_stay: float = 0.9,
        reward: float = 1.0,
        p_left: float = 0.5,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        p, reward = _below_one("p_stay", p_stay), checks.number("reward", reward)
        p_left = checks.number("p_left", p_left, 0, 1)
        self.target_policy = read_only([[1, 0]] * 2)
        self.behaviour_policy = read_only([[p_left, 1 - p_left]] * 2)
        problem = from_table(
            {"s": {"left": [(p, "s", 0), (1 - p, END, reward)], "right": [(1, END, 0)]}}, start="s"
        )
        super().__init__(*problem, gamma=gamma, **options)


class YouAreThePredictor(FiniteEnv):
    """The process that best fits eight episodes: A leads to B, and B ends with a reward of 1 or 0.

    The book gives only the episodes, which `episodes` holds as (state, reward) pairs. We start in
    A as often as they do. There is one dummy action.

    Args:
        p_start_a: The probability of starting in A.
        p_reward: The probability that B pays 1.
    """

    episodes = ((("A", 0), ("B", 0)), *[(("B", 1),)] * 6, (("B", 0),))

    def __init__(
        self, p_start_a: float = 1 / 8, p_reward: float = 3 / 4, gamma: float = 1.0, **options: Any
    ) -> None:
        p_a = checks.number("p_start_a", p_start_a, 0, 1)
        p = checks.number("p_reward", p_reward, 0, 1)
        problem = reward_process(
            {"A": [(1, "B", 0)], "B": [(p, END, 1), (1 - p, END, 0)]}, {"A": p_a, "B": 1 - p_a}
        )
        super().__init__(*problem, gamma=gamma, **options)


class MaximizationBias(FiniteEnv):
    """From A, right ends with nothing. Left leads to B, whose many actions all lose on average.

    Their rewards are noisy, so the largest of their estimates looks like a gain.

    The book does not count B's actions; we give it ten. Only the first two are legal in A, and an
    agent that ignores the mask explores differently from the book's.

    Args:
        n_actions: How many actions B has.
        mean: The mean of their normal rewards.
        std: The standard deviation.
    """

    def __init__(
        self,
        n_actions: int = 10,
        mean: float = -0.1,
        std: float = 1.0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        n = checks.integer("n_actions", n_actions, 1, 10_000)
        gamble = (1, END, checks.number("mean", mean), checks.number("std", std, 0))
        model, states, names = tabulate(
            lambda state, action: [gamble if state == "B" else (1, END if action else "B", 0)],
            max(n, 2),
            start="A",
            terminal=END,
            legal=lambda state, action: action < (n if state == "B" else 2),
        )
        super().__init__(model, states, ["left", "right", *names[2:]], gamma=gamma, **options)
