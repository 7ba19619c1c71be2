"""The bandit methods of chapter 2."""

import math

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script

from rl_agents import UCB, Bandit, FeatureMatrix, GradientBandit, Unbiased, policy_value


@pytest.mark.parametrize(
    ("rate", "expected"), [(None, 3), (0.5, 0.25 * 5 + 0.25 * 2 + 0.5 * 4), (Unbiased(0.5), 10 / 3)]
)
def test_an_estimate_ignores_what_comes_next(rate, expected):
    agent = Bandit(Script(), rate, initial_values=5)
    for reward in (2, 4):
        agent.update(0, 1, reward, 1, False)
    np.testing.assert_allclose(agent.q_values, [[5, expected, 5], [5, 5, 5], [5, 5, 5]])


def test_the_gradient_update_by_hand():
    agent = GradientBandit(Script(), 3.0)
    agent.update(0, 0, 4, 0, False)
    assert not agent.weights.any()
    agent.update(0, 1, 5, 0, False)
    np.testing.assert_allclose(agent.weights[0], [-1, 2, -1])
    pi = np.exp([-1, 2, -1]) / (2 / math.e + math.e**2)
    np.testing.assert_allclose(agent.policy_probabilities(0), pi)
    agent.act(1)
    agent.update(0, 2, 0, 0, False)
    np.testing.assert_allclose(agent.weights[0], [-1, 2, -1] + 3 * -4.5 * (np.eye(3)[2] - pi))
    assert agent.baselines.tolist() == [3, 0, 0]


def test_the_gradient_without_a_baseline_and_with_a_mask():
    agent = GradientBandit(Script(), 0.5, baseline=False)
    agent.update(0, 1, 4, 1, False, action_mask=[0, 1, 1])
    assert agent.weights[0].tolist() == [0, 1, -1]
    assert agent.policy_probabilities([1], [[1, 0, 1]]).tolist() == [[0.5, 0, 0.5]]


def test_a_baseline_can_forget():
    agent = GradientBandit(Script(), average_reward_rate=0.25)
    for reward in (8, 0):
        agent.update(0, 0, reward, 0, False)
    assert agent.baselines[0] == 6
    with pytest.raises(ValueError, match="average_reward_rate"):
        GradientBandit(Script(), baseline=False, average_reward_rate=0.25)


def test_the_softmax_is_sampled_and_never_overflows():
    preferences = 5000 + np.log([[0.2, 0.3, 0.5]] * 3)
    actions, _ = GradientBandit(Script(), initial_values=preferences, seed=0).predict([0] * 20_000)
    np.testing.assert_allclose(np.bincount(actions) / 20_000, [0.2, 0.3, 0.5], atol=0.015)


@pytest.mark.parametrize(
    ("agent", "options", "peak"),
    [
        (Bandit, {"epsilon": 1 / 16}, 1.32),
        (GradientBandit, {"learning_rate": 1 / 4}, 1.38),
        (Bandit, {"learning_rate": 0.1, "epsilon": 0, "initial_values": 1}, 1.44),
        (Bandit, {"behaviour_policy": UCB(1)}, 1.47),
    ],
)
@pytest.mark.slow
def test_the_peaks_of_figure_2_6(agent, options, peak):
    runs = agent("TenArmedBandit-v0", **options).learn_seeds(range(4000), 1000)
    assert runs.total_rewards.mean() / 1000 == pytest.approx(peak, abs=0.04)


@pytest.mark.parametrize("features", [None, FeatureMatrix(np.eye(2))])
@pytest.mark.slow
def test_each_context_gets_its_own_values(features):
    rate = features and 0.002
    runs = Bandit("AssociativeBandit-v0", rate, 0.5, features=features).learn_seeds(range(5), 10**5)
    np.testing.assert_allclose(runs.weights, [[[0.1, 0.2], [0.9, 0.8]]] * 5, atol=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_finds_each_contexts_best_arm(seed):
    agent = GradientBandit("AssociativeBandit-v0", seed=seed).learn(50_000)
    np.testing.assert_allclose(agent.policy_probabilities([0, 1]), [[0, 1], [1, 0]], atol=0.02)


def test_policy_value_judges_the_probabilities():
    env = gym.make("SmallGrid-v0")
    assert policy_value(env, GradientBandit(env))[1] == pytest.approx(-14)
