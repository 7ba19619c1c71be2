"""Reads rows of cells, as in a CSV file: which are titles, headings and names, and which data."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_agents.grading.names import counts_up, key_of, number
from rl_agents.grading.reading.layouts import (
    Heads,
    ShapeError,
    Table,
    first_whole,
    kind_of,
    lay_out,
    objects,
)
from rl_agents.grading.task import Task

_MOST_TITLE_ROWS = 20
_MOST_NAME_COLUMNS = 6
_FEW_ROWS = 4  # so few that a column of entries may look like one of states by chance
_ONE_COLUMN = "\x1f"  # a separator that never occurs
_REMARKS = re.compile(r"(remark|note|comment)s?")
_MARKS = re.compile(r"(?i)[#*.\-GSTX]?|terminal|goal|wall|cliff|end")  # in place of an entry


class Sheet(NamedTuple):
    heading: Heads
    cells: NDArray[Any]  # (rows, columns)
    row_names: Sequence[str]  # such as "line 3"
    column_names: Sequence[str]

    def columns(self, kept: Sequence[int]) -> Sheet:
        heading = self.heading and [self.heading[i] for i in kept]
        names = [self.column_names[i] for i in kept]
        return Sheet(heading, self.cells[:, kept], self.row_names, names)


def read_text(task: Task, text: str, kind: str | None) -> list[Table]:
    lines = io.StringIO(text, newline=None).readlines()
    rows = _split(lines, _separator(task, lines, kind))
    return first_whole(task, (partial(read_sheet, task, sheet) for sheet in _sheets(task, rows)))


def read_sheet(task: Task, sheet: Sheet) -> list[Table]:
    """A heading may say which column has the states, which the answer, and so which are remarks."""
    heading = sheet.heading or [""] * sheet.cells.shape[1]
    words, kinds = [name.lower() for name in heading], list(map(kind_of, heading))
    naming = ("state",) if "state" in words or "row" not in words else ("row", "column", "col")
    is_state = [word in naming for word in words]
    if all(is_state):
        raise ValueError("it has a column of states, and no other")
    order = sorted(
        [i for i, word in enumerate(words) if not _REMARKS.fullmatch(word)] or [0],
        key=lambda i: (
            not is_state[i],
            words[i] != naming[0],
            bool(kinds[i]),
            kinds[i] != "policy",
        ),
    )
    is_known = [
        is_state[i] or kinds[i] or task.names.action_set(name) or _is_numeric(name)
        for i, name in enumerate(heading)
    ]
    known = [i for i in order if is_known[i]]
    orders = [known] * (any(is_state) and 1 < len(known) < len(order)) + [order]
    return first_whole(task, (partial(_read_columns, task, sheet.columns(kept)) for kept in orders))


def _read_columns(task: Task, sheet: Sheet) -> list[Table]:
    """As many columns on the left name the states as can."""
    heading, (n_rows, width) = sheet.heading, sheet.cells.shape
    for end in (0, 1):
        if (n_rows, width - end) == task.names.grid:
            with suppress(ShapeError):
                return _tables(task, sheet, 0, end)
    is_unclear = n_rows <= _FEW_ROWS and None not in map(number, sheet.cells[:, 0])
    if is_unclear and counts_up(heading or ()) and (plain := _whole_tables(task, sheet, 0)):
        if width > 1 and _whole_tables(task, sheet, 1):
            raise ValueError("its first column may be states or entries: name the columns")
        return plain
    has_index = heading is not None and width > 1 and counts_up(sheet.cells[:, 0])
    namings = [
        partial(_tables, task, sheet, start, end)
        for end in range(min(width - 1, _MOST_NAME_COLUMNS), 0, -1)
        for start in range(1 + (has_index and end > 1))  # pandas puts its index before any names
    ]
    if namings:
        with suppress(ShapeError):
            return first_whole(task, namings)
    return _tables(task, sheet, 0, int(has_index))


def _whole_tables(task: Task, sheet: Sheet, end: int) -> list[Table] | None:
    with suppress(ValueError):
        if (tables := _tables(task, sheet, 0, end))[0].is_whole(task):
            return tables
    return None


def _tables(task: Task, sheet: Sheet, start: int, end: int) -> list[Table]:
    """The columns from `start` up to `end` name each row's state."""
    heading, cells, row_names, column_names = sheet
    names = cells[:, start] if end == start + 1 else cells[:, start:end] if end else None

    def table(left: int, right: int) -> Table:
        def place(cell: int) -> str:
            row, column = divmod(cell, right - left)
            return f"{row_names[row]}, {column_names[left + column]}"

        return lay_out(task, cells[:, left:right], place, names, heading and heading[left:right])

    kinds = [kind_of(title) for title in heading[end : end + 3]] if heading else []
    if sorted(map(str, kinds)) == ["policy", "values"]:
        return [replace(table(i, i + 1), kind=kind) for i, kind in enumerate(kinds, end)]
    return [table(end, cells.shape[1])]


