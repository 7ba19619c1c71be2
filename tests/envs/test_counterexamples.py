"""The numbers of chapter 11, from each env's own model and features."""

import gymnasium as gym
import numpy as np
import pytest
from envs.processes import best_fit, chain, stationary, td_fixed_point, visits
from envs.support import make
from numpy.testing import assert_allclose

from rl_agents import solve


def bellman_error(env, weights, shares):
    matrix, rewards = chain(env)
    estimates = env.features @ weights
    return shares @ (rewards + env.gamma * matrix @ estimates - estimates) ** 2


def least_bellman_error(env, shares):
    matrix, rewards = chain(env)
    return best_fit(env.features - env.gamma * matrix @ env.features, rewards, shares)


def td_errors(env):
    """Each possible step's feature difference, reward and share of all steps."""
    shares = visits(env) / visits(env).sum()
    steps = [
        (env.features[state] - env.features[landing], reward, shares[state] * chance)
        for state in env.P
        for chance, landing, reward, _ in env.P[state][0]
    ]
    return tuple(map(np.array, zip(*steps, strict=True)))


def test_w_grows_by_a_tenth_with_each_one_step_episode():
    env = gym.make("WTo2W-v0", gamma=1.0)
    x, w = env.unwrapped.features, env.unwrapped.initial_weights
    for expected in (11, 12.1):
        state, _ = env.reset()
        landing, reward, terminated, truncated, _ = env.step(0)
        w = w + 0.1 * (reward + x[landing] @ w - x[state] @ w) * x[state]
        assert (terminated, truncated, w[0]) == (False, True, pytest.approx(expected))


def test_bairds_policies_and_true_values():
    env = make("Baird-v0")
    assert_allclose(env.target_policy / env.behaviour_policy, [[0, 7]] * 7)
    assert_allclose(stationary(chain(env, env.behaviour_policy)[0]), 1 / 7)
    assert_allclose(env.initial_state_distrib, 1 / 7)
    assert not solve(env).values.any()
    assert not (env.features @ [1, 1, 1, 1, 1, 1, 4, -2]).any()


def test_bairds_weights_diverge_as_in_figure_11_2():
    env = make("Baird-v0")
    x, w, (matrix, _) = env.features, env.initial_weights, chain(env, env.target_policy)
    for _ in range(1000):
        w = w + 0.01 / 7 * (env.gamma * matrix @ x @ w - x @ w) @ x
    assert_allclose(w, [*[114.434] * 6, 6.850, 335.001], atol=6e-4)


def test_q_learning_diverges_on_bairds_action_features():
    env = make("Baird-v0")
    x, w, transitions = env.action_features, env.initial_action_weights, env.model.to_dense()[0]
    for _ in range(5000):
        errors = env.gamma * (transitions @ (x @ w).max(axis=1)).T - x @ w
        w = w + 0.01 / 7 * np.einsum("sa,sak->k", env.behaviour_policy * errors, x)
    assert np.linalg.norm(w) > 5 * np.linalg.norm(env.initial_action_weights)


@pytest.mark.parametrize(("p_end", "gamma", "grows"), [(0.01, 0.99, True), (0.3, 0.99, False)])
def test_least_squares_sweeps_scale_w(p_end, gamma, grows):
    env = make("TsitsiklisVanRoy-v0", p_end=p_end, gamma=gamma)
    (w,) = best_fit(env.features, gamma * chain(env)[0] @ env.features[:, 0], np.ones(3))
    assert (w, w > 1) == (pytest.approx(gamma * (6 - 4 * p_end) / 5), grows)


def test_the_least_td_error_of_the_a_split_is_not_at_its_values():
    env = make("ASplit-v0")
    differences, rewards, shares = td_errors(env)
    truth, least = solve(env).values[:3], best_fit(differences, rewards, shares)
    assert_allclose([truth, least], [[1 / 2, 1, 0], [1 / 2, 3 / 4, 1 / 4]])
    errors = [shares @ (rewards - differences @ w) ** 2 for w in (truth, least)]
    assert errors == pytest.approx([1 / 8, 1 / 16])


def test_the_least_bellman_error_of_the_a_presplit_is_not_where_td_goes():
    env = make("APresplit-v0")
    assert_allclose(td_fixed_point(env, env.features, visits(env)), [1 / 2, 1, 0], atol=1e-12)
    assert_allclose(least_bellman_error(env, visits(env)), [1 / 2, 3 / 4, 1 / 4])
    assert_allclose(best_fit(*td_errors(env)), [1 / 2, 3 / 4, 1 / 4])


@pytest.mark.parametrize(("process", "truth", "error"), [(1, [1], 0), (2, [0, 2], 1)])
def test_the_value_errors_differ_at_the_same_best_weight(process, truth, error):
    env = make("UnlearnableValueError-v0", process=process)
    values, shares = solve(env).values, stationary(chain(env)[0])
    assert_allclose(values, truth)
    assert_allclose(best_fit(env.features, values, shares), [1])
    assert shares @ (values - 1) ** 2 == pytest.approx(error)


def test_the_bellman_errors_and_their_minimisers_differ():
    envs = [make("UnlearnableBellmanError-v0", process=i, gamma=0.9999) for i in (1, 2)]
    shares = [stationary(chain(env)[0]) for env in envs]
    assert_allclose(shares[1], 1 / 3)
    errors = [bellman_error(env, [0, 0], share) for env, share in zip(envs, shares, strict=True)]
    assert errors == pytest.approx([0, 2 / 3])
    first, second = map(least_bellman_error, envs, shares, strict=True)
    assert_allclose([first, second], [[0, 0], [-1 / 3, 1 / 6]], atol=1e-3)


@pytest.mark.parametrize("env_id", ["UnlearnableValueError-v0", "UnlearnableBellmanError-v0"])
def test_no_stream_of_data_tells_the_two_processes_apart(env_id):
    def streams(env, state, length):
        seen = tuple(env.features[state])
        if not length:
            yield (seen,), 1
            return
        for chance, landing, reward, _ in env.P[state][0]:
            for rest, later in streams(env, landing, length - 1):
                yield (seen, reward, *rest), chance * later

    laws = [{}, {}]
    for process, law in enumerate(laws, 1):
        env = make(env_id, process=process)
        for state in np.flatnonzero(env.initial_state_distrib):
            for stream, chance in streams(env, state, 6):
                law[stream] = law.get(stream, 0) + env.initial_state_distrib[state] * chance
    assert laws[0] == pytest.approx(laws[1])
