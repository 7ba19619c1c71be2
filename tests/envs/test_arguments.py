"""Bad constructor arguments get an error that names them."""

import gymnasium as gym
import numpy as np
import pytest

BAD = {
    "WindyGrid-v0": {
        "wind": [(0, 1), [0.5] * 10, "0001112210", 3, None, dict.fromkeys(range(10), 1)],
        "gusts": [(), (0.5,)],
        "n_actions": [5, 4.0, True],
        "step_reward": [np.nan, "-1"],
        "reward_shift": [np.inf, None],
        "layout": [None, 3, [1, 2], "", {"S.........", ".........G"}],
    },
    "BookCliffWalking-v0": {"cliff_reward": [-np.inf], "step_reward": [None]},
    "CarRental-v0": {
        "max_cars": [0, 81, 10**9, 2.5],
        "max_move": [-1, 10**9],
        "request_rates": [(3,), (3, -1), (3, np.nan), 3, {0: 3, 1: 4}, {4, 3}],
        "return_rates": [(1, 2, 3), (1e9, 1)],
        "price": [np.nan],
        "move_cost": ["2"],
        "free_moves": [-1],
        "parking_limit": [-1],
        "parking_fee": [np.inf],
    },
    "BookMountainCar-v0": {
        "force": [-1, np.nan],
        "gravity": [np.inf],
        "max_speed": [0],
        "position_range": [(0.5, -1.2), (0,)],
        "start_range": [(-2, 0), (0, 0.5), (-0.4, -0.6)],
    },
    "TenArmedBandit-v0": {
        "n_arms": [0, 10**9, 2.5],
        "value_std": [-1],
        "reward_std": [np.nan],
        "task_seed": [-1, "a"],
        "values": [[], [np.inf], 3, [0] * 10_001],
    },
    "NonstationaryBandit-v0": {"drift_std": [-1, 1e308]},
    "AssociativeBandit-v0": {
        "values": [[1, 2], [[1], [1, 2]], [], [[]]],
        "observed": ["no"],
        "bernoulli": [1],
        "case_probabilities": [[1], [0.5, 0.6], [-1, 2]],
    },
    "PoleBalancing-v0": {
        "task": ["average", None],
        "boxes": [1, [[0]], [[np.nan]] * 4, [range(200)] * 4],
        "cart_mass": [0],
        "max_angle": [12],
        "start_spread": [1],
        "failure_reward": [np.inf],
    },
    "PuddleWorld-v0": {"puddles": [[(0, 0)], [(0, 0, 2, 2)], None], "goal": [0], "radius": [-1]},
    "SquareWave-v0": {"interval": [(1, 0)], "pulse": [(0.5, 0.5), (0, 2)], "height": [None]},
    "TrialConditioning-v0": {
        "protocol": ["x", [], 3, [(0, "A", 1)], [(1, "A")], [(1, 2, 1)], [(1, "A+X", 1)]],
        "cycle": [1],
    },
    "RealTimeConditioning-v0": {
        "protocol": [
            [(1, "A", 1, 1)],
            [(1, {}, 1, 1)],
            [(1, {"A": (3, 3)}, 1, 1)],
            [(1, {"A": (0, 3)}, 1, 0)],
            [(1, {"A": (0, 9999)}, 1, 1)] * 5000,
        ],
        "representation": ["csc"],
        "n_microstimuli": [0],
        "rest": [-1],
    },
}


@pytest.mark.parametrize(
    ("env_id", "name", "value"),
    [(i, name, value) for i in BAD for name, values in BAD[i].items() for value in values],
    ids=lambda value: "set" if isinstance(value, set) else str(value)[:30],
)
def test_the_error_names_the_argument(env_id, name, value):
    with pytest.raises((TypeError, ValueError)) as caught:
        gym.make(env_id, **{name: value})
    # Gymnasium appends all the arguments to a TypeError.
    assert name in str(caught.value).split(" was raised from")[0]


def test_numpy_numbers_are_numbers():
    env = gym.make("CarRental-v0", max_cars=np.int8(12), max_move=np.uint8(2)).unwrapped
    assert env.action_names == ("-2", "-1", "0", "+1", "+2")
    assert env.observation_space.n == 169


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
