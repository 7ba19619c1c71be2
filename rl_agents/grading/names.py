"""What people call a problem's states, actions and numbers, and what each name means."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from numbers import Real
from typing import Any

import numpy as np

Key = tuple[float | str, ...]

_SIGNS = {
    "up": "↑ ⬆ ^ north",
    "right": "→ ➡ > east",
    "down": "↓ ⬇ v south",
    "left": "← ⬅ < west",
    "up-right": "↗",
    "down-right": "↘",
    "down-left": "↙",
    "up-left": "↖",
}
_BLANKS = ("", "na", "n/a", "#n/a", "<na>", "none", "null")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(_BLANKS, math.nan)
_WRAPPING = re.compile(r"np\.\w{1,10}\(([^()]*)\)|(?<!\w)'([^']*)'")
_PARTS = re.compile(r'[^\s,;|/()\[\]{}"]+')
_LONGEST_NAME = 10_000


def number(cell: Any) -> float | None:
    """NaN for an empty cell, and None for one that holds something else than a number."""
    if isinstance(cell, str):
        try:
            return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            return _WORDS.get(cell.strip().lower())
    if isinstance(cell, float | Real | np.bool_):
        return float(cell) if not isinstance(cell, int) or abs(cell) < 1e308 else None
    return math.nan if cell is None else None


def key_of(name: Any) -> Key:
    """The parts of a name, such that (3, 0), "3,0", "[3 0]" and "(3.0, False)" have the same."""
    if isinstance(name, int | float):
        return (name,)
    if isinstance(name, tuple | list | set | frozenset | np.ndarray) and np.iterable(name):
        return tuple([part for item in name for part in key_of(item)])
    text = str(name)[:_LONGEST_NAME]
    if text.isdecimal():
        return (float(text),)
    parts = _PARTS.findall(_WRAPPING.sub(r"\1\2", text).lower())
    return tuple(part if (n := number(part)) is None or math.isnan(n) else n for part in parts)


def counts_up(names: Iterable[Any], start: int = 0) -> bool:
    return all(number(name) == i for i, name in enumerate(names, start))


class Names:
    """Reads the names of one problem's states and actions. None means that a name is unknown.

    A number is an action's index. If `signed`, it is its name instead, such as the cars moved.
    """

    def __init__(self, env: Any, states: range, actions: range) -> None:
        """`env` is unwrapped, or None. `states` and `actions` are its numbers for them."""
        self._env, self._state_numbers, self.action_numbers = env, states, actions
        self.states = _listed(env, "states", states)
        self.actions = list(map(str, _listed(env, "action_names", actions)))

    @cached_property
    def axes(self) -> list[Sequence[Any]]:
        """The labels along each side, if the states fill a grid row by row."""
        cells = getattr(self._env, "cells", getattr(self._env, "desc", None))
        shape = getattr(self._env if cells is None else cells, "shape", None)
        if isinstance(shape, tuple) and len(shape) == 2 and math.prod(shape) == len(self.states):
            return [range(side) for side in shape]
        if not all(isinstance(label, tuple) for label in self.states):
            return []
        labels = list(self.states)
        axes: list[Any] = [list(dict.fromkeys(side)) for side in zip(*labels, strict=False)]
        is_full = len(axes) > 1 and math.prod(map(len, axes)) == len(labels)
        return axes if is_full and labels == list(product(*axes)) else []

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @cached_property
    def has_signed_actions(self) -> bool:
        return any((number(name) or 0) < 0 for name in self.actions)

    def find_states(self, keys: Sequence[Key]) -> list[int | None]:
        """By label or by number, whichever explains more of them."""
        labelled = list(map(self._by_label.get, keys))
        if None not in labelled:
            return labelled
        numbered = [_index(key, self._state_numbers) for key in keys]
        return min(labelled, numbered, key=lambda found: found.count(None))

    def find_actions(self, keys: Sequence[Key]) -> list[int | None]:
        """By index or by signed name, whichever explains more of them."""
        ways = [[self._action(key, signed) for key in keys] for signed in (False, True)]
        return min(ways, key=lambda found: found.count(None))

    def action_set(self, cell: Any, signed: bool = False) -> list[int]:
        """The actions in a cell such as 2, "up", [1, 49], "up|left" or "↑←", if that is all."""
        key = key_of(cell) if (value := number(cell)) is None else (value,)
        if (action := self._action(key, signed)) is not None:
            return [action]
        found: list[Any] = []
        for part in key:
            action = self._action((part,), signed)
            is_run = action is None and isinstance(part, str)
            found += [self._by_name.get((sign,)) for sign in str(part)] if is_run else [action]
        return found if None not in found and len(set(found)) == len(found) else []

    def _action(self, key: Key, signed: bool) -> int | None:
        if signed or len(key) != 1 or isinstance(key[0], str):
            return self._by_name.get(key)
        return _index(key, self.action_numbers)

    @cached_property
    def _by_label(self) -> dict[Key, int]:
        if self.axes:  # which gives FrozenLake's cells a label too
            sides = ([key_of(label) for label in axis] for axis in self.axes)
            return _unique((sum(key, ()), state) for state, key in enumerate(product(*sides)))
        return _unique((key_of(label), state) for state, label in enumerate(self.states))

    @cached_property
    def _by_name(self) -> dict[Key, int]:
        names = list(enumerate(self.actions))
        initials = [((name[0].lower(),), i) for i, name in names if name.isalpha()]
        signs = [((sign,), i) for i, name in names for sign in _SIGNS.get(name, "").split()]
        return _unique(signs + initials) | _unique((key_of(name), i) for i, name in names)


def _listed(env: Any, attribute: str, numbers: range) -> Sequence[Any]:
    given = getattr(env, attribute, None)
    return given if isinstance(given, Sequence) and len(given) == len(numbers) else numbers


def _index(key: Key, numbers: range) -> int | None:
    if len(key) != 1 or isinstance(value := key[0], str) or value % 1 or int(value) not in numbers:
        return None
    return int(value) - numbers.start


def _unique(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    """A name that two things share means neither."""
    found: dict[Key, int | None] = {}
    for key, index in pairs:
        found[key] = index if found.get(key, index) == index else None
    return {key: index for key, index in found.items() if index is not None}
