"""The base of feature constructions, and the encoders that hold their vectors."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from rl_agents.core import observations
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Fixed, Floats, Struct, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.encoders import Encoder, Rows, Table, count_rows
from rl_agents.core.storage.plain import Setting

# Up to this many numbers, a finite space's vectors are all worked out at the start.
_MAX_TABULATED = 4_000_000
_MAX_SLOT_NUMBERS = 200_000_000
ABSENT = -1


class Features(Setting, Struct):
    """A fixed map from observations to feature vectors. Agents may share one.

    A subclass sets the attributes and writes `fill`. Features that are binary set `n_active`,
    and give only the indices of the active ones.
    """

    is_padded: ClassVar[bool] = False  # whether some of those indices may be ABSENT
    space: Space
    n_inputs: Fixed
    n_features: int
    n_active: Fixed = 0
    squared_norm: float  # of a typical vector, if not `n_active`, for step sizes (Equation 9.19)

    def __call__(self, observation: Any) -> NDArray[Any]:
        """The feature vector or, if `n_active` is set, the indices of the active features."""
        numbers = observations.flatten(self.space, observation)
        if numbers.ndim != 1 or np.isnan(numbers).any():
            raise observations.outside(self.space, observation)
        vector = self.vectors(numbers[None])[0]
        return vector[vector != ABSENT] if self.is_padded else vector

    def __repr__(self) -> str:
        given = (f"{name}={value!r:.200}" for name, value in self.arguments().items())
        return f"{type(self).__name__}({', '.join(given)})"

    def dense(self, observation: Any) -> Floats:
        """The whole vector x(s), zeros included, for one observation or each of a batch."""
        numbers = observations.flatten(self.space, observation)
        if np.isnan(numbers).any():
            raise observations.outside(self.space, observation)
        vectors = self.whole_vectors(np.atleast_2d(numbers))
        return vectors if numbers.ndim == 2 else vectors[0]

    @compiled
    def fill(self, numbers: Numbers, vector: NDArray[Any]) -> None:
        """Write what `__call__` returns. Any numbers but NaN may come, in or outside `space`."""
        raise NotImplementedError

    def check_space(self, space: Space) -> None:
        """Refuse an env whose observations these features cannot take."""
        n_inputs = len(observations.bounds(space)[0])
        if self.n_inputs != n_inputs:
            raise ValueError(
                f"the features take {self.n_inputs} numbers, but {space} has {n_inputs}"
            )

    def vectors(self, batch: Numbers) -> NDArray[Any]:
        vectors = self.blank_vectors(len(batch))
        self.call("_fill_all", np.ascontiguousarray(batch, float), vectors)
        return vectors

    def whole_vectors(self, batch: Numbers) -> Floats:
        vectors = self.vectors(batch)
        if not self.n_active:
            return vectors
        whole = np.zeros((len(batch), self.n_features))
        np.add.at(whole, (np.arange(len(batch))[:, None], vectors), vectors != ABSENT)
        return whole

    def blank_vectors(self, count: int) -> NDArray[Any]:
        return np.zeros((count, self.n_active or self.n_features), int if self.n_active else float)

    @compiled
    def _fill_all(self, batch: Numbers, vectors: NDArray[Any]) -> None:
        for i in range(len(batch)):
            self.fill(batch[i], vectors[i])


class Binary(Encoder):
    vectors: NDArray[Any]  # the active features of each state
    n_active: Fixed

    @compiled
    def n_entries(self) -> int:
        return self.n_active

    @compiled
    def index(self, state: int, entry: int) -> int:
        return self.vectors[state, entry]


class Padded(Binary):
    """An ABSENT entry is none of the first feature."""

    @compiled
    def index(self, state: int, entry: int) -> int:
        return max(self.vectors[state, entry], 0)

    @compiled
    def amount(self, state: int, entry: int) -> float:
        return 0.0 if self.vectors[state, entry] == ABSENT else 1.0


class Dense(Encoder):
    is_binary: ClassVar[bool] = False
    vectors: NDArray[Any]

    @compiled
    def n_entries(self) -> int:
        return self.n_features

    @compiled
    def index(self, state: int, entry: int) -> int:
        return entry

    @compiled
    def amount(self, state: int, entry: int) -> float:
        return self.vectors[state, entry]


class Tabulated(Rows):
    """Holds every observation's vector, so one kernel serves all features on finite spaces."""

    def __init__(self, space: Space, features: Features, n_actions: int) -> None:
        super().__init__(space, features.n_features, _squared_norm(features), n_actions)
        self.vectors, self.n_active = features.vectors(self.all_observations()), features.n_active
        self.source = features
        if not self.is_binary and features.layout() is None:  # a function only guesses its norm
            self.squared_norm = float(np.square(self.vectors).sum(axis=1).mean()) or 1.0


class Slots(Encoder):
    """Holds the vectors of the latest observations."""

    saved = ["vectors"]
    features: Features

    def __init__(self, features: Features, n_slots: int, n_actions: int) -> None:
        super().__init__(features.n_features, _squared_norm(features), n_slots, n_actions)
        self.features, self.n_active = features, features.n_active
        self.vectors, self.source = features.blank_vectors(n_slots), features

    def index_limits(self) -> dict[str, int]:
        return {"vectors": self.n_features} if self.is_binary else {}

    @compiled
    def encode(self, numbers: Numbers, slot: int) -> int:
        self.features.fill(numbers, self.vectors[slot])
        if rarely(self.masked):
            self.masks[slot] = True
        return slot


class BinaryRows(Binary, Tabulated): ...


class PaddedRows(Padded, Tabulated): ...


class DenseRows(Dense, Tabulated): ...


class BinarySlots(Binary, Slots): ...


class PaddedSlots(Padded, Slots): ...


class DenseSlots(Dense, Slots): ...


class PlainSlots(DenseSlots):
    """For features that are not compiled, where a Python loop over them would take all the time."""

    def dot(self, weights: Floats, state: int, column: int) -> float:
        return float(weights[:, column] @ self.vectors[state])

    def add(self, weights: Floats, state: int, column: int, change: float) -> None:
        weights[:, column] += change * self.vectors[state]


def make_encoder(space: Space, features: Features | None, n_slots: int, n_actions: int) -> Encoder:
    if features is None:
        return Table(space, n_actions)
    features.check_space(space)
    width = features.n_active or features.n_features
    rows: type[Tabulated] = PaddedRows if features.is_padded else BinaryRows
    slots: type[Slots] = PaddedSlots if features.is_padded else BinarySlots
    if not features.n_active:
        rows, slots = DenseRows, DenseSlots if features.layout() else PlainSlots
    if observations.is_finite(space) and count_rows(space) * width <= _MAX_TABULATED:
        return rows(space, features, n_actions)
    if n_slots * width > _MAX_SLOT_NUMBERS:
        raise ValueError(
            f"{n_slots:,} vectors of {width:,} features are past the limit of "
            f"{_MAX_SLOT_NUMBERS:,} numbers"
        )
    return slots(features, n_slots, n_actions)


def _squared_norm(features: Features) -> float:
    return features.squared_norm or features.n_active
