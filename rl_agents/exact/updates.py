"""Single greedy sweeps, compiled."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rl_agents.core.compiling.caching import kernel
from rl_agents.exact.mdp import Actions, Floats, Indices, Mdp, Outcomes

fused_kernel = partial(kernel, fastmath={"contract", "nnan"})

# In place, we solve v = r + gamma * stay * v + ... for a state's own v, unless it all but stays.
MOST_STAY = 1 - 1e-9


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


def improve(
    mdp: Mdp,
    gamma: float,
    states: Actions,
    means: Floats,
    values: Floats,
    policy: Actions,
    leads: Floats,
) -> Change:
    """v = max_a q(s, a) in `states`, given `means = mdp.expected(values)` (equation 4.10).

    Also writes the greedy `policy`, and by how much its actions lead the next best.
    """
    return Change(*_improve(mdp.rows, mdp.rewards, gamma, states, means, values, policy, leads))


def improve_in_place(
    mdp: Mdp, gamma: float, values: Floats, policy: Actions, backwards: bool
) -> Change:
    """As `improve`, but each update sees the ones before it."""
    parts = mdp.rows, mdp.rewards, mdp.outcomes
    return Change(*_improve_in_place(*parts, gamma, values, policy, backwards))


@fused_kernel
def _improve(
    rows: Indices,
    rewards: Floats,
    gamma: float,
    states: Actions,
    means: Floats,
    values: Floats,
    policy: Actions,
    leads: Floats,
) -> tuple[float, float, float]:
    low, high, size = np.inf, -np.inf, 0.0
    for place in range(len(states)):
        state, best, second, choice = np.uint64(states[place]), -np.inf, -np.inf, 0
        for action in range(rows.shape[1]):
            q = rewards[state, action] + gamma * means[rows[state, action]]
            choice += (q > best) * (action - choice)  # a branch here would be mispredicted
            best, second = max(best, q), max(second, min(best, q))
        change = best - values[state]
        low, high, size = min(low, change), max(high, change), max(size, abs(best))
        values[state], policy[state], leads[state] = best, choice, best - second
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
            if rewards[state, action] == -np.inf:
                continue
            row, stay, onward = rows[state, action], 0.0, 0.0
            outcome, end = np.uint64(starts[row]), starts[row + 1]
            while outcome < end:  # a `for` is unrolled, which slows short rows down
                if next_states[outcome] == state:
                    stay += gamma * probabilities[outcome]
                else:
                    onward += probabilities[outcome] * values[next_states[outcome]]
                outcome += np.uint64(1)
            q = rewards[state, action] + gamma * onward
            if stay:
                q = q / (1 - stay) if stay < MOST_STAY else q + stay * values[state]
            choice += (q > best) * (action - choice)
            best = max(best, q)
        change = best - values[state]
        low, high, size = min(low, change), max(high, change), max(size, abs(best))
        values[state], policy[state] = best, choice
    return low, high, size
