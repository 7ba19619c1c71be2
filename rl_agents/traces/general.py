"""The bases of rules for general value functions (Sections 12.8 and 17.1)."""

from typing import Any, ClassVar

import numpy as np

from rl_agents.core import envs
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.bases.prediction import StateValueAgent
from rl_agents.core.bases.value_agent import ValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.by_state import ByState, make_by_state, varies
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import SampleAverage, StepSize, Unbiased

MAX_SIGNAL = 1e100


class GeneralValues(ValueAgent):
    """The discount may depend on the state, and any signal may take the reward's place."""

    _continuation: ByState  # gamma(s) is this times `gamma`
    _cumulant: ByState
    _has_cumulant: bool

    def _set_question(self, gamma: Any, cumulant: Any) -> None:
        if isinstance(self.alpha.setting, SampleAverage | Unbiased):
            raise ValueError(
                f"{type(self).__name__} changes many states at once, so its learning_rate must be "
                f"a number or a schedule, not {self.alpha.setting}"
            )
        self._continuation = self._by_state("gamma", gamma) if varies(gamma) else ByState(1.0)
        self._cumulant, self._has_cumulant = ByState(0.0), cumulant is not None
        if self._has_cumulant:
            self._cumulant = self._by_state("cumulant", cumulant, -MAX_SIGNAL, MAX_SIGNAL)

    def _by_state(self, name: str, setting: Any, low: float = 0, high: float = 1) -> ByState:
        part = make_by_state(name, setting, self.observation_space, self.encoder, low, high)
        if name in self._arguments:
            self._arguments[name] = part.setting  # a table, unlike a function, can be saved
        return part

    @compiled
    def _next_gamma(self, terminated: bool) -> float:
        """The discount of the state just reached, which is 0 at the end."""
        if terminated:
            return 0.0
        return self.gamma * self._continuation.at(self._state, self._observation)

    @compiled
    def _signal(self, reward: float) -> float:
        """What is summed into the return on this step."""
        return self._signal_at(reward, self._state, self._observation)

    @compiled
    def _signal_at(self, reward: float, next_state: int, numbers: Numbers) -> float:
        if not self._has_cumulant:
            return reward
        cumulant = self._cumulant.at(next_state, numbers)
        self._scale += abs(cumulant)
        return cumulant


class GeneralPrediction(GeneralValues, StateValueAgent):
    """Learns state values.

    Args:
        gamma: A number, an array with an entry per observation, or a function of the observation.
        cumulant: What to predict in place of the reward, in the same forms. A step's cumulant is
            that of the observation that it arrives at.

    The other arguments are `StateValueAgent`'s.
    """

    is_on_policy: ClassVar[bool] = False

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        gamma: Any = None,
        cumulant: Any = None,
        **options: Any,
    ) -> None:
        env = envs.as_env(env)
        if self.is_on_policy:
            if options.get("behaviour_policy") is not None:
                raise TypeError(
                    f"{type(self).__name__} acts by its target_policy, and takes no "
                    "behaviour_policy: TDLambda does"
                )
            if options.get("target_policy") is None:
                options["target_policy"] = getattr(env.unwrapped, "target_policy", None)
        super().__init__(env, learning_rate, gamma=1.0 if varies(gamma) else gamma, **options)
        self._set_question(gamma, cumulant)

    @compiled
    def _td_error(self, state: int, reward: float, gamma: float, next_state: int) -> float:
        """Equation 12.23."""
        target = self._signal(reward)
        if gamma:
            target += gamma * self.v[next_state]
        return target - self.v[state]


class GeneralControl(GeneralValues, ActionValueAgent):
    """Learns action values. It takes `gamma` and `cumulant` as `GeneralPrediction` does."""

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        epsilon: float | Schedule | None = None,
        *,
        gamma: Any = None,
        cumulant: Any = None,
        **options: Any,
    ) -> None:
        constant = 1.0 if varies(gamma) else gamma
        super().__init__(env, learning_rate, epsilon, gamma=constant, **options)
        self._set_question(gamma, cumulant)


class LambdaReturns(GeneralValues):
    """Has a lambda, which may depend on the state."""

    _lambda: ByState

    @property
    def trace_decay(self) -> Any:
        """The book's lambda."""
        return self._lambda.setting

    @trace_decay.setter
    def trace_decay(self, setting: Any) -> None:
        self._lambda = self._by_state("trace_decay", setting)
        self._arguments["trace_decay"] = self._lambda.setting
        self._passed.add("trace_decay")

    def _set_lambda(self, setting: Any, learning_rate: Any) -> None:
        """A longer return is noisier, so lambda lowers the default step size."""
        self._lambda = self._by_state("trace_decay", setting)
        if learning_rate is None:
            largest = 1 if callable(self.trace_decay) else np.max(self.trace_decay)
            rate = self.alpha.value * max(1 - float(largest), 0.2)
            self.alpha = StepSize("learning_rate", rate)

    @compiled
    def _next_lambda(self) -> float:
        """The lambda of the state just reached."""
        return self._lambda.at(self._state, self._observation)
