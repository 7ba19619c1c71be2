"""Rod maneuvering."""

import pytest
from envs.support import make

from rl_agents import solve

DRAWN = "-----FFFF-FFFF+B+++BB-BB+++BBBBBBBB++++B++B+B+B+++++BBBB++++++"


def test_the_books_drawn_solution_reaches_the_goal():
    env = make("RodManeuvering-v0")
    assert env.states[env.reset()[0]] == (3, 13, 8)
    steps = [env.step("FB+-".index(move)) for move in DRAWN]
    assert [step[1:3] for step in steps] == [(-1, False)] * 61 + [(-1, True)]
    assert env.states[steps[-1][0]] == (16, 6, 27)


def test_the_numbers_of_poses():
    env = make("RodManeuvering-v0")
    with_goal = (~env.model.terminal).sum() + 1
    assert (len(env.states), env.fits.sum(), with_goal) == (14_400, 2874, 2468)


@pytest.mark.parametrize(
    ("kwargs", "value"),
    [
        ({}, -62),
        ({"sideways": True}, -58),
        ({"either_way": True}, -59),
        ({"step_reward": 0, "goal_reward": 1, "gamma": 0.95}, 0.95**61),
    ],
)
def test_the_value_of_the_start(kwargs, value):
    env = make("RodManeuvering-v0", **kwargs)
    assert solve(env).values[env.start] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"start": (0, 0, 0)}, "at start .* leaves the square"),
        ({"obstacles": [[(0, 0.3), (0.5, 0.3), (0.5, 1), (0, 1)]]}, "at start .* obstacle"),
        ({"obstacles": [[(0.3, 0), (0.7, 0), (0.7, 1), (0.3, 1)]]}, "can reach"),
        ({"obstacles": [[(0, 0), (2, 0), (0, 1)]]}, "obstacles"),
        ({"goal": (20, 0, 0)}, "goal .* outside"),
        ({"goal": (3, 13, 8)}, "another pose"),
        ({"n_positions": 10**6}, "limit"),
        ({"length": 0}, "length"),
    ],
)
def test_bad_arguments_are_explained(kwargs, message):
    with pytest.raises(ValueError, match=message):
        make("RodManeuvering-v0", **kwargs)
