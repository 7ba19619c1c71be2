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

    def merged(self, other: Totals) -> Totals:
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

    # Each has a place per point and column, end to end.
    counts: Floats
    firsts: Floats
    deviations: Floats
    squares: Floats
    infinities: Floats
    first_lost: Integers
    endings: Integers
    runs: Floats
    n_columns: int
    n_runs: int

    def __init__(self, n_points: int, n_columns: int, n_kept: int) -> None:
        size, self.n_columns = n_points * n_columns, n_columns
        self.counts, self.firsts, self.deviations, self.squares, self.infinities = (
            np.zeros(size) for _ in range(5)
        )
        self.first_lost, self.endings = np.zeros(n_points, np.int64), np.zeros(3, np.int64)
        self.runs = np.full((n_kept, size), math.nan)

    @compiled
    def add(self, numbers: Floats, n_rows: int, diverged: bool) -> None:
        """Count a run that reached `n_rows` points. A NaN is a point with nothing to record."""
        size, n_infinite = n_rows * self.n_columns, 0
        for i in range(size):  # without a branch, the loop takes many places at a time
            value, count, first = numbers[i], self.counts[i], self.firsts[i]
            is_finite = abs(value) < math.inf
            first = value if is_finite & (count == 0) else first
            deviation = value - first if is_finite else 0.0
            self.counts[i], self.firsts[i] = count + is_finite, first
            self.deviations[i] += deviation
            self.squares[i] += deviation * deviation
            n_infinite += abs(value) == math.inf
        for i in range(size if n_infinite else 0):
            self.infinities[i] += numbers[i] if math.isinf(numbers[i]) else 0.0
        for i in range(size if len(self.runs) else 0):
            self.runs[self.n_runs, i] = numbers[i]
        is_short = n_rows < len(self.first_lost)
        if is_short:
            self.first_lost[n_rows] += 1
        self.endings[DIVERGED if diverged else UNFINISHED if is_short else FINISHED] += 1
        self.n_runs += 1

    def totals(self) -> Totals:
        shifts = self.deviations / np.maximum(self.counts, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.maximum(self.squares - shifts * self.deviations, 0)
        shape = len(self.first_lost), self.n_columns
        places = self.counts, self.firsts + shifts, squares, self.infinities
        counts, means, squares, infinities = (each.reshape(shape) for each in places)
        runs = self.runs.reshape(-1, *shape)
        return Totals(counts, means, squares, infinities, self.first_lost, self.endings, runs)
