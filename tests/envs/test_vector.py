"""The native vector env gives what Gymnasium's SyncVectorEnv gives, bit for bit."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import TransformReward
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from rl_envs import CATALOG, FiniteEnv, vectorize

N = 3
KINDS = ["Gambler-v0", "PoleBalancing-v0", "TrialConditioning-v0"]  # masks, a Box, and info


def pair(env_id, mode=AutoresetMode.NEXT_STEP, **kwargs):
    native = gym.make_vec(env_id, N, autoreset_mode=mode, **kwargs)
    assert not isinstance(native, SyncVectorEnv)
    return native, gym.make_vec(env_id, N, "sync", {"autoreset_mode": mode}, **kwargs)


def run(envs, n_steps, seed=0):
    """Take random actions, and return all that the envs said."""
    said, rng = [], np.random.default_rng(seed)
    for actions in rng.integers(envs.single_action_space.n, size=(n_steps, envs.num_envs)):
        said.append(envs.step(actions))
        ended = said[-1][2] | said[-1][3]
        if envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED and ended.any():
            said.append(envs.reset(options={"reset_mask": ended}))
    return said


def assert_same(native, sync, use):
    assert data_equivalence(use(native), use(sync), exact=True)


@pytest.mark.parametrize("env_id", CATALOG)
def test_every_id_equals_single_envs(env_id):
    native, sync = pair(env_id, max_episode_steps=40)
    assert native.observation_space == sync.observation_space
    assert native.action_space == sync.action_space
    for seed in (5, None, [9, None, 5]):
        assert_same(native, sync, lambda envs, s=seed: [envs.reset(seed=s), *run(envs, 60)])
    assert np.array_equal(native.action_masks(), sync.call("action_masks"))
    assert EnvSpec.from_json(gym.spec(env_id).to_json()).vector_entry_point


@pytest.mark.parametrize("env_id", KINDS)
@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.DISABLED])
@pytest.mark.parametrize("limit", [1, 12, None])
def test_the_other_autoreset_modes(env_id, mode, limit):
    native, sync = pair(env_id, mode, max_episode_steps=limit)
    assert_same(native, sync, lambda envs: [envs.reset(seed=1), *run(envs, 80)])


def test_an_ids_own_time_limit_holds_unless_lifted():
    limits = [{}, *({"max_episode_steps": limit} for limit in (None, 2, -1))]
    for kwargs, cut in zip(limits, (True, True, False, False), strict=True):
        envs = gym.make_vec("WTo2W-v0", 2, **kwargs)
        envs.reset(seed=0)
        assert envs.step([0, 0])[3].tolist() == [cut] * 2


def test_what_lasts_is_kept_for_each_copy():
    native, sync = pair("BlockingMaze-v0", max_episode_steps=300)
    assert_same(native, sync, lambda envs: [envs.reset(seed=0), *run(envs, 2500)])
    native, sync = pair("TenArmedBandit-v0")
    assert_same(native, sync, lambda envs: [envs.reset(seed=0), envs.get_attr("arm_values")])
    assert native.np_random_seed == (0, 1, 2)


def test_unseeded_copies_differ_even_from_a_seeded_env():
    env = gym.make("TenArmedBandit-v0")
    env.reset(seed=0)
    before = env.unwrapped.bookmark()
    for envs in (vectorize(env, N), vectorize(gym.Wrapper(env), N)):
        envs.reset()
        assert len(np.unique(envs.get_attr("arm_values"))) == 10 * N
    assert env.unwrapped.bookmark() == before


def test_some_copies_can_be_reset_to_a_chosen_state():
    def use(envs):
        envs.reset(seed=0)
        options = {"state": 30, "reset_mask": np.array([True, False, True])}
        return [*run(envs, 1), envs.reset(seed=7, options=options), *run(envs, 20)]

    assert_same(*pair("Gambler-v0"), use)


@pytest.mark.parametrize("env_id", ["BookCliffWalking-v0", "Gambler-v0"])
def test_copies_start_anywhere_as_single_envs_do(env_id):
    def use(envs):
        return [envs.reset(seed=seed, options={"anywhere": True}) for seed in (0, *[None] * 9)]

    assert_same(*pair(env_id), use)


@pytest.mark.parametrize("seed", [2**32 - 2, 2**63 - N, 2**63 - 1, 2**70])
def test_seeds_of_any_size(seed):
    native, sync = pair("TenArmedBandit-v0")
    assert_same(native, sync, lambda envs: [envs.reset(seed=seed), *run(envs, 3)])
    assert native.np_random_seed == sync.np_random_seed


def test_unseeded_copies_tell_their_seeds():
    native, sync = pair("TenArmedBandit-v0")
    native.reset(seed=[None, 4, None])
    sync.reset(seed=list(native.np_random_seed))
    assert native.np_random_seed[1] == 4
    assert_same(native, sync, lambda envs: run(envs, 3))


def test_your_own_finite_env():
    transitions = np.random.default_rng(0).dirichlet(np.ones(4), (2, 4))
    env = FiniteEnv.from_arrays(transitions, np.arange(8).reshape(4, 2), 0.9)
    native = vectorize(env, N, max_episode_steps=5)
    sync = vectorize(gym.Wrapper(env), N, max_episode_steps=5)
    assert (isinstance(native, SyncVectorEnv), isinstance(sync, SyncVectorEnv)) == (False, True)
    assert_same(native, sync, lambda envs: [envs.reset(seed=0), *run(envs, 50)])


def test_nothing_of_the_users_is_skipped():
    doubled = vectorize(TransformReward(gym.make("WindyGrid-v0"), lambda reward: 2 * reward), N)
    doubled.reset(seed=0)
    assert doubled.step([0] * N)[1].tolist() == [-2] * N
    asked = []

    def opponent(board, rng):
        asked.append(board)
        return 4

    gym.make_vec("TicTacToe-v0", N, opponent=opponent, first="opponent").reset()
    assert len(asked) == N


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_each_copy_is_drawn_with_its_own_trail(mode):
    def use(envs):
        envs.reset(seed=0, options={"state": 12})
        frames = [envs.render()]
        for seed in range(3):
            run(envs, 4, seed)
            frames.append(envs.render())
        return frames

    assert_same(*pair("WindyGrid-v0", render_mode=mode, max_episode_steps=7), use)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))]
)
def test_a_copy_is_identical_and_independent(clone):
    envs = gym.make_vec("PoleBalancing-v0", N, max_episode_steps=15)
    clone(envs).reset()
    envs.reset(seed=0)
    run(envs, 10)
    twin = clone(envs)
    ahead = run(envs, 50)
    del envs
    assert data_equivalence(run(twin, 50), ahead, exact=True)


def test_any_integer_array_is_actions_and_nothing_else_is():
    native, sync = pair("WindyGrid-v0")
    with pytest.raises(gym.error.ResetNeeded):
        native.step([0] * N)
    with pytest.raises(gym.error.ResetNeeded):
        native.reset(options={"reset_mask": [True, False, True]})
    assert_same(native, sync, lambda envs: envs.reset(seed=0))
    huge = np.array([0, 0, 2**64 - 1], np.uint64)
    for bad in ([0, 0, 4], [0, -1, 0], [0, 0, -(2**63)], [0, 0, 2**63 - 1], huge):
        with pytest.raises(ValueError, match=r"of copy \d is outside the action space"):
            native.step(bad)
    for bad in (0, [0, 0], [0.0] * N, [[0]] * N, "abc", None, [0, 0, 10**30]):
        with pytest.raises(ValueError, match="actions must be 3 integers"):
            native.step(bad)
    for bad in ({"seed": [1]}, {"seed": -1}, {"options": {"reset_mask": [1]}}):
        with pytest.raises(ValueError, match=r"seed|reset_mask"):
            native.reset(**bad)
    frozen = np.broadcast_to(1, N)
    for good in (
        (1, 2, 3),
        np.arange(6)[::-2] // 2,
        np.ones(N, np.uint8),
        np.ones(N, ">i8"),
        frozen,
    ):
        assert_same(native, sync, lambda envs, actions=good: envs.step(actions))


def test_without_autoreset_an_ended_copy_is_not_stepped():
    envs = gym.make_vec("WindyGrid-v0", N, autoreset_mode="Disabled", max_episode_steps=1)
    envs.reset()
    before = envs.step([1] * N)[0]
    envs.reset(options={"reset_mask": [True, False, True]})
    with pytest.raises(gym.error.ResetNeeded, match="copy 1"):
        envs.step([1] * N)
    assert envs.get_attr("s") == (before[0] - 1, before[1], before[2] - 1)


@pytest.mark.parametrize(
    "kwargs",
    [
        {"num_envs": 0},
        {"num_envs": 10**9},
        {"num_envs": 10**6, "render_mode": "ansi"},
        {"max_episode_steps": 0},
        {"autoreset_mode": "never"},
    ],
    ids=str,
)
def test_bad_arguments_are_named(kwargs):
    with pytest.raises(ValueError, match=next(iter(kwargs))):
        gym.make_vec("WindyGrid-v0", **kwargs)


def test_gymnasiums_vector_wrappers_work():
    envs = RecordEpisodeStatistics(gym.make_vec("WindyGrid-v0", N, max_episode_steps=5))
    envs.reset(seed=0)
    assert run(envs, 11)[-1][4]["episode"]["r"].tolist() == [-5] * N
