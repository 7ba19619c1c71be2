import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script

from rl_agents import evaluate_policy, solve


class Fixed:
    def __init__(self, actions):
        self.actions = actions

    def predict(self, observation, deterministic=False):
        return np.array(self.actions[observation]), None


def test_mean_deviation_and_lists():
    steps = [(0, 1, False, False), (0, 2, True, False), (0, 7, False, True)]
    assert evaluate_policy(Fixed([0]), Script(*steps), 2) == (5, 2)
    lists = evaluate_policy(Fixed([0]), Script(*steps), 2, return_episode_rewards=True)
    assert lists == ([3, 7], [2, 1])


def test_nothing_is_reseeded_unless_asked():
    env = Script((0, 0, True, False))
    evaluate_policy(Fixed([0]), env, 2)
    evaluate_policy(Fixed([0]), env, 2, seed=4)
    assert env.seeds == [None, None, 4, None]


def test_the_optimal_policy_earns_its_value():
    env = gym.make("CliffWalking-v1")
    assert evaluate_policy(Fixed(solve(env, gamma=1).policy), env, 2) == (-13, 0)


def test_an_endless_episode_is_cut_off_with_a_warning():
    with pytest.warns(UserWarning, match="2 of 2 episodes were cut off after 10,000 steps"):
        assert evaluate_policy(Fixed([0] * 70), "WindyGrid-v0", 2) == (-10_000, 0)


def test_the_keywords_of_stable_baselines(recwarn):
    env, frames = Script((0, 1, False, False)), []
    env.render = lambda: frames.append(len(env.actions))
    options = {"max_episode_steps": 3, "warn": False}
    assert evaluate_policy(Fixed([0]), env, 1, render=True, reward_threshold=2, **options) == (3, 0)
    assert (frames, len(recwarn)) == ([1, 2, 3], 0)
    with pytest.raises(AssertionError, match="3, is not above 3"):
        evaluate_policy(Fixed([0]), env, 1, reward_threshold=3, **options)
