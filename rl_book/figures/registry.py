"""What a figure is, and the table of them."""

import importlib
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
from numpy.typing import ArrayLike

from rl_agents.experiments import Results
from rl_book.figures.style import STYLE, use_symbols

Table = Results | Mapping[str, ArrayLike]  # a study, or columns of one length


def columns(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One table from several with the same columns. A single value fills its part's column."""
    filled = [np.broadcast_arrays(*map(np.atleast_1d, part.values())) for part in parts]
    return dict(zip(parts[0], map(np.concatenate, zip(*filled, strict=True)), strict=True))


@dataclass(frozen=True, eq=False)
class Drawing:
    """A plot, the tables behind it by name, and the settings that made it."""

    plot: matplotlib.figure.Figure
    data: Mapping[str, Table]
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Figure:
    """Call it to get a `Drawing`. Its function's keywords are its settings, at the book's size.

    Attributes:
        name: As the book has it: "6.3", "example-6.5", "exercise-4.7" or "section-1.5".
        ours: The settings that the book does not state.
        quick: The settings that `quick=True` shrinks.
        differences: Where the result departs from the printed one, and why.
        also: Other names that the command takes for it, where it answers to several.
    """

    name: str
    title: str
    function: Callable[..., Drawing]
    ours: Sequence[str]
    quick: Mapping[str, Any]
    differences: str
    also: Sequence[str]

    @property
    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.function).parameters
        return {name: parameter.default for name, parameter in parameters.items()}

    @property
    def heading(self) -> str:
        kind, _, number = self.name.partition("-")
        return f"{kind.capitalize()} {number}" if number else f"Figure {self.name}"

    def __call__(self, *, quick: bool = False, **changes: Any) -> Drawing:
        if unknown := changes.keys() - self.defaults.keys():
            raise TypeError(
                f"{self.heading} has no setting {', '.join(sorted(unknown))}: "
                f"choose from {', '.join(self.defaults) or 'none'}"
            )
        settings = {**self.defaults, **(self.quick if quick else {}), **changes}
        with matplotlib.style.context(STYLE):
            drawing = self.function(**settings)
            use_symbols(drawing.plot)
            drawing.plot.suptitle(f"{self.heading}: {self.title}")
        return replace(drawing, settings=settings)


FIGURES: dict[str, Figure] = {}


def figure(
    name: str,
    title: str,
    *,
    ours: Sequence[str] = (),
    quick: Mapping[str, Any] | None = None,
    differences: str = "",
    also: Sequence[str] = (),
) -> Callable[[Callable[..., Drawing]], Figure]:
    """Register a function as the figure `name`."""

    def register(function: Callable[..., Drawing]) -> Figure:
        FIGURES[name] = Figure(name, title, function, ours, quick or {}, differences, also)
        return FIGURES[name]

    return register


def load_all(package: str) -> None:
    """Import each module of figures, and put the table in the order of the chapters."""
    for module in pkgutil.iter_modules(sys.modules[package].__path__):
        importlib.import_module(f"{package}.{module.name}")
    for name in sorted(FIGURES, key=_place):
        FIGURES[name] = FIGURES.pop(name)


def _place(name: str) -> tuple[Any, ...]:
    kind = name.rstrip("0123456789.")
    chapter, *numbers = map(int, re.findall(r"\d+", name) or ["99"])
    return chapter, kind, numbers
