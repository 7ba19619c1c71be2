"""Tic-tac-toe against an opponent (Section 1.5, Exercises 1.1 to 1.4)."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_envs.core import building, checks
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.model import FiniteModel
from rl_envs.core.model_rules import INDEX, OBSERVATION
from rl_envs.core.rules import Buffer, Rules
from rl_envs.problems import boards

Player = Callable[[str, np.random.Generator], int]

_CHANCE_OF_OPENING = {"agent": 1.0, "opponent": 0.0, "random": 0.5}


class LiveRules(NamedTuple):
    """Rules that ask a function for each reply. They run in Python only."""

    game: boards.Game
    player: Player
    chance_of_opening: float
    payoffs: Buffer

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        opens = rng.random() < self.chance_of_opening
        state[OBSERVATION] = state[INDEX] = 0 if opens else self.reply(0, rng)

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        if self.game.over[state[INDEX]]:
            return 0.0, True
        position = self.game.successors.item(state[INDEX], action)
        reward = self.payoffs[0, position]
        if not self.game.over[position]:
            position = self.reply(position, rng)
            reward = self.payoffs[1, position]
        state[OBSERVATION] = state[INDEX] = position
        return reward, self.game.over.item(position)

    def reply(self, position: int, rng: np.random.Generator) -> int:
        board = self.game.boards[position]
        square = checks.integer(
            "the opponent's move", np.asarray(self.player(board, rng))[()], 0, 8
        )
        if not self.game.legal[position, square]:
            raise ValueError(f"the opponent chose square {square} of {board!r}, which is taken")
        return self.game.successors.item(position, square)


class TicTacToe(FiniteEnv):
    """Get three in a line before the opponent does. A step is your move and its reply.

    The state is one of the 5,478 positions, labelled by its board, such as `"X...O...."`. Actions
    are the squares, row by row. As in the book, a win pays 1 and all else 0, so a value is the
    probability of winning. `model.afterstates` holds the position after each move of yours.

    The book says only that the opponent is imperfect; ours plays at random. X always opens, so you
    are O when the opponent goes first.

    Args:
        opponent: `"random"`; `"perfect"`, which picks any minimax move; a weight for each position
            and square, of which the free squares count; or a function from the board and the env's
            generator to a square. A function is asked at every move, so it may learn, but then the
            env has no model and no compiled step.
        first: Who opens: `"agent"`, `"opponent"` or `"random"`.
        merge_symmetric: Turn or mirror the board into a standard form after every move, which
            leaves 765 positions (Exercise 1.2). Actions refer to the board in that form.
        win_reward: The reward for a win.
        draw_reward: The reward for a draw.
        loss_reward: The reward for a loss; -1 makes the game zero-sum.
    """

    metadata = FiniteEnv.metadata | {"render_fps": 1}
    scene = "board:BoardScene"
    agent_name = "agent"  # in pictures, as is `opponent_name`

    def __init__(
        self,
        opponent: str | ArrayLike | Player = "random",
        first: str = "agent",
        merge_symmetric: bool = False,
        win_reward: float = 1.0,
        draw_reward: float = 0.0,
        loss_reward: float = 0.0,
        gamma: float = 1.0,
        reward_shift: float = 0.0,
        **options: Any,
    ) -> None:
        self.game = game = boards.game(checks.flag("merge_symmetric", merge_symmetric))
        opening = _CHANCE_OF_OPENING[checks.choice("first", first, _CHANCE_OF_OPENING)]
        payoffs = game.payoffs(win_reward, draw_reward, loss_reward)
        payoffs += checks.number("reward_shift", reward_shift)
        self.opponent_name = opponent if isinstance(opponent, str) else "custom"
        self._live = LiveRules(game, opponent, opening, payoffs) if callable(opponent) else None
        replies = _replies(game, "random" if self._live else opponent)
        model = _make_model(game, replies, opening, payoffs)
        super().__init__(model, game.boards, boards.SQUARES, gamma=gamma, **options)
        if self._live:
            del self.model  # it gave the spaces and masks, but says nothing of this opponent

    @cached_property
    def _all_starts(self) -> NDArray[Any]:
        return np.argwhere(~self.game.over).repeat(2, axis=1).astype(np.int64)

    def _make_rules(self) -> Rules:
        return self._live or super()._make_rules()

    def _state_vector(self, state: Any) -> Sequence[float]:
        return [self.game.position(state)] * 2


def _replies(game: boards.Game, opponent: Any) -> NDArray[np.float64]:
    """The opponent's probability of each square, in each position that is not over."""
    if isinstance(opponent, str):
        is_perfect = checks.choice("opponent", opponent, ("random", "perfect")) == "perfect"
        opponent = game.best_moves if is_perfect else game.legal
    weights = np.asarray(opponent)
    if weights.shape != game.legal.shape or weights.dtype.kind not in "biuf":
        raise TypeError(
            'opponent must be "random", "perfect", a function, or an array of numbers of shape '
            f"{game.legal.shape}"
        )
    weights = np.where(game.legal, weights, 0.0).astype(float)
    totals = weights.sum(axis=1) + game.over
    if (bad := (weights < 0).any(axis=1) | ~np.isfinite(totals) | (totals == 0)).any():
        raise ValueError(
            f"opponent's weights for the free squares of {game.boards[bad.argmax()]!r} must be "
            "finite, not negative and not all 0"
        )
    return weights / totals[:, None]


def _make_model(
    game: boards.Game, replies: NDArray[np.float64], opening: float, payoffs: NDArray[np.float64]
) -> FiniteModel:
    """A row of outcomes per afterstate: the opponent's replies, or the end of the game."""
    n_positions, over = len(game.boards), game.over[:, None]
    after_own_move, after_reply = payoffs[:, game.successors]
    initial = (1 - opening) * np.bincount(game.successors[0], replies[0], n_positions)
    initial[0] = opening
    return building.from_rows(
        game.successors,
        9 * np.arange(n_positions + 1),
        game.successors.ravel(),
        np.where(over, np.arange(9) == 0, replies).ravel(),
        outcome_rewards=np.where(over, after_own_move, after_reply).ravel(),
        legal=game.legal,
        terminal=game.over,
        initial=initial,
        afterstates=game.successors,
    )
