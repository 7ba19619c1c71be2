"""Overlays are read back from the pixels and from the text."""

import gymnasium as gym
import numpy as np
import pytest

from rl_agents import QLearning, solve
from rl_envs import CATALOG, Overlay, draw

LINE = {"layout": ["S . . G"], "render_mode": "ansi"}


def pixels(env, **arrays):
    return np.asarray(draw(env, Overlay(**arrays))).astype(int)


def changed_box(before, after):
    """The middle of the pixels that differ, as (x, y), and their extent."""
    places = np.argwhere((before != after).any(axis=2))[:, ::-1]
    return places.mean(axis=0), np.ptp(places, axis=0)


@pytest.mark.parametrize("env_id", CATALOG)
def test_every_problem_shows_its_layers_or_says_that_it_cannot(env_id):
    env, rng = gym.make(env_id, render_mode="rgb_array"), np.random.default_rng(0)
    env.reset(seed=0)
    space, n_actions = env.observation_space, env.action_space.n
    if space.shape and env_id not in ("BookMountainCar-v0", "PuddleWorld-v0"):
        with pytest.raises(ValueError, match="takes no overlay"):
            env.unwrapped.overlay = Overlay(values=[0])
        return
    states = (6, 5) if space.shape else (space.n,)
    frames = []
    for _ in range(2):
        q_values, amounts = rng.normal(size=(*states, n_actions)), rng.random(states)
        env.unwrapped.overlay = Overlay(q_values=q_values, traces=amounts, visits=9 * amounts)
        frames.append(env.render())
    assert frames[0].shape == frames[1].shape
    assert (frames[0] != frames[1]).any()


def test_text_shows_values_and_every_tied_arrow():
    env = gym.make("SmallGrid-v0", render_mode="ansi")
    env.reset(seed=0)
    env.unwrapped.overlay = Overlay(q_values=solve(env).q_values)
    rows = [line.split() for line in env.render().splitlines()]
    assert ["-2", "-3", "-2", "-1"] in rows  # Figure 4.1's last policy, and its values
    assert ["↑", "↑←", "↑→↓←", "↓"] in rows


def test_an_arrow_is_drawn_in_its_own_cell_on_its_own_side():
    env = gym.make("WindyGrid-v0")
    none = np.zeros((70, 4), bool)
    middles = {}
    for state, action in [(11, 0), (11, 1), (11, 2), (11, 3), (12, 0), (21, 0)]:
        policy = none.copy()
        policy[state, action] = True
        middles[state, action], extent = changed_box(
            pixels(env, policy=none), pixels(env, policy=policy)
        )
        assert extent.max() < 50
    up, right, down, left = (middles[11, action] for action in range(4))
    assert up[1] < min(left[1], right[1]) <= max(left[1], right[1]) < down[1]
    assert left[0] < min(up[0], down[0]) <= max(up[0], down[0]) < right[0]
    across, below = middles[12, 0] - up, middles[21, 0] - up
    np.testing.assert_allclose([across[1], below[0], across[0]], [0, 0, below[1]], atol=1)
    assert across[0] > 50


@pytest.mark.parametrize(
    ("env_id", "shape"), [("WindyGrid-v0", (7, 10)), ("CarRental-v0", (21, 21))]
)
def test_the_forms_of_one_answer_give_one_picture(env_id, shape):
    env = gym.make(env_id)
    best = solve(env)
    expected = pixels(env, values=best.values, policy=best.policy)
    as_flags = np.eye(env.action_space.n, dtype=bool)[best.policy]
    assert np.array_equal(pixels(env, values=best.values.tolist(), policy=as_flags), expected)
    as_map = {"values": best.values.reshape(shape), "policy": best.policy.reshape(shape)}
    assert np.array_equal(pixels(env, **as_map), expected)


def test_a_terminal_states_entry_is_ignored_and_odd_numbers_are_drawn():
    env = gym.make("GridWorld-v0", **LINE)
    assert np.array_equal(pixels(env, values=[1, 2, 3, 0]), pixels(env, values=[1, 2, 3, 1e9]))
    odd = [pixels(env, values=[x, 2, 3, 0]).tobytes() for x in (1, np.nan, np.inf, -np.inf, 1e308)]
    assert len(set(odd)) == len(odd)


def test_arrays_are_read_when_drawn_and_none_takes_them_off():
    env = gym.make("WindyGrid-v0", render_mode="rgb_array")
    env.reset(seed=0)
    plain, values = env.render(), np.arange(70.0)
    env.unwrapped.overlay = Overlay(values=values)
    first = env.render()
    values[:] = values[::-1].copy()
    assert np.array_equal(env.render(), pixels(env, values=np.arange(70.0)[::-1]))
    assert (env.render() != first).any()
    env.unwrapped.overlay = None
    assert np.array_equal(env.render(), plain)


def test_drawing_leaves_the_env_as_it_was():
    env = gym.make("BookBlackjack-v0")
    draw(env)
    with pytest.raises(gym.error.ResetNeeded):
        env.unwrapped.step(0)
    env.reset(seed=0)
    before = env.unwrapped.bookmark(), env.np_random.bit_generator.state
    draw(env, episode=False)
    assert (env.unwrapped.bookmark(), env.np_random.bit_generator.state) == before


def test_visits_are_counted_alike_both_ways():
    counts = []
    for wrap in (lambda env: env, gym.Wrapper):
        env = gym.make("WindyGrid-v0", render_mode="ansi")
        counts.append(env.unwrapped.count_visits())
        agent = QLearning(wrap(env), seed=0).learn(total_episodes=3)
    assert np.array_equal(*counts)
    assert (counts[0].sum(), counts[0][37]) == (agent.num_timesteps + 3, 3)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"values": [1, 2]}, r"values must have the shape \(4,\) or \(1, 4\), not \(2,\)"),
        ({"q_values": np.zeros((4, 3))}, "4 states and 4 actions"),
        ({"policy": [0, 7, 0, 0]}, r"from 0 to 3, but has 7 in state \(0, 1\)"),
        ({"policy": np.full((4, 4), -1.0)}, "probabilities from 0 to 1"),
        ({"visits": [0, -1, 0, 0]}, "cannot be negative"),
        ({"values": ["a"] * 4}, "only numbers"),
        ({"values": [[1], [1, 2]]}, "different lengths"),
        ({"traces": 3}, "an array or a list"),
    ],
)
def test_a_misfit_is_refused_when_it_is_set(arrays, message):
    env = gym.make("GridWorld-v0", **LINE).unwrapped
    with pytest.raises((TypeError, ValueError), match=message):
        env.overlay = Overlay(**arrays)
    assert env.overlay is None
