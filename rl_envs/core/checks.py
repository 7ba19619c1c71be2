"""Checks of constructor arguments. Each returns the value in its plain Python type."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

MAX_ITEMS = 4_000_000  # the wind of the widest map


def integer(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    return _within(name, int(value), low, high)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if (isinstance(value, int) and abs(value) > sys.float_info.max) or not math.isfinite(value):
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


def mapping(name: str, value: Any) -> Mapping[Any, Any]:
    """None is an empty one."""
    if value is not None and not isinstance(value, Mapping):
        raise TypeError(f"{name} must be a dict, not {value!r}")
    return value or {}


def listed(name: str, values: Any, most: int = MAX_ITEMS) -> list[Any]:
    """The items of any iterable but a string, even an endless one."""
    if isinstance(values, str) or not np.iterable(values):
        raise TypeError(f"{name} must be a list, not {values!r}")
    items = list(islice(values, most + 1))
    if len(items) > most:
        raise ValueError(f"{name} has more than the limit of {most:,} entries")
    return items


def each[T](
    check: Callable[..., T], name: str, values: Any, length: int | None = None, **bounds: float
) -> tuple[T, ...]:
    """Apply `check` to every item of a sequence of the given length, or of any but zero."""
    # A dict would be read as its keys, and a set in an order of its own.
    if isinstance(values, str | Mapping | Set) or not np.iterable(values):
        raise TypeError(f"{name} must be a sequence of numbers, not {values!r}")
    items = listed(name, values)
    if not items or length not in (None, len(items)):
        raise ValueError(f"{name} must have {length or 'one or more'} entries, not {len(items)}")
    return tuple(check(f"{name}[{i}]", item, **bounds) for i, item in enumerate(items))


def _within(name: str, value: Any, low: float, high: float) -> Any:
    if value < low:
        raise ValueError(f"{name} must be at least {low}, not {value}")
    if value > high:
        raise ValueError(f"{name} must be at most {high}, not {value}")
    return value
