"""Teaches Numba about `Struct`: a pointer, whose attributes are loads and stores."""

import gc
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import errors
from numba.core.typing.ctypes_utils import make_function_type
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    register_model,
    type_callable,
    unbox,
)
from numba.np.arrayobj import populate_array

from rl_agents.core import observations
from rl_agents.core.compiling.caching import kernel
from rl_agents.core.compiling.diagnosis import explain
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.inlining import InlinedCompiler
from rl_agents.core.compiling.members import Layout
from rl_agents.core.compiling.memory import FieldArray, load, store
from rl_agents.core.compiling.structs import is_library

_NUMBERS = {"q": types.int64, "d": types.float64, "?": types.boolean, "Q": types.uint64}
_WORD = ir.IntType(64)
_RARELY = 0.1  # any less, and the loops at an episode's end lose their registers
_INLINED = {"forceinline": True, "error_model": "numpy"}
_NUMBA_ERRORS = (errors.NumbaError, errors.UnsupportedBytecodeError)
# Each method that failed in the present compilation, innermost first. Numba keeps only their text.
_failures: list[tuple[Callable[..., Any], Exception]] = []


class StructType(types.Type):
    """Numba's type for the structs of one `Layout`. It is trusted if no user's code can call it."""

    def __init__(self, layout: Layout, is_trusted: bool) -> None:
        self.methods, self.is_trusted = layout.methods, is_trusted
        self.fields = {
            name: (word, _numba_type(kind, is_trusted)) for name, word, kind in layout.fields
        }
        self.description = f"{self.methods.__module__}.{self.methods.__qualname__}" + str(
            {name: (word, getattr(t, "description", t)) for name, (word, t) in self.fields.items()}
        )
        # A class that is defined again keeps its name, and so its description.
        parts = (kind for _, kind in self.fields.values() if isinstance(kind, StructType))
        self.classes: tuple[type, ...] = sum((part.classes for part in parts), (self.methods,))
        super().__init__(self.methods.__name__)

    @property
    def key(self) -> Any:
        """Flat, because Numba hashes it at every turn."""
        return self.description, self.classes, self.is_trusted


def compile_method(layout: Layout, name: str, arguments: tuple[Any, ...]) -> Any:
    """A function of the struct's address and such arguments; None if Numba is switched off."""
    if numba.config.DISABLE_JIT:
        return None
    return _entry(layout, name, tuple(map(numba.typeof, arguments)))


@cache
def _entry(layout: Layout, name: str, argument_types: tuple[Any, ...]) -> Any:
    struct = _numba_type(layout, _is_all_ours(layout))
    # Our digest of sources cannot cover a user's methods, so those are never cached on disk.
    variant = f"{struct.description} {argument_types}"
    options = _options(struct) | {"cache": struct.is_trusted, "forceinline": False}
    dispatcher = kernel(getattr(layout.methods, name), variant, **options)
    _failures.clear()
    try:
        with _no_collection():
            return dispatcher.compile((struct, *argument_types))
    except _NUMBA_ERRORS as error:
        if struct.is_trusted:
            raise
        theirs = (failure for failure in _failures if not is_library(failure[0]))
        raise explain(*next(theirs, (getattr(layout.methods, name), error))) from None


@contextmanager
def _no_collection() -> Iterator[None]:
    """Numba makes so many objects that a tenth of its time would go on looking for garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _is_all_ours(layout: Layout) -> bool:
    parts = (kind for _, _, kind in layout.fields if isinstance(kind, Layout))
    return is_library(layout.methods) and all(map(_is_all_ours, parts))


def _options(struct: StructType) -> dict[str, Any]:
    """Our methods allocate nothing and are checked before they run. A user's may do neither."""
    if struct.is_trusted:
        return _INLINED | {"_nrt": False, "no_cfunc_wrapper": True}
    return _INLINED | {"_nrt": True, "boundscheck": True}


@cache
def _numba_type(kind: Any, is_trusted: bool) -> Any:
    if isinstance(kind, Layout):
        return StructType(kind, is_trusted)
    if isinstance(kind, tuple):
        array = FieldArray if is_trusted else types.Array
        return array(numba.from_dtype(np.dtype(kind[0])), kind[1], "C")
    if isinstance(kind, int):
        return types.literal(kind)
    if isinstance(kind, str):
        return _NUMBERS[kind]
    prototype = kind()
    prototype.argtypes = kind._argtypes_
    return make_function_type(prototype)


@register_model(StructType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, struct: StructType) -> None:
        super().__init__(manager, struct, _WORD.as_pointer())


