"""Tic-tac-toe: the board, the players and the result."""

from typing import TYPE_CHECKING

from rl_envs.core.model_rules import INDEX
from rl_envs.core.trail import Trail
from rl_envs.problems import boards
from rl_envs.problems.tic_tac_toe import TicTacToe
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, AMBER, BLUE, INK, MUTED, WHITE, Colour, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _TOP, _SIDE, _PANEL = 72, 30, 120, 520
_FRESH = tint(AMBER, 0.16)


class BoardScene(Scene[TicTacToe]):
    chart = "board:BoardChart"

    def players(self, trail: Trail) -> dict[str, str]:
        """Who holds each mark, the agent first."""
        marks = "XO" if boards.mover(self._board(trail, 0)) == "X" else "OX"
        return dict(
            zip(marks, (self.env.agent_name, f"{self.env.opponent_name} opponent"), strict=True)
        )

    def background(self, canvas: Canvas) -> None:
        canvas.box((_LEFT, _TOP, 3 * _SIDE, 3 * _SIDE), WHITE, 10)
        for offset in (_SIDE, 2 * _SIDE):
            x, y = _LEFT + offset, _TOP + offset
            canvas.line([(x, _TOP + 8), (x, _TOP + 3 * _SIDE - 8)], INK, 4)
            canvas.line([(_LEFT + 8, y), (_LEFT + 3 * _SIDE - 8, y)], INK, 4)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        board, players = self._board(trail, -1), self.players(trail)
        colours = dict(zip(players, (AGENT, BLUE), strict=True))
        # A merged board may have been turned since the last step.
        before = self._board(trail, -2) if trail.steps and not self.env.game.merged else board
        for square, mark in enumerate(board):
            x, y = _centre(square)
            if mark == ".":
                canvas.text(str(square), (x, y), 22, tint(MUTED, 0.6))
                continue
            ground = WHITE if mark == before[square] else _FRESH
            canvas.box((x - 51, y - 51, 102, 102), ground, 10)
            draw_mark(canvas, mark, (x, y), 36, colours[mark], ground)
        for first, _, last in boards.completed_lines(board):
            canvas.line([_centre(first), _centre(last)], INK, 8)
        for row, (mark, name) in enumerate(players.items()):
            y = 140 + 52 * row
            draw_mark(canvas, mark, (_PANEL + 14, y), 14, colours[mark], WHITE)
            canvas.text(name, (_PANEL + 46, y), 22, align=0)
        canvas.text(status(board), (_PANEL, 276), 28, align=0)

    def text(self, trail: Trail) -> list[str]:
        board = self._board(trail, -1)
        notes = [f"{mark}: {name}" for mark, name in self.players(trail).items()]
        notes.append(status(board))
        return [f"{' '.join(board[3 * row :][:3])}   {note}" for row, note in enumerate(notes)]

    def _board(self, trail: Trail, when: int) -> str:
        return self.env.states[int(trail.states[when, INDEX])]


class DuelScene(BoardScene):
    """The same for two players."""

    def players(self, trail: Trail) -> dict[str, str]:
        return {"X": "player_0", "O": "player_1"}


def status(board: str) -> str:
    if lines := boards.completed_lines(board):
        return f"{board[lines[0][0]]} wins"
    return f"{boards.mover(board)} to move" if "." in board else "a draw"


def _centre(square: int) -> Point:
    return _LEFT + (square % 3 + 0.5) * _SIDE, _TOP + (square // 3 + 0.5) * _SIDE


def draw_mark(
    canvas: Canvas, mark: str, at: Point, radius: float, colour: Colour, ground: Colour
) -> None:
    (x, y), reach, width = at, 0.78 * radius, 0.3 * radius
    if mark == "O":
        canvas.disc(at, radius, colour)
        canvas.disc(at, radius - width, ground)
        return
    for slant in (reach, -reach):
        canvas.line([(x - reach, y - slant), (x + reach, y + slant)], colour, width)
