"""Single sweeps of expected updates, compiled: greedy ones, and those of a fixed policy."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rl_agents.core.caching import kernel
from rl_agents.exact.mdp import Actions, Floats, Indices, Mdp, Outcomes

fused_kernel = partial(kernel, fastmath={"contract", "nnan"})

# In place, we solve v = r + gamma * stay * v + ... for a state's own v, unless it all but stays.
_MOST_STAY = 1 - 1e-9


class Change(NamedTuple):
    """The lowest and highest change that a sweep made, and the largest value after it."""

    low: float
    high: float
    size: float

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def largest(self) -> float:
        return max(self.high, -self.low)


def improve(mdp: Mdp, gamma: float, values: Floats, policy: Actions) -> Change:
    """v(s) = max_a q(s, a) from the old values (equation 4.10). Writes `values` and `policy`."""
    return Change(*_improve(mdp.rows, mdp.rewards, gamma, mdp.expected(values), values, policy))


def improve_in_place(
    mdp: Mdp, gamma: float, values: Floats, policy: Actions, backwards: bool
) -> Change:
    """As `improve`, but each update sees the ones before it."""
    parts = mdp.rows, mdp.rewards, mdp.outcomes
    return Change(*_improve_in_place(*parts, gamma, values, policy, backwards))


class PolicyUpdate:
    """v = r + gamma P v under one policy (equation 4.5), laid out to be swept many times."""

    def __init__(self, mdp: Mdp, gamma: float, policy: Actions, in_place: bool = False) -> None:
        self._mdp, self._gamma, self._in_place = mdp, gamma, in_place
        self._order = np.arange(mdp.n_states, dtype=np.uint32)
        if in_place:  # neighbours are updated far apart, so that neither waits for the other
            self._order = np.concatenate([self._order[::2], self._order[1::2]])
        chosen = self._order * np.intp(mdp.rows.shape[1]) + policy.take(self._order)
        self._rows, self._rewards = mdp.rows.take(chosen), mdp.rewards.take(chosen)
        if mdp.shares_long_rows:
            self._rows, self._places = np.unique(self._rows, return_inverse=True)
        else:
            self._outcomes = _gather(
                self._order, self._rows, self._rewards, mdp.outcomes, gamma, in_place
            )

    def sweep(self, values: Floats) -> tuple[Floats, Change]:
        if self._mdp.shares_long_rows:
            means = self._mdp.expected(values, self._rows)
            new = self._rewards + self._gamma * means[self._places]
            change = new - values
            return new, Change(change.min(), change.max(), abs(new).max())
        new = values if self._in_place else np.empty_like(values)
        return new, Change(*_evaluate(self._order, self._rewards, self._outcomes, values, new))


@fused_kernel
def _improve(
    rows: Indices, rewards: Floats, gamma: float, means: Floats, values: Floats, policy: Actions
) -> tuple[float, float, float]:
    low, high, size = np.inf, -np.inf, 0.0
    for state in range(len(rows)):
        best, choice = -np.inf, 0
        for action in range(rows.shape[1]):
            q = rewards[state, action] + gamma * means[rows[state, action]]
            choice += (q > best) * (action - choice)  # a branch here would be mispredicted
            best = max(best, q)
        change = best - values[state]
        low, high, size = min(low, change), max(high, change), max(size, abs(best))
        values[state], policy[state] = best, choice
    return low, high, size


@fused_kernel
def _improve_in_place(
    rows: Indices,
    rewards: Floats,
    outcomes: Outcomes,
    gamma: float,
    values: Floats,
    policy: Actions,
    backwards: bool,
) -> tuple[float, float, float]:
    starts, next_states, probabilities = outcomes
    low, high, size = np.inf, -np.inf, 0.0
    for place in range(len(rows)):
        state = np.uint32(len(rows) - 1 - place if backwards else place)
        best, choice = -np.inf, 0
        for action in range(rows.shape[1]):
            row, stay, onward = rows[state, action], 0.0, 0.0
            for outcome in range(starts[row], starts[row + 1]):
                if next_states[outcome] == state:
                    stay += gamma * probabilities[outcome]
                else:
                    onward += probabilities[outcome] * values[next_states[outcome]]
            q = rewards[state, action] + gamma * onward
            if stay:
                q = q / (1 - stay) if stay < _MOST_STAY else q + stay * values[state]
            choice += (q > best) * (action - choice)
            best = max(best, q)
        change = best - values[state]
        low, high, size = min(low, change), max(high, change), max(size, abs(best))
        values[state], policy[state] = best, choice
    return low, high, size


@fused_kernel
def _gather(
    states: Indices, rows: Indices, rewards: Floats, outcomes: Outcomes, gamma: float, solve: bool
) -> Outcomes:
    """The outcomes of `rows`, side by side and times gamma. Solving for loops scales `rewards`."""
    starts, next_states, probabilities = outcomes
    total = 0
    for row in rows:
        total += starts[row + 1] - starts[row]
    firsts = np.empty(len(rows) + 1, np.uint32)
    landings, weights = np.empty(total, np.uint32), np.empty(total)
    firsts[0] = end = np.uint64(0)
    for place in range(len(rows)):
        state, row, stay = states[place], rows[place], 0.0
        for outcome in range(starts[row], starts[row + 1]):
            landings[end], weights[end] = next_states[outcome], gamma * probabilities[outcome]
            if landings[end] == state:
                stay += weights[end]
            end += np.uint64(1)
        firsts[place + 1] = end
        if solve and 0 < stay < _MOST_STAY:
            rewards[place] /= 1 - stay
            for outcome in range(firsts[place], firsts[place + 1]):
                weights[outcome] *= (landings[outcome] != state) / (1 - stay)
    return firsts, landings, weights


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
