"""Sweeps of iterative policy evaluation (equation 4.5), for a policy that keeps changing."""

import numpy as np

from rl_agents.exact.mdp import Actions, Floats, Indices, Mdp, Outcomes
from rl_agents.exact.updates import MOST_STAY, Change, fused_kernel


class GatheredSweeps:
    """Copies the policy's outcomes side by side, so that a sweep reads nothing else."""

    def __init__(self, mdp: Mdp, gamma: float, in_place: bool = False) -> None:
        self._mdp, self._gamma, self._in_place = mdp, gamma, in_place
        self._states = np.arange(mdp.n_states, dtype=np.uint32)
        widths = (np.diff(mdp.starts).take(mdp.rows.T) * mdp.allowed.T).max(axis=0)
        if in_place:  # neighbours are updated far apart, so that neither waits for the other
            self._states = np.concatenate([self._states[::2], self._states[1::2]])
            widths = widths.take(self._states)
        # Each state has room for its longest row, so a new action moves no other state's.
        starts = np.zeros(mdp.n_states + 1, np.uint32)
        np.cumsum(widths, out=starts[1:])
        self._outcomes = starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1])
        self._rewards, self._actions = np.empty(mdp.n_states), np.full(mdp.n_states, -1)

    def follow(self, policy: Actions) -> int:
        """Take on a policy. Return in how many states it is new."""
        source = self._mdp.rows, self._mdp.rewards, self._mdp.outcomes
        target = self._states, self._actions, self._rewards, self._outcomes
        return _gather(*source, policy, self._gamma, self._in_place, *target)

    def sweep(self, values: Floats) -> tuple[Floats, Change]:
        new = values if self._in_place else np.empty_like(values)
        return new, Change(*_evaluate(self._states, self._rewards, self._outcomes, values, new))


class SharedSweeps:
    """Visits each row in use once, however many states share it."""

    def __init__(self, mdp: Mdp, gamma: float) -> None:
        self._mdp, self._gamma, self._actions = mdp, gamma, np.full(mdp.n_states, -1)

    def follow(self, policy: Actions) -> int:
        chosen = np.arange(len(policy)), policy
        self._rewards = self._mdp.rewards[chosen]
        self._rows, self._places = np.unique(self._mdp.rows[chosen], return_inverse=True)
        before, self._actions = self._actions, policy.copy()
        return int(np.count_nonzero(policy != before))

    def sweep(self, values: Floats) -> tuple[Floats, Change]:
        new = self._rewards + self._gamma * self._mdp.expected(values, self._rows)[self._places]
        change = new - values
        return new, Change(change.min(), change.max(), abs(new).max())


@fused_kernel
def _gather(
    rows: Indices,
    pair_rewards: Floats,
    outcomes: Outcomes,
    policy: Actions,
    gamma: float,
    solve_loops: bool,
    states: Indices,
    actions: Actions,
    rewards: Floats,
    gathered: Outcomes,
) -> int:
    starts, next_states, probabilities = outcomes
    firsts, landings, weights = gathered
    switched = 0
    for place, state in enumerate(states):
        if actions[place] == policy[state]:
            continue
        switched += 1
        actions[place] = action = policy[state]
        rewards[place] = pair_rewards[state, action]
        row, slot, stay = rows[state, action], np.uint64(firsts[place]), 0.0
        for outcome in range(starts[row], starts[row + 1]):
            landings[slot], weights[slot] = next_states[outcome], gamma * probabilities[outcome]
            stay += weights[slot] * (landings[slot] == state)
            slot += np.uint64(1)
        for spare in range(slot, firsts[place + 1]):
            landings[spare], weights[spare] = state, 0.0
        if solve_loops and 0 < stay < MOST_STAY:
            rewards[place] /= 1 - stay
            for used in range(firsts[place], slot):
                weights[used] *= (landings[used] != state) / (1 - stay)
    return switched


@fused_kernel
def _evaluate(
    states: Indices, rewards: Floats, outcomes: Outcomes, old: Floats, new: Floats
) -> tuple[float, float, float]:
    starts, next_states, weights = outcomes
    low, high, size = np.inf, -np.inf, 0.0
    for place in range(len(states)):
        value = rewards[place]
        for outcome in range(starts[place], starts[place + 1]):
            value += weights[outcome] * old[next_states[outcome]]
        change = value - old[states[place]]
        low, high, size = min(low, change), max(high, change), max(size, abs(value))
        new[states[place]] = value
    return low, high, size
