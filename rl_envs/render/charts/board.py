"""An overlay on tic-tac-toe: what it holds for the position on the board."""

from typing import TYPE_CHECKING

from rl_envs.core.trail import Trail
from rl_envs.render.board import BoardScene, draw_mark, status
from rl_envs.render.charts import legend
from rl_envs.render.charts.actions import draw_pad, draw_readings
from rl_envs.render.charts.chart import Chart
from rl_envs.render.charts.tables import Tables
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, BLUE, MUTED, WHITE, Colour

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_CORNER, _SIDE, _PANEL = (72, 48), 116, 490


class BoardChart(Chart[BoardScene]):
    width, height = BoardScene.width, BoardScene.height

    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        state = self.shown_state(trail)
        board = self.env.states[state]
        ours = next(iter(self.scene.players(trail))) if trail else status(board)[0]

        def draw_square(square: int, at: Point, ink: Colour) -> None:
            if (mark := board[square]) != ".":
                draw_mark(canvas, mark, at, 34, AGENT if mark == ours else BLUE, WHITE)
            else:
                canvas.text(self.env.action_names[square], at, 15, ink, max_width=_SIDE - 20)

        keys = draw_pad(canvas, tables, state, _CORNER, _SIDE, range(9), draw_square)
        legend.draw_legend(canvas, keys, (_CORNER[0] + 1.5 * _SIDE, 22), 4 * _SIDE)
        canvas.text(status(board), (_PANEL, 150), 28, align=0)
        note = f"one of {len(self.env.states):,} positions"
        canvas.text(note, (_PANEL, 184), 16, MUTED, align=0)
        if self.domain.shown[state]:
            draw_readings(canvas, tables, state, (_PANEL, 236), 22)
