"""Readable labels for a finite problem's states."""

import math
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def numbered(labels: Sequence[Hashable]) -> dict[Any, int]:
    """The place of each label, which must differ from the others."""
    try:
        indices = {label: i for i, label in enumerate(labels)}
    except TypeError as error:
        raise TypeError(f"states must be hashable, such as tuples: {error}") from None
    if len(indices) < len(labels):
        twice = next(x for i, x in enumerate(labels) if indices[x] != i)
        raise ValueError(f"two states have the label {twice!r}")
    return indices


class States(Sequence[Any]):
    """`states[i]` is the label of state `i`, and `states.index(label)` is the way back."""

    def __init__(self, labels: Iterable[Hashable]) -> None:
        self._labels = tuple(labels)
        self._indices = numbered(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, state: Any) -> Any:
        return self._labels[state]

    def __contains__(self, label: object) -> bool:
        return label in self._indices

    def __deepcopy__(self, memo: dict[int, Any]) -> States:
        return self

    def __repr__(self) -> str:
        return f"States({len(self)}, from {self[0]!r} to {self[-1]!r})"

    def index(self, label: Any) -> int:  # type: ignore[override]
        try:
            return self._indices[label]
        except KeyError, TypeError:
            raise ValueError(f"{label!r} is not one of the {self!r}") from None


class Coordinates(States):
    """Labels that are tuples of whole numbers, one from each range. They take no memory.

    The last coordinate varies fastest. If only some tuples are states, `kept` has their places in
    that order, ascending.
    """

    def __init__(self, *ranges: range, kept: NDArray[Any] | None = None) -> None:
        self._ranges = ranges
        self._shape = tuple(map(len, ranges))
        self._places: Any = range(math.prod(self._shape)) if kept is None else kept

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, state: Any) -> Any:
        if isinstance(state, slice):
            return tuple(self[i] for i in range(len(self))[state])
        offsets = np.unravel_index(self._places[state], self._shape)
        return tuple(values[i] for values, i in zip(self._ranges, offsets, strict=True))

    def __contains__(self, label: object) -> bool:
        return self._find(label) is not None

    def index(self, label: Any) -> int:  # type: ignore[override]
        if (state := self._find(label)) is None:
            raise ValueError(f"{label!r} is not one of the {self!r}")
        return state

    def coordinates(self) -> tuple[NDArray[Any], ...]:
        """For each range, where in it every state lies."""
        return np.unravel_index(np.asarray(self._places), self._shape)

    def _find(self, label: Any) -> int | None:
        if not isinstance(label, tuple):
            return None
        place = 0
        try:
            for values, value in zip(self._ranges, label, strict=True):
                place = place * len(values) + values.index(value)
        except ValueError:
            return None
        state = bisect_left(self._places, place)
        return state if state < len(self) and self._places[state] == place else None
