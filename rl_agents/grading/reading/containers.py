"""Reads an answer from Python's objects or from JSON's: arrays, lists, dicts, frames, agents."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from rl_agents.core.parts.given import ask
from rl_agents.grading.names import key_of, number
from rl_agents.grading.reading.files import read_file
from rl_agents.grading.reading.layouts import (
    ABSENT,
    Heads,
    Table,
    kind_of,
    lay_out,
    objects,
    wrong_shape,
)
from rl_agents.grading.reading.sheets import Sheet, read_sheet, read_text
from rl_agents.grading.task import Task

_FORMAT, _VERSION = "rl-classics answer", 1  # of an answer key
_MOST_SIDES = 8
_MOST_CELLS_PER_PAIR = 12


def read_answer(task: Task, answer: Any, kind: str | None) -> list[Table]:
    """An answer may hold more than one table, such as a policy and its values."""
    try:
        if isinstance(answer, str | os.PathLike):
            answer = read_file(Path(answer), task.legal.size)
        elif hasattr(answer, "to_csv"):
            answer = answer.to_csv()
        elif hasattr(answer, "predict") or callable(answer):
            return [_asked(task, answer, kind or "policy")]
        return read_text(task, answer, kind) if isinstance(answer, str) else _read(task, answer)
    except RecursionError:
        raise ValueError("it is nested too deeply to be a table") from None


def _asked(task: Task, model: Any, kind: str) -> Table:
    if kind != "policy":
        if (table := getattr(model, kind, None)) is None:
            raise ValueError(f"this {type(model).__name__} has no {kind}: pass the table itself")
    elif task.hides_states:
        raise ValueError("some states look alike, so judge an agent by policy_value")
    else:
        seen, masks = task.problem.observations[:, None], task.problem.masks
        table = ask(model, Discrete(task.n_states), seen, masks, task.live)
    return replace(_from_lists(task, table), kind=kind)


def _read(task: Task, answer: Any) -> list[Table]:
    if isinstance(answer, Mapping):
        return _from_mapping(task, answer)
    if not _is_list(answer) and not hasattr(answer, "__array__"):
        raise ValueError(f"it is a single {type(answer).__name__}, and not a table")
    if isinstance(answer, list) and answer and all(isinstance(row, Mapping) for row in answer):
        return _from_columns(task, *_spread(task, answer))
    return [_from_lists(task, answer)]


def _from_mapping(task: Task, answer: Mapping[Any, Any]) -> list[Table]:
    if answer.get("format") == _FORMAT and number(answer.get("version")) != _VERSION:
        raise ValueError(f"this release reads answers of version {_VERSION}: upgrade rl-classics")
    if _is_list(data := answer.get("data", 0)):  # pandas' orient="split"
        return _from_frame(task, _from_nested(data), answer.get("index"), answer.get("columns"))
    held = {name: part for name, part in answer.items() if _is_list(part) or _is_dict(part)}
    titled = {name: kind for name in held if isinstance(name, str) and (kind := kind_of(name))}
    if titled and None in task.names.find_states([key_of(name) for name in titled]):
        if len(titled) < len(held) == len(answer) and len(set(map(len, held.values()))) == 1:
            parts = [part.values() if _is_dict(part) else part for part in held.values()]
            columns = np.stack(list(map(objects, parts)), axis=1)
            return _from_columns(task, list(held), columns)  # such as "state" and "action"
        return [replace(_read(task, held[name])[0], kind=kind) for name, kind in titled.items()]
    if not answer or not all(map(_is_dict, answer.values())):
        return [_from_lists(task, list(answer.values()), list(answer))]
    inner, cells = _spread(task, list(answer.values()))
    if len(inner) > 1 and inner == list(answer) and isinstance(inner[0], str):
        raise ValueError(
            "its outer keys may be the rows or, as pandas saves them, the columns: save a list "
            'of rows instead (orient="values")'
        )
    return _from_frame(task, cells, list(answer), inner)


def _from_frame(task: Task, cells: NDArray[Any], rows: Heads, columns: Heads) -> list[Table]:
    """The states may be in a column of their own, beside an index that only counts."""
    for heading, view in ((columns, cells), (rows, cells.T)):
        is_heading = _is_list(heading) and view.shape[1:] == (len(heading),)
        if is_heading and "state" in (str(name).lower() for name in heading):
            return _from_columns(task, heading, view)
    return [_from_lists(task, cells, rows, columns)]


def _from_columns(task: Task, keys: Sequence[Any], cells: NDArray[Any]) -> list[Table]:
    if not cells.size:
        raise ValueError("it is empty")
    heading = list(map(str, keys))
    records = [f"record {i}" for i in range(len(cells))]
    return read_sheet(task, Sheet(heading, cells, records, [f"{key!r:.40}" for key in heading]))


def _spread(task: Task, dicts: Sequence[Mapping[Any, Any]]) -> tuple[list[Any], NDArray[Any]]:
    """All their keys, and a row of cells for each dict."""
    keys = list(dict.fromkeys(key for entries in dicts for key in entries))
    if not 0 < len(dicts) * len(keys) <= _MOST_CELLS_PER_PAIR * task.legal.size:
        raise wrong_shape(task, (len(dicts), len(keys)))
    cells = objects(entries.get(key, ABSENT) for entries in dicts for key in keys)
    return keys, cells.reshape(len(dicts), -1)


def _from_lists(task: Task, lists: Any, rows: Heads = None, columns: Heads = None) -> Table:
    cells = _from_nested(lists) if isinstance(lists, list | tuple) else _from_array(task, lists)
    for names, length in zip((rows, columns), (*cells.shape, 1, 1), strict=False):
        if names is not None and not (_is_list(names) and len(names) == length):
            raise ValueError("its index or its columns do not fit its data")
    is_narrow = cells.ndim == 2 and 1 < cells.shape[1] < task.n_actions
    if is_narrow and rows is not None and columns is None and all(map(_may_be_set, cells)):
        cells = objects(map(list, cells))  # sets of actions, all of one size by chance

    def place(cell: int) -> str:
        index = [int(i) for i in np.unravel_index(cell, cells.shape)]
        if rows is None:
            return str(index)
        keys = [rows[index[0]], *(i if columns is None else columns[i] for i in index[1:])]
        return "".join(f"[{key!r:.40}]" for key in keys)

    return lay_out(task, cells, place, rows, columns)


def _from_array(task: Task, given: Any) -> NDArray[Any]:
    array = np.ma.asanyarray(given)
    if array.dtype.kind not in "biufUO":
        raise ValueError(f"it holds {array.dtype!s:.40}, and not plain numbers")
    if array.size > _MOST_CELLS_PER_PAIR * task.legal.size:
        raise wrong_shape(task, array.shape)
    with np.errstate(all="ignore"):
        return np.array(array.astype(object if array.dtype.kind in "UO" else float).filled(np.nan))


def _from_nested(lists: Sequence[Any]) -> NDArray[Any]:
    """As deep as the lists are regular. Any below that are sets of actions."""
    shape, items = [len(lists)], list(lists)
    while items and all(map(_is_list, items)) and len(shape) < _MOST_SIDES:
        if len(lengths := Counter(map(len, items))) > 1:
            if all(map(_may_be_set, items)):
                break
            usual = lengths.most_common(1)[0][0]
            odd = next(i for i, row in enumerate(items) if len(row) != usual)
            raise ValueError(f"row {odd} has {len(items[odd])} entries, but most have {usual}")
        shape.append(len(items[0]))
        items = [entry for item in items for entry in item]
    return objects(items).reshape(shape)


def _may_be_set(row: Any) -> bool:
    numbers = [value for value in map(number, row) if value is not None]
    are_distinct_and_whole = len({value for value in numbers if value.is_integer()}) == len(numbers)
    return are_distinct_and_whole and not any(map(_is_list, row))


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _is_dict(value: Any) -> bool:
    return isinstance(value, Mapping)
