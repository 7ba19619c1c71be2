"""The book's facts about the windy gridworld and the cliff."""

import gymnasium as gym
import pytest
from envs.support import make, step_from

UP, RIGHT, DOWN, LEFT, UP_RIGHT, DOWN_RIGHT, DOWN_LEFT, UP_LEFT, STAY = range(9)


def landings(env, cell, action):
    chances = {}
    for chance, state, _, _ in env.P[env.states.index(cell)][action]:
        chances[env.states[state]] = chances.get(env.states[state], 0) + chance
    return chances


@pytest.mark.parametrize(
    ("env_id", "start", "path", "goal"),
    [
        ("WindyGrid-v0", 30, [RIGHT] * 9 + [DOWN] * 4 + [LEFT] * 2, 37),
        ("WindyGridKings-v0", 30, [DOWN_RIGHT] * 6 + [UP_RIGHT], 37),
        ("BookCliffWalking-v0", 36, [UP] + [RIGHT] * 11 + [DOWN], 47),
        ("BookCliffWalking-v0", 36, [UP] * 3 + [RIGHT] * 11 + [DOWN] * 3, 47),
    ],
)
def test_known_paths_end_on_the_goal(env_id, start, path, goal):
    env = gym.make(env_id)
    assert env.reset(seed=0)[0] == start
    steps = [env.step(action) for action in path]
    assert [step[1:3] for step in steps] == [(-1, False)] * (len(path) - 1) + [(-1, True)]
    assert steps[-1][0] == goal
    assert (env.unwrapped.gamma, env.spec.max_episode_steps) == (1, None)


def test_the_wind_is_that_of_the_column_being_left():
    env = make("WindyGrid-v0")
    assert landings(env, (3, 8), LEFT) == {(2, 7): 1}
    assert landings(env, (3, 2), RIGHT) == {(3, 3): 1}


def test_being_blown_across_the_goal_does_not_end_the_episode():
    assert step_from(make("WindyGridKingsStay-v0"), (4, 7), STAY)[:3] == (27, -1, False)


def test_kings_moves_come_in_the_documented_order():
    env = make("WindyGridKingsStay-v0")
    reached = [env.states[step_from(env, (1, 1), action)[0]] for action in range(9)]
    assert reached == [(0, 1), (1, 2), (2, 1), (1, 0), (0, 2), (2, 2), (2, 0), (0, 0), (1, 1)]


def test_gusts_blow_only_in_windy_columns():
    env = make("WindyGridKingsStochastic-v0")
    assert landings(env, (3, 8), LEFT) == pytest.approx(
        {(1, 7): 1 / 3, (2, 7): 1 / 3, (3, 7): 1 / 3}
    )
    assert landings(env, (3, 1), RIGHT) == {(3, 2): 1}


def test_the_move_and_the_wind_are_clipped_once():
    assert landings(make("WindyGrid-v0"), (6, 3), DOWN) == {(6, 3): 1}


def test_a_fall_costs_100_and_does_not_end_the_episode():
    assert step_from(make("BookCliffWalking-v0"), (3, 0), RIGHT)[:4] == (36, -100, False, False)


def test_the_cliff_is_gymnasiums():
    ours, theirs = make("BookCliffWalking-v0"), make("CliffWalking-v1")
    assert all(ours.P[state] == theirs.P[state] for state in range(37))
