"""Grids: the map, the wind, the agent and its trail."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.finite import INDEX
from rl_envs.core.grid import MOVES, Cell, GridEnv
from rl_envs.core.trail import Trail
from rl_envs.render.geometry import Point, curve
from rl_envs.render.palette import AGENT, AMBER, BLUE, GREEN, INK, MUTED, RED, RULE, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_FILLS = {"S": tint(AMBER, 0.4), "G": tint(GREEN, 0.45), "C": tint(INK, 0.8)}
_MOVES = list(MOVES.values())
_MARGIN = 32
_LEGIBLE = 14  # the smallest cell, in pixels, that has room for a letter
_TRAIL_STEPS = 48
_TEXT_ROWS, _TEXT_COLUMNS = 40, 40


class GridScene(Scene[GridEnv]):
    def __init__(self, env: GridEnv) -> None:
        super().__init__(env)
        self.n_rows, self.n_columns = env.cells.shape
        self.wind: tuple[int, ...] = getattr(env, "wind", ())
        fit = min(72, 864 / self.n_columns, 560 / self.n_rows)
        self.side = int(fit) if fit >= 4 else fit
        self.width = max(560, math.ceil(self.side * self.n_columns) + 2 * _MARGIN)
        self.left = round((self.width - self.side * self.n_columns) / 2)
        self.bottom = _MARGIN + math.ceil(self.side * self.n_rows)
        self.height = self.bottom + (64 if any(self.wind) else _MARGIN)

    def at(self, row: float, column: float) -> Point:
        """The middle of a cell."""
        return self.left + (column + 0.5) * self.side, _MARGIN + (row + 0.5) * self.side

    def background(self, canvas: "Canvas") -> None:
        cells, side = self.env.cells, self.side
        width, height = side * self.n_columns, side * self.n_rows
        colours = np.full((*cells.shape, 3), WHITE, np.uint8)
        strongest = max([2, *map(abs, self.wind)])
        for column, wind in enumerate(self.wind):
            colours[:, column] = tint(BLUE, 0.22 * abs(wind) / strongest)
        for symbol, fill in _FILLS.items():
            colours[cells == symbol] = fill
        canvas.box((self.left - 1, _MARGIN - 1, width + 2, height + 2), RULE)
        canvas.raster((self.left, _MARGIN, width, height), colours)
        if side >= 6:
            # Each line darkens what it crosses, so it suits any fill.
            inside = canvas.pixels[_MARGIN : self.bottom, self.left : self.left + int(width)]
            for lines in (inside[int(side) :: int(side)], inside[:, int(side) :: int(side)]):
                lines -= lines // 9
        if any(self.wind):
            self._draw_wind(canvas)
        for symbol in "SG":
            marked = self.env.find(symbol)
            # Badges are larger than small cells, so only a few fit.
            for cell in marked if side >= _LEGIBLE else marked[:: len(marked) // 8 + 1]:
                self._draw_badge(canvas, cell)
        self._name_cliff(canvas)

    def foreground(self, canvas: "Canvas", trail: Trail) -> None:
        steps = list(self._steps(trail))
        width = max(2, self.side / 14)
        # A stretch walked twice is drawn once, at its latest age.
        ages = {(cell, fall or end): len(steps) - i for i, (cell, fall, end) in enumerate(steps)}
        for (cell, end), age in sorted(ages.items(), key=lambda item: -item[1]):
            colour = tint(AGENT, 0.85 - 0.05 * (12 * age // _TRAIL_STEPS))
            canvas.line([self.at(*cell), self.at(*end)], colour, width)
        for cell in {cell for cell, _ in ages if self.env.cells[cell] in "SG"}:
            self._draw_badge(canvas, cell)
        here, radius = self.at(*self._cell(trail.states[-1, INDEX])), max(5, self.side * 0.27)
        if steps and (fall := steps[-1][1]):
            (x, y), lift = self.at(*fall), min(self.side, _MARGIN + self.side / 2) * 1.3
            back = curve((x, y), (x, y - lift), (here[0] + radius, here[1] - lift), here)
            if back := [point for point in back if math.dist(point, here) > radius + 3]:
                canvas.arrow([(x, y), *back], RED, width * 0.6)
        for fall in {fall for _, fall, _ in steps if fall}:
            (x, y), arm = self.at(*fall), radius * 0.4
            canvas.disc((x, y), radius, RED)
            canvas.line([(x - arm, y - arm), (x + arm, y + arm)], WHITE, width * 0.7)
            canvas.line([(x - arm, y + arm), (x + arm, y - arm)], WHITE, width * 0.7)
        canvas.disc(here, radius + 2, WHITE)
        canvas.disc(here, radius, AGENT)
        symbol = self.env.cells[self._cell(trail.states[-1, INDEX])]
        if symbol in "SG" and self.side >= _LEGIBLE:
            canvas.text(symbol, here, self.side * 0.33, WHITE)

    def text(self, trail: Trail) -> list[str]:
        here = self._cell(trail.states[-1, INDEX])
        rows = _around(here[0], _TEXT_ROWS, self.n_rows)
        columns = _around(here[1], _TEXT_COLUMNS, self.n_columns)
        steps = list(self._steps(trail))
        marks = {cell: "*" for cell, _, _ in steps if self.env.cells[cell] == "."}
        marks |= {fall: "X" for _, fall, _ in steps if fall} | {here: "@"}
        shown = self.env.cells[rows.start : rows.stop, columns.start : columns.stop].tolist()
        for (row, column), mark in marks.items():
            if row in rows and column in columns:
                shown[row - rows.start][column - columns.start] = mark
        winds = [str(wind) for wind in self.wind[columns.start : columns.stop]]
        pad = max(map(len, winds), default=1)
        lines = [" ".join(symbol.rjust(pad) for symbol in row) for row in shown]
        if any(self.wind):
            lines.append(" ".join(wind.rjust(pad) for wind in winds) + f"  {self._wind_legend()}")
        if (len(rows), len(columns)) != self.env.cells.shape:
            lines.append(f"rows {rows[0]} to {rows[-1]}, columns {columns[0]} to {columns[-1]}")
        if steps and steps[-1][1]:
            lines.append("fell off the cliff, and back to the start")
        return lines

    def _cell(self, state: float) -> Cell:
        return divmod(int(state), self.n_columns)

    def _steps(self, trail: Trail) -> Iterator[tuple[Cell, Cell | None, Cell]]:
        """For each recent step: where it began, the cliff cell it fell from if any, its end."""
        cells = list(map(self._cell, trail.states[-_TRAIL_STEPS - 1 :, INDEX].tolist()))
        for i, action in enumerate(trail.actions[-_TRAIL_STEPS:].tolist()):
            aim = self.env.moved(cells[i], *_MOVES[action])
            fell = self.env.cells[aim] == "C" and self.env.cells[cells[i + 1]] == "S"
            yield cells[i], aim if fell else None, cells[i + 1]

    def _draw_badge(self, canvas: "Canvas", cell: Cell) -> None:
        symbol = self.env.cells[cell]
        radius = self.side * 0.3 if self.side >= _LEGIBLE else 11
        canvas.disc(self.at(*cell), radius, _FILLS[symbol])
        canvas.text(symbol, self.at(*cell), max(12, self.side * 0.45))

    def _wind_legend(self) -> str:
        gusts = getattr(self.env, "gusts", (0,))
        if not any(gusts):
            return "upward wind"
        return "upward wind, with gusts of " + ", ".join(f"{g:+d}" if g else "0" for g in gusts)

    def _draw_wind(self, canvas: "Canvas") -> None:
        stride = math.ceil(28 / self.side)  # narrow columns are sampled
        middle = (_MARGIN + self.bottom) / 2
        for column in range(stride // 2, self.n_columns, stride):
            wind, x = self.wind[column], self.at(0, column)[0]
            colour = BLUE if wind else MUTED
            canvas.text(str(wind), (x, self.bottom + 18), 19, colour, max_width=stride * self.side)
            reach = math.copysign(min(6 + 9 * abs(wind), 33, middle - _MARGIN), wind)
            for y in np.linspace(_MARGIN, self.bottom, 15)[[3, 11]] if wind else ():
                y = y if self.bottom > 240 else middle
                canvas.arrow([(x, y + reach), (x, y - reach)], tint(BLUE, 0.5), 3)
        at = self.width / 2, self.bottom + 44
        canvas.text(self._wind_legend(), at, 15, MUTED, max_width=self.width - _MARGIN)

    def _name_cliff(self, canvas: "Canvas") -> None:
        """Write the name across the longest level stretch of cliff, if it fits."""
        edges = np.diff(self.env.cells == "C", axis=1, prepend=False, append=False)
        rows, columns = np.nonzero(edges)
        lengths = columns[1::2] - columns[::2]
        if self.side >= _LEGIBLE and lengths.max(initial=0) >= 3:
            i = lengths.argmax()
            at = self.at(rows[2 * i], columns[2 * i] + (lengths[i] - 1) / 2)
            canvas.text("The Cliff", at, max(10, self.side * 0.38), WHITE)


def _around(position: int, span: int, length: int) -> range:
    first = max(0, min(position - span // 2, length - span))
    return range(first, min(first + span, length))
