"""Seeds a PCG64 generator in compiled code, to the state that `np.random.default_rng` gives.

NumPy promises to keep `SeedSequence` and PCG64 as they are, but not where a generator holds its
numbers. So they are written only if `place_of_low_half` finds them.
"""

import ctypes
import sys
from functools import cache
from typing import Any

import numpy as np

from rl_envs.core.jit import generator_at, words_at

_32_BITS = 2**32 - 1
_POOL = 4  # words of 32 bits


@cache
def place_of_low_half() -> int | None:
    """Among the two words of a 128-bit number: 0, or 1 where C has no such type, as on Windows."""
    bits = np.random.PCG64(0)
    bits.state = {**bits.state, "state": {"state": 1, "inc": 3}, "has_uint32": 1, "uinteger": 0}
    numbers, has_spare = (ctypes.c_uint64 * 2).from_address(bits.ctypes.state_address)
    if has_spare != 1 or not id(bits) <= numbers <= id(bits) + sys.getsizeof(bits) - 32:
        return None
    found = tuple((ctypes.c_uint64 * 4).from_address(numbers))
    return {(1, 0, 3, 0): 0, (0, 1, 0, 3): 1}.get(found)


def seed_generator(address: int, seed: int, low: int) -> None:
    """`address` is a PCG64's `bitgen_t`, and `low` is `place_of_low_half()`."""
    own = words_at(words_at(address)[0])
    numbers, own[1] = words_at(own[0]), 0  # the second word is what is left of a 32-bit draw
    _fill_pool(numbers, seed)  # a kernel cannot allocate, so their place serves as the pool
    start_high, factor = _from_pool(numbers, 0, 0x8B51F9DD)
    start_low, factor = _from_pool(numbers, 2, factor)
    stream_high, factor = _from_pool(numbers, 0, factor)
    stream_low, factor = _from_pool(numbers, 2, factor)
    one, high = np.uint64(1), 1 - low
    numbers[2 + low] = stream_low << one | one
    numbers[2 + high] = stream_high << one | stream_low >> np.uint64(63)
    numbers[low] = numbers[2 + low] + start_low
    numbers[high] = numbers[2 + high] + start_high + np.uint64(numbers[low] < start_low)
    generator_at(address).random()  # PCG's seeding ends with one step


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
