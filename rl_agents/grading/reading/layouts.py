"""Finds the state, and any action, that each cell of a table is about."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_agents.grading.names import counts_up, key_of, number
from rl_agents.grading.task import Task

MISSING = -1
ABSENT = object()  # the cell of a key that a dict lacks

Heads = Any  # a sequence of names along one side of a table, or None
Indices = NDArray[np.intp]

_TITLES = {
    "policy": r"policy|actions?|pi|stakes?|moves?",
    "values": r"(state)?values?|v|valuefunction",
    "q_values": r"q|q(values?|table)|actionvalues?",
}
_SAMPLE = 100


class ShapeError(ValueError):
    """A table, as it was read, cannot be this problem's."""


@dataclass(frozen=True)
class Table:
    """An answer's cells, and where each belongs.

    Attributes:
        cells: Flat, in the order given: floats, or else any objects.
        sources: As (states,) or (states, actions): which cell is about it, or `MISSING`.
        place: Where a cell was in the answer, in words.
        kind: "policy", "values" or "q_values", if the answer says so itself.
        notes: What was assumed in order to read it.
    """

    cells: NDArray[Any]
    sources: Indices
    place: Callable[[int], str]
    kind: str | None = None
    notes: tuple[str, ...] = ()

    def is_whole(self, task: Task) -> bool:
        needed = task.reachable[:, None] & task.legal if self.sources.ndim == 2 else task.reachable
        return bool((self.sources[needed] != MISSING).all())


def first_whole(task: Task, readings: Iterable[Callable[[], list[Table]]]) -> list[Table]:
    """The first reading that leaves nothing out. Failing that, the first whose shape fits."""
    outcomes: list[Any] = []
    for read in readings:
        try:
            outcomes.append(tables := read())
            if tables[0].is_whole(task):
                return tables
        except ValueError as error:
            outcomes.append(error)
    outcome = min(outcomes, key=lambda outcome: isinstance(outcome, ShapeError))
    if isinstance(outcome, ValueError):
        raise outcome
    return outcome


def kind_of(title: Any) -> str | None:
    """The kind of table that a heading such as "Optimal action" or "V(s)" announces."""
    word = re.sub(r"\(.*|[\W_]|optimal|best|star", "", str(title)[:100].lower())
    return next((kind for kind, words in _TITLES.items() if re.fullmatch(words, word)), None)


def objects(items: Iterable[Any]) -> NDArray[Any]:
    """A flat array of the items, even if they are lists."""
    return np.fromiter(items, object)


def lay_out(
    task: Task,
    cells: NDArray[Any],
    place: Callable[[int], str],
    rows: Heads = None,
    columns: Heads = None,
) -> Table:
    if not cells.size:
        raise ShapeError("it is empty")
    grid, flat = task.names.grid, cells.ravel()
    has_grid_first = cells.ndim > 2 and grid and cells.shape[: len(grid)] == grid
    if cells.ndim not in (1, 2) and not (has_grid_first and rows is None):
        raise wrong_shape(task, cells.shape)
    order = np.arange(cells.size).reshape(task.n_states if has_grid_first else len(cells), -1)

    def read(*view: Any) -> list[Table]:
        notes: list[str] = []
        if (sources := _arrange(task, notes, *view)) is None:
            raise wrong_shape(task, cells.shape)
        if flat.dtype == object:
            sources[np.array([cell is ABSENT for cell in flat])[sources]] = MISSING
        return [Table(flat, sources, place, notes=tuple(notes))]

    readings = [partial(read, order, rows, columns)]
    # A bare array's sides are never swapped: only names can show that they should be.
    if len(order) == 1 or (rows is not None and columns is not None):
        readings.append(partial(read, order.T, columns, rows))
    return first_whole(task, readings)[0]


def wrong_shape(task: Task, shape: tuple[int, ...]) -> ShapeError:
    grid, pairs = task.names.grid, task.legal.shape
    by_state, by_pair = f"{pairs[:1]}", f"{pairs}"
    if grid:
        by_state, by_pair = f"{by_state} or {grid}", f"{by_pair} or {(*grid, task.n_actions)}"
    return ShapeError(
        f"its shape is {shape}, but an entry per state has shape {by_state}, and one per state "
        f"and action has shape {by_pair}"
    )


