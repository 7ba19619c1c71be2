"""The rules of tic-tac-toe, and the tables of positions that both of its envs run on.

A board is nine letters, row by row, each `X`, `O` or `.`. X moves first.
"""

from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import building, checks
from rl_envs.core.states import States

EMPTY = "." * 9
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
SQUARES = (
    *("top left", "top", "top right"),
    *("left", "centre", "right"),
    *("bottom left", "bottom", "bottom right"),
)
_GRID = np.arange(9).reshape(3, 3)
_SYMMETRIES = [np.rot90(g, turns).ravel().tolist() for g in (_GRID, _GRID.T) for turns in range(4)]


def mover(board: str) -> str:
    return "X" if board.count(".") % 2 else "O"


def completed_lines(board: str) -> list[tuple[int, int, int]]:
    return [(a, b, c) for a, b, c in LINES if board[a] == board[b] == board[c] != "."]


def moves(board: str) -> dict[int, str]:
    """The board after each legal move. There are none once the game is over."""
    if completed_lines(board):
        return {}
    mark = mover(board)
    return {i: board[:i] + mark + board[i + 1 :] for i in range(9) if board[i] == "."}


def standard_form(board: str) -> str:
    """The one board that stands for all its rotations and reflections."""
    return max("".join([board[i] for i in order]) for order in _SYMMETRIES)


class Game:
    """Every position that play can reach, numbered by its count of marks, then alphabetically.

    Attributes:
        boards: The board of each position.
        legal: Which squares can be played, as (positions, 9).
        successors: The position after each move. An illegal one acts as the nearest legal one.
        over: Whether the game has ended.
        won: Whether the last move made a line.
    """

    def __init__(self, merged: bool) -> None:
        self.merged = merged
        after: dict[str, dict[int, str]] = {}
        layer = [EMPTY]
        while layer:
            for board in layer:
                options = moves(board).items()
                after[board] = {i: standard_form(b) if merged else b for i, b in options}
            layer = sorted({b for board in layer for b in after[board].values()})
        self.boards = States(after)
        self.won = np.array([bool(completed_lines(board)) for board in after])
        self.legal = np.array([[i in options for i in range(9)] for options in after.values()])
        self.over = np.array([not options for options in after.values()])
        index = self.boards.index
        listed = np.array([[index(after[b].get(i, b)) for i in range(9)] for b in after])
        acts_as = building.nearest_legal(self.legal | self.over[:, None])
        self.successors = np.take_along_axis(listed, acts_as, axis=1)
        for table in (self.won, self.legal, self.over, self.successors):
            table.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return game, (self.merged,)

    @cached_property
    def best_moves(self) -> NDArray[np.bool_]:
        """The moves that minimax rates highest, as (positions, 9)."""
        worth = np.zeros(len(self.boards))  # to the player who has just moved
        for _ in range(10):
            worth = np.where(self.over, self.won, -worth[self.successors].max(axis=1))
        return self.legal & (worth[self.successors] == -worth[:, None])

    def payoffs(self, win: float, draw: float, loss: float) -> NDArray[np.float64]:
        """What reaching each position pays the player who moved, and the other: (2, positions)."""
        win, loss = checks.number("win_reward", win), checks.number("loss_reward", loss)
        otherwise = np.where(self.over, checks.number("draw_reward", draw), 0.0)
        return np.where(self.won, [[win], [loss]], otherwise)

    def position(self, state: Any) -> int:
        """The position that a user names by its number or its board."""
        if isinstance(state, np.ndarray):
            state = state.tolist()
        if not isinstance(state, str):
            return checks.integer("state", state, 0, len(self.boards) - 1)
        board = "".join(state.upper().split())
        if self.merged and len(board) == 9:
            board = standard_form(board)
        if board not in self.boards:
            raise ValueError(
                f"state {state!r} is not a board that play can reach: give nine of X, O and ., "
                "row by row, with X moving first"
            )
        return self.boards.index(board)


@cache
def game(merged: bool) -> Game:
    return Game(merged)


@cache
def merged_positions() -> NDArray[np.int64]:
    """For each position, its number among those that symmetry leaves."""
    return np.array([game(True).position(board) for board in game(False).boards])
