"""The n-step methods that branch at every action: Tree Backup (7.5) and Q(sigma) (7.6)."""

from typing import Any

import numpy as np

from rl_agents.core import envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.by_state import ByState, make_by_state
from rl_agents.core.parts.schedules import Rate, Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.td.expected_sarsa import ExpectedSarsa


class TreeBackup(ExpectedSarsa):
    """Learns off policy over `n_steps` without importance sampling (Equation 7.16).

    The actions not taken count with their estimates. With one step this is Expected Sarsa.
    """

    weighs_updates = False

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        n_steps: int = 4,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, epsilon, n_steps=n_steps, **options)

    @compiled
    def _pass_back(self, i: int, state: int, action: int, later_return: float) -> float:
        share = self._share(i, self.target_policy.probability(self.q, state, action))
        expected = self.target_policy.expectation(self.q, state)
        return expected + share * (later_return - self.q[state, action])

    @compiled
    def _share(self, i: int, probability: float) -> float:
        """How much the action taken at place i counts, given its probability under the target."""
        return probability


class QSigma(TreeBackup):
    """Goes from Tree Backup at sigma 0 to Sarsa with control variates at 1 (Equation 7.17).

    Args:
        sigma: The degree of sampling: a number, a schedule, an array with an entry per
            observation, or a function of the observation.
    """

    saved = ["_sigmas", "_ratios", "_next_sigma"]
    _sigma_now: Rate
    _sigma_there: ByState  # sigma is the product of the two, of which one is 1
    _next_sigma: float
    _sigmas: Floats
    _ratios: Floats

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        sigma: Any = 0.5,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, epsilon, **options)
        by_time, by_state = (sigma, 1.0) if isinstance(sigma, Schedule) else (1.0, sigma)
        self._sigma_now = Rate("sigma", by_time)
        space = self.observation_space
        self._sigma_there = make_by_state("sigma", by_state, space, self.encoder, 0, 1)
        if callable(sigma):
            self._arguments["sigma"] = self._sigma_there.setting
        size = len(getattr(self.window, "states", ()))
        self._sigmas, self._ratios = np.zeros(size), np.zeros(size)

    def _uses_ratios(self, n_steps: int) -> bool:
        return n_steps > 1

    @compiled
    def _note_step(self, t: int, next_state: int, terminated: bool) -> None:
        i = self.window.place(t)
        self._sigmas[i], self._ratios[i] = self._next_sigma, self.window.ratio(self, i)
        if not terminated:
            self._sigma_now.follow(self.num_timesteps + 1, self.num_episodes)
            there = self._sigma_there.at(next_state, self._observation)
            self._next_sigma = self._sigma_now.value * there

    @compiled
    def _share(self, i: int, probability: float) -> float:
        return self._sigmas[i] * self._ratios[i] + (1 - self._sigmas[i]) * probability