def _arrange(task: Task, notes: list[str], order: Indices, rows: Heads, columns: Heads) -> Any:
    """The sources of a grid, or of a row per state. None if the table is neither."""
    if order.shape == task.names.grid:
        down, across = map(_along, task.names.axes, (rows, columns), strict=True)
        if down is not None and across is not None:
            return order[np.ix_(np.argsort(down), np.argsort(across))].ravel()
    sources, is_column = np.full(task.legal.shape, MISSING), order.shape[1] == 1
    actions = [0] if is_column else _actions(task, order.shape[1], columns, notes)
    if actions is None:
        return None
    if is_column and (pairs := _pairs(task, rows)) is not None:
        sources[pairs] = order[:, 0]
        return sources
    if (states := _states(task, len(order), rows, notes)) is None:
        return None
    sources[np.ix_(states, actions)] = order
    return sources[:, 0].copy() if is_column else sources


def _along(axis: Sequence[Any], names: Heads) -> Sequence[int] | None:
    """Where each name lies along a side of the grid."""
    if names is None:
        return range(len(axis))
    places = {key_of(label): i for i, label in enumerate(axis)}
    if set(keys := list(map(key_of, names))) == places.keys():
        return [places[key] for key in keys]
    are_words = any(isinstance(part, str) for key in keys for part in key)
    return range(len(axis)) if are_words or counts_up(names) or counts_up(names, 1) else None


def _states(task: Task, length: int, names: Heads, notes: list[str]) -> Any:
    if length == task.n_states and (names is None or counts_up(names) or counts_up(names, 1)):
        return np.arange(length)
    # Were terminal states left out from the middle, one entry too few would shift the rest.
    for kept in map(np.flatnonzero, (task.live, task.live & ~task.moot)):
        if length == len(kept) == np.ptp(kept) + 1 and (names is None or counts_up(names)):
            first, last = (task.names.states[state] for state in kept[[0, -1]])
            notes.append(f"The entries were taken as those of the states {first} to {last}.")
            return kept
    if names is None or not _are_mostly_known(names, task.names.find_states):
        return None
    found = task.names.find_states(list(map(key_of, names)))
    return _checked(found, names, "a state", str(task.names.states[int(task.live.argmax())]))


def _pairs(task: Task, names: Heads) -> Any:
    """Names that end in an action, such as ((3, 0), "up")."""

    def find(keys: list[Any]) -> list[Any]:
        states = task.names.find_states([key[:-1] for key in keys])
        pairs = zip(states, task.names.find_actions([key[-1:] for key in keys]), strict=True)
        return [None if None in pair else pair for pair in pairs]

    if names is None or _are_mostly_known(names, task.names.find_states):
        return None
    if not _are_mostly_known(names, find):
        return None
    example = f"{task.names.states[int(task.live.argmax())]}, {task.names.actions[-1]}"
    pairs = _checked(find(list(map(key_of, names))), names, "a state and action", example)
    states, actions = np.transpose(pairs)
    # With one row per state, the last of the names is more likely an entry.
    return (states, actions) if len(set(states)) < len(states) or task.n_actions == 1 else None


def _actions(task: Task, length: int, names: Heads, notes: list[str]) -> Any:
    if names is None or length > task.n_actions:
        return range(length) if length == task.n_actions else None
    bare = [re.sub(r"(?i)^(q|pi?|action|a)[\s_(\[]", "", str(name)) for name in names]
    found = task.names.find_actions(list(map(key_of, bare)))
    if None not in found:
        return _checked(found, names, "an action", task.names.actions[0])
    if length < task.n_actions:
        return None
    if any(number(name) is None for name, a in zip(bare, found, strict=True) if a is not None):
        _checked(found, names, "an action", task.names.actions[0])  # so one is misspelt
    if all(number(name) is not None for name in bare) and not counts_up(bare, 1):
        return None
    notes.append("The headings name no actions, so the columns were taken in the env's order.")
    return range(length)


def _are_mostly_known(names: Heads, find: Callable[[list[Any]], list[Any]]) -> bool:
    """Then the rest are slips. Otherwise these are no such names at all."""
    sample = list(map(key_of, names[:_SAMPLE]))
    return 2 * len(set(find(sample)) - {None}) > len(sample)


def _checked(found: list[Any], names: Heads, noun: str, example: str) -> list[Any]:
    def shown(item: Any) -> str:
        name = names[found.index(item)]
        return f"{', '.join(map(str, name)) if isinstance(name, np.ndarray) else name!r:.40}"

    if None in found:
        raise ValueError(f"{shown(None)} is not {noun}, such as {example!r}")
    if len(set(found)) < len(found):
        raise ValueError(f"it gives {shown(Counter(found).most_common(1)[0][0])} twice")
    return found
