"""The rules that every id of the catalog follows."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from envs.support import make, play
from gymnasium.envs.registration import load_env_creator
from gymnasium.spaces import Box
from gymnasium.utils.env_checker import check_env, data_equivalence

from rl_agents import QLearning, TileCoding
from rl_envs import CATALOG

pytestmark = pytest.mark.parametrize("env_id", CATALOG)

# Drawing is slow, so what only the scene can get wrong is checked on its first id.
SCENES = {load_env_creator(gym.spec(i).entry_point).scene: i for i in reversed(CATALOG)}


def test_gymnasium_finds_no_fault(env_id):
    env = gym.make(env_id).unwrapped
    check_env(env, skip_render_check=env_id not in ("WindyGrid-v0", "PoleBalancing-v0"))


def test_a_seed_fixes_the_run_whatever_came_before(env_id):
    fresh, used = gym.make(env_id), gym.make(env_id)
    used.reset(seed=1)
    play(used, 20)
    assert data_equivalence(fresh.reset(seed=7), used.reset(seed=np.int64(7)), exact=True)
    assert data_equivalence(play(fresh, 300), play(used, 300), exact=True)


def test_the_compiled_way_equals_the_standard_way(env_id):
    def run(env):
        # One rule and two kinds of value function, as each further kind compiles for seconds.
        space, features = env.observation_space, None
        if isinstance(space, Box):
            bounds = np.clip([space.low, space.high], -10, 10)
            features = TileCoding(Box(*bounds, dtype=space.dtype), n_tilings=2, n_tiles=2)
        agent = QLearning(
            env, learning_rate=0.01, epsilon=0.5, gamma=0.9, features=features, seed=0
        )
        agent.learn(1500)
        learned = agent.weights.tobytes(), agent.episode_returns, agent.episode_lengths
        left = env.unwrapped.bookmark(), env.np_random.bit_generator.state, play(env, 50)
        return agent.ran_compiled, (learned, left)

    was_compiled, fast = run(gym.make(env_id, max_episode_steps=170))
    assert was_compiled
    was_compiled, standard = run(gym.Wrapper(gym.make(env_id, max_episode_steps=170)))
    assert not was_compiled
    np.testing.assert_equal(fast, standard)


def test_steps_give_plain_types_within_the_spaces(env_id):
    env = make(env_id)
    env.reset(seed=0)
    for observation, *rest, _ in play(env, 300):
        assert observation in env.observation_space
        assert list(map(type, rest)) in ([], [float, bool, bool])
        assert not (env.continuing and rest and rest[1])


def test_actions_outside_the_space_are_refused_and_change_nothing(env_id):
    env = make(env_id)
    env.reset(seed=0)
    before = env.bookmark()
    for action in (-1, env.action_space.n, 10**30, 0.0, np.nan, "0", None, [0], np.zeros(1, int)):
        with pytest.raises(ValueError, match="outside the action space"):
            env.step(action)
    assert env.bookmark() == before


def test_any_kind_of_integer_is_an_action(env_id):
    env = make(env_id)
    results = []
    for kind in (int, np.int64, np.int32, np.uint8, np.array):
        env.reset(seed=0)
        results.append(env.step(kind(min(env.action_space.n - 1, 255))))
    assert all(data_equivalence(results[0], result, exact=True) for result in results)


def test_step_and_render_need_a_reset(env_id):
    env = make(env_id, render_mode="ansi")
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    with pytest.raises(gym.error.ResetNeeded):
        env.render()


def test_a_bad_start_is_refused_and_changes_nothing(env_id):
    env = make(env_id)
    env.reset(seed=0)
    before = env.bookmark()
    for state in (-1, 10**12, "nowhere", None, (np.nan, np.nan), (10**9, 10**9)):
        with pytest.raises((TypeError, ValueError), match=r"[sS]tate"):
            env.reset(options={"state": state})
    assert env.bookmark() == before


@pytest.mark.parametrize(
    "kwargs", [{"gamma": 1.5}, {"gamma": np.nan}, {"render_mode": "svg"}, {"colour": 1}], ids=str
)
def test_bad_shared_arguments_are_named(env_id, kwargs):
    creator = load_env_creator(gym.spec(env_id).entry_point)
    with pytest.raises((TypeError, ValueError), match=next(iter(kwargs))):
        creator(**gym.spec(env_id).kwargs | kwargs)


def test_a_copy_made_mid_episode_is_identical_and_independent(env_id, monkeypatch):
    # A second pane collects garbage to find dropped envs, which is slow in a long test run.
    monkeypatch.setattr("gc.collect", lambda: 0)
    modes = [None, "ansi"] + ["rgb_array"] * (env_id in SCENES.values())
    for mode in modes + ["human"] * (env_id == "WindyGrid-v0"):
        env = make(env_id, render_mode=mode)
        env.reset(seed=0)
        play(env, 3)
        frame = env.render() if mode else None
        twins = copy.copy(env), copy.deepcopy(env), pickle.loads(pickle.dumps(env))
        ahead = play(env, 5 if mode else 100)
        for twin in twins:
            assert not mode or np.array_equal(twin.render(), frame)
            assert data_equivalence(play(twin, 5 if mode else 100), ahead, exact=True)
            twin.close()
        env.close()


def test_pictures_are_new_arrays_of_one_even_size(env_id):
    env = make(env_id, render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    kept = first.copy()
    env.step(0)
    second = env.render()
    assert (first.dtype, first.shape[2], first.shape) == (np.uint8, 3, second.shape)
    assert first.shape[0] % 2 == first.shape[1] % 2 == 0
    assert np.array_equal(first, kept)
    assert not np.array_equal(first, second)
    first[:] = 0
    env.reset(seed=0)
    assert np.array_equal(env.render(), kept)


def test_text_ends_with_the_caption(env_id):
    env = make(env_id, render_mode="ansi")
    env.reset(seed=0)
    reward = env.step(0)[1]
    *scene, caption = env.render().splitlines()
    assert scene
    assert caption.startswith(f"step 1   action {env.action_names[0]}   reward ")
    assert float(caption.split()[-1]) == pytest.approx(reward, rel=1e-3)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_rendering_leaves_a_long_run_as_it_was(env_id, mode):
    plain, shown = make(env_id), make(env_id, render_mode=mode)
    plain.reset(seed=0)
    shown.reset(seed=0)
    for seed in range(3):  # which is past the length of a trail
        assert data_equivalence(play(plain, 190, seed), play(shown, 190, seed), exact=True)
        shown.render()
