"""Compiles a problem's rules into the two C functions that docs/architecture.md specifies."""

import ctypes
import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload_method, register_jitable
from numpy.typing import NDArray

from rl_envs.core.env import RESETS, STEPS
from rl_envs.core.rules import Rules
from rl_envs.core.trail import record

# Counting references to arrays would cost more than the step itself.
_OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
_GENERATOR = numba.typeof(np.random.default_rng(0))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Context(NamedTuple):
    """What is None here costs a step nothing: Numba drops the code for it."""

    rules: Rules
    state: NDArray[Any]
    box_size: int | None
    masks: NDArray[np.int8] | None
    clock: NDArray[np.int64]
    ring: NDArray[np.float64] | None


class CompiledStep:
    """The addresses of `reset`, `step` and their `context`, valid while this object lives.

    Attributes:
        info: For each numeric `info` field, a view of the one number that holds it now.
    """

    def __init__(self, info: dict[str, NDArray[Any]], rules: Any, *others: Any) -> None:
        """The arguments after `info` are `_Context`'s."""
        self.info = info
        self._env = _Context(rules._make(map(_read_only, rules)), *others)
        self._functions = _compile(numba.typeof(self._env))
        self._memory = np.zeros(self._functions.context_bytes // 8 + 1, np.int64)
        self._rng: np.random.Generator | None = None
        self.has_mask = self._env.masks is not None
        self.context: int = self._memory.ctypes.data
        self.reset: int = self._functions.reset.address
        self.step: int = self._functions.step.address
        self._functions.store(self.context, self._env)

    def draw_from(self, rng: np.random.Generator) -> None:
        """Follow the env's generator, which each seeded reset replaces."""
        if rng is not self._rng:
            self._memory[0], self._rng = address_of(rng), rng


def address_of(rng: np.random.Generator) -> int:
    """Where NumPy keeps the generator's `bitgen_t`. Passing `rng` itself costs ten times more."""
    return _capsule_pointer(rng.bit_generator.capsule, b"BitGenerator")


@intrinsic
def generator_at(typing: Any, address: Any) -> Any:
    """The way back from `address_of`, in compiled code."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rng = cgutils.create_struct_proxy(_GENERATOR)(context, builder)
        bits = cgutils.create_struct_proxy(types.NumPyRandomBitGeneratorType("bit_generator"))
        bits = bits(context, builder)
        words = builder.inttoptr(arguments[0], cgutils.intp_t.as_pointer())
        names = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")
        for i, name in enumerate(names):
            setattr(bits, name, builder.load(cgutils.gep(builder, words, i)))
        rng.bit_generator = bits._getvalue()
        return rng._getvalue()

    return _GENERATOR(address), generate


def _reset(context: Any, observation: Any, mask: Any) -> None:
    rng, env = _read(context)
    env.rules.reset(env.state, generator_at(rng))
    env.clock[RESETS] += 1
    env.clock[STEPS] = 0
    _observe(env.state, env.box_size, env.masks, observation, mask)
    _remember(env.ring, 0, 0, 0.0, env.state)


def _step(context: Any, action: int, observation: Any, mask: Any, reward: Any) -> int:
    rng, env = _read(context)
    reward[0], terminated = env.rules.step(env.state, action, generator_at(rng))
    env.clock[STEPS] += 1
    _observe(env.state, env.box_size, env.masks, observation, mask)
    _remember(env.ring, env.clock[STEPS], action, reward[0], env.state)
    return terminated


def _observe(state: Any, box_size: int | None, masks: Any, observation: Any, mask: Any) -> None:
    observation[0] = state[0]
    if box_size is not None:
        for i in range(1, box_size):
            observation[i] = state[i]
    if masks is not None:
        for action in range(masks.shape[1]):
            mask[action] = masks[int(state[0]), action]


def _remember(ring: Any, steps: int, action: int, reward: float, state: Any) -> None:
    if ring is not None:
        record(ring, steps, action, reward, state)


def _store(address: int, env: _Context) -> None:
    _write(address, (0, env))  # the first word is for the generator's address


@intrinsic
def _write(typing: Any, address: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = builder.inttoptr(arguments[0], context.get_data_type(value).as_pointer())
        context.pack_value(builder, value, arguments[1], place)

    return types.void(address, value), generate


@intrinsic
def _read(typing: Any, pointer: Any) -> Any:
    """Like `pointer[0]`, which in Numba fails on a tuple that holds a bool."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.unpack_value(builder, pointer.dtype, arguments[0])

    return pointer.dtype(pointer), generate


class _Functions(NamedTuple):
    reset: Any
    step: Any
    store: Callable[..., None]
    context_bytes: int


@cache
def _compile(env_type: Any) -> _Functions:
    rules_class = env_type[0].instance_class
    for function in (_reset, _step, rules_class.reset, rules_class.step):
        _allow_callees(function)
    context_type = types.Tuple((types.int64, env_type))
    number = types.int64 if env_type[2] == types.none else types.float64
    context, observation, mask, reward = map(
        types.CPointer, (context_type, number, types.uint8, types.float64)
    )
    # Numba's cache notices edits to one file only, so the name carries a digest of all of ours.
    # It cannot cover a user's rules, which are therefore never cached.
    key = f"{rules_class.__module__} {env_type}".encode()
    digest = hashlib.sha256(_SOURCES + key).hexdigest()[:16]
    cached = rules_class.__module__.startswith("rl_envs.")

    def build(decorator: Any, function: Any, signature: Any, **options: Any) -> Any:
        twin = FunctionType(function.__code__, function.__globals__)
        twin.__qualname__ = f"{function.__name__}_{digest}"
        return decorator(signature, cache=cached, **options)(twin)

    step_signature = types.int64(context, types.int64, observation, mask, reward)
    store_signature = types.void(types.intp, env_type)
    store = build(numba.njit, _store, store_signature)
    target = store.targetctx
    return _Functions(
        build(numba.cfunc, _reset, types.void(context, observation, mask), **_OPTIONS),
        build(numba.cfunc, _step, step_signature, **_OPTIONS),
        store.get_overload(store_signature),
        target.get_abi_sizeof(target.get_data_type(context_type)),
    )


def _allow_callees(function: Any) -> None:
    """Let Numba compile the plain functions that `function` calls by name."""
    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        if inspect.isfunction(callee):
            _allow(callee)


@cache
def _allow(function: Any) -> None:
    register_jitable(**_OPTIONS)(function)
    _allow_callees(function)


@overload_method(types.BaseNamedTuple, "reset", jit_options=_OPTIONS, strict=False)
def _find_reset(self: Any, state: Any, rng: Any) -> Any:
    return getattr(self.instance_class, "reset", None)


@overload_method(types.BaseNamedTuple, "step", jit_options=_OPTIONS, strict=False)
def _find_step(self: Any, state: Any, action: Any, rng: Any) -> Any:
    return getattr(self.instance_class, "step", None)


def _read_only(part: Any) -> Any:
    """Numba compiles once for writeable arrays and again for others; a copy may have either."""
    if isinstance(part, np.ndarray):
        part = part.view()
        part.flags.writeable = False
    return part
