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
}


@pytest.mark.parametrize(
    ("env_id", "name", "value"),
    [(i, name, value) for i in BAD for name, values in BAD[i].items() for value in values],
    ids=lambda value: "set" if isinstance(value, set) else str(value),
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
