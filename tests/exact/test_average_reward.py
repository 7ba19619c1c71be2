"""Gains and differential values, against the book, brute force and a linear program."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import END, grid, moves, random_env, sparse_env
from scipy import optimize

from rl_agents import policy_average_reward, solve, solve_average_reward
from rl_envs import FiniteEnv


def test_access_control():
    env = gym.make("AccessControl-v0")
    best = solve_average_reward(env)
    assert best.gain == pytest.approx(2.7476, abs=5e-5)
    assert best.error_bound < 1e-11
    states, accept = env.unwrapped.states, env.unwrapped.action_names.index("accept")
    for (free, priority), action in zip(states, best.policy, strict=True):
        if free:
            assert (action == accept) == (priority >= 4 or (priority == 2 and free >= 4))
    always = policy_average_reward(env, np.full(len(states), accept))
    assert always.gain == pytest.approx(2.1814, abs=5e-5)
    assert solve_average_reward(env, epsilon=0.1).gain == pytest.approx(2.647, abs=5e-4)


@pytest.mark.parametrize("method", [solve_average_reward, policy_average_reward])
@pytest.mark.parametrize(
    ("name", "gain", "values"),
    [("TwoStateRing-v0", 1 / 2, [1 / 4, -1 / 4]), ("ThreeStateRing-v0", 1 / 3, [-1 / 3, 0, 1 / 3])],
)
def test_the_rings(method, name, gain, values):
    found = method(name)
    assert found.gain == pytest.approx(gain, abs=1e-15)
    assert found.values == pytest.approx(values, abs=1e-15)
    assert found.q_values[:, 0] == pytest.approx(values, abs=1e-15)


def test_states_that_never_meet_have_their_own_gains():
    env = moves([(1, 100), (2, 0)], [(1, 1), (1, 0)], [(2, 2), (2, 2)])
    best = solve_average_reward(env)
    assert (best.gains.tolist(), best.policy[0], best.error_bound) == ([2, 1, 2], 1, None)
    assert best.q_values[0].tolist() == [-np.inf, -2]
    assert np.isnan(best.gain)
    env.initial_state_distrib = [0.5, 0.5, 0]
    assert solve_average_reward(env).gain == 1.5
    assert policy_average_reward(env, [0, 0, 0]).q_values[0].tolist() == [99, np.inf]


def test_of_equal_gains_the_higher_differential_values_win():
    best = solve_average_reward(moves([(0, 0), (1, -1)], [(0, 1), (END, 1 + 1e-4)]))
    assert best.gain == 0
    assert best.values == pytest.approx([1e-4, 1 + 1e-4], abs=1e-12)


def test_an_episodic_task_has_no_gain_and_its_undiscounted_values():
    env = grid(30, [899], 0.2)
    best = solve_average_reward(env)
    assert best.gain == 0
    assert best.values == pytest.approx(solve(env).values, abs=1e-9)


def limits(transitions, rewards):
    """Gains and differential values by dense algebra, for a stack of chains."""
    eye = np.eye(transitions.shape[-1])
    limit = (transitions + eye) / 2
    for _ in range(50):
        limit = limit @ limit
        limit /= limit.sum(axis=-1, keepdims=True)
    gains = limit @ rewards[..., None]
    values = np.linalg.solve(eye - transitions + limit, rewards[..., None] - gains)
    return gains[..., 0], values[..., 0]


@pytest.mark.parametrize("seed", range(80))
def test_against_every_policy(seed):
    rng = np.random.default_rng(seed)
    env = random_env(rng, 5, 3, 1 + seed % 2, rng.integers(-1, 2, size=(5, 3)))
    transitions, rewards = env.model.to_dense()
    policies, states = np.array(list(itertools.product(range(3), repeat=5))), np.arange(5)
    gains, values = limits(transitions[policies, states], rewards[states, policies])
    best = solve_average_reward(env)
    assert best.gains == pytest.approx(gains.max(axis=0), abs=1e-9)
    optimal = (gains > best.gains - 1e-9).all(axis=1)
    assert best.values == pytest.approx(values[optimal].max(axis=0), abs=1e-7)
    assert best.optimal_actions[states, best.policy].all()
    for index in rng.integers(len(policies), size=3):
        found = policy_average_reward(env, policies[index])
        assert found.gains == pytest.approx(gains[index], abs=1e-9)
        assert found.values == pytest.approx(values[index], abs=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_against_a_linear_program(seed):
    """The least g with g >= P g and g + h >= r + P h."""
    rng, n = np.random.default_rng(seed), 30
    env = random_env(rng, n, 2, 1 + seed % 3, rng.normal(size=(n, 2)))
    transitions, rewards = env.model.to_dense()
    drift, own = (transitions - np.eye(n)).reshape(-1, n), np.tile(np.eye(n), (2, 1))
    rows = np.block([[drift, 0 * drift], [-own, drift]])
    limit = np.append(np.zeros(2 * n), -rewards.T.ravel())
    truth = optimize.linprog(np.arange(2 * n) < n, rows, limit, bounds=(None, None)).x[:n]
    assert solve_average_reward(env).gains == pytest.approx(truth, abs=1e-8)


def test_a_queue_whose_first_state_is_all_but_never_visited():
    eye, states = np.eye(200), np.arange(200)
    drifting = 0.9 * eye[(states + 1).clip(max=199)] + 0.1 * eye[(states - 1).clip(min=0)]
    env = FiniteEnv.from_arrays([drifting], states[:, None], None)
    assert solve_average_reward(env).gain == pytest.approx(199 - 1 / 8, abs=1e-11)


def test_a_large_problem_meets_its_optimality_equation():
    env = sparse_env(20_000)
    best = solve_average_reward(env)
    matrices, rewards = env.model.to_scipy()
    q_values = rewards - best.gain + np.column_stack([matrix @ best.values for matrix in matrices])
    assert abs(q_values.max(axis=1) - best.values).max() <= best.error_bound < 1e-8
