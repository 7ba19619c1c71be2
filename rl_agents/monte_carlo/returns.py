"""What prediction and control share: an episode's returns, and the weight of each (chapter 5)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_agents.core import checks
from rl_agents.core.bases.trajectory import MAX_EPISODE_STEPS, WholeEpisodes
from rl_agents.core.bases.value_agent import ValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.encoders import Encoder, Rows
from rl_agents.core.parts.features import Features
from rl_agents.core.parts.step_sizes import LearningRate, SampleAverage

SAMPLINGS = ("weighted", "ordinary", "per-decision")
WEIGHTED, ORDINARY, PER_DECISION = range(3)


def gradient_rate(encoder: Encoder) -> float:
    """Far below TD's default, as an episode moves a weight many times towards one return."""
    return min(1.0, 0.001 / encoder.squared_norm)


def rate_or_averages(rate: LearningRate | None, features: Features | None) -> LearningRate | None:
    return SampleAverage() if rate is None and features is None else rate


class MonteCarlo(WholeEpisodes, ValueAgent):
    """Moves the value of each visit towards the return that followed it.

    Args:
        learning_rate: By default a table takes sample averages, and features share 0.001.
        visits: Which of an episode's visits count: the "first" or "every" one. By default the
            first with sample averages, and every one with another step size.
        importance_sampling: Off policy: "weighted" (the default), "ordinary" or "per-decision".
        discounting_aware: Whether weighted or ordinary sampling treats discounting as partial
            termination (Section 5.8).
        exploring_starts: Start each episode in a random state and, for action values, with a
            random action.
        max_episode_steps: A longer episode is learned from in parts, as if truncated. By default
            1,000,000. Exploring starts begin a new one instead, as a fixed policy may loop for
            ever: by default after 1000 steps, or as many as there are states.
    """

    settings = ["exploring_starts"]
    exploring_starts: bool
    _of_actions: bool  # whether the values are of pairs, whose own action needs no ratio
    _is_off_policy: bool
    _target_moves: bool  # whether each update may change the target policy for earlier steps
    _sampling: int
    _discounting_aware: bool
    _first_only: bool
    _first_visits: NDArray[np.int32]  # the step of each state's or pair's, in this episode

    def _set_options(
        self,
        learning_rate: LearningRate | None,
        visits: str | None,
        importance_sampling: str | None,
        discounting_aware: bool,
        exploring_starts: bool,
        max_episode_steps: int | None,
    ) -> None:
        if learning_rate is None:
            self.learning_rate = gradient_rate(self.encoder)
        self._set_visits(visits)
        self._set_sampling(importance_sampling, discounting_aware)
        self.exploring_starts = checks.flag("exploring_starts", exploring_starts)
        if max_episode_steps is None:
            longest = max(1000, len(self.encoder.masks)) if exploring_starts else MAX_EPISODE_STEPS
            max_episode_steps = min(longest, MAX_EPISODE_STEPS)
        self._keep_episodes(max_episode_steps)

    def _set_visits(self, visits: str | None) -> None:
        if visits is None:
            visits = "first" if isinstance(self.learning_rate, SampleAverage) else "every"
        self._first_only = checks.choice("visits", visits, ("first", "every")) == 0
        if self._first_only and not isinstance(self.encoder, Rows):
            raise ValueError('visits="first" needs finite states, to tell when one comes again')
        n_states = len(self.encoder.masks) if self._first_only else 0
        self._first_visits = np.zeros((n_states, self._learned.weights.shape[1]), np.int32)

    def _set_sampling(self, sampling: str | None, discounting_aware: bool) -> None:
        self._is_off_policy = self.target_policy is not self.policy
        self._discounting_aware = checks.flag("discounting_aware", discounting_aware)
        if sampling is not None:
            self._sampling = checks.choice("importance_sampling", sampling, SAMPLINGS)
        if not self._is_off_policy and (sampling is not None or discounting_aware):
            name = "discounting_aware" if sampling is None else "importance_sampling"
            raise ValueError(f"{name}= needs a target_policy other than the behaviour_policy")
        if discounting_aware and self._sampling == PER_DECISION:
            raise ValueError("discounting_aware= is for weighted or ordinary importance_sampling")

    @property
    def reset_options(self) -> dict[str, Any] | None:
        return {"anywhere": True} if self.exploring_starts else None

    def _check_goal(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        if self.exploring_starts and not getattr(self.env.unwrapped, "starts_anywhere", False):
            raise ValueError(
                f"exploring_starts= needs an env that can start in any state, and "
                f"{self.env.unwrapped} does not say so by `starts_anywhere`: explore with epsilon="
            )
        return super()._check_goal(steps, episodes)

    @compiled
    def _learn_episode(self, terminated: bool) -> None:
        """G and W are those of the boxes in Sections 5.6 and 5.7."""
        episode = self.episode
        if self._first_only:
            for t in range(episode.length - 1, -1, -1):
                self._first_visits[episode.state(t), self._column(t)] = t
        g, w = 0.0, 1.0
        for t in range(episode.length - 1, -1, -1):
            g, w = self._add_reward(episode.rewards[t], g, w)
            if self._target_moves:
                self._visit(t, g, w)
                w *= self._present_ratio(t) if w else 0.0
            else:
                ratio = episode.notes[t]
                episode.rewards[t], episode.notes[t] = g, w if self._of_actions else w * ratio
                w *= ratio
        if not self._target_moves:  # in time order, which matters to a constant step size
            for t in range(episode.length):
                self._visit(t, episode.rewards[t], episode.notes[t])

    @compiled
    def _add_reward(self, reward: float, g: float, w: float) -> tuple[float, float]:
        """The return and its weight one step earlier, before that step's own ratio."""
        if self._sampling == PER_DECISION:  # Equation 5.15
            return reward + self.gamma * w * g, 1.0
        if self._discounting_aware:  # Equations 5.9 and 5.10: the weighted mean of flat returns
            going_on = self.gamma * w
            total = 1 - self.gamma + going_on
            return reward + (going_on / total * g if total else 0.0), total
        return reward + self.gamma * g, w

    @compiled
    def _visit(self, t: int, g: float, w: float) -> None:
        if self._sampling != WEIGHTED:  # Equation 5.5 counts every visit once
            g, w = w * g, 1.0
        if not w:
            return
        state, column, learned = self.episode.state(t), self._column(t), self._learned
        if self._first_only and self._first_visits[state, column] != t:
            return
        error = g - self.encoder.dot(learned.weights, state, column)
        change = self.alpha.weighted(state, column, w) * error  # Equations 5.8, 6.1 and 9.7
        self.encoder.add(learned.weights, state, column, change)
        learned.note_change(change)

    @compiled
    def _gives_up(self) -> bool:
        return self.exploring_starts and self._episode_steps + 1 >= len(self.episode.actions)

    @compiled
    def _column(self, t: int) -> int:
        return self.episode.actions[t] if self._of_actions else 0

    @compiled
    def _note(self, state: int, action: int) -> float:
        """The step's ratio or, while the target policy is not yet known, b(a | s)."""
        if not self._is_off_policy:
            return 1.0
        behaviour = self.policy.probability(self._learned, state, action)
        if self._target_moves or not behaviour:
            return behaviour
        return self.target_policy.probability(self._learned, state, action) / behaviour

    @compiled
    def _present_ratio(self, t: int) -> float:
        state, behaviour = self.episode.state(t), self.episode.notes[t]
        target = self.target_policy.probability(self._learned, state, self.episode.actions[t])
        return target / behaviour if behaviour else 0.0
