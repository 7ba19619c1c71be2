"""What the scenes of grids and racetracks share: a map of cells, as a picture and as text."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.env import BookEnv
from rl_envs.core.grid import Cell
from rl_envs.render.geometry import Point
from rl_envs.render.palette import RED, RULE, WHITE
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

MARGIN = 32
LEGIBLE = 14  # the smallest cell, in pixels, that has room for a letter
_TEXT_SPAN = 40  # rows and columns


class CellScene[Env: BookEnv](Scene[Env]):
    def __init__(self, env: Env, shape: tuple[int, ...], footer: int = 0) -> None:
        """`footer` is the height to leave free under the map."""
        super().__init__(env)
        self.n_rows, self.n_columns = shape
        fit = min(72, 864 / self.n_columns, 560 / self.n_rows)
        self.side = int(fit) if fit >= 4 else fit
        self.width = max(560, math.ceil(self.side * self.n_columns) + 2 * MARGIN)
        self.left = round((self.width - self.side * self.n_columns) / 2)
        self.bottom = MARGIN + math.ceil(self.side * self.n_rows)
        self.height = self.bottom + MARGIN + footer

    def at(self, row: float, column: float) -> Point:
        """The middle of a cell."""
        return self.left + (column + 0.5) * self.side, MARGIN + (row + 0.5) * self.side

    @cached_property
    def middles(self) -> NDArray[np.float64]:
        """Of all cells, row by row, as (cells, 2)."""
        places = np.indices((self.n_rows, self.n_columns)).reshape(2, -1)[::-1].T
        return self.at(0, 0) + self.side * places.astype(float)

    def fill(self, canvas: Canvas, colours: NDArray[np.uint8]) -> None:
        """Draw the cells in their (rows, columns, 3) colours, with lines between them."""
        side = self.side
        width, height = side * self.n_columns, side * self.n_rows
        canvas.box((self.left - 1, MARGIN - 1, width + 2, height + 2), RULE)
        canvas.raster((self.left, MARGIN, width, height), colours)
        if side >= 6:
            # Each line darkens what it crosses, so it suits any fill.
            inside = canvas.pixels[MARGIN : self.bottom, self.left : self.left + int(width)]
            for lines in (inside[int(side) :: int(side)], inside[:, int(side) :: int(side)]):
                lines -= lines // 9

    def cross(self, canvas: Canvas, cell: Cell, radius: float) -> None:
        """Mark a fall or a crash."""
        (x, y), arm = self.at(*cell), radius * 0.4
        canvas.disc((x, y), radius, RED)
        for rise in (arm, -arm):
            canvas.line([(x - arm, y - rise), (x + arm, y + rise)], WHITE, max(1.5, radius * 0.18))

    def window(self, here: Cell) -> tuple[range, range]:
        """The rows and columns that the text shows."""
        return _around(here[0], self.n_rows), _around(here[1], self.n_columns)

    def map_text(
        self, cells: NDArray[Any], marks: Mapping[Cell, str], here: Cell, pad: int = 1
    ) -> list[str]:
        rows, columns = self.window(here)
        shown = cells[rows.start : rows.stop, columns.start : columns.stop].tolist()
        for (row, column), mark in {**marks, here: "@"}.items():
            if row in rows and column in columns:
                shown[row - rows.start][column - columns.start] = mark
        return [" ".join(symbol.rjust(pad) for symbol in row) for row in shown]

    def window_text(self, here: Cell) -> list[str]:
        """A line that says which part of the map is shown, unless all of it is."""
        rows, columns = self.window(here)
        if (len(rows), len(columns)) == (self.n_rows, self.n_columns):
            return []
        return [f"rows {rows[0]} to {rows[-1]}, columns {columns[0]} to {columns[-1]}"]


def _around(position: int, length: int) -> range:
    first = max(0, min(position - _TEXT_SPAN // 2, length - _TEXT_SPAN))
    return range(first, min(first + _TEXT_SPAN, length))
