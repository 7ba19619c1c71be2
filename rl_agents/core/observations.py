"""Reads observations of any supported space as flat vectors of numbers, and checks them."""

import math
import struct
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium import spaces

from rl_agents.core.structs import Flags, Floats, Struct, compiled

Space = spaces.Space[Any]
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


def bounds(space: Space) -> tuple[Floats, Floats]:
    """The least and the greatest value of each number of an observation."""

    def ends(leaf: Any) -> tuple[Any, Any]:
        if isinstance(leaf, spaces.Box):
            return leaf.low, leaf.high
        if isinstance(leaf, spaces.MultiBinary):
            return np.zeros(leaf.shape), np.ones(leaf.shape)
        sizes = leaf.n if isinstance(leaf, spaces.Discrete) else leaf.nvec
        return leaf.start, leaf.start + (sizes - 1)

    low, high = zip(*map(ends, leaves(space)), strict=True)
    return np.concatenate(low, None, dtype=float), np.concatenate(high, None, dtype=float)


def is_finite(space: Space) -> bool:
    return not any(isinstance(leaf, spaces.Box) for leaf in leaves(space))


def flatten(space: Space, observation: Any) -> Floats:
    """One observation as (numbers,), or a batch as (batch, numbers)."""
    try:
        numbers = _flatten(space, observation)
    except UNREADABLE:
        raise outside(space, observation) from None
    if numbers.ndim > 2:
        raise outside(space, observation)
    return numbers


def unflatten(space: Any, numbers: Floats) -> Any:
    """The observation that `flatten` turned into these numbers."""
    remaining = iter(numbers.tolist())

    def build(part: Any) -> Any:
        if isinstance(part, spaces.Dict):
            return {key: build(value) for key, value in part.items()}
        if isinstance(part, spaces.Tuple):
            return tuple(map(build, part))
        if isinstance(part, spaces.Discrete):
            return int(next(remaining))
        return np.fromiter(remaining, part.dtype, math.prod(part.shape)).reshape(part.shape)

    return build(space)


def outside(space: Space, observation: Any) -> ValueError:
    return ValueError(f"observation {observation!r:.200} is outside the observation space {space}")


def _flatten(space: Any, observation: Any) -> Floats:
    if isinstance(space, spaces.Dict):
        return np.concatenate([_flatten(space[k], observation[k]) for k in space.spaces], -1)
    if isinstance(space, spaces.Tuple):
        if not isinstance(observation, tuple) and np.ndim(observation[0]):  # a list of tuples
            observation = tuple(zip(*observation, strict=True))
        parts = zip(space, observation, strict=True)
        return np.concatenate([_flatten(*part) for part in parts], -1)
    array = np.asarray(observation).astype(float, casting="same_kind")
    batch = array.shape[: array.ndim - len(space.shape)]
    if batch + space.shape != array.shape:
        raise ValueError
    return array.reshape(*batch, math.prod(space.shape))


class Percept(Struct):
    """A place for one observation and its mask, which Python and compiled envs both fill."""

    numbers: Floats
    mask: Flags
    has_mask: bool
    low: Floats
    high: Floats
    whole: bool

    def __init__(self, space: Space, n_actions: int) -> None:
        self.space, self.whole = space, is_finite(space)
        low, high = bounds(space)
        # Bounds are often rounded to float32 while the observations are not.
        slack = 0 if self.whole else 2.0**-23
        largest = np.finfo(float).max / 2
        self.low, self.high = (
            end + sign * slack * abs(end)
            for sign, end in zip((-1, 1), np.clip([low, high], -largest, largest), strict=True)
        )
        self.numbers, self.mask = np.zeros(len(low)), np.ones(n_actions, bool)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "write"}

    @compiled
    def holds(self, numbers: Floats) -> bool:
        """Whether these numbers are an observation of the space."""
        for i in range(len(numbers)):
            x = numbers[i]
            if not self.low[i] <= x <= self.high[i] or (self.whole and x != np.floor(x)):
                return False
        return True

    @compiled
    def _first_outside(self, batch: Floats) -> int:
        for i in range(len(batch)):
            if not self.holds(batch[i]):
                return i
        return len(batch)

    def batch(self, observation: Any) -> tuple[Floats, bool]:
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
            pack = partial(struct.Struct(f"{len(numbers)}d").pack_into, numbers, 0)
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


def as_masks(masks: Any, shape: tuple[int, ...]) -> Flags:
    array = np.asarray(masks)
    if array.shape != shape or array.dtype.kind not in "biuf":
        raise ValueError(f"an action mask must be 0s and 1s of shape {shape}, not {masks!r:.200}")
    flags = array.astype(bool, order="C")
    if not (np.count_nonzero(flags) if flags.ndim == 1 else flags.any(axis=1).all()):
        raise ValueError("an action mask allows no action")
    return flags
