"""Value iteration (section 4.4), and its faster kin that evaluates between improvements."""

import numpy as np

from rl_agents.core.caching import kernel
from rl_agents.exact.mdp import Actions, Floats, Indices, Mdp
from rl_agents.exact.solution import Estimate

_MAX_SWEEPS = 5000


def sweep_values(mdp: Mdp, gamma: float, tol: float, evaluations: int = 0) -> Estimate:
    """Sweep until the error is within `tol`, or give up where that is slow or cannot be shown."""
    values, policy = np.zeros(mdp.n_states), np.zeros(mdp.n_states, np.intp)
    for iteration in range(1, _MAX_SWEEPS // (1 + evaluations)):
        low, high, size = _improve(
            mdp.rows, mdp.rewards, gamma, mdp.expected(values), values, policy
        )
        if mdp.terminal.any():  # their values are pinned, so the rest cannot be shifted
            high = max(high, -low)
            low = -high
        rounding = mdp.precision * size
        if gamma == 1:
            if max(high, -low) <= 1e-6 * size:
                break
        elif high - low <= 2 * max(tol * (1 - gamma) - 2 * rounding, rounding):
            values += gamma / (1 - gamma) * (low + high) / 2
            return Estimate(values, policy, ((high - low) / 2 + rounding) / (1 - gamma), iteration)
        if evaluations:
            chain = mdp.following(policy)
            for _ in range(evaluations):
                values = chain.q_values(values, gamma)[:, 0].copy()
    return Estimate(values, policy, np.inf, iteration)


@kernel
def _improve(
    rows: Indices, rewards: Floats, gamma: float, expected: Floats, values: Floats, policy: Actions
) -> tuple[float, float, float]:
    low, high, size = np.inf, -np.inf, 0.0
    for state in range(len(rows)):
        best, choice = -np.inf, 0
        for action in range(rows.shape[1]):
            q = rewards[state, action] + gamma * expected[rows[state, action]]
            choice = action if q > best else choice
            best = max(best, q)
        change = best - values[state]
        low, high, size = min(low, change), max(high, change), max(size, abs(best))
        values[state], policy[state] = best, choice
    return low, high, size
