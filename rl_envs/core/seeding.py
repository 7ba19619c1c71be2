"""NumPy's `SeedSequence` for compiled code. NumPy promises to keep its output as it is."""

from typing import Any

import numpy as np

_32_BITS = 2**32 - 1
_POOL = 4  # words of 32 bits


def seed_words(seed: int, pool: Any) -> tuple[Any, Any, Any, Any]:
    """`SeedSequence(seed).generate_state(4, np.uint64)`. `pool` is room for four numbers."""
    _fill_pool(pool, seed)
    first, factor = _from_pool(pool, 0, 0x8B51F9DD)
    second, factor = _from_pool(pool, 2, factor)
    third, factor = _from_pool(pool, 0, factor)
    return first, second, third, _from_pool(pool, 2, factor)[0]


def _fill_pool(pool: Any, seed: int) -> None:
    """`SeedSequence(seed).pool`"""
    pool[0], pool[1], pool[2], pool[3] = seed & _32_BITS, seed >> 32, 0, 0
    factor = 0x43B0D7E5
    for i in range(_POOL):
        pool[i], factor = _hash(pool[i], factor, 0x931E8875)
    for source in range(_POOL):
        for i in range(_POOL):
            if i != source:
                hashed, factor = _hash(pool[source], factor, 0x931E8875)
                pool[i] = _fold(_times(0xCA01F9DD, pool[i]) - _times(0x4973F715, hashed))


def _from_pool(pool: Any, place: int, factor: int) -> tuple[Any, int]:
    """A 64-bit word of `SeedSequence.generate_state`, and the factor for the next."""
    low, factor = _hash(pool[place], factor, 0x58F38DED)
    high, factor = _hash(pool[place + 1], factor, 0x58F38DED)
    return np.uint64(low) | np.uint64(high) << np.uint64(32), factor


def _hash(value: int, factor: int, growth: int) -> tuple[int, int]:
    """The hashed value, and the factor for the next."""
    following = _times(factor, growth)
    return _fold(_times(value ^ factor, following)), following


def _times(first: int, second: int) -> int:
    """Modulo 2**32. Unsigned, because Numba assumes that a signed product never overflows."""
    return np.int64(np.uint64(first) * np.uint64(second) & np.uint64(_32_BITS))  # type: ignore[return-value]


def _fold(value: int) -> int:
    value &= _32_BITS
    return value ^ value >> 16
