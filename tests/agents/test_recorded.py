"""Recording episodes, and learning from them."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot

from rl_agents import Episode, QLearning, Sarsa, StateValueAgent, record_episodes

GOOD = Episode([0, 1, 2], [1, 2], [0.0, 1.0])


def test_sarsa_learns_from_the_recorded_next_action():
    agent = Sarsa(Script(), 1.0, gamma=0.5, initial_values=np.arange(9.0).reshape(3, 3))
    agent.learn_from(Episode([0, 1, 2], [1, 0], [10, 20]))
    assert (agent.q_values[0, 1], agent.q_values[1, 0]) == (10 + 0.5 * 3, 20)
    assert (agent.num_timesteps, agent.episode_returns.tolist()) == (2, [30])


@pytest.mark.parametrize(
    ("ending", "target"),
    [
        ({}, -1),
        ({"terminated": False}, 8),
        ({"terminated": False, "action_masks": [None, [1, 1, 0]]}, 3.5),
        ({"action_masks": [[1, 1, 1], [0, 0, 0]]}, -1),
    ],
)
def test_the_end_of_an_episode_and_its_mask_bind_the_target(ending, target):
    agent = QLearning(Script(), 1.0, gamma=0.9, initial_values=[[0, 0, 0], [1, 5, 10], [0, 0, 0]])
    assert agent.learn_from([Episode([0, 1], [0], [-1], **ending)]).q_values[0, 0] == target


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Episode([0, 3], [0], [0]), "observation"),
        (Episode([0, 0.5], [0], [0]), "observation"),
        (Episode([0, 1], [3], [0]), "action 3"),
        (Episode([0, 1], [0], [np.nan]), "reward"),
        (Episode([0], [0], [0]), "one more observation"),
        (Episode([0], [], []), "at least one action"),
        (Episode([0, 1], [0], [0], "no"), "terminated"),
        (Episode([0, 1], [0], [0], action_masks=[[1, 1, 1]]), "1 masks"),
        (Episode([0, 1], [0], [0], False, [[1, 1, 1], [0, 0, 0]]), "allows no action"),
        (([0, 1], [0], [0]), "an Episode"),
    ],
)
def test_nothing_is_learned_unless_every_episode_is_sound(bad, cause):
    agent = QLearning(Script((1, 1, False, False)), seed=0).learn(3)
    before = snapshot(agent)
    with pytest.raises((TypeError, ValueError), match=f"episode 1: .*{cause}"):
        agent.learn_from(iter([GOOD, bad]))
    assert snapshot(agent) == before


def test_an_action_that_the_behaviour_policy_never_takes_is_refused():
    agent = StateValueAgent(Script(), target_policy=[1, 1, 1])
    with pytest.raises(ValueError, match="step 1 takes action 2"):
        agent.learn_from(GOOD)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [("CarRental-v0", {}), ("Blackjack-v1", {}), ("BookMountainCar-v0", {"features": car_tiles()})],
)
def test_learning_from_episodes_equals_updating_step_by_step(env_id, options):
    episodes = record_episodes(None, env_id, 300, max_episode_steps=12, seed=0)
    stepwise, at_once = (QLearning(env_id, seed=0, **options) for _ in range(2))
    for episode in episodes:
        masks = episode.action_masks or [None] * (len(episode) + 1)
        for t, action in enumerate(episode.actions):
            is_last = t + 1 == len(episode)
            stepwise.update(
                *(episode.observations[t], action, episode.rewards[t], episode.observations[t + 1]),
                *(is_last and episode.terminated, is_last),
                action_mask=masks[t],
                next_action_mask=masks[t + 1],
            )
            assert masks[t] is None or masks[t][action]
    assert snapshot(at_once.learn_from(episodes)) == snapshot(stepwise)
    assert at_once.num_episodes == 300


def test_an_update_that_ends_episodes_early_misses_no_step():
    class Myopic(QLearning):
        def update(self, observation, action, reward, next_observation, *ending):
            super().update(observation, action, reward, next_observation, True)

    agent = Myopic(Script(), 1.0, initial_values=5).learn_from([GOOD, GOOD])
    assert (agent.q_values[0, 1], agent.q_values[1, 2], agent.num_timesteps) == (0, 1, 4)


def test_any_form_of_policy_is_recorded():
    env = gym.make("BookCliffWalking-v0")
    agent = QLearning(env, 0.5, seed=0).learn(total_episodes=500)
    actions = agent.predict(np.arange(48), deterministic=True)[0]
    for policy in (agent, actions, np.eye(4)[actions], actions.__getitem__):
        (episode,) = record_episodes(policy, env)
        assert (episode.rewards, episode.terminated) == ([-1] * 13, True)
        assert (episode.observations[0], episode.observations[-1]) == (36, 47)
    (drive,) = record_episodes(lambda seen: 2 * (seen[1] >= 0), "BookMountainCar-v0", seed=0)
    assert drive.terminated
    (swing,) = record_episodes(lambda seen: -seen[2:] / 4, "Pendulum-v1", seed=0)
    assert (len(swing), swing.terminated) == (200, False)


def test_probabilities_are_sampled_from_the_seed():
    env, policy = Script((0, 0, False, False)), [[0.2, 0.8, 0]] * 3
    runs = [record_episodes(policy, env, max_episode_steps=2000, seed=s)[0] for s in (1, 1, 2)]
    assert runs[0].actions == runs[1].actions != runs[2].actions
    assert np.mean(runs[0].actions) == pytest.approx(0.8, abs=0.04)


def test_an_endless_episode_is_cut_off_with_a_warning():
    with pytest.warns(UserWarning, match="1 of 1 episodes were cut off"):
        (episode,) = record_episodes([0] * 48, "BookCliffWalking-v0")
    assert (len(episode), episode.terminated) == (10_000, False)
