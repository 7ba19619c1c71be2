"""Fetches a row of a large model from memory while a kernel is still busy with earlier ones."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

_AHEAD = 16  # rows


def prefetch(outcomes: Any, rows: Any, place: int) -> None:
    """Tell the processor that a loop, now at `rows[place]`, will go on through `rows`."""


@overload(prefetch, strict=False, jit_options={"forceinline": True})
def _compile_prefetch(outcomes: Any, rows: Any, place: Any) -> Any:
    def fetch(outcomes: Any, rows: Any, place: int) -> None:
        starts, next_states, probabilities = outcomes
        _fetch(starts, rows[min(place + 2 * _AHEAD, len(rows) - 1)])
        first = starts[rows[min(place + _AHEAD, len(rows) - 1)]]
        _fetch(next_states, first)
        _fetch(probabilities, first)
        _fetch(probabilities, first + 4)

    return fetch


@intrinsic
def _fetch(typing: Any, array: Any, index: Any) -> Any:
    """Only a hint, so an index past the end is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, arguments[1:]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, and keep, as data

    return types.void(array, types.intp), emit
