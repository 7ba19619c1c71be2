"""The bridge to Numba: compiles functions that run a problem's rules over a stored context."""

import hashlib
import inspect
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import (
    NativeValue,
    intrinsic,
    models,
    overload_method,
    register_jitable,
    register_model,
    unbox,
)
from numpy.typing import NDArray

from rl_envs.core.search import allow_locate

# Counting references to arrays would cost more than the step itself.
OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))


class AddressOf(types.CPointer):
    """A pointer that Python passes as a plain integer."""


@unbox(AddressOf)
def _unbox_address(kind: Any, number: Any, c: Any) -> Any:
    address = c.pyapi.long_as_voidptr(number)
    return NativeValue(c.builder.bitcast(address, c.context.get_value_type(kind)))


register_model(AddressOf)(models.PointerModel)
allow_locate(OPTIONS)


class _OnePiece(JITCodeLibrary):
    """Numba forbids a C function's wrapper to inline it, which would cost every step a call."""

    def add_ir_module(self, module: Any) -> None:
        for block in (block for function in module.functions for block in function.blocks):
            for call in (each for each in block.instructions if each.opname == "call"):
                call.attributes.discard("noinline")
        super().add_ir_module(module)


class _CCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _OnePiece(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class Stored:
    """A context laid out as compiled code reads it, which spares every call its conversion.

    A context is a NamedTuple with a field `rules`. What is None in it costs nothing: Numba drops
    the code for it.
    """

    def __init__(self, context: Any) -> None:
        rules = context.rules._make(map(_read_only, context.rules))
        self._context = context._replace(rules=rules)  # keeps the arrays alive
        self.type = numba.typeof(self._context)
        store = build(numba.njit, _store, types.void(types.intp, self.type), self.type)
        size = store.targetctx.get_abi_sizeof(store.targetctx.get_data_type(self.type))
        self.words: NDArray[np.int64] = np.zeros(size // 8 + 1, np.int64)
        self.address: int = self.words.ctypes.data
        store(self.address, self._context)


@cache
def build(decorator: Any, function: Any, signature: Any, context_type: Any) -> Any:
    """Compile `function`, with `numba.njit` or `numba.cfunc`, for the rules of a context."""
    rules_class = context_type[context_type.fields.index("rules")].instance_class
    for name in ("begin", "reset", "step"):
        _allow_callees(_method(rules_class, name))
    # The digest of our sources cannot cover a user's rules, which are therefore never cached.
    module = rules_class.__module__
    variant = f"{module} {context_type}" if module.startswith("rl_envs.") else None
    return _compile(decorator, function, signature, variant)


@cache
def build_shared(function: Any, signature: Any) -> Any:
    """Compile a C function that serves all rules alike."""
    return _compile(numba.cfunc, function, signature, "")


def _compile(decorator: Any, function: Any, signature: Any, variant: str | None) -> Any:
    """Keep the code on disk, unless `variant` is None."""
    _allow_callees(function)
    # Numba's cache notices edits to one file only, so the name carries a digest of all of ours.
    key = f"{variant} {np.__version__} {numba.config.BOUNDSCHECK}".encode()
    twin = FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = f"{function.__name__}_{hashlib.sha256(_SOURCES + key).hexdigest()[:16]}"
    options = OPTIONS | {"pipeline_class": _CCompiler if decorator is numba.cfunc else Compiler}
    try:
        return decorator(signature, cache=variant is not None, **options)(twin)
    except RuntimeError:  # no cache folder is writable
        return decorator(signature, **options)(twin)


def _method(rules_class: type, name: str) -> Any:
    return getattr(rules_class, name, _do_nothing)


def _do_nothing(self: Any, state: Any, rng: Any) -> None:
    pass


@intrinsic
def context_at(typing: Any, pointer: Any) -> Any:
    """Like `pointer[0]`, which in Numba fails on a tuple that holds a bool."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.unpack_value(builder, pointer.dtype, arguments[0])

    return pointer.dtype(pointer), generate


@intrinsic
def words_at(typing: Any, address: Any) -> Any:
    """The memory at an address, to index as unsigned 64-bit words."""
    pointer = types.CPointer(types.uint64)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(address), generate


def _store(address: int, context: Any) -> None:
    _write(address, context)


@intrinsic
def _write(typing: Any, address: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = builder.inttoptr(arguments[0], context.get_data_type(value).as_pointer())
        context.pack_value(builder, value, arguments[1], place)

    return types.void(address, value), generate


def _allow_callees(function: Any) -> None:
    """Let Numba compile the plain functions that `function` calls by name."""
    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        if inspect.isfunction(callee):
            _allow(callee)


@cache
def _allow(function: Any) -> None:
    register_jitable(**OPTIONS)(function)
    _allow_callees(function)


@overload_method(types.BaseNamedTuple, "begin", jit_options=OPTIONS, strict=False)
def _find_begin(self: Any, state: Any, rng: Any) -> Any:
    return _method(self.instance_class, "begin")


@overload_method(types.BaseNamedTuple, "reset", jit_options=OPTIONS, strict=False)
def _find_reset(self: Any, state: Any, rng: Any) -> Any:
    return getattr(self.instance_class, "reset", None)


@overload_method(types.BaseNamedTuple, "step", jit_options=OPTIONS, strict=False)
def _find_step(self: Any, state: Any, action: Any, rng: Any) -> Any:
    return getattr(self.instance_class, "step", None)


def _read_only(part: Any) -> Any:
    """Numba compiles once for writeable arrays and again for others; a copy may have either."""
    if isinstance(part, np.ndarray):
        part = part.view()
        part.flags.writeable = False
    return part
