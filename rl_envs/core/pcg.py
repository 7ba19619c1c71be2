"""NumPy's PCG64 generator as four words, which compiled code seeds and steps inline.

A `Stream` stands in for a `Generator` in the rules: `random()` and `standard_normal()` give the
same bits. Its words are a row of an array, or those of NumPy's own generator.
"""

import ctypes
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import (
    intrinsic,
    models,
    overload,
    overload_method,
    register_jitable,
    register_model,
)
from numba.np.random.distributions import random_standard_normal
from numba.np.random.generator_core import next_double, next_uint64
from numpy.typing import NDArray

from rl_envs.core.jit import OPTIONS, build_shared, words_at
from rl_envs.core.rules import random_if
from rl_envs.core.seeding import seed_words

N_WORDS = 4  # the two halves of the state, then those of the increment
_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_WORD, _WIDE = ir.IntType(64), ir.IntType(128)


def _find_words() -> tuple[int | None, int, int]:
    """How far into a `PCG64` object its words lie, and which of two is the low half.

    NumPy promises neither. The high half is first where C has no 128-bit type, as on Windows.
    Last comes the way from the words to what a 32-bit draw has left over.
    """
    bits: Any = np.random.PCG64(0)
    bits.state = {**bits.state, "state": {"state": 1, "inc": 3}, "has_uint32": 1, "uinteger": 0}
    words, spare = (ctypes.c_uint64 * 2).from_address(bits.ctypes.state_address)
    if spare == 1 and 0 <= words - id(bits) <= sys.getsizeof(bits) - 8 * N_WORDS:
        found = list((ctypes.c_uint64 * N_WORDS).from_address(words))
        if found in ([1, 0, 3, 0], [0, 1, 0, 3]):
            return words - id(bits), found.index(1), bits.ctypes.state_address + 8 - words
    return None, 0, 0


_OFFSET, _LOW, TO_SPARE = _find_words()
_HIGH = 1 - _LOW


def address_of(rng: np.random.Generator) -> int | None:
    """Of the generator's own words. None if it is of another kind, or they cannot be found."""
    bits = rng.bit_generator
    return id(bits) + _OFFSET if type(bits) is np.random.PCG64 and _OFFSET is not None else None


def seeded(seeds: Sequence[int]) -> NDArray[np.uint64]:
    """A row of words for each seed: those of `np.random.default_rng(seed)`."""
    if max(seeds) >= 2**63:
        return np.array([_words_of(np.random.PCG64(seed)) for seed in seeds], np.uint64)
    words = np.zeros((len(seeds), N_WORDS), np.uint64)
    words[:, 0] = seeds
    seed_rows = build_shared(_seed_rows, types.void(types.intp, types.intp))
    seed_rows.ctypes(words.ctypes.data, len(words))
    return words


def _seed_rows(address: int, n_rows: int) -> None:
    for row in range(n_rows):
        place = address + 8 * N_WORDS * row
        seed_stream(place, np.int64(words_at(place)[0]))  # type: ignore[arg-type]


def _words_of(bits: np.random.PCG64) -> list[int]:
    numbers = bits.state["state"]
    return [divmod(numbers[name], 2**64)[i] for name in ("state", "inc") for i in (_HIGH, _LOW)]


def generator_of(words: list[int]) -> np.random.Generator:
    bits: Any = np.random.PCG64(0)
    state, increment = (words[i + _LOW] | words[i + _HIGH] << 64 for i in (0, 2))
    bits.state = {**bits.state, "state": {"state": state, "inc": increment}}
    return np.random.Generator(bits)


def seed_stream(address: int, seed: int) -> None:
    """Give the words at an address the values that `np.random.default_rng(seed)` starts with."""
    words, one = words_at(address), np.uint64(1)
    # A kernel cannot allocate, so the words serve as the pool first.
    start_high, start_low, high, low = seed_words(seed, words)
    words[2 + _LOW], words[2 + _HIGH] = low << one | one, high << one | low >> np.uint64(63)
    words[_LOW] = words[2 + _LOW] + start_low
    words[_HIGH] = words[2 + _HIGH] + start_high + np.uint64(words[_LOW] < start_low)
    stream_at(address).random()


class Stream(types.CPointer):
    """A pointer to one generator's words."""

    def __init__(self) -> None:
        super().__init__(types.uint64)
        self.name = "Stream"


register_model(Stream)(models.PointerModel)


@intrinsic
def stream_in(typing: Any, words: Any, row: Any) -> Any:
    """The generator in a row of a C-ordered (generators, N_WORDS) array of uint64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(words)(context, builder, arguments[0]).data
        return builder.gep(first, [builder.mul(arguments[1], _WORD(N_WORDS))])

    return Stream()(words, types.int64), generate


@intrinsic
def stream_at(typing: Any, address: Any) -> Any:
    """The way back from `address_of`, in compiled code."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], _WORD.as_pointer())

    return Stream()(address), generate


@intrinsic
def _next_word(typing: Any, stream: Any, advances: Any) -> Any:
    """The next output. The state moves on only if `advances`, and no branch depends on that."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = [builder.gep(arguments[0], [_WORD(i)]) for i in (_LOW, _HIGH, 2 + _LOW, 2 + _HIGH)]
        words = [builder.load(place) for place in places]
        state, increment = (
            builder.or_(builder.zext(low, _WIDE), builder.shl(builder.zext(high, _WIDE), _WIDE(64)))
            for low, high in (words[:2], words[2:])
        )
        state = builder.add(builder.mul(state, _WIDE(_MULTIPLIER)), increment)
        low, high = (builder.trunc(x, _WORD) for x in (state, builder.lshr(state, _WIDE(64))))
        for place, old, new in zip(places, words, (low, high), strict=False):
            builder.store(_select(builder, arguments[1], new, old), place)
        folded = builder.xor(low, high)
        rotate = builder.module.declare_intrinsic(
            "llvm.fshr", [_WORD], ir.FunctionType(_WORD, [_WORD] * 3)
        )
        return builder.call(rotate, [folded, folded, builder.lshr(high, _WORD(58))])

    return types.uint64(stream, types.boolean), generate


def _select(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    chosen = builder.select(condition, if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@register_jitable(**OPTIONS)
def _fraction(rng: Any, advances: bool) -> Any:
    return np.int64(_next_word(rng, advances) >> np.uint64(11)) * 2.0**-53


# Naming the target puts this ahead of the plain function, which serves a real `Generator`.
@overload(random_if, jit_options=OPTIONS, strict=False, target="cpu")
def _random_if(rng: Any, advances: Any) -> Any:
    return _fraction if isinstance(rng, Stream) else None


@overload(next_double, jit_options=OPTIONS, strict=False)
@overload_method(Stream, "random", jit_options=OPTIONS, strict=False)
def _random(rng: Any) -> Any:
    return (lambda rng: _fraction(rng, True)) if isinstance(rng, Stream) else None


@overload(next_uint64, jit_options=OPTIONS, strict=False)
def _next_uint64(rng: Any) -> Any:
    return (lambda rng: _next_word(rng, True)) if isinstance(rng, Stream) else None


@overload_method(Stream, "standard_normal", jit_options=OPTIONS, strict=False)
def _standard_normal(rng: Any) -> Any:
    return lambda rng: random_standard_normal(rng)
