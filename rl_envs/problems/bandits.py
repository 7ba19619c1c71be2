"""The bandits of chapter 2: the 10-armed testbed, its drifting form, and associative search."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from rl_envs.core import checks
from rl_envs.core.env import BookEnv
from rl_envs.core.rules import Buffer, cumulative_rows, draw

MAX_ARMS = 10_000
MAX_CASES = 1_000
_LARGE = 1e100  # far from overflow, however long the values drift

# The state vector goes on with the testbed's true values, or with the associative task's case.
OBSERVATION, BEST, IS_BEST, VALUES = range(4)
CASE = VALUES


class TestbedRules(NamedTuple):
    reward_std: float
    drift_std: float
    value_mean: float
    value_std: float
    pinned: Buffer  # the first true values, or empty if they are drawn

    def begin(self, state: Buffer, rng: np.random.Generator) -> None:
        for arm in range(len(state) - VALUES):
            if len(self.pinned):
                state[VALUES + arm] = self.pinned[arm]
            else:
                state[VALUES + arm] = self.value_mean + self.value_std * rng.standard_normal()

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        state[BEST], state[IS_BEST] = _best_arm(state), 0

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        if self.drift_std:
            state[BEST] = _best_arm(state)
        value = state[VALUES + action]
        state[IS_BEST] = value == state[VALUES + int(state[BEST])]
        reward = value + self.reward_std * rng.standard_normal()
        if self.drift_std:
            for i in range(VALUES, len(state)):
                state[i] += self.drift_std * rng.standard_normal()
        return reward, False


def _best_arm(state: Buffer) -> int:
    best, highest = VALUES, state[VALUES]
    for i in range(VALUES + 1, len(state)):
        if state[i] > highest:
            best, highest = i, state[i]
    return best - VALUES


class AssociativeRules(NamedTuple):
    values: Buffer  # (cases, arms)
    best_arms: Buffer
    cumulative: Buffer
    is_observed: bool
    is_bernoulli: bool

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        _deal_case(self, state, rng)
        state[BEST], state[IS_BEST] = self.best_arms[state[CASE]], 0

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        case = state[CASE]
        value, best = self.values[case, action], self.best_arms[case]
        state[BEST], state[IS_BEST] = best, value == self.values[case, best]
        if self.is_bernoulli:
            value = 1.0 if rng.random() < value else 0.0
        _deal_case(self, state, rng)
        return value, False


def _deal_case(rules: AssociativeRules, state: Buffer, rng: np.random.Generator) -> None:
    state[CASE] = draw(rules.cumulative, 0, len(rules.cumulative), rng)
    state[OBSERVATION] = state[CASE] if rules.is_observed else 0


class Bandit(BookEnv):
    """What the bandits share: they never end, and `info` judges the pull just made."""

    info_fields = {"optimal_action": (BEST, int), "is_optimal": (IS_BEST, bool)}

    def __init__(
        self, rules: Any, state: NDArray[Any], n_observations: int, n_arms: int, **options: Any
    ) -> None:
        names = [f"arm {arm}" for arm in range(n_arms)]
        super().__init__(rules, state, Discrete(n_observations), names, continuing=True, **options)


class TenArmedBandit(Bandit):
    """Pull one of ten arms, again and again. Each pays its true value plus normal noise.

    The true values are drawn from a normal distribution at the first or a seeded reset, and a plain
    reset keeps them. The observation is always 0. `info["optimal_action"]` is a best arm for the
    pull just made, and `info["is_optimal"]` says whether that pull was as good. `arm_values` has
    the true values.

    The book's runs last 1000 steps; we set no time limit.

    Args:
        n_arms: How many arms there are.
        value_mean: The mean of the true values. Figure 2.5 has 4.
        value_std: Their standard deviation.
        reward_std: The standard deviation of a reward about its true value.
        drift_std: That of the normal increment that every true value gets after each pull.
        task_seed: Draws the first true values from this seed, whatever the seed of `reset`.
        values: Your own first true values, one per arm, in place of drawn ones.
    """

    scene = "arms:TestbedScene"
    rules: TestbedRules

    def __init__(
        self,
        n_arms: int = 10,
        value_mean: float = 0.0,
        value_std: float = 1.0,
        reward_std: float = 1.0,
        drift_std: float = 0.0,
        task_seed: int | None = None,
        values: Sequence[float] | None = None,
        gamma: float | None = 0.0,
        **options: Any,
    ) -> None:
        n_arms = checks.integer("n_arms", n_arms, 1, MAX_ARMS)
        self.value_mean = checks.number("value_mean", value_mean, -_LARGE, _LARGE)
        self.value_std = checks.number("value_std", value_std, 0, _LARGE)
        reward_std = checks.number("reward_std", reward_std, 0, _LARGE)
        drift_std = checks.number("drift_std", drift_std, 0, _LARGE)
        pinned = np.empty(0)
        if values is not None and task_seed is not None:
            raise ValueError("pass values or task_seed, not both")
        if values is not None:
            pinned = np.array(_arms("values", values))
            if n_arms not in (10, len(pinned)):
                raise ValueError(f"n_arms is {n_arms}, but values has {len(pinned)} entries")
            n_arms = len(pinned)
        if task_seed is not None:
            # A stream of its own: under an equal seed of `reset`, the noise would echo the values.
            stream = np.random.SeedSequence(checks.integer("task_seed", task_seed, 0)).spawn(1)[0]
            pinned = np.random.default_rng(stream).normal(self.value_mean, self.value_std, n_arms)
        rules = TestbedRules(reward_std, drift_std, self.value_mean, self.value_std, pinned)
        super().__init__(rules, np.zeros(VALUES + n_arms), 1, n_arms, gamma=gamma, **options)

    @property
    def arm_values(self) -> NDArray[np.float64]:
        """A copy of the true values q*(a), as they are now."""
        if self._n_open_actions:
            return self._state_array[VALUES:].copy()
        if not len(self.rules.pinned):
            raise ResetNeeded("The arms are drawn at the first reset: call reset() first.")
        return self.rules.pinned.copy()


class NonstationaryBandit(TenArmedBandit):
    """Ten arms whose true values start equal, then take independent random walks.

    The observation is always 0. `info["optimal_action"]` is a best arm for the pull just made, and
    `info["is_optimal"]` says whether that pull was as good. `arm_values` has the true values now.
    A seeded reset starts the walks again, and a plain one lets them go on. One seed gives the same
    walks whichever arms are pulled.

    The book leaves open the first value, which we set to 0. The values move after the reward is
    paid, and a tie counts as optimal.

    Args:
        value_std: The standard deviation of the first true values.
        drift_std: That of the normal increment that every true value gets after each pull.
        **options: Any other argument of TenArmedBandit-v0.
    """

    def __init__(self, value_std: float = 0.0, drift_std: float = 0.01, **options: Any) -> None:
        super().__init__(value_std=value_std, drift_std=drift_std, **options)


class AssociativeBandit(Bandit):
    """Two arms whose true values depend on a case, A or B, that is drawn anew for every pull.

    The observation is the case, or always 0 if it is hidden. `info["optimal_action"]` is a best arm
    for the pull just made, and `info["is_optimal"]` says whether that pull was as good.

    The book gives no reward noise. We pay 1 with the true value as its probability, else 0. Values
    outside 0 to 1, such as a later printing's ((10, 20), (90, 80)), are paid exactly.

    Args:
        values: The true value of each arm, in a row per case.
        observed: Whether the agent is told the case.
        case_probabilities: The chance of each case. By default they are equal.
        bernoulli: Whether the values are chances of a reward of 1. By default, if all can be.
    """

    scene = "arms:CasesScene"
    rules: AssociativeRules

    def __init__(
        self,
        values: Sequence[Sequence[float]] = ((0.1, 0.2), (0.9, 0.8)),
        observed: bool = True,
        case_probabilities: Sequence[float] | None = None,
        bernoulli: bool | None = None,
        gamma: float | None = 0.0,
        **options: Any,
    ) -> None:
        rows = checks.each(_arms, "values", values)
        if len(rows) > MAX_CASES or len(set(map(len, rows))) > 1:
            raise ValueError(f"values must have at most {MAX_CASES} rows, all of one length")
        table = np.array(rows)
        n_cases, n_arms = table.shape
        can_be = bool(((table >= 0) & (table <= 1)).all())
        if bernoulli is not None and checks.flag("bernoulli", bernoulli) and not can_be:
            raise ValueError("bernoulli rewards need values from 0 to 1")
        if case_probabilities is None:
            case_probabilities = [1 / n_cases] * n_cases
        chances = checks.each(
            checks.number, "case_probabilities", case_probabilities, n_cases, low=0
        )
        if abs(sum(chances) - 1) > 1e-9:
            raise ValueError(f"case_probabilities must sum to 1, not {sum(chances)}")
        rules = AssociativeRules(
            table,
            table.argmax(axis=1),
            cumulative_rows(np.array(chances), np.array([0, n_cases])),
            checks.flag("observed", observed),
            can_be if bernoulli is None else bool(bernoulli),
        )
        state, n_observations = np.zeros(CASE + 1, np.int64), n_cases if observed else 1
        super().__init__(rules, state, n_observations, n_arms, gamma=gamma, **options)

    @property
    def arm_values(self) -> NDArray[np.float64]:
        """A copy of the true values, as (cases, arms)."""
        return self.rules.values.copy()

    def _state_vector(self, state: Any) -> Sequence[float]:
        """The state is the case, whether or not it is observed."""
        case = checks.integer("state", state, 0, len(self.rules.values) - 1)
        return case if self.rules.is_observed else 0, self.rules.best_arms[case], 0, case


def _arms(name: str, values: Any) -> tuple[float, ...]:
    arms = checks.each(checks.number, name, values, low=-_LARGE, high=_LARGE)
    if len(arms) > MAX_ARMS:
        raise ValueError(f"{name} must have at most {MAX_ARMS:,} entries, not {len(arms):,}")
    return arms
