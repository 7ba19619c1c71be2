"""Coarse coding (Section 9.5.3)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, Integers, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.encoders import MAX_WEIGHTS
from rl_agents.core.parts.features import ABSENT
from rl_agents.features.scaled import (
    MAX_DENSE_FEATURES,
    PerDimension,
    ScaledFeatures,
    grid_points,
    strides_of,
)


class CoarseCoding(ScaledFeatures):
    """Overlapping intervals, circles or balls, centred on the cells of a grid.

    The grid goes on past the bounds, so that the edges are covered like the middle. In one
    dimension `width * n_fields` features are active everywhere, if that is a whole number.

    Args:
        space: The bounds to cover.
        n_fields: How many centres lie within the bounds: one number, or one per dimension.
        width: A field's diameter as a share of the range: one number, or one per dimension. By
            default three times the distance between centres.
    """

    is_padded = True
    counts: Floats  # not integers, which the compiler would read again after each index it writes
    radii: Floats  # in cells
    strides: Integers
    neighbours: Floats  # (dimensions, n_active): the centres that may reach into a cell, from it
    indices: Integers  # the features of those, for the first cell

    def __init__(
        self,
        space: Space,
        n_fields: PerDimension = 10,
        width: float | Sequence[float] | None = None,
    ) -> None:
        super().__init__(space)
        counts = self.n_fields = self._counts("n_fields", n_fields)
        self.counts = np.array(counts, float)
        given = self._per_dimension("width", 3 / self.counts if width is None else width)
        self.width = [checks.number("width", each, 1e-9, 1e9) for each in given]
        self.radii = (self.counts / 2 * self.width).round(9)  # 0.56 * 50 is not quite 28
        margins = [math.floor(radius + 0.5) for radius in self.radii]
        sizes = [n + 2 * margin for n, margin in zip(counts, margins, strict=True)]
        self.n_features, self.strides = self._size(sizes, MAX_WEIGHTS), strides_of(sizes)
        if np.square(0.5 / self.radii.clip(0.1)).sum() > 1:
            raise ValueError(
                f"fields of width {self.width} leave gaps between them: make width at least "
                f"{math.sqrt(self.n_inputs):.4g} / n_fields"
            )
        spans = [2 * margin + 1 for margin in margins]
        if math.prod(spans) > MAX_DENSE_FEATURES:
            raise ValueError(
                f"{math.prod(spans):,} of these fields lie around each point, which is past the "
                f"limit of {MAX_DENSE_FEATURES:,}"
            )
        around = grid_points(spans)
        gaps = (abs(around - margins) - 0.5).clip(0)
        around = around[np.square(gaps / self.radii).sum(axis=1) <= 1]
        self.neighbours = np.ascontiguousarray((around - margins + 0.5).T)
        self.indices, self.n_active = around @ self.strides, len(around)
        unit_ball = math.pi ** (self.n_inputs / 2) / math.gamma(self.n_inputs / 2 + 1)
        self.squared_norm = round(unit_ball * math.prod(self.radii.tolist()), 9)

    def arguments(self) -> dict[str, Any]:
        return {"space": self.space, "n_fields": self.n_fields, "width": self.width}

    @compiled
    def fill(self, numbers: Numbers, active: Integers) -> None:
        first = 0
        for j in range(self.n_inputs):
            first += self._cell(numbers, j)[0] * self.strides[j]
        for i in range(self.n_active):
            distance, lean = 0.0, 0.0
            for j in range(self.n_inputs):
                gap = (self._cell(numbers, j)[1] - self.neighbours[j, i]) / self.radii[j]
                distance += gap * gap
                lean += gap
            is_inside = (distance < 1) | ((distance == 1) & (lean < 0))  # intervals are half open
            index = first + self.indices[i]
            active[i] = index if is_inside else ABSENT

    @compiled
    def _cell(self, numbers: Numbers, j: int) -> tuple[int, float]:
        """The cell along a dimension, and the position within it."""
        position = self._position(numbers, j) * self.counts[j]
        cell = int(min(position, self.counts[j] - 1))
        return cell, position - cell
