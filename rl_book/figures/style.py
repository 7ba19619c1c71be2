"""The look that all figures share."""

from typing import Any

from matplotlib.figure import Figure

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


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7.5, 4.5), **options: Any
) -> tuple[Figure, Any]:
    """A plot of `size` inches per panel, and its axes. It belongs to no window."""
    plot = Figure((size[0] * columns, size[1] * rows + 0.4), layout="constrained")
    return plot, plot.subplots(rows, columns, **options)
