"""Tic-tac-toe for two players."""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from envs.support import make, run_python

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    from pettingzoo import test as checks

ID = "TicTacToe-v0"


def started(*squares, **kwargs):
    env = pettingzoo.make("aec", ID, **kwargs)
    env.metadata = env.metadata | {"render_fps": 10_000}
    env.reset(seed=0)
    for square in squares:
        env.step(square)
    return env


def finish(env):
    """Play the first free squares to the end. Return all that the env said."""
    said = []
    for player in env.agent_iter():
        said.append((player, *env.last()))
        env.step(None if env.terminations[player] else env.action_masks().argmax())
    return said


def test_pettingzoo_finds_no_fault():
    checks.api_test(pettingzoo.make("aec", ID))
    checks.seed_test(lambda: pettingzoo.make("aec", ID))
    checks.render_test(started)


def test_random_games_go_as_in_pettingzoos_own():
    rng = np.random.default_rng(0)
    ours, theirs = started(), pettingzoo.make("aec", "classic/tictactoe-v3")
    for _ in range(200):
        ours.reset(), theirs.reset()
        for _ in theirs.agent_iter():
            seen, *outcome, _ = theirs.last()
            position, *our_outcome, info = ours.last()
            assert our_outcome == outcome
            if outcome[1]:
                action = None
            else:
                assert np.array_equal(info["action_mask"], seen["action_mask"])
                assert [mark == "." for mark in ours.states[position]] == list(info["action_mask"])
                action = rng.choice(np.flatnonzero(info["action_mask"]))
            ours.step(action), theirs.step(action)
        assert not ours.agents


@pytest.mark.parametrize(
    ("squares", "paid"),
    [
        ((0, 3, 1, 4, 2), [3, -5]),
        ((0, 3, 1, 4, 8, 5), [-5, 3]),
        ((0, 4, 8, 1, 7, 6, 2, 5, 3), [1, 1]),
    ],
)
def test_each_ending_pays_both_players(squares, paid):
    said = finish(started(*squares, win_reward=3, draw_reward=1, loss_reward=-5))
    assert [reward for _, _, reward, *_ in sorted(said)] == paid


@pytest.mark.parametrize("merged", [False, True])
def test_afterstates_are_numbered_as_in_the_gymnasium_env(merged):
    env, single = started(merge_symmetric=merged), make(ID, merge_symmetric=merged)
    assert env.n_afterstates == single.observation_space.n
    for board in env.states[::37]:
        env.reset(options={"state": board})
        for square in np.flatnonzero(env.action_masks()):
            twin = copy.deepcopy(env)
            twin.step(square)
            after = env.states[twin.last()[0]]
            assert after[square] != board[square]
            assert env.afterstates()[square] == single.reset(options={"state": after})[0]


def test_a_taken_square_acts_as_the_nearest_free_one():
    assert started(4, 4).last()[0] == started(4, 3).last()[0]


def test_bad_calls_are_refused_and_change_nothing():
    env = pettingzoo.make("aec", ID, render_mode="ansi")
    for call in (lambda: env.step(0), env.render, env.afterstates):
        with pytest.raises(gym.error.ResetNeeded):
            call()
    env = started(4)
    for action in (-1, 9, 0.0, None, "0"):
        with pytest.raises(ValueError, match="outside the action space"):
            env.step(action)
    with pytest.raises(ValueError, match="state"):
        env.reset(options={"state": "XXX......"})
    np.testing.assert_equal(finish(env), finish(started(4)))
    with pytest.raises(ValueError, match="render_mode"):
        started(render_mode="svg")


@pytest.mark.parametrize("mode", [None, "ansi", "rgb_array", "human"])
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_is_identical_and_independent(mode, clone):
    env = started(4, 0, render_mode=mode)
    env.notes = [[]]
    frame = env.render() if mode else None
    twin = clone(env)
    env.notes[0].append(1)
    ahead = copy.deepcopy(finish(env))
    assert twin.notes == [[]]
    assert not mode or np.array_equal(twin.render(), frame)
    np.testing.assert_equal(finish(twin), ahead)
    env.close(), twin.close()


def test_the_text_shows_the_game_from_the_side_of_x():
    assert started(0, 3, 1, 4, 8, 5, render_mode="ansi").render().splitlines() == [
        "X X .   X: player_0",
        "O O O   O: player_1",
        ". . X   O wins",
        "step 6   action right   reward -1   return -1",
    ]


def test_registering_leaves_the_audio_driver_alone():
    code = "import os, rl_envs; print(os.environ.get('SDL_AUDIODRIVER'))"
    assert run_python(code, without=["SDL_AUDIODRIVER"]) == "None\n"
