"""Compiles a problem's rules into the C functions that docs/architecture.md specifies."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from rl_envs.core.env import RESETS, STEPS
from rl_envs.core.jit import Stored, build, build_shared, context_at, words_at
from rl_envs.core.pcg import TO_SPARE, address_of, seed_stream, stream_at
from rl_envs.core.rules import Rules, start_anywhere
from rl_envs.core.trail import record

_STREAM, _CLOCK_ADDRESS = range(2)


class _Context(NamedTuple):
    # These two come first, where code that knows nothing of the rules can find them.
    stream: int  # the address of the generator's words
    clock_address: int
    rules: Rules
    state: NDArray[Any]
    box_size: int | None
    masks: NDArray[np.int8] | None
    clock: NDArray[np.int64]
    ring: NDArray[np.float64] | None
    visits: NDArray[np.int64] | None
    starts: NDArray[Any] | None


class CompiledStep:
    """The addresses of `reset`, `step` and their `context`, valid while this object lives.

    Attributes:
        info: For each numeric `info` field, a view of the one number that holds it now.
    """

    def __init__(self, info: dict[str, NDArray[Any]], *parts: Any) -> None:
        """The arguments after `info` are `_Context`'s, from `rules` on."""
        env = _Context(0, 0, *parts)
        env = env._replace(clock_address=env.clock.ctypes.data)
        self._stored = Stored(env)
        self._rng: np.random.Generator | None = None
        kind, number = self._stored.type, types.int64 if env.box_size is None else types.float64
        context, observation, mask, reward = map(
            types.CPointer, (kind, number, types.uint8, types.float64)
        )
        reset = types.void(context, observation, mask)
        step = types.int64(context, types.int64, observation, mask, reward)
        self.info = info
        self.has_mask = env.masks is not None
        self.context = self._stored.address
        self.reset: int = build(numba.cfunc, _reset, reset, kind).address
        self.step: int = build(numba.cfunc, _step, step, kind).address

    def draws_from(self, rng: np.random.Generator) -> bool:
        """Follow the env's generator, which each seeded reset replaces. False if we cannot."""
        if (address := address_of(rng)) is not None:
            self._stored.words[_STREAM], self._rng = address, rng  # which keeps the words alive
        return address is not None


def seed_address() -> int | None:
    """Of the one `seed` that serves every context."""
    if numba.config.DISABLE_JIT:
        return None
    return build_shared(_seed, types.void(types.intp, types.int64)).address


def _seed(context: int, seed: int) -> None:
    words = words_at(context)
    seed_stream(words[_STREAM], seed)
    words_at(np.int64(words[_STREAM]) + TO_SPARE)[0] = 0
    words_at(words[_CLOCK_ADDRESS])[RESETS] = 0


def _reset(context: Any, observation: Any, mask: Any) -> None:
    env = context_at(context)
    if not env.clock[RESETS]:  # it has just been seeded
        for i in range(len(env.state)):
            env.state[i] = 0
        env.rules.begin(env.state, stream_at(env.stream))
    env.rules.reset(env.state, stream_at(env.stream))
    start_anywhere(env.starts, env.state, stream_at(env.stream))
    env.clock[RESETS] += 1
    env.clock[STEPS] = 0
    _observe(env.state, env.box_size, env.masks, observation, mask)
    _remember(env.ring, 0, 0, 0.0, env.state)
    _count(env.visits, env.state)


def _step(context: Any, action: int, observation: Any, mask: Any, reward: Any) -> int:
    env = context_at(context)
    reward[0], terminated = env.rules.step(env.state, action, stream_at(env.stream))
    env.clock[STEPS] += 1
    _observe(env.state, env.box_size, env.masks, observation, mask)
    _remember(env.ring, env.clock[STEPS], action, reward[0], env.state)
    _count(env.visits, env.state)
    return terminated


def _observe(state: Any, box_size: int | None, masks: Any, observation: Any, mask: Any) -> None:
    observation[0] = state[0]
    if box_size is not None:
        for i in range(1, box_size):
            observation[i] = state[i]
    if masks is not None:
        for action in range(masks.shape[1]):
            mask[action] = masks[int(state[0]), action]


def _count(visits: Any, state: Any) -> None:
    if visits is not None:
        visits[int(state[0])] += 1


def _remember(ring: Any, steps: int, action: int, reward: float, state: Any) -> None:
    if ring is not None:
        record(ring, steps, action, reward, state)
