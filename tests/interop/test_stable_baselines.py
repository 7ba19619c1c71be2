"""Our envs, agents and evaluation beside Stable-Baselines3's."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable import evaluation as masked_evaluation
from stable_baselines3 import DQN, PPO
from stable_baselines3.common import evaluation
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env

from rl_agents import ExpectedSarsa, QLearning, Sarsa, TileCoding, evaluate_policy
from rl_envs import CATALOG


def make(env_id):
    return gym.make(env_id, max_episode_steps=60)


def assert_both_judge_alike(model, env_id, theirs=evaluation.evaluate_policy):
    envs = make_vec_env(lambda: make(env_id), seed=3)
    expected = theirs(model, envs, 4, return_episode_rewards=True)
    ours = evaluate_policy(model, make(env_id), 4, return_episode_rewards=True, seed=3)
    np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("env_id", CATALOG)
def test_check_env_finds_no_fault(env_id):
    check_env(gym.make(env_id))


@pytest.mark.parametrize("agent_class", [QLearning, Sarsa, ExpectedSarsa])
def test_their_evaluation_takes_our_tables(agent_class):
    env_id = "WindyGridKingsStochastic-v0"
    assert_both_judge_alike(agent_class(make(env_id), seed=0).learn(100_000), env_id)


def test_their_evaluation_takes_our_features():
    env = gym.make("BookMountainCar-v0")
    agent = QLearning(env, features=TileCoding(env.observation_space), seed=0).learn(1000)
    assert_both_judge_alike(agent, "BookMountainCar-v0")


@pytest.mark.parametrize("env_id", ["CarRental-v0", "TicTacToe-v0"])
def test_their_masked_evaluation_takes_our_agents(env_id):
    agent = QLearning(make(env_id), seed=0).learn(5000)
    assert_both_judge_alike(agent, env_id, masked_evaluation.evaluate_policy)


def test_their_evaluation_gives_our_agents_a_batch():
    agent = QLearning(make("BookCliffWalking-v0"), learning_rate=0.5, seed=0).learn(50_000)
    envs = make_vec_env(lambda: make("BookCliffWalking-v0"), n_envs=3)
    assert evaluation.evaluate_policy(agent, envs) == (-13, 0)


@pytest.mark.parametrize("algorithm", [DQN, PPO])
@pytest.mark.parametrize("env_id", ["CarRental-v0", "BookMountainCar-v0"])
def test_our_evaluation_takes_their_agents(algorithm, env_id):
    assert_both_judge_alike(algorithm("MlpPolicy", make(env_id), seed=0), env_id)


@pytest.mark.parametrize("env_id", ["CarRental-v0", "TicTacToe-v0"])
def test_our_evaluation_gives_their_agents_the_masks(env_id):
    model = MaskablePPO("MlpPolicy", make(env_id), seed=0)
    assert_both_judge_alike(model, env_id, masked_evaluation.evaluate_policy)
