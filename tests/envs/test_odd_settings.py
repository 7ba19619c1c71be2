"""Odd settings of the problems that have no finite model."""

import numpy as np
import pytest
from envs.support import make, play

from rl_agents import QLearning, TileCoding

ODD = [
    ("TenArmedBandit-v0", {"n_arms": 1, "value_std": 0, "reward_std": 0}),
    ("TenArmedBandit-v0", {"n_arms": 10_000, "value_mean": 1e100}),
    ("AssociativeBandit-v0", {"values": np.arange(-400, 500).reshape(30, 30), "observed": False}),
    ("AssociativeBandit-v0", {"values": [[0]]}),
    ("PoleBalancing-v0", {"boxes": True, "task": "continuing"}),
    ("PoleBalancing-v0", {"boxes": [(), (), (), ()], "max_angle": np.pi / 2, "dt": 1}),
    ("PuddleWorld-v0", {"puddles": [], "goal": 0.5}),
    ("PuddleWorld-v0", {"puddles": [(0, 0, 0, 0)], "radius": 1, "goal": 2}),
    ("SquareWave-v0", {"pulse": (0, 1), "height": -2}),
    ("TrialConditioning-v0", {"protocol": [(1, "ABCDEFGHIJ"[i:], i) for i in range(11)]}),
    ("RealTimeConditioning-v0", {"protocol": "second_order", "representation": "serial_compound"}),
    ("RealTimeConditioning-v0", {"rest": 5000, "representation": "microstimuli"}),
]


@pytest.mark.parametrize(("env_id", "kwargs"), ODD)
def test_odd_settings_stay_in_their_space_and_fit_a_screen(env_id, kwargs):
    env = make(env_id, render_mode="rgb_array", **kwargs)
    env.reset(seed=0)
    for seed in range(3):
        assert all(said[0] in env.observation_space for said in play(env, 5, seed))
        assert max(env.render().shape) <= 1000
    env.render_mode = "ansi"
    assert len(env.render()) < 5000


@pytest.mark.parametrize(("env_id", "kwargs"), [ODD[2], ODD[4], ODD[6]])
def test_variants_learn_the_same_compiled(env_id, kwargs):
    fast, slow = make(env_id, **kwargs), make(env_id, **kwargs)
    slow.step = slow.step  # no longer the class's own, so never compiled
    tiles = TileCoding(fast.observation_space) if fast.observation_space.shape else None
    agents = [QLearning(env, features=tiles, seed=0).learn(500) for env in (fast, slow)]
    assert np.array_equal(agents[0].weights, agents[1].weights)
    assert fast.bookmark() == slow.bookmark()
