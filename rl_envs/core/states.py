"""Readable labels for a finite problem's states."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any


class States(Sequence[Any]):
    """`states[i]` is the label of state `i`, and `states.index(label)` is the way back."""

    def __init__(self, labels: Iterable[Hashable]) -> None:
        self._labels = tuple(labels)
        self._indices = {label: i for i, label in enumerate(self._labels)}
        if len(self._indices) < len(self._labels):
            twice = next(x for i, x in enumerate(self._labels) if self._indices[x] != i)
            raise ValueError(f"two states have the label {twice!r}")

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, state: Any) -> Any:
        return self._labels[state]

    def __contains__(self, label: object) -> bool:
        return label in self._indices

    def __deepcopy__(self, memo: dict[int, Any]) -> "States":
        return self

    def __repr__(self) -> str:
        return f"States({len(self)}, from {self[0]!r} to {self[-1]!r})"

    def index(self, label: Any) -> int:  # type: ignore[override]
        try:
            return self._indices[label]
        except (KeyError, TypeError):
            raise ValueError(f"{label!r} is not one of the {self!r}") from None
