"""The step sizes, policies and bases that rules are made of."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot

from rl_agents import (
    UCB,
    ExpectedSarsa,
    FeatureMatrix,
    QLearning,
    SampleAverage,
    StateValueAgent,
    Unbiased,
    compiled,
    policy_value,
)
from rl_agents.core.bases.trajectory import WholeEpisodes


@pytest.mark.parametrize(
    ("rate", "steps"),
    [
        (SampleAverage(), [1, 1 / 2, 1 / 3]),
        (SampleAverage(0.5), [1, 2**-0.5, 3**-0.5]),
        (Unbiased(0.1), [1, 0.1 / 0.19, 0.1 / 0.271]),
    ],
)
def test_counted_step_sizes(rate, steps):
    agent, expected = QLearning(Script(), rate, initial_values=50), 50
    for reward, step in zip([3, 7, -2], steps, strict=True):
        agent.update(0, 1, reward, 0, True)
        agent.update(0, 2, 0, 0, True)
        expected += step * (reward - expected)
        assert agent.q_values[0, 1] == pytest.approx(expected)


def test_ucb_tries_everything_then_follows_its_bound():
    env = Script(*[(0, reward, False, False) for reward in np.sin(np.arange(100))])
    QLearning(env, SampleAverage(), gamma=0, behaviour_policy=UCB(0.7), seed=0).learn(100)
    actions, rewards = np.array(env.actions), np.sin(np.arange(100))
    assert sorted(actions[:3]) == [0, 1, 2]
    for t in range(3, 100):
        counts = np.bincount(actions[:t])
        means = np.bincount(actions[:t], rewards[:t]) / counts
        assert actions[t] == np.argmax(means + 0.7 * np.sqrt(np.log(t + 1) / counts))


def test_one_hot_features_equal_the_table():
    table = QLearning("WindyGrid-v0", seed=0).learn(3000)
    linear = QLearning("WindyGrid-v0", features=FeatureMatrix(np.eye(70)), seed=0).learn(3000)
    assert linear.weights.tolist() == table.weights.tolist()


@pytest.mark.parametrize("form", [list, lambda actions: actions.__getitem__])
def test_a_fixed_target_policy_is_evaluated_and_saved(form, tmp_path):
    env = gym.make("CarRental-v0", max_cars=2, max_move=1, gamma=0.5)
    actions = [1, 1, 0, 1, 1, 1, 2, 2, 1]
    agent = ExpectedSarsa(env, SampleAverage(0.8), 1.0, target_policy=form(actions), seed=0)
    agent.learn(10).save(tmp_path / "agent")
    values = ExpectedSarsa.load(tmp_path / "agent", env).learn(10**6).q_values[range(9), actions]
    np.testing.assert_allclose(values, policy_value(env, actions), rtol=0.02)


class LastReturn(WholeEpisodes, StateValueAgent):
    def __init__(self, env, **options):
        super().__init__(env, **options)
        self._keep_episodes(40)

    def _learn_episode(self, terminated):
        self.v.add(self.episode.state(0), self.episode.rewards[: self.episode.length].sum())


def test_an_endless_episode_is_learned_from_in_parts_and_resumes_from_a_file(tmp_path):
    def make():
        return LastReturn("BookMountainCar-v0", features=car_tiles(), seed=0)

    with pytest.warns(UserWarning, match="max_episode_steps=40"):
        whole = make().learn(100)
    assert whole.weights.sum() == -80 * 8
    part = make().learn(25)
    part.save(tmp_path / "agent")
    with pytest.warns(UserWarning, match="max_episode_steps=40"):
        assert snapshot(LastReturn.load(tmp_path / "agent", part.env).learn(75)) == snapshot(whole)
    with pytest.raises(ValueError, match="continuing"):
        LastReturn("CarRental-v0").learn(1)


def test_a_policy_over_a_box_is_asked_at_each_step():
    def with_the_motion(observation):
        return 2 if observation[1] >= 0 else 0

    agent = StateValueAgent(
        "BookMountainCar-v0", features=car_tiles(), target_policy=with_the_motion
    )
    assert agent.learn(total_episodes=2).episode_lengths.max() < 130


def test_a_behaviour_policy_must_cover_the_target():
    with pytest.raises(ValueError, match="state 2 the target policy may take action 1"):
        StateValueAgent(Script(), target_policy=[0, 0, 1], behaviour_policy=[0, 0, 0])


def test_a_users_compiled_rule_cannot_write_out_of_bounds():
    class Wild(QLearning):
        @compiled
        def _update(self, state, action, reward, next_state, terminated):
            self.q.add(10**9, action, 1.0)

    with pytest.raises(IndexError):
        Wild(Script()).update(0, 0, 0, 0, False)


@pytest.mark.parametrize("target", [None, np.full((441, 11), 1 / 11)])
def test_policy_value_judges_a_prediction_agents_target_policy(target):
    agent = StateValueAgent("CarRental-v0", target_policy=target)
    np.testing.assert_allclose(policy_value(agent.env, agent), policy_value(agent.env, target))
