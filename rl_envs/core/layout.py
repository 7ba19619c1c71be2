"""Reads the text maps of grid problems."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MAX_CELLS = 4_000_000

Layout = str | Path | Iterable[str]


def read_layout(layout: Layout, symbols: str, required: str = "S") -> NDArray[np.str_]:
    """A (rows, columns) array of symbols, from a list of rows, one string or a file.

    Letter case, blank lines, and spaces, tabs, commas or semicolons between cells do not matter.
    """
    rows = [row for line in _lines(layout) if (row := line.translate(_SEPARATORS).upper())]
    if sum(map(len, rows)) > MAX_CELLS:
        raise ValueError(f"the layout has more than the limit of {MAX_CELLS:,} cells")
    for i, row in enumerate(rows):
        if unknown := set(row).difference(symbols):
            column = min(map(row.index, unknown))
            raise ValueError(
                f"layout row {i}, column {column}: {row[column]!r} is not one of "
                f"{' '.join(symbols)} (to read a file, pass a pathlib.Path)"
            )
        if len(row) != len(rows[0]):
            raise ValueError(f"layout row {i} has {len(row)} columns, but row 0 has {len(rows[0])}")
    for symbol in required:
        if not any(symbol in row for row in rows):
            raise ValueError(f"the layout has no {symbol} cell")
    return np.array(rows).view("U1").reshape(len(rows), -1)


_SEPARATORS = str.maketrans("", "", " \t\r\n\xa0,;")


def _lines(layout: Layout) -> list[str]:
    if isinstance(layout, Path):
        if layout.stat().st_size > 8 * MAX_CELLS:
            raise ValueError(f"{layout} is too large for the limit of {MAX_CELLS:,} cells")
        layout = layout.read_text(encoding="utf-8-sig")
    if isinstance(layout, str):
        return layout.splitlines()
    lines = list(layout) if isinstance(layout, Iterable) else [layout]
    if not all(isinstance(line, str) for line in lines):
        raise TypeError("layout must be a list of rows, one string or a pathlib.Path")
    return lines
