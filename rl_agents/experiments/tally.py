"""The count, mean and spread of many runs, in memory that does not grow with them."""

import math
from typing import NamedTuple

import numpy as np

from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled

FINISHED, DIVERGED, UNFINISHED = range(3)


class Totals(NamedTuple):
    """Of the runs of one setting. The first four are (points, columns)."""

    counts: Floats  # of the runs that have a finite number there
    means: Floats
    squares: Floats  # the sum of squared deviations from the mean
    infinities: Floats  # the sum of the infinite numbers
    first_lost: Integers  # how many runs were lost just before each point
    endings: Integers  # how many are FINISHED, DIVERGED and UNFINISHED
    runs: Floats  # (runs, points, columns); empty unless they are kept

    def merged(self, other: "Totals") -> "Totals":
        """By the formula of Chan, Golub and LeVeque. It leaves `runs` to the caller."""
        counts = self.counts + other.counts
        gaps, share = other.means - self.means, other.counts / np.maximum(counts, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            squares = self.squares + other.squares + gaps * share * self.counts * gaps
            infinities = self.infinities + other.infinities
        ends = self.first_lost + other.first_lost, self.endings + other.endings
        return Totals(counts, self.means + gaps * share, squares, infinities, *ends, self.runs)


class Tally(Struct):
    """Sums deviations from the first number seen in each place, so the squares do not cancel."""

    cells: Floats  # (points, columns, 4): count, first number, deviations, their squares
    infinities: Floats
    first_lost: Integers
    endings: Integers
    runs: Floats
    n_runs: int

    def __init__(self, n_points: int, n_columns: int, n_kept: int) -> None:
        self.cells = np.zeros((n_points, n_columns, 4))
        self.infinities = np.zeros((n_points, n_columns))
        self.first_lost, self.endings = np.zeros(n_points, np.int64), np.zeros(3, np.int64)
        self.runs = np.full((n_kept, n_points, n_columns), math.nan)

    @compiled
    def add(self, rows: Floats, n_rows: int, diverged: bool) -> None:
        """Count a run that reached `n_rows` points. A NaN is a point with nothing to record."""
        cells = self.cells
        for point in range(n_rows):
            for column in range(rows.shape[1]):
                value = rows[point, column]
                if math.isfinite(value):
                    if cells[point, column, 0] == 0:
                        cells[point, column, 1] = value
                    deviation = value - cells[point, column, 1]
                    cells[point, column, 0] += 1
                    cells[point, column, 2] += deviation
                    cells[point, column, 3] += deviation * deviation
                elif math.isinf(value):
                    self.infinities[point, column] += value
        if len(self.runs):
            for point in range(n_rows):
                for column in range(rows.shape[1]):
                    self.runs[self.n_runs, point, column] = rows[point, column]
        is_short = n_rows < len(rows)
        if is_short:
            self.first_lost[n_rows] += 1
        self.endings[DIVERGED if diverged else UNFINISHED if is_short else FINISHED] += 1
        self.n_runs += 1

    def totals(self) -> Totals:
        counts, firsts, deviations, squares = np.moveaxis(self.cells, 2, 0)
        shifts = deviations / np.maximum(counts, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.maximum(squares - shifts * deviations, 0)
        rest = self.infinities, self.first_lost, self.endings, self.runs
        return Totals(counts.copy(), firsts + shifts, squares, *rest)
