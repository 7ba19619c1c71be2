"""The rules that sample a finite model's listed outcomes."""

from typing import NamedTuple

import numpy as np

from rl_envs.core.model import FiniteModel
from rl_envs.core.rules import Buffer, cumulative_rows, draw

# The leading entries of a finite problem's state vector.
OBSERVATION, INDEX = range(2)

# Changes no index, but tells the compiler that it cannot be negative and count from the end.
_UNSIGNED = 2**32 - 1


class ModelRules(NamedTuple):
    """A pair is `state * n_actions + action`. A table that the model does not need is None.

    If every pair has one outcome, the outcomes are listed by pair, so a step is one look-up.
    """

    n_actions: int
    spans: Buffer | None  # the outcomes of a pair are spans[2 * pair]:spans[2 * pair + 1]
    cumulative: Buffer | None
    pair_rewards: Buffer  # None where `spans` is
    next_states: Buffer
    rewards: Buffer
    reward_stds: Buffer | None
    terminal: Buffer
    observations: Buffer | None
    start_states: Buffer
    start_cumulative: Buffer

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        start = self.start_states[draw(self.start_cumulative, 0, len(self.start_states), rng)]
        state[OBSERVATION], state[INDEX] = _seen(self.observations, start), start

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        pair = outcome = (state[INDEX] * self.n_actions + action) & _UNSIGNED
        # Testing for None here too spares plain Python the calls.
        if self.spans is None:
            reward = self.rewards[pair]
        else:
            outcome, reward = _sample(self, self.spans, pair, rng)
        if self.reward_stds is not None:
            reward = _with_noise(reward, self.reward_stds, outcome, rng)
        state[OBSERVATION] = state[INDEX] = landing = self.next_states[outcome]
        if self.observations is not None:
            state[OBSERVATION] = _seen(self.observations, landing)
        return reward, self.terminal[landing]


def _sample(
    rules: ModelRules, spans: Buffer | None, pair: int, rng: np.random.Generator
) -> tuple[int, float]:
    if spans is None:
        return pair, 0.0
    outcome = draw(rules.cumulative, spans[2 * pair], spans[2 * pair + 1], rng) & _UNSIGNED
    return outcome, rules.pair_rewards[pair] + rules.rewards[outcome]


def _with_noise(
    reward: float, stds: Buffer | None, outcome: int, rng: np.random.Generator
) -> float:
    if stds is not None and stds[outcome]:
        reward += stds[outcome] * rng.standard_normal()
    return reward


def _seen(observations: Buffer | None, state: int) -> int:
    return state if observations is None else observations[state]


def rules_of(model: FiniteModel) -> ModelRules:
    # Compiled code indexes faster with numbers that cannot be negative.
    starts, next_states = model.starts.view(np.uint32), model.next_states.view(np.uint32)
    rows, rewards, stds = model.rows.ravel(), model.outcome_rewards, model.reward_stds
    if len(rewards) == len(starts) - 1:
        sampling: tuple[Buffer, Buffer, Buffer] = None, None, None
        next_states, rewards = next_states[rows], model.pair_rewards.ravel() + rewards[rows]
        stds = stds[rows] if len(stds) else stds
    else:
        spans = np.column_stack([starts[rows], starts[rows + 1]]).ravel()
        cumulative = cumulative_rows(model.probabilities, model.starts)
        sampling = spans, cumulative, model.pair_rewards.ravel()
    is_seen = np.array_equal(model.observations, np.arange(model.n_states))
    start_states = np.flatnonzero(model.initial)
    return ModelRules(
        model.n_actions,
        *sampling,
        next_states,
        rewards,
        stds if len(stds) else None,
        model.terminal,
        None if is_seen else model.observations,
        start_states,
        cumulative_rows(model.initial[start_states], np.array([0, len(start_states)])),
    )
