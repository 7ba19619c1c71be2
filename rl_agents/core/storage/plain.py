"""Turns settings into JSON and arrays and back, so that saved files need no pickles."""

import dataclasses
import math
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class UnknownClassError(LookupError):
    """A file names a class that this program has not defined."""


class Setting:
    """A value that its class name and constructor arguments describe, such as a schedule."""

    classes: ClassVar[dict[str, type]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Setting.classes[cls.__name__] = cls

    def arguments(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}  # type: ignore[arg-type]


_SPACE_ARGUMENTS: dict[type, tuple[str, ...]] = {
    spaces.Discrete: ("n", "start"),
    spaces.MultiDiscrete: ("nvec", "start"),
    spaces.MultiBinary: ("n",),
    spaces.Box: ("low", "high", "dtype"),
    spaces.Tuple: ("spaces",),
    spaces.Dict: ("spaces",),
}


def to_plain(value: Any, arrays: Arrays) -> Any:
    """The JSON form of `value`. Any arrays in it are added to `arrays`."""

    def each(items: Any) -> list[Any]:
        return [to_plain(item, arrays) for item in items]

    def made_by(cls: type, arguments: dict[str, Any]) -> Any:
        return {
            "class": cls.__name__,
            **dict(zip(arguments, each(arguments.values()), strict=True)),
        }

    match value:
        case np.generic():
            return to_plain(value.item(), arrays)
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case np.dtype():
            return value.name
        case np.ndarray() if not value.dtype.hasobject:
            name = f"array{len(arrays)}"
            arrays[name] = value
            return {"array": name}
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case dict():
            return {"dict": [each(item) for item in value.items()]}
        case np.random.Generator(bit_generator=np.random.PCG64()):
            return {"pcg64": value.bit_generator.state}
        case Setting():
            return made_by(type(value), value.arguments())
    for cls, names in _SPACE_ARGUMENTS.items():
        if isinstance(value, cls):
            arguments = {name: getattr(value, name) for name in names}
            if isinstance(value, spaces.Discrete | spaces.MultiDiscrete) and value.dtype != "int64":
                arguments["dtype"] = value.dtype
            return made_by(cls, arguments)
    raise TypeError(f"a {type(value).__name__} cannot be saved as arrays and JSON")


def from_plain(plain: Any, arrays: Arrays) -> Any:
    match plain:
        case list():
            return [from_plain(item, arrays) for item in plain]
        case {"class": "Dict", "spaces": {"dict": items}}:
            return spaces.Dict(from_plain(items, arrays))  # it would sort the keys of a dict
        case {"class": name, **arguments}:
            classes = Setting.classes | {cls.__name__: cls for cls in _SPACE_ARGUMENTS}
            if name not in classes:
                raise UnknownClassError(name)
            return classes[name](**{str(k): from_plain(v, arrays) for k, v in arguments.items()})
        case {"array": name}:
            return arrays[name]
        case {"pcg64": state}:
            generator = np.random.Generator(np.random.PCG64())
            generator.bit_generator.state = state
            return generator
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(from_plain(items, arrays))
        case {"dict": items}:
            return dict(from_plain(items, arrays))
    return plain
