"""Calls someone's learner, whatever it names its parameters, and reads its table."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from rl_agents.core.signatures import signature
from rl_agents.exact.mdp import Floats

_NEXT = r"(?:next|new|n)(?:{0})|(?:{0})(?:next|new|prime|p|1|2|tp1|_)"
_STATE, _ACTION = "s|st|state|obs|observation", "a|at|act|action"
_MASK = "(?:action)?masks?"
_PARAMETERS = {
    "table": "q|v|w|table|[qv]?values|[qv]table|weights",
    "state": _STATE,
    "action": _ACTION,
    "reward": "r|rew|reward",
    "next_state": _NEXT.format(_STATE),
    "terminated": "terminated|terminal|term|isterminal",
    "truncated": "truncated|trunc|timeout",
    "next_action": _NEXT.format(_ACTION),
    "done": "done",
    "action_mask": _MASK,
    "next_action_mask": _NEXT.format(_MASK),
    "learning_rate": "alpha|lr|learningrate|stepsize",
    "gamma": "gamma|discount|discountfactor",
    "epsilon": "epsilon|eps",
}
_SETTINGS = ("learning_rate", "gamma", "epsilon")
_TABLES = ("q_values", "Q", "q", "q_table", "values", "V", "v", "table", "weights", "w")


class Transition(NamedTuple):
    state: Any
    action: int
    reward: float
    next_state: Any
    terminated: bool
    truncated: bool
    next_action: int
    action_mask: Any = None
    next_action_mask: Any = None


class HandedIn:
    """A function that is given the table, or an object with `update` and a table of its own.

    Attributes:
        takes: The meanings of the parameters that it has.
        first: Its table before any update.
    """

    def __init__(self, learner: Any, table: Any, start: Floats, settings: dict[str, Any]) -> None:
        """`start` is our table, a copy of which a function gets. `table` overrides that."""
        if isinstance(learner, type):
            raise TypeError(f"pass an instance, such as {learner.__name__}(...), and not the class")
        self._call: Any = getattr(learner, "update", learner)
        if not callable(self._call):
            raise TypeError("the learner must be a function, or have an update method")
        self._shape, self._settings = start.shape, settings
        is_function = self._call is learner
        self._own = start.copy() if table is None else table
        self._fetch: Callable[[], Any] = table if callable(table) else lambda: self._own
        if table is None and not is_function:
            self._fetch = _finder(learner)
        self._positional, self._keywords = _bind(self._call, is_function and table is None)
        self.takes = {*self._positional, *self._keywords.values()}
        self._is_given_table = is_function and "table" in self.takes and not callable(table)
        if is_function and table is None and "table" not in self.takes:
            raise TypeError(
                "a function takes the table first, as in update(q, state, action, reward, "
                "next_state, terminated, truncated); if it keeps its own, pass that as table="
            )
        if lacking := [name for name in _SETTINGS if name in self.takes - settings.keys()]:
            raise TypeError(f"the reference has no constant {lacking[0]} to give the learner")
        self.first = self.table()

    def update(self, step: Transition) -> None:
        given = step._asdict() | self._settings | {"done": step.terminated, "table": self._fetch()}
        result = self._call(
            *(given[meaning] for meaning in self._positional),
            **{name: given[meaning] for name, meaning in self._keywords.items()},
        )
        if self._is_given_table and isinstance(result, np.ndarray) and result.shape == self._shape:
            self._own = result

    def table(self) -> Floats:
        """A copy, in the shape of ours."""
        table = self._fetch()
        if isinstance(table, Mapping):
            return self._from_mapping(table)
        array = np.array(table, float)
        is_same = array.shape[-1:] == self._shape[-1:] or len(self._shape) == 1
        if array.size != np.prod(self._shape) or not is_same:
            raise ValueError(f"the learner's table has shape {array.shape}, and ours {self._shape}")
        return array.reshape(self._shape)

    @property
    def is_single_precision(self) -> bool:
        return getattr(self._fetch(), "dtype", None) == np.float32

    def _from_mapping(self, table: Mapping[Any, Any]) -> Floats:
        """Keyed by state, or by state and action."""
        default = getattr(table, "default_factory", None)
        first = 0.0 if default is None else default()
        array = np.full(self._shape, 0.0 if isinstance(first, Mapping) else first, float)
        try:
            for key, entry in table.items():
                if isinstance(entry, Mapping):
                    array[key, list(entry)] = list(entry.values())
                else:
                    array[key] = entry
        except IndexError, TypeError, ValueError:
            raise ValueError(
                f"the learner's table has the key {key!r:.40}, whose entry does not fit our table "
                f"of shape {self._shape}"
            ) from None
        return array


def _finder(learner: Any) -> Callable[[], Any]:
    """Looks the table up each time, since an update may replace it."""

    def is_table(name: str) -> bool:
        return isinstance(getattr(learner, name, None), np.ndarray | list | Mapping)

    names = [name for name in _TABLES if is_table(name)][:1]
    names = names or [name for name in getattr(learner, "__dict__", ()) if is_table(name)]
    if len(names) != 1:
        raise TypeError(
            f"cannot tell which table {type(learner).__name__} learns: name it q_values or values, "
            "or pass it as table="
        )
    return lambda: getattr(learner, names[0])


def _meaning(name: str) -> str | None:
    word = re.sub("_(?!$)", "", name.lower())
    return next((key for key, words in _PARAMETERS.items() if re.fullmatch(words, word)), None)


def _bind(function: Any, needs_table: bool) -> tuple[list[str], dict[str, str]]:
    """What to pass by position and by keyword. Names that we do not know go by their order."""
    parameters = signature(function).parameters.values()
    meanings = [meaning for parameter in parameters if (meaning := _meaning(parameter.name))]
    named = set(meanings)
    if len(named) < len(meanings):  # such as s1 and s2
        twice = max(meanings, key=meanings.count)
        raise TypeError(f"two of the learner's parameters look like {twice}: rename one")
    if "done" in named:
        named.add("terminated")
    order = ["table"] * needs_table + list(Transition._fields[:7])
    spare = [meaning for meaning in order if meaning not in named]
    positional: list[str] = []
    keywords: dict[str, str] = {}
    for parameter in parameters:
        meaning, is_optional = _meaning(parameter.name), parameter.default is not parameter.empty
        if parameter.kind is parameter.VAR_POSITIONAL:
            positional += [meaning for meaning in spare if meaning != "next_action"]
        elif parameter.kind is parameter.VAR_KEYWORD or (
            is_optional and meaning in (None, *_SETTINGS)
        ):
            continue
        elif meaning is None and not spare:
            raise TypeError(f"cannot tell what the learner's parameter {parameter.name} is for")
        elif is_optional or parameter.kind is parameter.KEYWORD_ONLY:
            keywords[parameter.name] = meaning or spare.pop(0)
        else:
            positional.append(meaning or spare.pop(0))
    return positional, keywords
