"""What a study can record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats
from rl_agents.core.evaluation import evaluate_policy
from rl_agents.exact import policy_value
from rl_agents.exact.problem import read_problem

COUNTERS = ("reward", "return", "length", "cumulative_reward", "episodes", "steps")


class Measure:
    @property
    def name(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class Counter(Measure):
    """One of `COUNTERS`, which need only the rewards and the ends of episodes."""

    kind: str

    @property
    def name(self) -> str:
        return self.kind


@dataclass(frozen=True)
class Info(Measure):
    """A number in the `info` of each step or, with `at_end`, of each episode's last step."""

    field: str
    at_end: bool = False

    @property
    def name(self) -> str:
        return self.field

    def read(self, info: dict[str, Any]) -> float:
        if self.field not in info:
            raise ValueError(f"the env's info has no {self.field!r}, only {list(info)}")
        try:
            return float(info[self.field])
        except TypeError, ValueError:
            raise TypeError(f"info[{self.field!r}] is not a number: {info[self.field]!r}") from None


class Probe(Measure):
    """A look at the agent as it stands."""

    def read(self, agent: Any, env: envs.Env, seed: int) -> Any:
        """A number or an array. `env` is a spare one, like the agent's."""
        raise NotImplementedError

    def shape(self, agent: Any, env: envs.Env, seed: int) -> tuple[int, ...]:
        value = np.asarray(self.read(agent, env, seed))
        if value.dtype.kind not in "biuf" or not value.size:
            raise TypeError(f"{self.name} must be a number or an array of them, not {value!r}")
        return value.shape


@dataclass(frozen=True)
class Attribute(Probe):
    attribute: str

    @property
    def name(self) -> str:
        return self.attribute

    def read(self, agent: Any, env: envs.Env, seed: int) -> Any:
        try:
            return getattr(agent, self.attribute)
        except AttributeError as error:
            raise ValueError(
                f"cannot record {self.attribute!r}, which is none of {', '.join(COUNTERS)}, "
                f"nor an attribute of the agent: {error}"
            ) from None


@dataclass(frozen=True)
class Function(Probe):
    function: Callable[[Any], Any]

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "<lambda>").replace("<lambda>", "value")

    def read(self, agent: Any, env: envs.Env, seed: int) -> Any:
        return self.function(agent)


@dataclass(frozen=True, eq=False)
class RmsError(Probe):
    """The root mean squared error of the agent's state values, or of its action values.

    Args:
        true_values: A number per state, or per state and action. By default the exact values of
            the agent's fixed target policy or, if it has none, the optimal action values.
        weighting: How much each state counts. "uniform": all alike, but for terminal ones.
            "visits": by the behaviour policy's visits, which gives the book's VE. "start": by the
            chance to start there. Or a number per state. Legal actions share a state's weight.
        squared: Leave out the root.
    """

    true_values: Any = None
    weighting: Any = "uniform"
    squared: bool = False

    def __post_init__(self) -> None:
        checks.flag("squared", self.squared)
        if isinstance(self.weighting, str):
            checks.choice("weighting", self.weighting, ("uniform", "visits", "start"))

    @property
    def name(self) -> str:
        return "squared_error" if self.squared else "rms_error"


@dataclass(frozen=True)
class PolicyValue(Probe):
    """The exact value of the agent's policy, as `policy_value` judges it, from the start.

    Args:
        gamma: The discount. By default the env's own.
        horizon: Count only this many steps. At gamma 1, a policy that loops is otherwise worth
            minus infinity.
        state: Start here, and not where the env does.
    """

    gamma: float | None = None
    horizon: int | None = None
    state: int | None = None

    @property
    def name(self) -> str:
        return "policy_value"

    def read(self, agent: Any, env: envs.Env, seed: int) -> Any:
        values: Floats = policy_value(env, agent, self.gamma, horizon=self.horizon)
        if self.state is not None:
            return values[checks.count("state", self.state, 0, len(values) - 1)]
        problem = read_problem(env)
        problem.first_states()
        return problem.start_value(values)


@dataclass(frozen=True)
class Evaluation(Probe):
    """The mean return by `evaluate_policy`, on an env of its own that starts alike each time."""

    n_episodes: int = 10
    deterministic: bool = True
    max_episode_steps: int | None = None

    def __post_init__(self) -> None:
        checks.count("n_episodes", self.n_episodes, 1)

    @property
    def name(self) -> str:
        return "evaluation"

    def shape(self, agent: Any, env: envs.Env, seed: int) -> tuple[int, ...]:
        return ()

    def read(self, agent: Any, env: envs.Env, seed: int) -> Any:
        # An env whose task lasts across episodes, such as a bandit, draws it from the run's seed.
        options: dict[str, Any] = {"max_episode_steps": self.max_episode_steps, "seed": seed}
        return evaluate_policy(agent, env, self.n_episodes, self.deterministic, **options)[0]


def as_measure(given: Any) -> Measure:
    if isinstance(given, type) and issubclass(given, Measure):
        raise TypeError(f"record {given.__name__}(), with the brackets")
    if isinstance(given, Measure):
        return given
    if isinstance(given, str):
        return Counter(given) if given in COUNTERS else Attribute(given)
    if callable(given):
        return Function(given)
    raise TypeError(f"a measure is a name, a function of the agent or one of ours, not {given!r}")
