"""Tic-tac-toe against an opponent, checked against a plain search written here."""

import copy
from fractions import Fraction
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from envs.support import assert_fits, make, play, step_from

from rl_agents import QLearning, policy_value, solve

ID = "TicTacToe-v0"
MAGIC = (2, 7, 6, 9, 5, 1, 4, 3, 8)  # three squares are in a line when these sum to 15


def has_line(own):
    return any(15 - a - b in own - {a, b} for a in own for b in own - {a})


@cache
def against_random(own, other, is_my_turn, loss):
    if has_line(own) or has_line(other):
        return Fraction(1 if has_line(own) else loss)
    if not (free := set(MAGIC) - own - other):
        return Fraction(0)
    if is_my_turn:
        return max(against_random(own | {n}, other, False, loss) for n in free)
    return sum(against_random(own, other | {n}, True, loss) for n in free) / len(free)


def first_free(board, rng):
    return board.index(".")


@pytest.mark.parametrize(
    ("merged", "n_positions", "n_ends"), [(False, 5478, 958), (True, 765, 138)]
)
def test_the_known_counts_of_positions(merged, n_positions, n_ends):
    env = make(ID, merge_symmetric=merged)
    assert (env.observation_space.n, env.model.terminal.sum()) == (n_positions, n_ends)


def test_positions_keep_their_numbers():
    assert make(ID).states[:3] == (".........", "........X", ".......X.")
    assert make(ID, merge_symmetric=True).states[1:4] == ("....X....", ".X.......", "X........")


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("loss", [0, -1])
def test_optimal_values_against_the_random_opponent(merged, loss):
    opening, replying = (against_random(frozenset(), frozenset(), t, loss) for t in (True, False))
    assert opening == Fraction(191, 192)
    for first, value in ("agent", opening), ("opponent", replying), ("random", None):
        env = gym.make(ID, first=first, merge_symmetric=merged, loss_reward=loss)
        assert solve(env).start_value == pytest.approx(float(value or (opening + replying) / 2))


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("first", ["agent", "opponent"])
def test_perfect_play_draws(first, merged):
    rewards = {"win_reward": 1000, "draw_reward": 0.5, "loss_reward": -1}
    env = gym.make(ID, opponent="perfect", first=first, merge_symmetric=merged, **rewards)
    assert solve(env).start_value == pytest.approx(0.5)


def test_the_perfect_opponent_picks_evenly_among_the_moves_that_hold():
    env = make(ID, opponent="perfect")
    replies = [env.states[step_from(env, 0, 4)[0]].index("O") for _ in range(1000)]
    assert_fits(replies, dict.fromkeys((0, 2, 6, 8), 0.25))
    assert env.P[0][0] == [(1.0, env.states.index("X...O...."), 0.0, False)]


@pytest.mark.parametrize("opponent", ["perfect", lambda board, rng: board.rindex(".")])
@pytest.mark.parametrize(
    ("board", "square", "final", "reward"),
    [
        ("XX.OO....", 2, "XXXOO....", 5),
        ("XX.OO.X..", 5, "XX.OOOX..", 5),
        ("XOXXOOOX.", 8, "XOXXOOOXX", 2),
        ("X.XOO.OXX", 5, "X.XOOOOXX", 5),
        ("XOX.OX..O", 3, "XOXXOX.OO", -3),
    ],
)
def test_each_ending_pays_its_reward(opponent, board, square, final, reward):
    env = make(ID, opponent=opponent, win_reward=4, draw_reward=1, loss_reward=-4, reward_shift=1)
    observation, paid, terminated, _, _ = step_from(env, board, square)
    assert (env.states[observation], paid, terminated) == (final, reward, True)


def test_afterstates_are_the_boards_before_the_reply():
    env = make(ID)
    after = env.model.afterstates
    assert env.states[after[env.states.index("X...O...."), 8]] == "X...O...X"
    assert after[env.states.index("X...O...."), 8] == after[env.states.index("....O...X"), 0]
    assert len(set(make(ID, merge_symmetric=True).model.afterstates[0])) == 3


def test_a_board_may_be_typed_in_rows_and_in_any_of_its_forms():
    env = make(ID, merge_symmetric=True)
    assert env.states[env.reset(options={"state": "... \r\n .o. \r\n ..x"})[0]] == "X...O...."
    with pytest.raises(ValueError, match="X moving first"):
        env.reset(options={"state": "O........"})


@pytest.mark.parametrize("first", ["agent", "opponent"])
def test_a_function_plays_as_its_table_does(first):
    table = np.eye(9)[[max(board.find("."), 0) for board in make(ID).states]]
    live, fixed = (make(ID, opponent=o, first=first, loss_reward=-1) for o in (first_free, table))
    np.testing.assert_equal(live.reset(seed=0), fixed.reset(seed=0))
    np.testing.assert_equal(play(copy.deepcopy(live), 500), play(fixed, 500))
    agent = QLearning(live, epsilon=0.3, learning_rate=1, seed=0).learn(5000)
    assert not agent.ran_compiled
    assert policy_value(fixed, agent) @ fixed.model.initial == 1


def test_a_function_is_asked_every_time_and_has_no_model():
    env = make(ID, opponent=lambda board, rng: rng.choice([0, 8], p=[0.25, 0.75]))
    env.reset(seed=0)
    replies = [env.states[step_from(env, 0, 4)[0]].index("O") for _ in range(500)]
    assert_fits(replies, {0: 0.25, 8: 0.75})
    assert not any(hasattr(env, name) for name in ("model", "P", "initial_state_distrib"))
    with pytest.raises((TypeError, ValueError), match="finite model"):
        solve(env)


def test_a_game_against_a_function_starts_anywhere():
    env = make(ID, opponent=lambda board, rng: board.index("."))
    starts = {env.reset(seed=seed, options={"anywhere": True})[0] for seed in range(50)}
    assert len(starts) > 25
    assert env.s in starts
    assert not make(ID).model.terminal[list(starts)].any()


@pytest.mark.parametrize("move", [4, 9, -1, 0.0, None, "0"])
def test_a_bad_reply_is_refused_and_changes_nothing(move):
    env = make(ID, opponent=lambda board, rng: move)
    with pytest.raises((TypeError, ValueError), match="opponent"):
        step_from(env, 0, 4)
    assert env.s == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("opponent", x) for x in ("best", None, np.ones((3, 9)), np.zeros((5478, 9)))],
        *[("opponent", np.full((5478, 9), x)) for x in (-1, np.nan, np.inf)],
        *[("first", "X"), ("first", True), ("merge_symmetric", "no")],
        *[(name, np.nan) for name in ("win_reward", "draw_reward", "loss_reward")],
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises((TypeError, ValueError), match=f"^{name}"):
        gym.make(ID, **{name: value})


def test_the_text_names_the_sides_and_the_result():
    env = make(ID, opponent="perfect", render_mode="ansi")
    step_from(env, "XX.OO.X..", 5)
    assert env.render().splitlines()[:3] == [
        "X X .   O: agent",
        "O O O   X: perfect opponent",
        "X . .   O wins",
    ]
