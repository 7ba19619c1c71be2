import math

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_agents import QLearning, TileCoding


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.integers(0, 1024), min_size=2, max_size=2), st.integers(1, 9), st.integers(1, 9))
def test_tiles_are_those_of_the_shifted_grids(point, rows, columns):
    point = np.array(point) / 1024
    tiles = TileCoding(Box(0, 1, (2,)), 8, (rows, columns))
    for i, tile in enumerate(tiles(point)):
        row = math.floor(point[0] * rows + i / 8)
        column = math.floor(point[1] * columns + 3 * i % 8 / 8)
        assert tile == (i * (rows + 1) + row) * (columns + 1) + column


@pytest.mark.parametrize("dtype", [np.int64, np.float32])
def test_one_tile_per_tiling_at_and_past_the_bounds(dtype):
    tiles = TileCoding(Box(0, 20, (1,), dtype))
    for x in range(-6, 31):
        assert (tiles([x]) // 9).tolist() == list(range(8))
        assert tiles([x]).tolist() == tiles([min(max(x, 0), 20)]).tolist()


def test_one_tiling_with_a_tile_per_state_equals_the_table():
    tiles = TileCoding(Discrete(48), n_tilings=1, n_tiles=47)
    linear = QLearning("rl_envs:BookCliffWalking-v0", features=tiles, seed=0).learn(5000)
    table = QLearning("rl_envs:BookCliffWalking-v0", seed=0).learn(5000)
    assert linear.action_values(np.arange(48)).tolist() == table.q_values.tolist()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: TileCoding(Box(-np.inf, 1, (2,))), "unbounded"),
        (lambda: TileCoding(Box(0, 1, (40,))), "limit"),
        (lambda: TileCoding(Box(0, 1, (2,)), 0), "n_tilings"),
        (lambda: TileCoding(Box(0, 1, (2,)), 8, [1, 2, 3]), "n_tiles"),
        (lambda: TileCoding(Box(0, 1, (2,)))([np.nan, 0]), "outside"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(ValueError, match=message):
        make()
