"""Misuse and bad luck end in a clear message, never in a wrong result or a hang."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, snapshot

from rl_agents import (
    Agent,
    EpsilonGreedy,
    Linear,
    MonteCarloControl,
    QLearning,
    Sarsa,
    TDPrediction,
    evaluate_policy,
    record_episodes,
)
from rl_agents.core.running import stuck

pytestmark = pytest.mark.usefixtures("in_python")

GO_ON, END = (0, -1.0, False, False), (0, -1.0, True, False)


class AskForMasks(Script):
    """Has masks as sb3-contrib wants them, and none in `info`."""

    def action_masks(self):
        assert not self.is_over
        return np.array([False, True, True])

    def reset(self, **arguments):
        self.is_over = False
        return super().reset(**arguments)

    def step(self, action):
        result = super().step(action)
        self.is_over = result[2]
        return result


def test_masks_that_are_only_in_a_method_bind_learning_evaluation_and_recording():
    env = gym.Wrapper(AskForMasks(GO_ON, GO_ON, END))
    agent = QLearning(env, epsilon=0.5, seed=0).learn(60)
    assert agent.predict(0, deterministic=True)[0] != 0
    evaluate_policy(QLearning(env), env, 2)
    (episode,) = record_episodes(None, env, seed=0)
    assert set(env.unwrapped.actions) == {1, 2}
    assert episode.action_masks[0].tolist() == [False, True, True]


def test_a_wrapper_or_a_subclass_can_add_masks_to_our_envs():
    class NeverUp:
        def action_masks(self):
            return np.arange(4) > 0

    class Wrapped(NeverUp, gym.Wrapper): ...

    class Derived(NeverUp, type(gym.make("SmallGrid-v0").unwrapped)): ...

    for env in (Wrapped(gym.make("SmallGrid-v0")), Derived()):
        values = QLearning(env, seed=0).learn(100).q_values
        assert values.any(axis=0).tolist() == [False, True, True, True]


def test_our_masks_bind_through_a_wrapper_that_drops_info():
    class Silent(gym.Wrapper):
        def step(self, action):
            return *self.env.step(action)[:4], {}

    agents = (QLearning(wrap(gym.make("Gambler-v0")), seed=0) for wrap in (Silent, gym.Wrapper))
    silent, plain = (snapshot(agent.learn(50)) for agent in agents)
    assert silent == plain


def test_masks_of_other_actions_than_the_agents_are_not_used():
    env = gym.Wrapper(AskForMasks(GO_ON))
    env.action_space = gym.spaces.Discrete(2)
    QLearning(env, epsilon=1, seed=0).learn(20)
    assert set(env.unwrapped.actions) == {0, 1}


def test_an_episode_that_is_stuck_is_truncated_alike_for_one_seed_and_many(monkeypatch):
    monkeypatch.setattr(stuck, "LONGEST_EPISODE", 30)
    monkeypatch.setattr(stuck, "_STEPS_PER_PAIR", 0)
    agent = Sarsa(Script(END, *[GO_ON] * 34), seed=0)
    with pytest.warns(UserWarning, match="3 of the episodes had not ended after 30 steps"):
        assert agent.learn(total_episodes=7).episode_lengths.tolist() == [1, *[30, 5] * 3]
    with pytest.warns(UserWarning, match="had not ended"):
        runs = Sarsa(Script(END, *[GO_ON] * 34)).learn_seeds([0], total_episodes=7)
    assert runs.weights[0].tolist() == agent.weights.tolist()
    assert Sarsa(Script(GO_ON)).learn(100, total_episodes=1).num_episodes == 0
    endless = Sarsa(Script(GO_ON))
    with pytest.raises(RuntimeError, match="3 episodes in a row"):
        endless.learn(total_episodes=1000)
    assert endless.num_timesteps == 90


def test_learn_seeds_warns_as_learn_does_though_only_an_early_run_gave_cause():
    env = Script(*[GO_ON] * 5, *[END] * 7)
    with pytest.warns(UserWarning, match="max_episode_steps=3") as caught:
        MonteCarloControl(env, max_episode_steps=3).learn_seeds([0, 1], 6)
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize("cls", [MonteCarloControl, Sarsa])
def test_one_rule_of_coverage_holds_for_as_long_as_the_agent_learns(cls):
    def make(**options):
        return cls(Script(GO_ON, END), **{"target_policy": [[0.2, 0.3, 0.5]] * 3} | options)

    agent = make(epsilon=Linear(0.5, 0, 10))
    with pytest.raises(ValueError, match="epsilon above 0"):
        agent.learn(11)
    agent.learn(8).epsilon = 0
    with pytest.raises(ValueError, match="epsilon above 0"):
        agent.learn(1)
    assert make(epsilon=Linear(0.5, 0, 10), target_policy=EpsilonGreedy(0)).learn(11).num_episodes
    lacking = {"target_policy": EpsilonGreedy(0), "behaviour_policy": [[0, 0.5, 0.5]] * 3}
    with pytest.raises(ValueError, match="action 0, which the behaviour policy never tries"):
        make(**lacking).learn(1)
    assert cls(AskForMasks(GO_ON, END), **lacking).learn(4).num_episodes == 2


def test_a_file_opens_without_the_env_that_excused_its_terminal_states(tmp_path):
    behaviour = [[1, 0], *[[0.5, 0.5]] * 19, [1, 0]]
    env = gym.make("RandomWalk19-v0", steered=True)
    agent = TDPrediction(env, target_policy=[[0.4, 0.6]] * 21, behaviour_policy=behaviour)
    agent.save(tmp_path / "agent")
    assert snapshot(Agent.load(tmp_path / "agent")) == snapshot(agent)


def test_an_assigned_flag_is_saved(tmp_path):
    agent = MonteCarloControl("SmallGrid-v0")
    agent.exploring_starts = True
    agent.save(tmp_path / "agent")
    assert Agent.load(tmp_path / "agent").reset_options == {"anywhere": True}
