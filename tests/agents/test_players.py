"""The players of tic-tac-toe, on our AEC env and on PettingZoo's."""

from functools import cache

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from agents.cases import snapshot
from agents.heap import Heap
from pettingzoo.utils import BaseWrapper

from rl_agents import AfterstatePlayer, Agent, MCTSPlayer, policy_value, solve

both = pytest.mark.parametrize("cls", [AfterstatePlayer, MCTSPlayer])


@cache
def ours(**keywords):
    return pettingzoo.make("aec", "TicTacToe-v0", **keywords)


@cache
def theirs():
    return pettingzoo.make("aec", "classic/tictactoe-v3")


def board(text):
    return ours().states.index(text)


def teach(player, *boards):
    """Steps through these boards: each is a position, a move, and the next position."""
    for before, move, after in boards:
        player.update(board(before), move, 0.0, board(after), player.game.over[board(after)])


def test_values_start_as_in_the_book():
    player = AfterstatePlayer(ours(loss_reward=0))
    boards = ["XXXOO....", "XOXXOOOXX", "X........"]
    assert player.weights[list(map(board, boards))].tolist() == [1, 0, 0.5]


def test_a_greedy_move_and_a_loss_are_backed_up():
    player = AfterstatePlayer(ours(loss_reward=0), 0.5, opponent="random")
    teach(player, ("XO.......", 6, "XO..O.X.."), ("XO..O.X..", 3, "XO.XO.X.."))
    assert player.weights[board("XO....X..")] == 0.75
    teach(player, ("XO..O...X", 2, "XOX.O..OX"))
    assert player.weights[board("XOX.O...X")] == 0.25


@pytest.mark.parametrize(("learns", "value"), [(False, 0.8), (True, 0.65)])
def test_an_exploratory_move_is_backed_up_only_on_request(learns, value):
    player = AfterstatePlayer(ours(loss_reward=0), 0.5, learn_from_exploration=learns)
    player.weights[board("XO....X..")] = 0.8
    teach(player, ("XO.......", 6, "XO..O.X.."), ("XO..O.X..", 7, "XO.OO.XX."))
    assert player.weights[board("XO....X..")] == pytest.approx(value)


@pytest.mark.slow
def test_it_nears_the_best_chance_against_a_random_opponent_and_symmetry_helps():
    judge = gym.make("TicTacToe-v0")

    def chance(n_games, seed, **keywords):
        env = ours(loss_reward=0, **keywords)
        player = AfterstatePlayer(env, 0.2, opponent="random", plays="first", seed=seed)
        return policy_value(judge, player.learn(total_episodes=n_games))[0]

    assert min(chance(8000, seed) for seed in range(3)) > solve(judge).values[0] - 0.03
    merged, plain = ([chance(300, s, merge_symmetric=m) for s in range(10)] for m in (True, False))
    assert np.mean(merged) > np.mean(plain)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_self_play_learns_to_draw_with_a_perfect_player(seed):
    player = AfterstatePlayer(ours(merge_symmetric=True), seed=seed)
    assert player.learn(total_episodes=15_000).play("perfect", 200, seed=0) == (0, 1, 0)


def test_the_search_makes_minimax_moves():
    player = MCTSPlayer(ours(), 2000, seed=0)
    positions = np.flatnonzero(~ours().game.over)[::7]
    moves, _ = player.predict(positions, deterministic=True)
    assert ours().game.best_moves[positions, moves].all()
    assert (player.game.best_moves[positions] == ours().game.best_moves[positions]).all()
    assert player.play("random", 50, seed=0).losses == 0


@both
def test_pettingzoos_own_game_gives_the_same_games(cls):
    a, b = (
        cls(env, opponent="random", seed=1).learn(total_episodes=60) for env in (ours(), theirs())
    )
    assert a.episode_returns.tolist() == b.episode_returns.tolist()
    assert a.episode_lengths.tolist() == b.episode_lengths.tolist()


@both
@pytest.mark.parametrize("make", [ours, theirs])
def test_a_saved_player_predicts_alone_and_plays_on(cls, make, tmp_path):
    env = make()
    player = cls(env, seed=0).learn(total_episodes=30)
    player.save(tmp_path / "player")
    loaded = Agent.load(tmp_path / "player")
    env.reset()
    for _ in env.agent_iter():
        observation, _, over, _, _ = env.last()
        move = None if over else loaded.predict(observation, deterministic=True)[0]
        assert over or move == player.predict(observation, deterministic=True)[0]
        env.step(move)
    resumed = cls.load(tmp_path / "player", env).learn(total_episodes=30)
    assert snapshot(resumed) == snapshot(cls(env, seed=0).learn(total_episodes=60))


def test_opponents_of_ones_own_are_passed_again_at_load(tmp_path):
    rival = MCTSPlayer(ours(), 50, seed=0)
    player = AfterstatePlayer(ours(), opponent=rival, seed=0).learn(total_episodes=20)
    assert player.learn_seeds([0], total_episodes=20).weights.tobytes() == player.weights.tobytes()
    player.save(tmp_path / "player")
    with pytest.raises(ValueError, match="opponent="):
        AfterstatePlayer.load(tmp_path / "player", ours()).learn(5)
    with pytest.raises(ValueError, match="move 4 is not legal"):
        AfterstatePlayer.load(tmp_path / "player", ours(), opponent=lambda _: 4).learn(50)
    with pytest.raises(ValueError, match="other rules"):
        AfterstatePlayer.load(tmp_path / "player", ours(loss_reward=0))


def test_another_game_is_played_through_its_wrappers():
    class Counting(BaseWrapper):
        n_moves = 0

        def step(self, action):
            self.n_moves += 1
            super().step(action)

    env = Counting(Heap())
    player = AfterstatePlayer(env, 0.5, 0.3, seed=0).learn(2000)
    assert env.n_moves == 2000
    for each in (player, MCTSPlayer(Heap(), seed=0)):
        assert each.play("perfect", plays="first").wins == 1


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        (Heap(luck=True), {}, "chance"),
        (Heap(1000), {}, "too large"),
        ("classic/connect_four-v3", {}, "too large"),
        (Heap(), {"opponent": "good"}, "opponent"),
        (Heap(), {"plays": "first"}, "both sides"),
        (gym.make("WindyGrid-v0"), {}, "AEC"),
    ],
)
def test_what_cannot_be_played_is_refused(env, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        AfterstatePlayer(env, **options)
