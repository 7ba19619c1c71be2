"""Reads observations of any supported space as flat vectors of numbers, and checks them."""

import math
import struct
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Fixed, Flags, Struct, compiled

Space = spaces.Space[Any]
Numbers = NDArray[Any]  # int64 for a finite space, else float64
UNREADABLE = (TypeError, ValueError, LookupError, OverflowError, struct.error)


def leaves(space: Space) -> Iterator[Any]:
    """The spaces that `space` is made of, in order."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for part in space.values() if isinstance(space, spaces.Dict) else space:
            yield from leaves(part)
    elif isinstance(
        space, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary | spaces.Box
    ):
        yield space
    else:
        raise TypeError(f"observations of the space {space} are not supported")


def bounds(space: Space) -> tuple[Numbers, Numbers]:
    """The least and the greatest value of each number of an observation."""

    def ends(leaf: Any) -> tuple[Any, Any]:
        if isinstance(leaf, spaces.Box):
            return leaf.low, leaf.high
        if isinstance(leaf, spaces.MultiBinary):
            return np.zeros(leaf.shape, int), np.ones(leaf.shape, int)
        sizes = leaf.n if isinstance(leaf, spaces.Discrete) else leaf.nvec
        return leaf.start, leaf.start + (sizes - 1)

    low, high = zip(*map(ends, leaves(space)), strict=True)
    dtype = np.int64 if is_finite(space) else np.float64
    return np.concatenate(low, None, dtype=dtype), np.concatenate(high, None, dtype=dtype)


def is_finite(space: Space) -> bool:
    return not any(isinstance(leaf, spaces.Box) for leaf in leaves(space))


def flatten(space: Space, observation: Any) -> Numbers:
    """One observation as (numbers,), or a batch as (batch, numbers)."""
    try:
        numbers = _flatten(space, observation)
    except UNREADABLE:
        raise outside(space, observation) from None
    if numbers.ndim > 2:
        raise outside(space, observation)
    return numbers


def unflatten(space: Any, numbers: Numbers) -> Any:
    """The observation, or the batch, that `flatten` turned into these numbers."""
    if isinstance(space, spaces.Discrete):
        return numbers[:, 0] if numbers.ndim == 2 else int(numbers[0])
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        return numbers.astype(space.dtype).reshape(numbers.shape[:-1] + space.shape)
    parts = list(space.values() if isinstance(space, spaces.Dict) else space)
    ends = np.cumsum([sum(math.prod(leaf.shape) for leaf in leaves(part)) for part in parts])
    values = map(unflatten, parts, np.split(numbers, ends[:-1], axis=-1), strict=True)
    return (
        dict(zip(space, values, strict=True)) if isinstance(space, spaces.Dict) else tuple(values)
    )


def outside(space: Space, observation: Any) -> ValueError:
    return ValueError(f"observation {observation!r:.200} is outside the observation space {space}")


def _flatten(space: Any, observation: Any) -> Numbers:
    if isinstance(space, spaces.Dict):
        return np.concatenate([_flatten(space[k], observation[k]) for k in space.spaces], -1)
    if isinstance(space, spaces.Tuple):
        if not isinstance(observation, tuple) and np.ndim(observation[0]):  # a list of tuples
            observation = tuple(zip(*observation, strict=True))
        parts = zip(space, observation, strict=True)
        return np.concatenate([_flatten(*part) for part in parts], -1)
    dtype = np.float64 if isinstance(space, spaces.Box) else np.int64
    array = np.asarray(observation).astype(dtype, casting="same_kind")
    batch = array.shape[: array.ndim - len(space.shape)]
    if batch + space.shape != array.shape:
        raise ValueError
    return array.reshape(*batch, math.prod(space.shape))


class Percept(Struct):
    """A place for one observation and its mask, which Python and compiled envs both fill."""

    numbers: Numbers
    mask: Flags
    has_mask: bool
    low: Numbers
    high: Numbers
    size: Fixed

    def __init__(self, space: Space, n_actions: int) -> None:
        low, high = bounds(space)
        if not is_finite(space):
            # Infinity is no observation, and bounds are often rounded to float32.
            low, high = np.clip([low, high], -1e308, 1e308)
            low, high = low - abs(low) * 2.0**-23, high + abs(high) * 2.0**-23
        self.space, self.low, self.high, self.size = space, low, high, len(low)
        self.numbers, self.mask = np.zeros_like(low), np.ones(n_actions, bool)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "write"}

    @compiled
    def holds(self, numbers: Numbers) -> bool:
        """Whether these numbers are an observation of the space."""
        for i in range(self.size):  # noqa: SIM110
            if not self.low[i] <= numbers[i] <= self.high[i]:
                return False
        return True

    @compiled
    def _first_outside(self, batch: Numbers) -> int:
        for i in range(len(batch)):
            if not self.holds(batch[i]):
                return i
        return len(batch)

    def batch(self, observation: Any) -> tuple[Numbers, bool]:
        """One observation or several as checked (batch, numbers), and whether it was several."""
        numbers = flatten(self.space, observation)
        batch = np.ascontiguousarray(numbers.reshape(-1, numbers.shape[-1]))
        if (row := self.call("_first_outside", batch)) < len(batch):
            raise outside(self.space, observation if numbers.ndim == 1 else batch[row].tolist())
        return batch, numbers.ndim == 2

    @cached_property
    def write(self) -> Callable[[Any], None]:
        """The quickest function that puts an observation into `numbers`, or raises."""
        space, numbers = self.space, self.numbers
        if isinstance(space, spaces.Discrete):
            return partial(numbers.data.__setitem__, 0)
        if len(space.shape or ()) == 1 or (
            isinstance(space, spaces.Tuple) and all(part.shape == () for part in space)
        ):
            code = "d" if numbers.dtype.kind == "f" else "q"
            pack = partial(struct.Struct(f"{self.size}{code}").pack_into, numbers.data, 0)
            return lambda x: pack(*(x.tolist() if type(x) is np.ndarray else x))
        return lambda x: np.copyto(numbers, flatten(space, x).reshape(numbers.shape))

    def read(self, observation: Any, mask: Any) -> None:
        try:
            self.write(observation)
        except UNREADABLE:
            raise outside(self.space, observation) from None
        self.read_mask(mask)

    def read_mask(self, mask: Any) -> None:
        self.has_mask = mask is not None
        if mask is not None:
            self.mask[:] = as_masks(mask, self.mask.shape)


def put(percept: Percept, observation: Any) -> bool:
    """Write an observation, if it has the right shape. Compiled code can call this too."""
    try:
        percept.write(observation)
    except UNREADABLE:
        return False
    return True


def as_masks(masks: Any, shape: tuple[int, ...]) -> Flags:
    array = checks.as_array("an action mask", masks)
    if array.shape != shape or array.dtype.kind not in "biuf":
        raise ValueError(f"an action mask must be 0s and 1s of shape {shape}, not {masks!r:.200}")
    flags = array.astype(bool, order="C")
    if not (np.count_nonzero(flags) if flags.ndim == 1 else flags.any(axis=1).all()):
        raise ValueError("an action mask allows no action")
    return flags
