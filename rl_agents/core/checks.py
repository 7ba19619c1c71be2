"""Checks of arguments. Each returns the value in its plain Python type."""

import math
from itertools import islice
from numbers import Integral, Real
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_COUNT = 2**62
MAX_NUMBERS = 1_000_000_000  # in one argument


def count(name: str, value: Any, low: int = 0, high: int = MAX_COUNT) -> int:
    """A whole number. Floats such as 1e6 are welcome, as in Stable-Baselines3."""
    if not isinstance(value, Integral) and not number(name, value).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    number(name, value, low, high)
    return int(value)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    plain: Any = value.item() if isinstance(value, np.generic) else value
    if not (low <= plain <= high and abs(plain) < 1e308):
        bounds = f"between {low} and {high}" if math.isfinite(high - low) else "finite"
        if math.isfinite(low) and math.isinf(high):
            bounds = f"finite and at least {low}"
        raise ValueError(f"{name} must be {bounds}, not {value!r}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: Any, choices: tuple[str, ...]) -> int:
    """The place of `value` among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices.index(value)


def reward(value: Any) -> float:
    """Anything that Gymnasium accepts as a reward, if it is finite."""
    try:
        if math.isfinite(value):
            return float(value)
    except TypeError, OverflowError:
        pass
    raise ValueError(f"a reward must be a finite number, not {value!r}")


def listed(name: str, values: Any, most: int = MAX_NUMBERS) -> list[Any]:
    """The items of any iterable, even an endless one."""
    if not np.iterable(values):
        raise TypeError(f"{name} must be a list, not {values!r:.80}")
    if length_hint(values) > most or len(items := list(islice(values, most + 1))) > most:
        raise ValueError(f"{name} has more than the limit of {most:,} entries")
    return items


def refuse_huge(name: str, values: Any) -> None:
    """Before a copy is made of what may be only a view or a range."""
    if (values.size if isinstance(values, np.ndarray) else length_hint(values)) > MAX_NUMBERS:
        raise ValueError(f"{name} has more than the limit of {MAX_NUMBERS:,} entries")


def as_array(name: str, values: Any) -> NDArray[Any]:
    """Of any shape and type. It is not copied."""
    refuse_huge(name, values)
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None


def array(name: str, values: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    given = as_array(name, values)
    if given.shape != shape or given.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must be numbers of shape {shape}, not {given.dtype} of shape {given.shape}"
        )
    if not np.isfinite(given).all():
        raise ValueError(f"{name} must be finite")
    return given.astype(float)


def number_or_array(name: str, values: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """A number keeps the shape ()."""
    given = as_array(name, values)
    return array(name, given, shape if given.ndim else ())
