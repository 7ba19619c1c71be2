"""SMDP and intra-option learning."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script

from rl_agents import (
    Episode,
    Option,
    OptionLearning,
    QLearning,
    SampleAverage,
    record_episodes,
    solve,
)


def rooms():
    env = gym.make("FourRooms-v0", random_start=True)
    hallways = env.unwrapped.hallways
    in_a_room = [cell not in hallways for cell in env.unwrapped.states]
    ways = [solve(gym.make("FourRooms-v0", goal=hallway)).policy for hallway in hallways]
    return env, [0, 1, 2, 3, *(Option(way, in_a_room) for way in ways)]


@pytest.mark.parametrize(
    ("last", "later"),
    [((2, 4.0, True, False), 0), ((2, 4.0, False, False), 16), ((1, 4.0, False, True), 8)],
)
def test_an_option_is_updated_when_it_ends_or_is_cut_short(last, later):
    agent = OptionLearning(
        Script((1, 2.0, False, False), last),
        0.5,
        options=[Option(0, [1, 1, 0])],
        intra_option=False,
        gamma=0.5,
        initial_values=[[0], [8], [16]],
    )
    assert agent.learn(2).q_values[:, 0].tolist() == [0.5 * (2 + 0.5 * 4 + 0.25 * later), 8, 16]


def test_one_step_teaches_every_option_that_would_have_taken_it():
    options = [0, 1, Option(0, 0.25), Option(np.full((3, 3), 1 / 3), 1)]
    values = [[0, 0, 0, 0], [8, 0, 4, 0], [0, 0, 0, 0]]
    agent = OptionLearning(Script(), 0.5, options=options, gamma=0.5, initial_values=values)
    agent.update(0, 0, 1.0, 1, False)
    assert agent.q_values[0].tolist() == [2.5, 0, 0.5 * (1 + 0.5 * (0.25 * 4 + 0.75 * 8)), 0]


def test_with_single_actions_it_is_q_learning():
    env = gym.make("FourRooms-v0")
    episodes = record_episodes(None, env, 5, seed=0)
    ours = OptionLearning(env, options=range(4)).learn_from(episodes).q_values
    assert ours.tobytes() == QLearning(env).learn_from(episodes).q_values.tobytes()


@pytest.mark.parametrize(("intra_option", "n_steps"), [(True, 10_000_000), (False, 40_000_000)])
@pytest.mark.slow
def test_the_exact_option_values_are_reached(intra_option, n_steps):
    env, options = rooms()
    options.append(Option(np.full((env.observation_space.n, 4), 0.25), 0.5))
    exact, live = solve(env, options=options).q_values, ~env.unwrapped.model.terminal
    for seed in range(2):
        agent = OptionLearning(
            env, SampleAverage(0.7), 1.0, options=options, intra_option=intra_option, seed=seed
        )
        errors = abs(agent.learn(n_steps).q_values - exact)[live]
        assert errors.mean() < 0.01
        assert errors.max() < 0.1


def test_options_shorten_the_first_episodes():
    env, options = rooms()
    agents = OptionLearning(env, options=options), QLearning(env)
    ours, plain = (a.learn_seeds(range(30), total_episodes=20).num_timesteps.mean() for a in agents)
    assert ours < plain / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "list of options"),
        ([7], "neither an action"),
        (["up"], "an Option or an action"),
        ([Option(0, initiation=[1, 0, 1])], "start in state 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        OptionLearning(Script(), options=options)


def test_smdp_learning_refuses_recorded_episodes():
    agent = OptionLearning(Script(), options=[0], intra_option=False)
    with pytest.raises(ValueError, match="which options ran"):
        agent.learn_from(Episode([0, 1], [0], [1.0]))
