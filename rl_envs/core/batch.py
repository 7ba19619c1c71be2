"""Compiled loops that reset and step many copies of one problem, for the vector env."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from rl_envs.core.jit import AddressOf, Stored, build, context_at
from rl_envs.core.pcg import stream_in
from rl_envs.core.rules import Rules, start_anywhere
from rl_envs.core.trail import record


class Batch(NamedTuple):
    """The arrays have a row per copy."""

    rules: Rules
    n_actions: int
    time_limit: int
    resets_itself: bool
    box_size: int | None
    streams: NDArray[np.uint64]
    states: NDArray[Any]
    steps: NDArray[np.int64]
    ended: NDArray[np.bool_]  # whose episode is over, and not yet reset
    finals: NDArray[Any] | None  # each episode's last state, if the reset is in the same step
    rings: NDArray[np.float64] | None


class Kernels:
    """`reset` and `step` take `context` first. They check neither the types nor the shapes."""

    def __init__(self, batch: Batch) -> None:
        self._stored = Stored(batch)
        self.context = self._stored.address
        kind, flags = self._stored.type, types.boolean[::1]
        seen = types.int64[::1] if batch.box_size is None else types.float64[:, ::1]
        starts, start = numba.typeof(batch.states), numba.typeof(batch.states[0])
        reset = types.void(AddressOf(kind), flags, flags, starts, start)
        step = types.boolean(
            AddressOf(kind), types.int64[::1], seen, types.float64[::1], flags, flags
        )
        self.reset = build(numba.njit, _reset, reset, kind).get_overload(reset)
        self.step = build(numba.njit, _step, step, kind).get_overload(step)


def _reset(context: Any, chosen: Any, seeded: Any, starts: Any, start: Any) -> None:
    """Reset the chosen copies as `BookEnv.reset` does. `starts` and `start` may be empty."""
    batch = context_at(context)
    for i in range(len(chosen)):
        if chosen[i]:
            state, stream = batch.states[i], stream_in(batch.streams, i)
            if seeded[i]:
                batch.rules.begin(state, stream)
            _restart(batch, i, state)
            if len(starts):
                start_anywhere(starts, state, stream)
            for entry in range(len(start)):
                state[entry] = start[entry]
            _remember(batch.rings, i, 0, 0, 0.0, state)


def _step(
    context: Any, actions: Any, observations: Any, rewards: Any, terminated: Any, truncated: Any
) -> bool:
    """Move every copy, or none if an action is outside the space or a reset is due."""
    batch = context_at(context)
    if not _may_step(batch, actions):
        return False
    for i in range(len(actions)):
        state = batch.states[i]
        if batch.ended[i]:
            _restart(batch, i, state)
            rewards[i], terminated[i], truncated[i] = 0.0, False, False
        else:
            reward, is_end = batch.rules.step(state, actions[i], stream_in(batch.streams, i))
            steps = batch.steps[i] + 1
            is_cut = steps >= batch.time_limit
            batch.steps[i], rewards[i], terminated[i], truncated[i] = steps, reward, is_end, is_cut
            _remember(batch.rings, i, steps, actions[i], reward, state)
            if is_end | is_cut:
                _end(batch, batch.finals, i, state)
        _observe(batch.box_size, state, observations, i)
    return True


def _may_step(batch: Batch, actions: Any) -> bool:
    signs = 0  # without a branch, the loop takes many actions at a time
    for i in range(len(actions)):
        signs |= actions[i] | (batch.n_actions - 1 - actions[i])
    if not batch.resets_itself:
        for i in range(len(actions)):
            signs |= -int(batch.ended[i])
    return signs >= 0


def _restart(batch: Batch, i: int, state: Any) -> None:
    batch.rules.reset(state, stream_in(batch.streams, i))
    batch.steps[i], batch.ended[i] = 0, False
    _remember(batch.rings, i, 0, 0, 0.0, state)


def _end(batch: Batch, finals: Any, i: int, state: Any) -> None:
    batch.ended[i] = True
    if finals is not None:
        for entry in range(len(state)):
            finals[i, entry] = state[entry]
        _restart(batch, i, state)


def _observe(box_size: int | None, state: Any, observations: Any, i: int) -> None:
    if box_size is None:
        observations[i] = state[0]
    else:
        for entry in range(box_size):
            observations[i, entry] = state[entry]


def _remember(rings: Any, i: int, steps: int, action: int, reward: float, state: Any) -> None:
    if rings is not None:
        record(rings[i], steps, action, reward, state)
