"""The counterexamples of chapter 11. Each carries its linear `features`, zero at the end."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_envs.core import checks
from rl_envs.core.building import Outcome
from rl_envs.core.finite import FiniteEnv, read_only
from rl_envs.core.tabulating import END, reward_process, tabulate


class WTo2W(FiniteEnv):
    """One step, from a state whose estimate is w to a state whose estimate is 2w, for no reward.

    Updating only this step makes w grow without bound if gamma is over 1/2.

    The book draws a fragment of an MDP. We truncate each episode after the one step, so that an
    agent still bootstraps; past that limit the second state leads to itself. The discount is ours.

    Args:
        features: The one feature of each state.
        initial_weight: The book's first w, kept in `initial_weights`.
    """

    def __init__(
        self,
        features: Sequence[float] = (1, 2),
        initial_weight: float = 10.0,
        gamma: float = 0.99,
        **options: Any,
    ) -> None:
        self.features = read_only(
            [[x] for x in checks.each(checks.number, "features", features, 2)]
        )
        self.initial_weights = read_only([checks.number("initial_weight", initial_weight)])
        problem = reward_process({"s1": [(1, "s2", 0)], "s2": [(1, "s2", 0)]}, start="s1")
        super().__init__(*problem, gamma=gamma, **options)


class Baird(FiniteEnv):
    """Seven states and no rewards, on which off-policy semi-gradient TD diverges.

    The dashed action leads to any upper state with equal probability, and the solid action to the
    lower state, which is the last. `target_policy` always takes solid, and `behaviour_policy`
    mostly dashed. The env also carries `features` and `initial_weights`.

    The book calls the task episodic but draws no end, so ours is continuing. For Exercise 11.3 it
    gives no `action_features`. Ours are the state's features for solid, followed by one weight per
    state for dashed, and they start from `initial_action_weights`.

    Args:
        n_upper: How many upper states there are.
        p_solid: The probability that the behaviour policy takes solid. By default, that which
            visits all states equally.
        lower_weight: The first value of the lower state's own weight. The others start at 1.
    """

    scene = "baird:baird_scene"

    def __init__(
        self,
        n_upper: int = 6,
        p_solid: float | None = None,
        lower_weight: float = 10.0,
        gamma: float = 0.99,
        **options: Any,
    ) -> None:
        n = checks.integer("n_upper", n_upper, 1, 1000) + 1
        p = 1 / n if p_solid is None else checks.number("p_solid", p_solid, 0, 1)
        *upper, lower = states = [f"s{i + 1}" for i in range(n)]

        def outcomes(state: str, action: str) -> list[Outcome]:
            landings = upper if action == "dashed" else [lower]
            return [(1 / len(landings), landing, 0) for landing in landings]

        problem = tabulate(outcomes, ["dashed", "solid"], states, states=states)
        super().__init__(*problem, gamma=gamma, **options)
        self.target_policy = read_only([[0, 1]] * n)
        self.behaviour_policy = read_only([[1 - p, p]] * n)
        features = np.column_stack([2 * np.eye(n), np.ones(n)])
        features[-1, -2:] = 1, 2
        self.features = read_only(features)
        weights = [*[1] * (n - 1), checks.number("lower_weight", lower_weight), 1]
        self.initial_weights = read_only(weights)
        by_action = np.zeros((n, 2, 2 * n + 1))
        by_action[:, 0, n + 1 :], by_action[:, 1, : n + 1] = np.eye(n), features
        self.action_features = read_only(by_action)
        self.initial_action_weights = read_only(weights + [1] * n)


class TsitsiklisVanRoy(FiniteEnv):
    """The step from w to 2w, after which the second state leads to itself or, rarely, ends.

    There are no rewards. Even the best least-squares fit at each sweep diverges if gamma is over
    5 / (6 - 4 `p_end`). The book gives no numbers, and we chose some that diverge.

    Args:
        p_end: The probability that the second state ends the episode, the book's epsilon.
        initial_weight: The first w, kept in `initial_weights`.
    """

    def __init__(
        self, p_end: float = 0.01, initial_weight: float = 1.0, gamma: float = 0.99, **options: Any
    ) -> None:
        p = checks.number("p_end", p_end, 1e-9, 1)
        self.features = read_only([[1], [2], [0]])
        self.initial_weights = read_only([checks.number("initial_weight", initial_weight)])
        problem = reward_process(
            {"s1": [(1, "s2", 0)], "s2": [(1 - p, "s2", 0), (p, END, 0)]}, "s1"
        )
        super().__init__(*problem, gamma=gamma, **options)


class ASplit(FiniteEnv):
    """A leads to B or C by chance. B ends with a reward of 1, and C with 0.

    Each state has its own weight, yet the least squared TD error is not at the true values.

    Args:
        p_b: The probability of the way through B.
        rewards: The rewards with which B and C end.
    """

    def __init__(
        self,
        p_b: float = 0.5,
        rewards: Sequence[float] = (1, 0),
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        p = checks.number("p_b", p_b, 0, 1)
        self.features = read_only(np.eye(4, 3))
        problem = reward_process({"A": [(p, "B", 0), (1 - p, "C", 0)], **_endings(rewards)}, "A")
        super().__init__(*problem, gamma=gamma, **options)


class APresplit(FiniteEnv):
    """The A-split with the chance moved before the start: A1 leads to B, and A2 to C.

    A1 and A2 have the same `features`, so an agent that uses those cannot tell them apart. The
    least Bellman error is then not at the best values.

    Args:
        p_b: The probability of starting in A1.
        rewards: The rewards with which B and C end.
    """

    def __init__(
        self,
        p_b: float = 0.5,
        rewards: Sequence[float] = (1, 0),
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        p = checks.number("p_b", p_b, 0, 1)
        self.features = read_only(np.eye(4, 3)[[0, 0, 1, 2, 3]])
        problem = reward_process(
            {"A1": [(1, "B", 0)], "A2": [(1, "C", 0)], **_endings(rewards)}, {"A1": p, "A2": 1 - p}
        )
        super().__init__(*problem, gamma=gamma, **options)


class UnlearnableValueError(FiniteEnv):
    """Two processes that give the same features and rewards, but have different value errors.

    The first has one state, which pays 0 or 2 by chance. The second has two, which follow each
    other by chance: one pays 0 and the other 2. Every state has the single feature 1.

    Args:
        process: Which of the two, 1 or 2.
        rewards: The two rewards.
    """

    def __init__(
        self,
        process: int = 2,
        rewards: Sequence[float] = (0, 2),
        gamma: float = 0.0,
        **options: Any,
    ) -> None:
        low, high = checks.each(checks.number, "rewards", rewards, 2)
        table: dict[str, list[Outcome]]
        if checks.integer("process", process, 1, 2) == 1:
            table = {"A": [(0.5, "A", low), (0.5, "A", high)]}
        else:
            table = {"A": [(0.5, "A", low), (0.5, "B", low)]}
            table["B"] = [(0.5, "A", high), (0.5, "B", high)]
        self.features = read_only([[1]] * len(table))
        super().__init__(*reward_process(table, list(table)), gamma=gamma, **options)


class UnlearnableBellmanError(FiniteEnv):
    """Two processes that give the same features and rewards, but whose best Bellman fits differ.

    In the first, A leads to B, and B by chance to A for +1 or to itself for -1. The second splits
    B in two that share a weight: B always leads to A, and B' to either of them.

    The book leaves the start and the discount open. We start in A.

    Args:
        process: Which of the two, 1 or 2.
        rewards: The rewards of going back to A and of not doing so.
    """

    def __init__(
        self,
        process: int = 2,
        rewards: Sequence[float] = (1, -1),
        gamma: float = 0.9,
        **options: Any,
    ) -> None:
        back, stay = checks.each(checks.number, "rewards", rewards, 2)
        table: dict[str, list[Outcome]]
        if checks.integer("process", process, 1, 2) == 1:
            table = {"A": [(1, "B", 0)], "B": [(0.5, "A", back), (0.5, "B", stay)]}
        else:
            table = {"A": [(0.5, "B", 0), (0.5, "B'", 0)], "B": [(1, "A", back)]}
            table["B'"] = [(0.5, "B", stay), (0.5, "B'", stay)]
        self.features = read_only([[state == "A", state != "A"] for state in table])
        super().__init__(*reward_process(table, "A"), gamma=gamma, **options)


def _endings(rewards: Sequence[float]) -> dict[str, list[Outcome]]:
    from_b, from_c = checks.each(checks.number, "rewards", rewards, 2)
    return {"B": [(1, END, from_b)], "C": [(1, END, from_c)]}
