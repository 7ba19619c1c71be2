"""TD prediction: TD(0) (Section 6.1), n-step TD (7.1) and their semi-gradient forms (9.3, 9.4)."""

from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.bases.prediction import StateValueAgent
from rl_agents.core.compiling.structs import Fixed, Floats, compiled
from rl_agents.core.parts.by_state import ByState, make_by_state
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.td.bootstrapping import TDAgent, check_n_steps
from rl_agents.td.window import Window

_MAX_INTEREST = 1e100


class TDPrediction(TDAgent, StateValueAgent):
    """Learns a policy's state values from its own later estimates (Equations 6.2 and 7.2).

    With a `behaviour_policy` each update is weighted by importance sampling (Equation 7.9).

    Args:
        n_steps: How many rewards an update waits for.
        average_reward_rate: The book's beta, for differential TD (Exercise 10.5).
        control_variates: Weigh each decision by its own ratio instead (Equation 7.13).
        summed_errors: Use the sum of the TD errors, each as it was at its step (Exercise 7.2).
        interest: How much each state's value matters, as an array with an entry per observation
            or a function of the observation. Updates are weighted by emphasis (Section 9.11).

    The other arguments are `StateValueAgent`'s.
    """

    saved = ["_errors", "_emphases"]
    window: Window
    _has_control_variates: bool
    _sums_errors: Fixed
    _errors: Floats
    _has_interest: Fixed
    _interest: ByState
    _emphases: Floats

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        *,
        n_steps: int = 1,
        average_reward_rate: LearningRate | None = None,
        control_variates: bool = False,
        summed_errors: bool = False,
        interest: Any = None,
        gamma: float | None = None,
        history: int = 2,
        **options: Any,
    ) -> None:
        n = check_n_steps(n_steps)
        gamma = self._choose_setting(gamma, average_reward_rate)
        history = max(checks.count("history", history), n + 1)
        super().__init__(env, learning_rate, gamma=gamma, history=history, **options)
        if control_variates and summed_errors:
            raise ValueError("pass either control_variates= or summed_errors=, not both")
        self._has_control_variates = checks.flag("control_variates", control_variates)
        self._sums_errors = checks.flag("summed_errors", summed_errors)
        is_off_policy = self.target_policy is not self.policy
        self.window = Window(
            self.encoder, n, is_off_policy=is_off_policy, weighs=not control_variates
        )
        self._errors = np.zeros_like(self.window.rewards)
        self._emphases = np.ones_like(self.window.rewards)
        self._set_interest(interest, is_off_policy, average_reward_rate is not None)

    def _set_interest(self, interest: Any, is_off_policy: bool, is_differential: bool) -> None:
        self._has_interest = interest is not None
        if self._has_interest and is_off_policy:
            raise ValueError("interest= with a behaviour_policy is EmphaticTD's job")
        if self._has_interest and is_differential:
            raise ValueError("interest= cannot go with average_reward_rate=: emphasis never fades")
        setting, space = 1.0 if interest is None else interest, self.observation_space
        self._interest = make_by_state("interest", setting, space, self.encoder, 0, _MAX_INTEREST)
        if callable(interest):
            self._arguments["interest"] = self._interest.setting

    @compiled
    def _act(self, state: int) -> int:
        if self.encoder.masks.shape[1] > 1:
            return self.policy.choose(self.v, state, self.rng)
        self.rng.bits()  # a Markov reward process leaves no choice, but the draw keeps the stream
        return 0

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = self._target(reward, next_state, terminated)
        state, action, target, ratio = self.window.extend(self, state, action, target)
        error = self._sum_of_errors() if self._sums_errors else target - self.v[state]
        i = self.window.place(self.window.tau)
        emphasis = self._emphases[i] if self._has_interest else 1.0
        error *= ratio * self.window.ratio(self, i) * emphasis
        self.average.learn(error)
        self.v.add(state, self.alpha.at(state, 0) * error)

    @compiled
    def _target(self, reward: float, next_state: int, terminated: bool) -> float:
        target = self.average.excess(reward)
        if not terminated:
            target += self.gamma * self.v[next_state]
        return target

    @compiled
    def _pass_back(self, i: int, state: int, action: int, later_return: float) -> float:
        if not self._has_control_variates:
            return later_return
        ratio = self.window.ratio(self, i)
        return ratio * later_return + (1 - ratio) * self.v[state]

    @compiled
    def _only_adds_rewards(self) -> bool:
        return self.gamma == 1 and self.average.excess(0.0) == 0 and not self.window.is_off_policy

    @compiled
    def _note_step(self, t: int, next_state: int, terminated: bool) -> None:
        window = self.window
        i = window.place(t)
        if self._sums_errors:
            target = self._target(window.rewards[i], next_state, terminated)
            self._errors[i] = target - self.v[window.states[i]]
        if not terminated:
            self._emphasize(t + 1, next_state)

    @compiled
    def _begin_episode(self, state: int) -> None:
        self._emphasize(0, state)

    @compiled
    def _emphasize(self, t: int, state: int) -> None:
        """M_t = I_t + gamma^n M_(t-n), for the state just reached (Equation 9.26)."""
        if self._has_interest:
            window, emphasis = self.window, self._interest.at(state, self._observation)
            if t >= window.n:
                emphasis += (
                    self.gamma ** float(window.n) * self._emphases[window.place(t - window.n)]
                )
            self._emphases[window.place(t)] = emphasis

    @compiled
    def _sum_of_errors(self) -> float:
        total = 0.0
        for k in range(self.window.t - 1, self.window.tau - 1, -1):
            total = self._errors[self.window.place(k)] + self.gamma * total
        return total
