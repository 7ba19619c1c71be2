"""Sweeps in place under a fixed policy, compiled."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from rl_agents.core.compiling.caching import kernel
from rl_agents.exact.mdp import Actions, Floats, Indices, Mdp, Outcomes
from rl_agents.exact.prefetching import prefetch
from rl_agents.exact.updates import MOST_STAY, fused_kernel

# Per state: 1 / (1 - gamma * stay); the reward times that; the outcomes times that and gamma.
Copy = tuple[Floats, Floats, Outcomes]


class PolicySweeps:
    """Copies the policy's outcomes side by side, so that a sweep reads nothing else.

    `local` suits states that lead to their neighbours, as on a grid.
    """

    def __init__(self, mdp: Mdp, gamma: float, local: bool) -> None:
        self._mdp, self._gamma, n = mdp, gamma, mdp.n_states
        self._states, self._actions = np.arange(n, dtype=np.uint32), np.full(n, -1, np.int32)
        if local:  # neighbours are updated far apart, so that neither waits for the other
            self._states = np.concatenate([self._states[::2], self._states[1::2]])
        starts = np.zeros(n + 1, np.uint32)
        _make_room(mdp.rows, mdp.rewards, mdp.starts, self._states, starts)
        outcomes = starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1])
        self._copy = np.empty(n), np.empty(n), outcomes

    def follow(self, policy: Actions) -> int:
        """Take on a policy. Return in how many states it is new."""
        source = self._mdp.rows, self._mdp.rewards, self._mdp.outcomes, self._gamma
        return _gather(*source, policy, self._states, self._actions, self._copy)

    def sweep(self, values: Floats) -> None:
        _sweep(self._states, self._copy, values)

    def sweep_relative(self, values: Floats, level: float, pull: float) -> tuple[float, float]:
        """Take `level` off every reward, and raise it by `pull` times each change. Not `local`.

        With a pull of gamma / states, the level follows the rise that all states share. Values
        then settle as fast as the states mix, however near 1 gamma is, but short of the truth by
        level / (1 - gamma). Return the largest change and the new level.
        """
        return _sweep_relative(self._copy, values, level, pull)


class SharedSweeps:
    """Visits each row in use once, and then updates all the states that share it."""

    def __init__(self, mdp: Mdp, gamma: float) -> None:
        self._mdp, self._gamma, self._actions = mdp, gamma, np.full(mdp.n_states, -1)
        self._first_pairs = np.arange(0, mdp.rows.size, mdp.rows.shape[1])

    def follow(self, policy: Actions) -> int:
        pairs = self._first_pairs + policy
        self._rows, self._rewards = self._mdp.rows.take(pairs), self._mdp.rewards.take(pairs)
        self._states = self._rows.argsort()
        before, self._actions = self._actions, policy.copy()
        return int(np.count_nonzero(policy != before))

    def sweep_relative(self, values: Floats, level: float, pull: float) -> tuple[float, float]:
        model = self._mdp.outcomes, self._mdp.dense, self._gamma
        return _sweep_shared(*model, self._states, self._rows, self._rewards, values, level, pull)


@partial(kernel, fastmath={"contract", "reassoc"})
def _sweep_shared(
    outcomes: Outcomes,
    dense: bool,
    gamma: float,
    states: Actions,
    rows: Indices,
    rewards: Floats,
    values: Floats,
    level: float,
    pull: float,
) -> tuple[float, float]:
    starts, next_states, probabilities = outcomes
    row, mean, largest = -1, 0.0, 0.0
    for state in states:
        if rows[state] != row:
            row, mean = rows[state], 0.0
            first = np.uint64(starts[row])
            for k in range(np.uint64(starts[row + 1]) - first):
                mean += probabilities[first + k] * values[k if dense else next_states[first + k]]
            mean = gamma * mean - level
        change = rewards[state] + mean - values[state]
        values[state] += change
        largest, level = max(largest, abs(change)), level + pull * change
    return largest, level


@fused_kernel
def _make_room(
    rows: Indices, rewards: Floats, starts: Indices, states: Indices, firsts: Indices
) -> None:
    """Each state has room for its longest row, so a new action moves no other state's."""
    for place in range(len(states)):
        state, widest = states[place], np.uint64(0)
        for action in range(rows.shape[1]):
            width = starts[rows[state, action] + np.uint32(1)] - starts[rows[state, action]]
            widest = width if width > widest and rewards[state, action] > -np.inf else widest
        firsts[place + 1] = firsts[place] + widest


@fused_kernel
def _gather(
    rows: Indices,
    rewards: Floats,
    outcomes: Outcomes,
    gamma: float,
    policy: Actions,
    states: Indices,
    actions: NDArray[np.int32],
    copy: Copy,
) -> int:
    starts, next_states, probabilities = outcomes
    scales, scaled_rewards, (firsts, landings, weights) = copy
    # Short loops without branches let the processor wait for many reads at once.
    switched, places = 0, np.empty(len(states), np.uint32)
    for place in range(len(states)):
        places[switched], action = place, policy[states[place]]
        switched += action != actions[place]
        actions[place] = action
    new_rows = np.empty(switched, np.uint32)
    for index in range(switched):
        state = states[places[index]]
        new_rows[index] = rows[state, policy[state]]
        scaled_rewards[places[index]] = rewards[state, policy[state]]
    for index in range(switched):
        prefetch(outcomes, new_rows, index)
        place, row = places[index], new_rows[index]
        state, outcome, stay, scale = states[place], np.uint64(starts[row]), 0.0, 1.0
        for slot in range(firsts[place], firsts[place + 1]):
            landing, weight = state, 0.0
            if outcome < starts[row + 1]:
                landing, weight = next_states[outcome], gamma * probabilities[outcome]
            landings[slot], weights[slot] = landing, weight
            stay += weight if landing == state else 0.0
            outcome += np.uint64(1)
        if 0 < stay < MOST_STAY:
            scale = 1 / (1 - stay)
            for slot in range(firsts[place], firsts[place + 1]):
                weights[slot] *= (landings[slot] != state) * scale
            scaled_rewards[place] *= scale
        scales[place] = scale
    return switched


@fused_kernel
def _sweep(states: Indices, copy: Copy, values: Floats) -> None:
    _, rewards, (starts, next_states, weights) = copy
    outcome = np.uint64(0)
    for place in range(len(states)):
        value, end = rewards[place], starts[place + 1]
        while outcome < end:
            value += weights[outcome] * values[next_states[outcome]]
            outcome += np.uint64(1)
        values[states[place]] = value


@fused_kernel
def _sweep_relative(copy: Copy, values: Floats, level: float, pull: float) -> tuple[float, float]:
    scales, rewards, (starts, next_states, weights) = copy
    largest = 0.0
    for state in range(len(values)):
        value = rewards[state]
        for outcome in range(starts[state], starts[state + 1]):
            value += weights[outcome] * values[next_states[outcome]]
        value -= scales[state] * level
        change, values[state] = value - values[state], value
        largest, level = max(largest, abs(change)), level + pull / scales[state] * change
    return largest, level
