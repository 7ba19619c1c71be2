"""Every method against linear programs and brute force, on seeded random problems."""

import itertools

import numpy as np
import pytest
from exact.problems import SOLVERS, grid, linear_program, random_env
from scipy import sparse

from rl_agents.exact import policy_iteration, policy_value, solve
from rl_envs import FiniteEnv
from rl_envs.core.building import from_rows


@pytest.mark.parametrize("gamma", [0, 0.3, 0.9, 0.99, 0.9999, 1])
@pytest.mark.parametrize("seed", range(6))
def test_methods_agree_with_a_linear_program(seed, gamma):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 40), rng.integers(1, 6)
    ending = 0.03 if gamma == 1 else 0
    env = random_env(rng, *shape, 1 + seed % 3, rng.normal(size=shape), ending)
    truth = linear_program(env, gamma)
    slack = 1e-10 * (1 + abs(truth).max())  # the linear program's own error
    for solver, tol in itertools.product(SOLVERS, [0, 1e-6, 0.1]):
        best = solver(env, gamma, tol)
        assert abs(best.values - truth).max() <= (best.error_bound or 0) + slack
        if gamma < 1:
            assert best.error_bound <= max(tol, slack)
        assert env.model.legal[np.arange(shape[0]), best.policy].all()
        assert policy_value(env, best.policy, gamma) == pytest.approx(truth, abs=2 * tol + slack)


@pytest.mark.parametrize("gamma", [0.95, 1])
def test_pairs_that_share_a_few_long_rows(gamma):
    rng = np.random.default_rng(0)
    model = from_rows(
        rng.integers(7, size=(60, 3)),
        np.arange(8) * 40,
        rng.integers(60, size=7 * 40),
        rng.dirichlet(np.ones(40), 7).ravel(),
        pair_rewards=rng.normal(size=(60, 3)),
        terminal=np.arange(60) < 10,
        initial=np.full(60, 1 / 60),
    )
    env = FiniteEnv(model, gamma=gamma)
    for solver in SOLVERS:
        assert solver(env).values == pytest.approx(linear_program(env, gamma), abs=1e-9)


def total_rewards(transitions, rewards):
    """Each policy's return over 2**30 steps, by doubling."""
    for _ in range(30):
        rewards = rewards + transitions @ rewards
        transitions = transitions @ transitions
        transitions /= transitions.sum(axis=-1, keepdims=True)
    return rewards[..., 0], transitions


@pytest.mark.parametrize("seed", range(120))
def test_undiscounted_loops_against_every_policy(seed):
    rng = np.random.default_rng(seed)
    rewards = rng.choice([0, -1, np.pi], size=(5, 3), p=[0.35, 0.55, 0.1])
    env = random_env(rng, 5, 3, 1 + seed % 2, rewards)
    transitions, rewards = env.model.to_dense()
    policies, states = np.array(list(itertools.product(range(3), repeat=5))), np.arange(5)
    totals, limits = total_rewards(transitions[policies, states], rewards[states, policies, None])
    ends = limits @ env.model.terminal > 1 - 1e-9
    for solver in SOLVERS:
        if totals.max() > 1e5:
            with pytest.raises(ValueError, match="rewarding loop"):
                solver(env)
            continue
        truth = np.where(totals.max(axis=0) < -1e5, -np.inf, totals.max(axis=0))
        best = solver(env)
        assert best.values == pytest.approx(truth, abs=1e-7)
        assert policy_value(env, best.policy) == pytest.approx(truth, abs=1e-7)
        can_end = (ends & np.isclose(totals, truth)).any(axis=0)
        assert ends[(policies == best.policy).all(axis=1)][0, can_end].all()


@pytest.mark.parametrize("gamma", [0.95, 1])
def test_a_large_problem_that_mixes_fast(gamma):
    rng, n = np.random.default_rng(0), 20_000
    starts, matrices = np.arange(n + 1) * 4, []
    for _ in range(3):
        landings = rng.integers(n, size=(n, 4)) * [0, 1, 1, 1]
        parts = np.tile([0.01, 0.33, 0.33, 0.33], n), landings.ravel(), starts
        matrices.append(sparse.csr_array(parts, (n, n)))
    env = FiniteEnv.from_arrays(matrices, rng.normal(size=(n, 3)), gamma, terminal=np.arange(n) < 1)
    assert_optimal(env, gamma)


@pytest.mark.parametrize("gamma", [0.99, 1 - 1e-9, 1])
@pytest.mark.parametrize("rewards", [(-1, 0), (0, 1)], ids=["step cost", "goal reward"])
def test_a_large_problem_that_mixes_slowly(gamma, rewards):
    assert_optimal(grid(40, [40 * 40 - 1], 0.2, *rewards), gamma)


@pytest.mark.parametrize("seed", range(40))
def test_sweeps_that_crawl_are_not_taken_for_converged(seed):
    """Beside values of 1e9, an error of 0.05 is still far more than rounding."""
    rng, n = np.random.default_rng(seed), 60
    moves = np.eye(n)[(np.arange(n) + rng.integers(-2, 3, size=(3, n))) % n]
    env = FiniteEnv.from_arrays(moves, 1e6 + rng.random((n, 3)), 0.999)
    assert abs(solve(env).values - policy_iteration(env).values).max() < 3e-3


def assert_optimal(env, gamma):
    best = solve(env, gamma)
    matrices, rewards = env.model.to_scipy()
    q_values = rewards + gamma * np.column_stack([matrix @ best.values for matrix in matrices])
    assert abs(q_values - best.q_values).max() < 1e-11
    assert abs(q_values.max(axis=1) - best.values).max() < 1e-11
    assert abs(policy_value(env, best.policy, gamma) - best.values).max() < 1e-8
    assert abs(policy_iteration(env, gamma).values - best.values).max() < 1e-8