def _separator(task: Task, lines: list[str], kind: str | None) -> str:
    """Titles may hold any sign, so it is one that most of the later lines have."""
    filled = [line.strip("\n ") for line in lines if line.strip(' \t\n,;|"')]
    if not filled:
        raise ValueError("it is empty")
    tail = filled[len(filled) // 2 :][:1000]
    for sign in "\t;,|":
        if 2 * sum(sign in re.sub('"[^"]*"', "", line) for line in tail) > len(tail):
            return _ONE_COLUMN if sign == "," and _are_decimals(task, filled, kind) else sign
    is_ragged = len({len(line.split()) for line in tail}) > 1
    return _ONE_COLUMN if is_ragged and all(map(task.names.action_set, tail)) else " "


def _are_decimals(task: Task, lines: list[str], kind: str | None) -> bool:
    """Whether a line such as 4,3 is one number. It may also be a state's entry, or two entries."""
    if any(number(line) is None for line in lines[len(lines) // 2 :]):
        return False
    pairs = [line.split(",") for line in lines if number(line) is not None]
    if any(len(pair) == 1 or re.match(r"0\d", pair[1]) for pair in pairs):
        return True
    states = task.names.find_states([key_of(pair[0]) for pair in pairs[-task.n_states :]])
    if len(set(states)) == len(states) and states.count(None) <= (len(states) > _FEW_ROWS):
        return False
    if task.n_actions != 2 or kind == "values":
        return True
    has_heading = len(pairs) < len(lines) and "," in lines[-len(pairs) - 1]
    if kind or has_heading or all({*pair} <= {"0", "1"} for pair in pairs):
        return False
    raise ValueError(
        f"a line such as {lines[-1]!r:.40} may be one value or two: say whether these are values "
        "or action values (--as, or kind=)"
    )


def _split(lines: list[str], separator: str) -> dict[str, list[str]]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return {f"line {reader.line_num}": list(map(str.strip, row)) for row in reader}
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not CSV: {error}") from None


def _sheets(task: Task, rows: dict[str, list[str]]) -> Iterator[Sheet]:
    """The readings, likeliest first."""
    filled = [name for name, row in rows.items() if any(row)]
    if not filled:
        raise ValueError("it is empty")
    width = Counter(len(rows[name]) for name in filled[len(filled) // 2 :]).most_common(1)[0][0]
    tops = filled[:_MOST_TITLE_ROWS]
    top = next((i for i, name in enumerate(tops) if not _is_title(task, rows[name], width)), 0)
    body = filled[top:]
    for name in body:
        if len(rows[name]) != width:
            raise ValueError(f"{name} has {len(rows[name])} cells, but most have {width}")
    cells = objects(cell for name in body for cell in rows[name]).reshape(-1, width)
    columns = [f"column {i + 1}" for i in range(width)]
    above = _as_heading(rows[filled[top - 1]], width) if top else None
    used = np.flatnonzero((cells != "").any(axis=0) | [bool(kind_of(h)) for h in above or [""]])
    heading = above if above and all(above[used[0] + 1 : used[-1] + 1]) else None
    sheet = Sheet(heading, cells, body, columns).columns(range(used[0], used[-1] + 1))
    readings = [sheet]
    first = _as_heading(list(sheet.cells[0]), len(sheet.column_names))
    if len(body) > 1 and _may_be_heading(task, first):
        is_word = number(first[0]) is None and not _is_state(task, first[0])
        is_likely = len(first) > 1 and (not first[0] or is_word)
        readings.insert(not is_likely, Sheet(first, sheet.cells[1:], body[1:], sheet.column_names))
    yield from readings
    # Empty rows and margins may also be the cells of terminal states.
    every = list(rows)[list(rows).index(filled[top - 1]) + 1 if top else 0 :]
    if len(every) > len(body) or len(first) < width:
        padded = (rows[name] if any(rows[name]) else [""] * width for name in every)
        if len(every) * width <= task.legal.size:
            yield Sheet(None, np.array(list(padded), object), every, columns)


def _is_title(task: Task, row: list[str], width: int) -> bool:
    """A row of data begins with a number, a state, an action or a map's mark."""
    if len(row) != width:
        return any(number(cell) is None for cell in row)
    first = next(filter(None, row))
    if first == "#":  # a wall, or `savetxt`'s comment
        first = next(filter(_is_no_mark, row), "")
    is_entry = number(first) is not None or task.names.action_set(first)
    return _is_no_mark(first) and not is_entry and not _is_state(task, first)


def _is_state(task: Task, cell: str) -> bool:
    """A misspelt label such as (9, 9) counts too, so that it is named as one."""
    return _is_numeric(cell) or task.names.find_states([key_of(cell)]) != [None]


def _is_numeric(cell: str) -> bool:
    return {isinstance(part, str) for part in key_of(cell)} == {False}


def _is_no_mark(cell: str) -> bool:
    return not _MARKS.fullmatch(cell)


def _as_heading(row: list[str], width: int) -> Heads:
    """Without the # of `savetxt`, and with the corner that R and `print` leave out."""
    row = [row[0].removeprefix("#").strip(), *row[1:]]
    if len(row) == width + 1 and not row[0]:
        return row[1:]
    return ["", *row] if len(row) == width - 1 else row if len(row) == width else None


def _may_be_heading(task: Task, row: list[str]) -> bool:
    """Such as 0,1,2,3 from pandas, the actions' names, or s,v."""
    if len(row) == 1:
        return row[0] == "0" or bool(kind_of(row[0]))
    actions = task.names.find_actions([key_of(cell) for cell in row[1:]])
    are_actions = None not in actions and len(set(actions)) == len(actions) > 1
    return not row[0] or number(row[0]) is None or counts_up(row) or are_actions
