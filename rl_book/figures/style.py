"""The look that all figures share."""

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

INK = "#2c3442"

STYLE: dict[str, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 12,
    "figure.titlesize": 14,
    "figure.titleweight": "bold",
    "font.size": 11,
    "legend.fontsize": 10,
    "legend.frameon": False,
}

_SYMBOLS = {
    "epsilon": "ε",
    "gamma": "\N{GREEK SMALL LETTER GAMMA}",
    "initial_values": "Q₁",
    "learning_rate": "\N{GREEK SMALL LETTER ALPHA}",
    "n_steps": "n",
    "trace_decay": "λ",
}
_KEYWORD = re.compile(rf"\b({'|'.join(_SYMBOLS)})(?= =|\)$)")


def use_symbols(plot: Figure) -> None:
    """A study's legend names keywords, where the book has symbols."""
    for legend in filter(None, [*plot.legends, *(ax.get_legend() for ax in plot.axes)]):
        for text in legend.get_texts():
            text.set_text(_KEYWORD.sub(lambda found: _SYMBOLS[found[1]], text.get_text()))


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7.5, 4.5), **options: Any
) -> tuple[Figure, Any]:
    """A plot of `size` inches per panel, and its axes. It belongs to no window."""
    plot = Figure((size[0] * columns, size[1] * rows + 0.4), layout="constrained")
    return plot, plot.subplots(rows, columns, **options)


def surface(ax: Axes, x: ArrayLike, y: ArrayLike, heights: ArrayLike, **style: Any) -> Any:
    """Put 3D axes in the place of `ax`, and draw `heights` on them, a row for each `y`."""
    plot, place = ax.figure, ax.get_subplotspec()
    ax.set_axis_off()
    hill: Any = plot.add_subplot(place, projection="3d")
    look = {"cmap": "viridis", "edgecolor": INK, "linewidth": 0.2}
    hill.plot_surface(*np.meshgrid(x, y), np.asarray(heights), **look | style)
    hill.set_box_aspect((4, 4, 2.5), zoom=0.92)
    hill.tick_params(labelsize=9, pad=0)
    return hill


def reference(ax: Axes, level: Any, label: str | None = None) -> None:
    """A dashed line at a known answer."""
    ax.axhline(level, color=INK, linestyle="--", linewidth=1, label=label)


def percent(ax: Axes) -> None:
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def signed(number: float, digits: int = 0) -> str:
    return f"{number:z.{digits}f}".replace("-", "\N{MINUS SIGN}").replace("inf", "∞")
