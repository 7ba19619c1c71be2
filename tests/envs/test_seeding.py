"""The compiled `seed`, then the compiled `reset`, do what `reset(seed=...)` does."""

import ctypes

import gymnasium as gym
import numpy as np
import pytest

import rl_envs
from rl_agents import QLearning
from rl_envs.core import pcg
from rl_envs.problems.bandits import TenArmedBandit

gym.register_envs(rl_envs)
Address = ctypes.c_ssize_t
SEEDS = [4, 0, 2**32, 1, 2**62]


def compiled_reset(env, seed):
    offer, observation, mask = env.compiled_step(), np.zeros(9), np.zeros(99, np.uint8)
    ctypes.CFUNCTYPE(None, Address, ctypes.c_int64)(env.compiled_seed())(offer.context, seed)
    reset = ctypes.CFUNCTYPE(None, Address, Address, Address)(offer.reset)
    reset(offer.context, observation.ctypes.data, mask.ctypes.data)


def test_the_generator_gets_numpys_own_state():
    env = gym.make("BookCliffWalking-v0").unwrapped
    env.reset(seed=0)
    drawn = np.random.default_rng(0).integers(2 ** np.arange(1, 63).repeat(20)).tolist()
    for seed in [*range(100), 2**32 - 1, 2**32, 2**62, *drawn]:
        env.np_random.random(dtype=np.float32)  # which keeps half a word for later
        compiled_reset(env, seed)
        assert env.np_random.bit_generator.state == np.random.PCG64(seed).state


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("TenArmedBandit-v0", {"value_mean": 4, "value_std": 0.3}),
        ("NonstationaryBandit-v0", {"task_seed": 1, "value_std": 1}),
        ("BlockingMaze-v0", {}),
        ("BookMountainCar-v0", {}),
    ],
)
def test_what_lasts_across_episodes_starts_afresh(name, options):
    ours, plain = (gym.make(name, **options).unwrapped for _ in range(2))
    ours.reset(seed=9)
    for seed in SEEDS:
        ours.step(1)
        compiled_reset(ours, seed)
        plain.reset(seed=seed)
        assert ours.bookmark() == plain.bookmark()
        assert ours.np_random.random() == plain.np_random.random()


class OwnArms(TenArmedBandit):
    def _begin_run(self):
        super()._begin_run()
        self._state_array[-1] += self.np_random_seed % 7


class StepOnly(gym.Env):
    """Another's env, which offers a compiled step and does more at a seeded reset."""

    def __init__(self):
        self._inner = inner = TenArmedBandit()
        self.observation_space, self.action_space = inner.observation_space, inner.action_space
        self.compiled_step = inner.compiled_step

    def reset(self, *, seed=None, options=None):
        return self._inner.reset(seed=seed and seed + 1)


@pytest.mark.parametrize("make", [TenArmedBandit, OwnArms, StepOnly])
def test_many_seeds_equal_each_alone_and_leave_the_env_as_the_last(make):
    env, last = make(), make()
    runs = QLearning(env).learn_seeds(SEEDS, 50)
    for seed, weights in zip(SEEDS, runs.weights, strict=True):
        np.testing.assert_array_equal(weights, QLearning(last, seed=seed).learn(50).weights)
    env, last = (getattr(each, "_inner", each) for each in (env, last))
    assert (env.np_random_seed, env.bookmark()) == (last.np_random_seed, last.bookmark())


def test_only_the_first_and_last_seed_go_through_python(monkeypatch):
    seen, seeded = [], gym.utils.seeding.np_random
    monkeypatch.setattr(gym.utils.seeding, "np_random", lambda s: seen.append(s) or seeded(s))
    QLearning(TenArmedBandit()).learn_seeds(SEEDS, 5)
    assert seen == [SEEDS[0], SEEDS[-1]]


def test_a_generator_whose_words_we_cannot_find_is_stepped_the_standard_way(monkeypatch):
    env = TenArmedBandit()
    usual = QLearning(env).learn_seeds(SEEDS, 50).weights
    assert env.compiled_step() is not None
    env.np_random = np.random.Generator(np.random.Philox(0))
    assert env.compiled_step() is None
    monkeypatch.setattr(pcg, "_OFFSET", None)
    np.testing.assert_array_equal(QLearning(env).learn_seeds(SEEDS, 50).weights, usual)
