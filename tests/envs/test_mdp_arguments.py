"""Every keyword of the small problems is checked, and sizes have limits."""

import inspect

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import load_env_creator

from rl_envs import CATALOG

MODULES = """access_control blackjack branching chains counterexamples estimation finite_mdps
    gambler random_walk rat_maze short_corridor"""
CLASSES = {
    load_env_creator(gym.spec(env_id).entry_point)
    for env_id, entry in CATALOG.items()
    if entry.entry_point.split(":")[0] in MODULES
}


@pytest.mark.parametrize("problem", sorted(CLASSES, key=str))
def test_nonsense_is_refused_by_name(problem):
    for name in list(inspect.signature(problem).parameters)[:-1]:
        for value in (np.nan, "1", [np.nan] * 2):
            with pytest.raises((TypeError, ValueError), match=name):
                problem(**{name: value})


@pytest.mark.parametrize(
    ("env_id", "kwargs", "fault"),
    [
        ("Gambler-v0", {"goal": 10**6}, "goal"),
        ("Gambler-v0", {"p_heads": 1.1}, "p_heads"),
        ("Gambler-v0", {"start": 100}, "start"),
        ("BookBlackjack-v0", {"start": (11, 2, False)}, "start"),
        ("BookBlackjackFixedStart-v0", {"exploring_starts": True}, "start=None"),
        ("RandomWalk1000-v0", {"max_jump": 10**6}, "max_jump"),
        ("RandomMDP-v0", {"n_states": 10**7, "branching": 100}, "limit"),
        ("RandomMDP-v0", {"p_end": 0}, "p_end"),
        ("OneStateLoop-v0", {"p_stay": 1}, "never end"),
        ("AccessControl-v0", {"n_servers": 10**4}, "n_servers"),
        ("AccessControl-v0", {"priorities": (1, 1)}, "priorities"),
        ("BranchingState-v0", {"weights": [0] * 10}, "weights"),
        ("ShortCorridor-v0", {"switched": [3]}, "switched"),
    ],
    ids=str,
)
def test_values_out_of_range_are_refused(env_id, kwargs, fault):
    with pytest.raises(ValueError, match=fault):
        gym.make(env_id, **kwargs)
