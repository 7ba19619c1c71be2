"""The learning curve that suits an agent and its problem."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rl_agents import Agent, solve, solve_average_reward
from rl_book import judging, problems
from rl_envs import Curve

_POINTS = 100


class ByEpisode:
    """From the agent's own log."""

    def __init__(self, agent: Agent, of_lengths: bool, optimum: float | None) -> None:
        self._agent, self._of_lengths, self._optimum = agent, of_lengths, optimum

    def note(self) -> None:
        """The agent has learned some more."""

    def read(self) -> Curve:
        log = self._agent.episode_lengths if self._of_lengths else self._agent.episode_returns
        title = "Steps per episode" if self._of_lengths else "Return per episode"
        return Curve(title, "episode", np.arange(1, len(log) + 1), log, self._optimum, "optimal")


class ByStep:
    """From a gauge that is read after each piece of learning. `as_rate` plots its growth."""

    def __init__(
        self, agent: Agent, blank: Curve, gauge: Callable[[], float], as_rate: bool
    ) -> None:
        self._agent, self._blank, self._gauge, self._as_rate = agent, blank, gauge, as_rate
        self._steps, self._readings = [0], [gauge()]

    def note(self) -> None:
        self._steps.append(self._agent.num_timesteps)
        self._readings.append(self._gauge())

    def read(self) -> Curve:
        last = self._steps[-1]
        steps = np.linspace(0, last, min(last + 1, _POINTS)).round()
        readings = np.interp(steps, self._steps, self._readings)
        if self._as_rate:
            return self._blank._replace(x=steps[1:], y=np.diff(readings) / np.diff(steps))
        return self._blank._replace(x=steps, y=readings)


def curve_for(agent: Agent) -> ByEpisode | ByStep:
    env = agent.env
    inner: Any = env.unwrapped
    has_model = problems.has_model(env)
    seeks_gain = has_model and judging.seeks_gain(agent, env)
    if has_model and not seeks_gain and judging.only_predicts(agent, env):
        blank = Curve("RMS error of the values", "step", [], [])
        return ByStep(agent, blank, judging.error_gauge(agent, env), as_rate=False)
    if not problems.has_episodes(env):
        gain = solve_average_reward(env).gain if seeks_gain else None
        blank = Curve("Reward per step", "step", [], [], gain, "optimal")
        return ByStep(agent, blank, lambda: inner.episode_trail().episode_return, as_rate=True)
    # Where a maze pays only at its goal, every return is the same.
    if hasattr(inner, "cells") and (inner.model.rewards >= 0).all():
        return ByEpisode(agent, True, None)
    is_comparable = has_model and agent.gamma == 1 and not problems.hides_states(env)
    return ByEpisode(agent, False, solve(env, gamma=1).start_value if is_comparable else None)
