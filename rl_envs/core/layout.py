"""Reads the text maps of grid problems."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import checks

MAX_CELLS = 4_000_000

Layout = str | Path | Iterable[Sequence[str]] | NDArray[np.str_]
_FORMS = "a list of rows, one string or a pathlib.Path"


def read_layout(layout: Layout, symbols: str, required: str = "S") -> NDArray[np.str_]:
    """A (rows, columns) array of symbols, from a list of rows, one string or a file.

    Letter case, blank lines, a title or a code fence, quotes, and spaces, tabs, commas, semicolons
    or bars between cells do not matter.
    """
    lines = [line for line in _lines(layout) if line.translate(_SEPARATORS)[:3] not in ("", "```")]
    rows = [line.translate(_SEPARATORS).upper() for line in lines]
    if sum(map(len, rows)) > MAX_CELLS:
        raise ValueError(f"the layout has more than the limit of {MAX_CELLS:,} cells")
    top = next((i for i, line in enumerate(lines) if not _is_title(line, rows[-1], symbols)), 0)
    lines, rows = lines[top:], rows[top:]
    _refuse_empty_cells(lines)
    for i, row in enumerate(rows):
        if unknown := set(row).difference(symbols):
            column = min(map(row.index, unknown))
            may_be_file_name = isinstance(layout, str) and len(rows) == 1
            hint = " (to read a file, pass a pathlib.Path)" if may_be_file_name else ""
            if i == 0 and len(rows) > 1:
                hint = " (if this line is a title, remove it)"
            raise ValueError(
                f"layout row {i}, column {column}: {row[column]!r} is not one of "
                f"{' '.join(symbols)}, in {lines[i].strip()[:40]!r}{hint}"
            )
        if len(row) != len(rows[0]):
            raise ValueError(
                f"layout row {i}, column {min(len(row), len(rows[0]))}: "
                f"row {i} has {len(row)} columns, but row 0 has {len(rows[0])}"
            )
    if not rows:
        raise ValueError("the layout is empty")
    _refuse_open_spaces(lines)
    for symbol in required:
        if not any(symbol in row for row in rows):
            raise ValueError(
                f"the layout has no {symbol} cell in rows 0 to {len(rows) - 1}, "
                f"columns 0 to {len(rows[0]) - 1}"
            )
    return np.array(rows).view("U1").reshape(len(rows), -1)


_SPACES = str.maketrans("", "", ' \t\r\n\xa0\ufeff"')
_SEPARATORS = _SPACES | str.maketrans("", "", ",;|")


def _is_title(line: str, last_row: str, symbols: str) -> bool:
    """Whether the line is words. One that could be a mistyped row is not, and so is refused."""
    row = line.translate(_SEPARATORS).upper()
    unknown = [letter for letter in row if letter not in symbols]
    has_word = "." not in row and "#" not in row[1:] and re.search("[A-Z][a-z]", line)
    # One word that is as wide as the map, such as SxyG, is a row if it holds any symbol.
    if len(row) == len(last_row) and len(unknown) < len(row) and len(line.split()) == 1:
        return False
    is_foreign = 2 * len(unknown) >= len(row) and len(row) != len(last_row)
    return len(set(unknown)) >= 2 and bool(has_word or is_foreign)


def _refuse_empty_cells(lines: list[str]) -> None:
    """Skipping a spreadsheet's empty cell would shift the rest of its row."""
    if _is_tab_separated(lines):
        lines = [line.replace("\t", ",") for line in lines]
    filled = [list(map(bool, re.split("[,;|]", line.translate(_SPACES)))) for line in lines]
    first = min((row.index(True) for row in filled), default=0)
    end = max((len(row) - row[::-1].index(True) for row in filled), default=0)
    for i, row in enumerate(filled):
        if False in (cells := row[first:end]):
            raise _empty_cell(i, cells.index(False))


def _refuse_open_spaces(lines: list[str]) -> None:
    """With no . on the map, uneven spaces are probably meant as open cells."""
    if any(re.search("[.,;|\t]", line.strip()) for line in lines):
        return
    shapes = [re.sub(r"\S", "x", line.strip(" \t\ufeff")) for line in lines]
    for i, shape in enumerate(shapes if len(set(shapes)) > 1 else ()):
        if " " in shape:
            raise _empty_cell(i, shape.index(" "))


def _empty_cell(row: int, column: int) -> ValueError:
    return ValueError(f"layout row {row}, column {column} is empty: write . for an open cell")


def _is_tab_separated(lines: list[str]) -> bool:
    """Whether tabs part the cells, and are not indentation or padding after a comma."""
    if any(re.search("[,;|]", line) for line in lines):
        return False
    is_table = len({line.count("\t") for line in lines}) == 1
    return is_table or any("\t" in line.strip() for line in lines)


def _lines(layout: Layout) -> list[str]:
    if isinstance(layout, Path):
        if layout.stat().st_size > 8 * MAX_CELLS:
            raise ValueError(f"{layout} is too large for the limit of {MAX_CELLS:,} cells")
        layout = layout.read_text(encoding="utf-8-sig")
    if isinstance(layout, str):
        return layout.splitlines()
    if isinstance(layout, Set | Mapping) or not isinstance(layout, Iterable):
        raise TypeError(f"layout must be {_FORMS}, not a {type(layout).__name__}")
    rows = checks.listed("layout", layout.tolist() if isinstance(layout, np.ndarray) else layout)
    try:  # commas keep the place of a blank cell
        lines = [
            row if isinstance(row, str) else ",".join(checks.listed("layout", row)) for row in rows
        ]
    except TypeError:
        raise TypeError(f"layout must be {_FORMS}, and hold only text") from None
    return "\n".join(lines).splitlines()
