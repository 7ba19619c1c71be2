"""The eligibility trace z of chapter 12."""

import numpy as np
from numpy.typing import NDArray

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Flags, Floats, Struct, compiled
from rl_agents.core.parts.encoders import Encoder
from rl_agents.core.parts.features import Tabulated
from rl_agents.core.parts.values import Weights

TRACE_CUTOFF = 1e-10
KINDS = ("accumulating", "replacing", "clearing", "dutch")
ACCUMULATING, REPLACING, CLEARING, DUTCH = range(4)

_SCALE_RANGE = 16.0  # how far `scale` may drift from 1 before it is multiplied in
_DENSE_SHARE = 6  # with more than one trace in so many alive, a pass over all is the faster


class Trace(Struct):
    """A number per weight, at a cost in proportion to those that are alive.

    z is `scale * stored`, so a decay is one multiplication. Now and then the scale is multiplied
    in, and traces that have fallen to `cutoff` are dropped.
    """

    saved = ["scale", "largest", "stored", "is_live", "n_live", "live"]
    encoder: Encoder
    kind: int
    cutoff: float
    n_columns: int
    scale: float
    largest: float  # no stored number is larger
    stored: Floats  # in the order of the flattened weights
    is_live: Flags
    n_live: int
    live: NDArray[np.uint32]

    def __init__(
        self,
        encoder: Encoder,
        n_columns: int,
        kind: str = "accumulating",
        cutoff: float = TRACE_CUTOFF,
    ) -> None:
        self.encoder, self.n_columns = encoder, n_columns
        self.kind = checks.choice("trace", kind, KINDS)
        if self.kind in (REPLACING, CLEARING) and not _has_binary_features(encoder):
            raise ValueError(
                f"{kind} traces need a table or binary features: use 'dutch' or 'accumulating'"
            )
        self.cutoff, self.scale = checks.number("trace_cutoff", cutoff, 0, 0.1), 1.0
        size = encoder.n_features * n_columns
        self.stored, self.is_live = np.zeros(size), np.zeros(size, bool)
        self.live = np.zeros(size, np.uint32)

    def rows_in_use(self, name: str) -> int | None:
        return self.n_live if name == "live" else None

    def index_limits(self) -> dict[str, int]:
        return {"n_live": len(self.live) + 1, "live": len(self.live)}

    @property
    def array(self) -> Floats:
        """A copy of z, as (features, columns)."""
        return self.scale * self.stored.reshape(-1, self.n_columns)

    @compiled
    def clear(self) -> None:
        """z = 0"""
        for i in range(self.n_live):
            self.stored[self.live[i]], self.is_live[self.live[i]] = 0.0, False
        self.n_live, self.scale, self.largest = 0, 1.0, 0.0

    @compiled
    def decay(self, factor: float) -> None:
        """z *= factor"""
        self.scale *= factor
        if not 1 / _SCALE_RANGE < self.scale < _SCALE_RANGE:
            self._drop_negligible()

    @compiled
    def add(self, state: int, column: int, amount: float) -> None:
        """z += amount * x(s, a)"""
        amount /= self.scale
        for i in range(self.encoder.n_entries()):
            share = self.encoder.amount(state, i)
            if share:
                cell = self._cell(state, i, column)
                self._store(cell, self.stored[cell] + amount * share)

    @compiled
    def add_trace(self, other: Trace, amount: float) -> None:
        """z += amount * another trace of the same shape"""
        amount *= other.scale / self.scale
        for i in range(other.n_live):
            cell = other.live[i]
            self._store(cell, self.stored[cell] + amount * other.stored[cell])

    @compiled
    def visit(self, state: int, column: int, alpha: float) -> None:
        """Raise the decayed traces of x(s, a) as this kind does (Equations 12.5, 12.11, 12.12)."""
        if self.kind == ACCUMULATING or self.kind == DUTCH:
            overlap = self.dot(state, column) if self.kind == DUTCH else 0.0
            self.add(state, column, 1 - alpha * overlap)
            return
        one = 1 / self.scale
        for i in range(self.encoder.n_entries()):
            if self.encoder.amount(state, i):
                if self.kind == CLEARING:
                    for other in range(self.n_columns):
                        self.stored[self._cell(state, i, other)] = 0.0
                self._store(self._cell(state, i, column), one)

    @compiled
    def dot(self, state: int, column: int) -> float:
        """z . x(s, a)"""
        total = 0.0
        for i in range(self.encoder.n_entries()):
            total += self.stored[self._cell(state, i, column)] * self.encoder.amount(state, i)
        return self.scale * total

    @compiled
    def inner(self, learned: Weights) -> float:
        """z . w"""
        weights, total = learned.weights.ravel(), 0.0
        for i in range(self.n_live):
            total += self.stored[self.live[i]] * weights[self.live[i]]
        return self.scale * total

    @compiled
    def apply(self, learned: Weights, change: float) -> None:
        """w += change * z"""
        weights, stored, live = learned.weights.ravel(), self.stored, self.live
        change *= self.scale
        if self.n_live * _DENSE_SHARE > len(stored):
            for cell in range(len(stored)):
                weights[cell] += change * stored[cell]
        else:
            for i in range(self.n_live):
                weights[live[i]] += change * stored[live[i]]
        learned.note_change(change * self.largest)

    @compiled
    def _cell(self, state: int, entry: int, column: int) -> int:
        return self.encoder.index(state, entry) * self.n_columns + column

    @compiled
    def _store(self, cell: int, value: float) -> None:
        self.stored[cell] = value
        self.largest = max(self.largest, abs(value))
        if not self.is_live[cell] and self.n_live < len(self.live):
            self.is_live[cell], self.live[self.n_live] = True, cell
            self.n_live += 1

    @compiled
    def _drop_negligible(self) -> None:
        n_kept, largest = 0, 0.0
        for i in range(self.n_live):
            cell = self.live[i]
            value = self.stored[cell] * self.scale
            is_kept = abs(value) > self.cutoff
            self.stored[cell], self.is_live[cell] = value if is_kept else 0.0, is_kept
            self.live[n_kept] = cell
            n_kept += 1 if is_kept else 0
            largest = max(largest, abs(value))
        self.n_live, self.scale, self.largest = n_kept, 1.0, largest


def _has_binary_features(encoder: Encoder) -> bool:
    """Dense vectors count too, if all are known and hold only zeros and ones."""
    if encoder.is_binary:
        return True
    return isinstance(encoder, Tabulated) and bool(np.isin(encoder.vectors, (0, 1)).all())
