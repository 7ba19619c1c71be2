"""Ordinary Python objects whose methods can also run compiled.

A `Struct` keeps its annotated attributes in a block of memory that compiled code reads and writes
in place, so there is never anything to copy or synchronize. A method marked `@compiled` stays a
plain method; `struct.call(name)` runs it, and all that it calls, as one Numba kernel. If a
subclass overrides such a method without the mark, the same call runs in Python instead.
"""

import inspect
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import FunctionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    NewType,
    Self,
    get_origin,
)

import numpy as np
from numpy.typing import NDArray

from rl_agents.core.compiling import inference
from rl_agents.core.compiling.members import (
    LIBRARY,
    MAX_DIMENSIONS,
    Block,
    Field,
    Inferred,
    Layout,
    Number,
    Reference,
)

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Unsigned = NewType("Unsigned", int)
# An int or a bool that is set once and compiled in. Each value costs a compilation.
Fixed = Annotated[int, "fixed"]

_CODES: dict[Any, str] = {int: "q", float: "d", bool: "?", Unsigned: "Q"}
_CODES |= {kind.__name__: code for kind, code in _CODES.items()}  # annotations left as text


def compiled[Function: Callable[..., Any]](method: Function) -> Function:
    """Mark a method as keeping to what Numba can compile."""
    if not inspect.isfunction(method):
        raise TypeError(f"@compiled goes on a method, such as act or update, not on {method!r}")
    # A copy, so that `act = compiled(Base.act)` leaves the base as it was.
    parts = method.__globals__, method.__name__, method.__defaults__, method.__closure__
    marked: Any = FunctionType(method.__code__, *parts)
    marked.__kwdefaults__ = method.__kwdefaults__
    # As text, since Numba evaluates them, and a name may exist only for type checkers.
    marked.__annotate__ = lambda _: get_annotations(method, format=Format.STRING)
    marked.is_compiled = True
    return marked


if TYPE_CHECKING:
    fallback = property
else:

    class fallback:  # noqa: N801
        """A property that gives way to an attribute of the same name."""

        def __init__(self, getter: Callable[[Any], Any]) -> None:
            self.getter, self.__doc__ = getter, getter.__doc__

        def __get__(self, struct: Any, owner: type | None = None) -> Any:
            return self if struct is None else self.getter(struct)


