"""Compiles a problem's rules into the two C functions that docs/architecture.md specifies."""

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
from numba.extending import intrinsic, overload_method, register_jitable
from numpy.typing import NDArray

from rl_envs.core.env import RESETS, STEPS
from rl_envs.core.rules import Rules
from rl_envs.core.trail import record

# Counting references to arrays would cost more than the step itself.
_OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))


class _Context(NamedTuple):
    rules: Rules
    state: NDArray[Any]
    observation_size: int
    masks: NDArray[np.int8]
    clock: NDArray[np.int64]
    ring: NDArray[np.float64]


class CompiledStep:
    """The addresses of `reset`, `step` and their `context`, valid while this object lives."""

    def __init__(
        self,
        rules: Any,
        state: NDArray[Any],
        observation_size: int,
        masks: NDArray[np.int8] | None,
        clock: NDArray[np.int64],
        ring: NDArray[np.float64],
    ) -> None:
        masks = np.zeros((0, 0), np.int8) if masks is None else masks
        rules = rules._make(_read_only(part) for part in rules)
        self._env = _Context(rules, state, observation_size, masks, clock, ring)
        self._functions = _compile(numba.typeof(self._env))
        self._memory = np.zeros(self._functions.context_bytes // 8 + 1, np.int64)
        self._rng: np.random.Generator | None = None
        self.context: int = self._memory.ctypes.data
        self.reset: int = self._functions.reset.address
        self.step: int = self._functions.step.address

    def draw_from(self, rng: np.random.Generator) -> None:
        """Follow the env's generator, which each seeded reset replaces."""
        if rng is not self._rng:
            self._functions.store(self.context, self._env, rng)
            self._rng = rng


def _reset(context: Any, observation: Any, mask: Any) -> None:
    env, rng = context[0]
    env.rules.reset(env.state, rng)
    env.clock[RESETS] += 1
    env.clock[STEPS] = 0
    _report(env, 0, 0.0, observation, mask)


def _step(context: Any, action: int, observation: Any, mask: Any, reward: Any) -> int:
    env, rng = context[0]
    reward[0], terminated = env.rules.step(env.state, action, rng)
    env.clock[STEPS] += 1
    _report(env, action, reward[0], observation, mask)
    return terminated


def _report(env: _Context, action: int, reward: float, observation: Any, mask: Any) -> None:
    observation[0] = env.state[0]
    for i in range(1, env.observation_size):
        observation[i] = env.state[i]
    for a in range(env.masks.shape[1]):
        mask[a] = env.masks[int(env.state[0]), a]
    if len(env.ring):
        record(env.ring, env.clock[STEPS], action, reward, env.state)


def _store(address: int, env: _Context, rng: np.random.Generator) -> None:
    context = (env, rng)
    _pointer(address, context)[0] = context


@intrinsic
def _pointer(typing: Any, address: Any, like: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.CPointer(like)(address, like), generate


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
    rng_type = numba.typeof(np.random.default_rng(0))
    context_type = types.Tuple((env_type, rng_type))
    context, floats, mask = map(types.CPointer, (context_type, types.float64, types.uint8))
    # Numba's cache notices edits to one file only, so the name carries a digest of all of ours.
    # It cannot cover a user's rules, which are therefore never cached.
    key = f"{rules_class.__module__} {env_type}".encode()
    digest = hashlib.sha256(_SOURCES + key).hexdigest()[:16]
    cached = rules_class.__module__.startswith("rl_envs.")

    def build(decorator: Any, function: Any, signature: Any, **options: Any) -> Any:
        twin = FunctionType(function.__code__, function.__globals__)
        twin.__qualname__ = f"{function.__name__}_{digest}"
        return decorator(signature, cache=cached, **options)(twin)

    step_signature = types.int64(context, types.int64, floats, mask, floats)
    store_signature = types.void(types.intp, env_type, rng_type)
    store = build(numba.njit, _store, store_signature)
    target = store.targetctx
    return _Functions(
        build(numba.cfunc, _reset, types.void(context, floats, mask), **_OPTIONS),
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
