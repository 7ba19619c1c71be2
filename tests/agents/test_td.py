"""One-step TD control against hand-computed updates, identities and exact answers."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot

from rl_agents import (
    EpsilonGreedy,
    ExpectedSarsa,
    Exponential,
    QLearning,
    Sarsa,
    policy_value,
    solve,
)

AGENTS = [QLearning, Sarsa, ExpectedSarsa]
VALUES = [[2.0, 0, 0], [10, 4, 1], [0, 0, 0]]


def learner(agent, **options):
    return agent(Script(), 0.5, gamma=0.9, initial_values=VALUES, seed=0, **options)


@pytest.mark.parametrize(
    ("agent", "mask", "next_value"),
    [
        (QLearning, None, 10),
        (QLearning, [0, 1, 1], 4),
        (Sarsa, None, 1),
        (ExpectedSarsa, None, 0.8 * 10 + 0.1 * 4 + 0.1 * 1),
        (ExpectedSarsa, [0, 1, 1], 0.85 * 4 + 0.15 * 1),
    ],
)
def test_one_update_by_hand(agent, mask, next_value):
    agent = learner(agent, epsilon=0.3)
    agent.update(0, 0, -1, 1, False, next_action_mask=mask, next_action=2)
    expected = np.array(VALUES)
    expected[0, 0] = 2 + 0.5 * (-1 + 0.9 * next_value - 2)
    np.testing.assert_allclose(agent.q_values, expected)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    ("terminated", "truncated", "target"), [(False, True, 8), (True, False, -1), (True, True, -1)]
)
def test_truncation_bootstraps_and_termination_does_not(agent, terminated, truncated, target):
    env = Script((1, -1, terminated, truncated))
    agent = agent(env, 1.0, gamma=0.9, initial_values=10, seed=0).learn(1)
    assert agent.q_values[0, env.actions[0]] == pytest.approx(target)
    assert agent.num_episodes == 1


def test_sarsa_takes_the_action_that_it_learned_from():
    for seed in range(20):
        agent = Sarsa(Script(), 1.0, 1.0, gamma=1, initial_values=VALUES, seed=seed)
        agent.update(0, 1, 0, 1, False)
        assert agent.q_values[0, 1] == VALUES[1][agent.act(1)]


def test_sarsa_chooses_before_it_updates_and_q_learning_after():
    def second_action(agent):
        env = Script((0, -100, False, False))
        agent(env, 1.0, 0.0, initial_values=[[1, 0, -1]] * 3, seed=0).learn(2)
        return env.actions[1]

    assert (second_action(Sarsa), second_action(QLearning)) == (0, 1)


@pytest.mark.parametrize(
    ("values", "mask", "epsilon", "probabilities"),
    [
        ([1, 0, 1], None, 0.0, [0.5, 0, 0.5]),
        ([2, 1, 1], [0, 1, 1], 0.1, [0, 0.5, 0.5]),
        ([0, 5, 0], None, 0.3, [0.1, 0.8, 0.1]),
        ([0, 5, 9], [1, 1, 0], 0.3, [0.15, 0.85, 0]),
    ],
)
def test_epsilon_greedy_probabilities(values, mask, epsilon, probabilities):
    agent = QLearning(Script(), epsilon=epsilon, initial_values=[values] * 3, seed=0)
    counts = np.bincount([agent.act(0, mask) for _ in range(20_000)], minlength=3)
    np.testing.assert_allclose(counts / 20_000, probabilities, atol=0.016)  # 4.5 deviations
    assert (counts == 0).tolist() == [p == 0 for p in probabilities]


def test_expected_sarsa_with_a_greedy_target_is_q_learning():
    env = "WindyGridKingsStochastic-v0"
    expected = ExpectedSarsa(env, 0.5, target_policy=EpsilonGreedy(0), seed=4).learn(20_000)
    assert snapshot(expected) == snapshot(QLearning(env, 0.5, seed=4).learn(20_000))


def test_one_linear_update_by_hand():
    tiles, here, there = car_tiles(), (-0.5, 0.0), (-0.45, 0.004)
    weights = np.random.default_rng(0).normal(size=(tiles.n_features, 3))
    agent = Sarsa("BookMountainCar-v0", 0.05, features=tiles, initial_values=weights)
    agent.update(here, 2, -1, there, False, next_action=0)
    error = -1 + weights[tiles(there), 0].sum() - weights[tiles(here), 2].sum()
    weights[tiles(here), 2] += 0.05 * error
    np.testing.assert_allclose(agent.weights, weights)
    np.testing.assert_allclose(agent.action_values(here), weights[tiles(here)].sum(axis=0))


def test_cliff_walking_matches_example_6_6():
    def late_return(agent):
        runs = agent("BookCliffWalking-v0", 0.5).learn_seeds(range(200), total_episodes=500)
        return np.mean(runs.episode_returns, axis=0)[-100:].mean()

    assert -54 < late_return(QLearning) < -46
    assert -30 < late_return(Sarsa) < -23
    assert -22 < late_return(ExpectedSarsa) < -20


@pytest.mark.parametrize("seed", range(3))
def test_q_learning_approaches_the_exact_action_values(seed):
    env = gym.make("CarRental-v0", max_cars=3, max_move=2)
    rate = Exponential(0.2, 0.0002, 3_000_000)
    agent, best = QLearning(env, rate, 1.0, seed=seed).learn(3_000_000), solve(env)
    legal = env.unwrapped.model.legal
    np.testing.assert_allclose(agent.q_values[legal], best.q_values[legal], rtol=0.01)
    np.testing.assert_allclose(policy_value(env, agent), best.values, rtol=0.01)


def test_mountain_car_matches_figure_10_2():
    agent = Sarsa("BookMountainCar-v0", 0.5 / 8, 0.0, features=car_tiles(), seed=0)
    lengths = np.mean(agent.learn_seeds(range(20), total_episodes=500).episode_lengths, axis=0)
    assert lengths[0] > 1000
    assert 110 < lengths[-100:].mean() < 125


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_drives_gymnasiums_own_car(agent):
    env = gym.make("MountainCar-v0", max_episode_steps=2000)
    agent = agent(env, 0.05, 0.0, features=car_tiles(), gamma=1, seed=0).learn(total_episodes=60)
    assert agent.episode_lengths[-10:].mean() < 250