class Struct(Block):
    """Annotate numbers as `int`, `float` or `bool`; arrays and other structs as what they are.

    A user's subclass may leave the annotations out.
    """

    # What changes as an agent learns, and so goes into a saved file. Subclasses add to it.
    saved: ClassVar[list[str]] = []

    _members: ClassVar[dict[str, Number | Reference]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}
    _n_words: ClassVar[int] = 1
    _MACHINERY: ClassVar = ("_memory", "_views", "_address", "_kernels", "_layout", "_held")
    if TYPE_CHECKING:  # else it would be a member
        _kernels: dict[str, Callable[..., Any]]

    def __init_subclass__(cls) -> None:
        own = _annotations(cls)
        cls._defaults = cls._defaults | {n: vars(cls)[n] for n in own if n in vars(cls)}
        cls._members, cls._n_words = {}, 1
        for base in reversed(cls.__mro__):
            for name, annotation in _annotations(base).items():
                if name not in cls._members:
                    cls._add_member(name, annotation, is_library(base))
        if not is_library(cls):
            cls._infer_members()

    @classmethod
    def _infer_members(cls) -> None:
        theirs = [base for base in cls.__mro__ if not is_library(base)]
        if not any(hasattr(each, "is_compiled") for base in theirs for each in vars(base).values()):
            return
        ours = next(base for base in cls.__mro__ if is_library(base))
        constants = inference.constants(theirs)
        for name in [*constants, *inference.assigned_names(theirs)]:
            is_free = not hasattr(ours, name) or type(getattr(ours, name)) is fallback
            found = getattr(cls, name, None)
            is_code = callable(found) or type(found) is property
            if is_free and not is_code and name not in cls._members:
                if name in constants and not isinstance(found, Inferred):
                    cls._defaults = cls._defaults | {name: found}
                elif found is not None and not isinstance(found, Inferred | fallback):
                    continue  # some other value of the class's, which compiled code cannot use
                cls._members[name] = Inferred(name, cls._n_words)
                cls._n_words += 1 + MAX_DIMENSIONS
                setattr(cls, name, cls._members[name])

    @classmethod
    def _add_member(cls, name: str, annotation: Any, is_ours: bool) -> None:
        word, code, is_fixed = cls._n_words, _CODES.get(annotation), annotation == Fixed
        member = Number(name, word, code) if code else Reference(name, word, is_fixed, is_ours)
        cls._members[name] = member
        cls._n_words += 1 if code else 1 + MAX_DIMENSIONS
        setattr(cls, name, member)

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        self = super().__new__(cls)
        self._allocate(cls._n_words)
        self._kernels = {}
        for name, value in cls._defaults.items():
            setattr(self, name, value)
        return self

    def __getstate__(self) -> dict[str, Any]:
        numbers = {n: getattr(self, n) for n, m in self._members.items() if type(m) is Number}
        return {n: getattr(self, n) for n in vars(self) if n not in self._MACHINERY} | numbers

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)

    def call(self, name: str, *arguments: Any) -> Any:
        """Run a method, compiled if possible. Its arguments must always have the same types."""
        try:
            kernel = self._kernels[name]
        except KeyError:
            from rl_agents.core.compiling.lowering import compile_method

            layout = self.layout()
            entry = layout and compile_method(layout, name, arguments)
            if entry is None:
                return getattr(self, name)(*arguments)
            kernel = self._kernels[name] = partial(entry, self._address)
        return kernel(*arguments)

    def layout(self) -> Layout | None:
        """None if a part of this struct is plain Python."""
        cls: Any = type(self)
        if self._layout is None and (methods := _methods_class(cls)):
            fields = []
            for name, member in self._members.items():
                if isinstance(member, Number):
                    fields.append(member.field)
                elif (kind := member.kind(value := self._held.get(name))) is not None:
                    fields.append(Field(name, member.word, kind))
                elif isinstance(value, Struct):
                    return None
            self._layout = Layout(methods, tuple(fields))
        return self._layout

    def structs(self) -> list[Struct]:
        """This struct and all that it is made of, each once."""
        found, seen = [self], {self._address}
        for struct in found:
            for part in struct._held.values():
                if isinstance(part, Struct) and part._address not in seen:
                    seen.add(part._address)
                    found.append(part)
        return found

    def saved_parts(self, prefix: str = "") -> Iterator[tuple[str, Struct, str]]:
        """(path, struct, attribute) for each saved number and array, those of parts included."""
        for base in reversed(type(self).__mro__):
            for name in vars(base).get("saved", ()):
                path, value = prefix + name.lstrip("_"), getattr(self, name)
                if isinstance(value, Struct):
                    yield from value.saved_parts(f"{path}.")
                else:
                    yield path, self, name

    def rows_in_use(self, name: str) -> int | None:
        """For a saved array that is a buffer, how much of it matters. Save that count first."""
        return None

    def saved_value(self, name: str) -> Any:
        value = getattr(self, name)
        return value[: self.rows_in_use(name)] if isinstance(value, np.ndarray) else value

    def index_limits(self) -> dict[str, int]:
        """The exclusive bound of each saved attribute that compiled code uses as an index."""
        return {}


def is_library(definition: Any) -> bool:
    return definition.__module__.startswith(LIBRARY)


def _annotations(cls: type) -> dict[str, Any]:
    return {
        name: annotation
        for name, annotation in get_annotations(cls, format=Format.FORWARDREF).items()
        if ClassVar not in (annotation, get_origin(annotation))
        and "ClassVar" not in str(annotation)
    }


@cache
def _methods_class(cls: Any) -> type | None:
    """The class whose kernels serve `cls`, or None if it overrides one in plain Python."""

    def marked(base: type) -> list[str]:
        return [name for name, value in vars(base).items() if hasattr(value, "is_compiled")]

    names = [name for base in cls.__mro__ for name in marked(base)]
    if not all(hasattr(getattr(cls, name), "is_compiled") for name in names):
        return None
    ours = next(base for base in cls.__mro__ if is_library(base))
    return ours if all(getattr(cls, n) is getattr(ours, n, None) for n in names) else cls
