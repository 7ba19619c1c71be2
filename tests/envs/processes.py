"""Plain linear algebra on a model, as a second opinion on the book's small processes."""

import numpy as np


def chain(env, policy=None):
    """The transitions and rewards under a policy, with no way on from a terminal state."""
    transitions, rewards = env.model.to_dense()
    policy = np.ones_like(rewards) if policy is None else np.asarray(policy)
    matrix = np.einsum("sa,asn->sn", policy, transitions) * ~env.model.terminal
    return matrix, (policy * rewards).sum(axis=1)


def visits(env):
    """The mean number of steps that an episode takes from each state."""
    matrix, _ = chain(env)
    return np.linalg.solve(np.eye(len(matrix)) - matrix.T, env.initial_state_distrib)


def stationary(matrix):
    n = len(matrix)
    return np.linalg.lstsq(np.vstack([matrix.T - np.eye(n), np.ones(n)]), np.eye(n + 1)[n])[0]


def best_fit(features, targets, weights):
    root = np.sqrt(weights)
    return np.linalg.lstsq(features * root[:, None], targets * root)[0]


def td_fixed_point(env, features, weights, n_steps=1):
    matrix, rewards = chain(env)
    powers = [np.linalg.matrix_power(env.gamma * matrix, k) for k in range(n_steps + 1)]
    weighted = features.T * weights
    return np.linalg.solve(
        weighted @ (features - powers[-1] @ features), weighted @ sum(powers[:-1]) @ rewards
    )
