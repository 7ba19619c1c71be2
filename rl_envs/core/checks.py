"""Checks of constructor arguments. Each returns the value in its plain Python type."""

import math
from collections.abc import Callable, Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def integer(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    return _within(name, int(value), low, high)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value!r}")
    return _within(name, float(value), low, high)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: Any, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}")
    return value


def each(
    check: Callable[..., T], name: str, values: Any, length: int | None = None, **bounds: float
) -> tuple[T, ...]:
    """Apply `check` to every item of a sequence of the given length, or of any but zero."""
    # A dict would be read as its keys, and a set in an order of its own.
    if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a sequence of numbers, not {values!r}")
    items = tuple(check(f"{name}[{i}]", value, **bounds) for i, value in enumerate(values))
    if not items or length not in (None, len(items)):
        raise ValueError(f"{name} must have {length or 'one or more'} entries, not {len(items)}")
    return items


def _within(name: str, value: Any, low: float, high: float) -> Any:
    if value < low:
        raise ValueError(f"{name} must be at least {low}, not {value}")
    if value > high:
        raise ValueError(f"{name} must be at most {high}, not {value}")
    return value
