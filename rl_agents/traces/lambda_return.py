"""The off-line and online lambda-return algorithms (Sections 12.1 and 12.4).

These are the ideals that traces imitate. They go over an episode many times, so they limit its
length: one that reaches `max_episode_steps` is learned from as if truncated, and goes on.
"""

from typing import Any

import numpy as np

from rl_agents.core import envs
from rl_agents.core.bases.trajectory import WholeEpisodes
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.trace import TRACE_CUTOFF, Trace
from rl_agents.traces.general import GeneralPrediction, LambdaReturns

MAX_EPISODE_STEPS = 10_000
_BLOCK = 20  # steps, whose returns share all that lies beyond them


class OfflineLambdaReturn(WholeEpisodes, LambdaReturns, GeneralPrediction):
    """After an episode, moves each of its states in turn towards its lambda-return (Equation 12.4).

    Each return uses the weights as they then stand, which is what gives Figure 12.3.

    Args:
        trace_decay: As for `TDLambda`.
        trace_cutoff: A return may leave out the steps that weigh no more than this.
    """

    is_on_policy = True
    _beyond: Trace  # the gradient of the return from the end of a block

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        trace_decay: Any = 0.9,
        trace_cutoff: float = TRACE_CUTOFF,
        max_episode_steps: int = MAX_EPISODE_STEPS,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, **options)
        self._set_lambda(trace_decay, learning_rate)
        self._beyond = Trace(self.encoder, 1, cutoff=trace_cutoff)
        self._keep_episodes(max_episode_steps)

    @compiled
    def _note(self, state: int, action: int) -> float:
        return self._next_gamma(False)

    @compiled
    def _learn_episode(self, terminated: bool) -> None:
        episode = self.episode
        for t in range(episode.length):
            episode.rewards[t] = self._signal_at(
                episode.rewards[t], episode.state(t + 1), episode.observations[t + 1]
            )
        if terminated:
            episode.notes[episode.length - 1] = 0.0
        for first in range(0, episode.length, _BLOCK):
            end = min(first + _BLOCK, episode.length)
            self._beyond.clear()
            rest = self._lambda_return(end, episode.length, 0.0, True)
            for t in range(first, end):
                target = self._lambda_return(t, end, rest, False)
                state = episode.state(t)
                change = self.alpha.value * (target - self.v[state])
                self.v.add(state, change)
                rest += change * self._beyond.dot(state, 0)  # a return is linear in the weights

    @compiled
    def _lambda_return(self, t: int, end: int, rest: float, notes_gradient: bool) -> float:
        """Equation 12.18, unrolled as far as step `end`, whose own return is `rest`."""
        episode, total, weight = self.episode, 0.0, 1.0
        while t < end and weight > self._beyond.cutoff:
            reward, gamma = episode.rewards[t], episode.notes[t]
            t += 1
            state = episode.state(t)
            decay = self._lambda.at(state, episode.observations[t]) if t < episode.length else 0.0
            total += weight * (reward + gamma * (1 - decay) * self.v[state])
            if notes_gradient:
                self._beyond.add(state, 0, weight * gamma * (1 - decay))
            weight *= gamma * decay
        return total + weight * rest if t == end else total


class OnlineLambdaReturn(WholeEpisodes, LambdaReturns, GeneralPrediction):
    """At every step, redoes all the episode's updates with the returns up to this horizon.

    `TrueOnlineTDLambda` gives the same weights much faster.
    """

    is_on_policy = True
    needs_episodes = False
    saved = ["_changes"]
    _changes: Floats  # that the last pass made at each step

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        trace_decay: Any = 0.9,
        max_episode_steps: int = MAX_EPISODE_STEPS,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, **options)
        self._set_lambda(trace_decay, learning_rate)
        self._keep_episodes(max_episode_steps)
        self._changes = np.zeros(len(self.episode.actions))

    def rows_in_use(self, name: str) -> int | None:
        return self.episode.length if name == "_changes" else None

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        gamma, decay = self._next_gamma(terminated), self._next_lambda()
        episode, changes, target = self.episode, self._changes, self.v[next_state]
        # A step's return is what is kept as its reward, plus its note times the next step's return.
        known = self._signal(reward) + gamma * (1 - decay) * target
        episode.append(action, known, gamma * decay, self._observation)
        changes[episode.length - 1] = 0.0
        for t in range(episode.length - 1, -1, -1):  # back to the first weights, noting the targets
            self.v.add(episode.state(t), -changes[t])
            target = changes[t] = episode.rewards[t] + episode.notes[t] * target
        for t in range(episode.length):
            past = episode.state(t)
            changes[t] = self.alpha.value * (changes[t] - self.v[past])
            self.v.add(past, changes[t])
        self._cut_if_full(terminated)
