"""Draws a grid problem's map, with values, arrows or paths on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap, to_rgba_array
from numpy.typing import ArrayLike

from rl_book.figures.style import INK, signed

_FILLS = {"#": "#707884", "S": "#f6dfb4", "C": "#e9b7b3", "T": "#c8cbd0"}
_FILLS |= dict.fromkeys("GF", "#b2d4c3")
_TINTS = LinearSegmentedColormap.from_list("tints", ["#eba59c", "white", "#8fbbe6"])
_ARROW: dict[str, Any] = {"width": 0.04, "headwidth": 4.5, "headlength": 4.5, "headaxislength": 4}


def draw_grid(
    ax: Axes,
    env: Any,
    *,
    values: ArrayLike | None = None,
    arrows: ArrayLike | None = None,
    marks: Mapping[tuple[int, int], str] | None = None,
    title: str = "",
    digits: int = 1,
    fontsize: float = 11,
    colour_limit: float | None = None,
) -> None:
    """Cell (row, column) is centred on x = column, y = row, with row 0 on top.

    Args:
        env: Any env with `cells`.
        values: A number per state, to write in its cell. NaN leaves the cell empty.
        arrows: A boolean (states, actions) array of the moves to show, or an action per state.
        marks: Text for the corners of cells. By default the map's own S and G.
        colour_limit: The size of value that gets the full colour. By default the largest.
    """
    cells = np.asarray(env.unwrapped.cells)
    n_rows, n_columns = cells.shape
    fills = to_rgba_array([_FILLS.get(symbol, "white") for symbol in cells.flat])
    ax.imshow(fills.reshape(*cells.shape, 4), interpolation="nearest")
    if values is not None:
        _write_values(ax, cells, np.reshape(values, cells.shape), digits, fontsize, colour_limit)
    if arrows is not None:
        _draw_arrows(ax, cells, env.unwrapped.grid.moves, np.asarray(arrows))
    if marks is None:
        lone = [symbol for symbol in "SG" if (cells == symbol).sum() == 1]
        marks = {tuple(np.argwhere(cells == symbol)[0]): symbol for symbol in lone}
    for (row, column), text in marks.items():
        ax.text(column - 0.44, row - 0.42, text, va="top", size=fontsize * 0.85, weight="bold")
    across, down = np.arange(n_columns + 1) - 0.5, np.arange(n_rows + 1) - 0.5
    ax.vlines(across, down[0], down[-1], "#b4b8be", linewidth=0.6)
    ax.hlines(down, across[0], across[-1], "#b4b8be", linewidth=0.6)
    ax.set(xlim=across[[0, -1]], ylim=down[[-1, 0]], xticks=[], yticks=[], title=title)
    ax.spines[:].set(visible=True, color=INK)


def draw_path(ax: Axes, env: Any, states: Sequence[int] | ArrayLike, **style: Any) -> None:
    """A line through the cells of these states. `style` goes to `Axes.plot`."""
    rows, columns = np.transpose([env.unwrapped.states[int(s)][:2] for s in np.ravel(states)])
    look: dict[str, Any] = {"marker": "o", "markersize": 4, "linewidth": 2}
    ax.plot(columns, rows, **look | style)


def grid_table(env: Any, values: ArrayLike, arrows: Any = None) -> dict[str, Any]:
    """A row per cell, with its value and the names of its arrows."""
    rows, columns = np.indices(env.unwrapped.cells.shape).reshape(2, -1)
    table = {"row": rows, "column": columns, "value": values}
    if arrows is not None:
        names = np.array(env.unwrapped.action_names)
        table["actions"] = np.array([" ".join(names[chosen]) for chosen in arrows])
    return table


def _write_values(
    ax: Axes, cells: Any, values: Any, digits: int, fontsize: float, limit: float | None
) -> None:
    shown = np.ma.masked_where((cells == "#") | np.isnan(values), values)
    tinted = np.ma.masked_where(np.isin(cells, list("GT")), shown)
    norm = CenteredNorm(halfrange=limit or np.abs(np.nan_to_num(values, neginf=0)).max() or 1)
    ax.imshow(tinted, cmap=_TINTS, norm=norm, interpolation="nearest")
    for row, column in np.argwhere(~np.ma.getmaskarray(shown)):
        text = signed(values[row, column], digits)
        ax.text(column, row, text, ha="center", va="center", size=fontsize, in_layout=False)


def _draw_arrows(ax: Axes, cells: Any, moves: Any, arrows: Any) -> None:
    chosen = arrows if arrows.ndim == 2 else np.eye(len(moves), dtype=bool)[arrows]
    states, actions = np.nonzero(chosen & ~np.isin(cells, list("#GTC")).reshape(-1, 1))
    rows, columns = np.divmod(states, cells.shape[1])
    down, right = 0.4 * moves[actions].T
    is_alone = chosen.sum(axis=1)[states] == 1  # and so is centred on its cell
    tails = columns - is_alone * right * 0.75, rows - is_alone * down * 0.75
    lengths = right * (1 + is_alone / 2), down * (1 + is_alone / 2)
    if len(states):
        ax.quiver(*tails, *lengths, angles="xy", units="xy", scale=1, color=INK, **_ARROW)