@unbox(StructType)
def _from_address(struct: StructType, address: Any, c: Any) -> Any:
    return NativeValue(c.builder.bitcast(c.pyapi.long_as_voidptr(address), _WORD.as_pointer()))


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if name in struct.fields:
            return types.unliteral(struct.fields[name][1])
        if hasattr(getattr(struct.methods, name, None), "is_compiled"):
            return types.BoundFunction(_method_template(struct, name), struct)
        raise errors.TypingError(
            f"{struct}.{name} is neither a number or contiguous array that __init__ sets, nor a "
            "method marked @compiled"
        )


@cache
def _method_template(struct: StructType, name: str) -> type:
    function = getattr(struct.methods, name)
    # Passing literal numbers as plain ones saves compiling a method once per constant.
    options = _options(struct) | ({"pipeline_class": InlinedCompiler} if struct.is_trusted else {})
    dispatcher = numba.njit(**options, no_cpython_wrapper=True)(function)
    callee = types.Dispatcher(dispatcher)

    class Method(AbstractTemplate):
        key = dispatcher

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            plain = (struct, *map(types.unliteral, arguments))
            try:
                return callee.get_call_type(self.context, plain, keywords).as_method()
            except _NUMBA_ERRORS as error:
                _failures.append((function, error))
                raise

    @lower_builtin(dispatcher, struct, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_function(callee, signature)(builder, arguments)

    return Method


@overload(
    operator.getitem, jit_options=_INLINED | {"pipeline_class": InlinedCompiler}, strict=False
)
def _subscript(struct: Any, index: Any) -> Callable[..., Any] | None:
    if isinstance(struct, StructType) and hasattr(struct.methods, "__getitem__"):
        return lambda struct, index: struct.__getitem__(index)
    return None


@overload(observations.put, jit_options=_INLINED, strict=False)
def _put(percept: Any, observation: Any) -> Callable[..., Any] | None:
    def put_index(percept: Any, observation: Any) -> bool:
        percept.numbers[0] = observation
        return percept.size == 1

    def put_array(percept: Any, observation: Any) -> bool:
        for i in range(min(percept.size, observation.size)):
            percept.numbers[i] = observation.flat[i]
        return percept.size == observation.size

    if isinstance(observation, types.Integer):
        return put_index
    return put_array if isinstance(observation, types.Array) else None


@type_callable(rarely)
def _type_rarely(context: Any) -> Callable[..., Any]:
    return lambda condition: types.boolean


@lower_builtin(rarely, types.Any)
def _rarely(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    condition = context.cast(builder, arguments[0], signature.args[0], types.boolean)
    flag, chance = condition.type, ir.DoubleType()(_RARELY)
    prototype = ir.FunctionType(flag, [flag, flag, chance.type])
    expect = builder.module.declare_intrinsic("llvm.expect.with.probability", [flag], prototype)
    return builder.call(expect, [condition, flag(1), chance])


def _pointer(builder: Any, struct: Any, word: int, data_type: Any) -> Any:
    return builder.bitcast(builder.gep(struct, [_WORD(word)]), data_type.as_pointer())


@lower_getattr_generic(StructType)
def _load(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    word, kind = struct.fields[name]

    def part(offset: int, part_type: Any) -> Any:
        pointer = _pointer(builder, value, word + offset, context.get_data_type(part_type))
        return load(context, builder, part_type, pointer, f".{name}")

    if isinstance(kind, types.Literal):
        return context.get_constant(kind.literal_type, kind.literal_value)
    if not isinstance(kind, types.Array):
        return part(0, kind)
    array = context.make_array(kind)(context, builder)
    shape = [part(1 + i, types.intp) for i in range(kind.ndim)]
    item_size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [item_size]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = part(0, types.CPointer(kind.dtype))
    populate_array(array, data, shape, strides, item_size, meminfo=None)
    return array._getvalue()


@lower_setattr_generic(StructType)
def _store(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    struct, (value, new) = signature.args[0], arguments
    word, kind = struct.fields[name]
    if kind not in _NUMBERS.values():
        raise errors.TypingError(
            f"compiled code cannot replace {struct}.{name}: assign to {name}[:]"
        )
    # Numba has converted the value by now, and would round a float down without a word.
    if getattr(new, "opname", None) in ("fptosi", "fptoui"):
        raise errors.TypingError(
            f"{struct}.{name} is an int, and cannot hold a float: start it as 0.0"
        )
    pointer = _pointer(builder, value, word, context.get_data_type(kind))
    store(context, builder, kind, new, pointer, f".{name}")
