"""How a struct's attributes lie in the memory that it shares with compiled code."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_agents.core.compiling import inference

MAX_DIMENSIONS = 3
LIBRARY = "rl_agents."

_CFunction: Any = ctypes.CFUNCTYPE(None).__mro__[1]


class Field(NamedTuple):
    """An attribute as compiled code sees it."""

    name: str
    word: int  # its place in the struct's memory
    # A number's format code, a Fixed's value, (dtype, dimensions), a C prototype or a Layout.
    kind: Any


class Layout(NamedTuple):
    """All that compiled code depends on. Structs with equal layouts share their kernels."""

    methods: type
    fields: tuple[Field, ...]


class Block:
    """The memory of a `Struct`, which the descriptors below read and write."""

    def _allocate(self, n_words: int) -> None:
        self._memory = (ctypes.c_int64 * n_words)()
        cast: Any = memoryview(self._memory).cast("B").cast
        self._views = {"q": cast("q"), "d": cast("d"), "?": cast("?"), "Q": cast("Q")}
        self._address = ctypes.addressof(self._memory)
        self._layout: Layout | None = None
        self._held: dict[str, Any] = {}  # NumPy refuses to `resize` an array that is held twice

    def layout(self) -> Layout | None:
        raise NotImplementedError


class Number:
    def __init__(self, name: str, word: int, code: str) -> None:
        self.name, self.word, self.code = name, word, code
        self.index, self.field = word * 8 if code == "?" else word, Field(name, word, code)

    def __get__(self, struct: Any, owner: type | None = None) -> Any:
        return self if struct is None else struct._views[self.code][self.index]

    def __set__(self, struct: Any, value: Any) -> None:
        try:
            struct._views[self.code][self.index] = value
        except (TypeError, ValueError) as error:
            kind = "a float" if self.code == "d" else "an int of 64 bits"
            raise type(error)(f"{self.name} must be {kind}, not {value!r:.80}") from None


class Reference:
    """Has no `__get__`, so reading costs nothing: Python finds the value in the `__dict__`."""

    def __init__(self, name: str, word: int, is_fixed: bool, is_ours: bool = False) -> None:
        self.name, self.word, self.is_fixed, self.is_ours = name, word, is_fixed, is_ours
        self.kind: Callable[[Any], Any] = (lambda value: value) if is_fixed else _kind

    def __set__(self, struct: Any, value: Any) -> None:
        old = struct._held.get(self.name)
        if old is not None and self.is_ours and value is not old:
            assigner = sys._getframe(1).f_globals.get("__name__", "")
            if not assigner.startswith(LIBRARY):
                self._check_replacement(old, value)
        if struct._layout and self.kind(value) != self.kind(old):
            raise TypeError(
                f"{self.name} is used by compiled code, so it must keep its type. A number that "
                "may hold a fraction must start as a float, such as 0.0"
            )
        struct.__dict__[self.name] = struct._held[self.name] = value
        words = _words(value)
        struct._memory[self.word : self.word + len(words)] = words

    def _check_replacement(self, old: Any, value: Any) -> None:
        """Our kernels check no index, so only our own code, which keeps sizes in step, is free."""
        if isinstance(old, Block) or self.is_fixed:
            raise TypeError(
                f"{self.name} is the base's {type(old).__name__}, which its other parts are built "
                "around: choose another name or, to copy what was learned, assign the weights"
            )
        if isinstance(old, np.ndarray) and not _is_like(value, old):
            raise ValueError(
                f"{self.name} must stay a contiguous {old.dtype} array of shape {old.shape}: "
                f"write into it, as in {self.name}[:] = ..."
            )


class Inferred(Reference):
    """An attribute of a user's class that has no annotation. Its value gives its type."""

    def __init__(self, name: str, word: int) -> None:
        super().__init__(name, word, False)
        self.kind = lambda value: inference.number_code(value) or _kind(value)

    def __get__(self, struct: Any, owner: type | None = None) -> Any:
        if struct is None:
            return self
        if self.name not in vars(struct):
            raise AttributeError(f"{type(struct).__name__} has no attribute {self.name!r}")
        code = inference.number_code(value := vars(struct)[self.name])
        return struct._views[code][self.word * 8 if code == "?" else self.word] if code else value

    def __set__(self, struct: Any, value: Any) -> None:
        code = inference.number_code(value)
        if struct._layout and code == "q" and self.kind(vars(struct).get(self.name)) == "d":
            code, value = "d", float(value)
        super().__set__(struct, value)
        if code:
            struct._views[code][self.word * 8 if code == "?" else self.word] = value


def _is_plain_array(value: Any) -> bool:
    return (
        isinstance(value, np.ndarray)
        and value.dtype.kind in "biuf"
        and value.flags.c_contiguous
        and 1 <= value.ndim <= MAX_DIMENSIONS
    )


def _is_like(value: Any, array: NDArray[Any]) -> bool:
    return _kind(value) == _kind(array) and np.shape(value) == array.shape


def _kind(value: Any) -> Any:
    if isinstance(value, Block):
        return value.layout()
    if _is_plain_array(value):
        return value.dtype, value.ndim
    return type(value) if isinstance(value, _CFunction) else None


def _words(value: Any) -> tuple[int, ...]:
    if isinstance(value, Block):
        return (value._address,)
    if _is_plain_array(value):
        return value.ctypes.data, *value.shape
    if isinstance(value, _CFunction):
        return (ctypes.c_size_t.from_address(ctypes.addressof(value)).value,)
    return ()
