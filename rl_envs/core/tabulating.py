"""Turns rules over readable labels into a model, finding the states if they are not listed."""

import math
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from contextlib import suppress
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import building, checks
from rl_envs.core.building import Outcome
from rl_envs.core.model import MAX_OUTCOMES, FiniteModel
from rl_envs.core.states import States, numbered

MAX_STATES = 250_000  # by default: rules with no bound are then refused within seconds
MAX_ACTIONS = 1_000_000
MAX_BRANCHES = 1_000_000  # outcomes of one state and action
END = "end"  # the terminal state of a table
_SEVERAL = (list, range, Set)  # a tuple, a frozenset or a string is one label


class Tabulated(NamedTuple):
    """The leading arguments of `FiniteEnv`."""

    model: FiniteModel
    states: States
    action_names: list[str]


def tabulate(
    outcomes: Callable[[Any, Any], Iterable[Outcome]],
    actions: int | Iterable[Any],
    start: Any,
    *,
    terminal: Any = None,
    legal: Callable[[Any, Any], bool] | None = None,
    states: Iterable[Hashable] | None = None,
    observe: Callable[[Any], int] | None = None,
    max_states: int = MAX_STATES,
) -> Tabulated:
    """The model behind `FiniteEnv.from_rules`, which describes the arguments."""
    for name, function in (("outcomes", outcomes), ("legal", legal), ("observe", observe)):
        if not callable(function) and (function is not None or name == "outcomes"):
            raise TypeError(f"{name} must be a function, not {function!r}")
    choices = _actions(actions)
    found = _Found(states, checks.integer("max_states", max_states, 1))
    chances = start if isinstance(start, Mapping) else _equally_likely(_labels(start))
    shares = checks.each(checks.number, "start", chances.values(), low=0)
    if not math.isclose(sum(shares), 1, abs_tol=1e-6):
        raise ValueError(f"the probabilities in start sum to {sum(shares):.9g}, not 1")
    starts = [found.number(state, "start") for state in chances]
    named_ends = set() if terminal is None or callable(terminal) else set(_labels(terminal))
    is_terminal = terminal if callable(terminal) else named_ends.__contains__

    listing = _Listing(found)
    ends = []
    for state in found.labels:  # which grows as we go
        ends.append(bool(is_terminal(state)))
        listing.add_state(state, choices, outcomes, _never if ends[-1] else legal)
    for state in named_ends - found.numbers.keys():
        raise ValueError(
            f"the terminal state {state!r} is "
            f"{'never reached' if states is None else 'not one of the states'} "
            "(several terminal states go in a list)"
        )

    order = np.arange(len(ends)) if states is not None else _natural_order(found.labels)
    labels = States([found.labels[number] for number in order.tolist()])
    rows = np.array(listing.rows).reshape(len(ends), len(choices))[order]
    initial = np.zeros(len(ends))
    initial[starts] = shares
    probabilities, landings, rewards, stds = np.frombuffer(listing.outcomes).reshape(-1, 4).T
    model = building.from_rows(
        rows,
        listing.starts,
        order.argsort()[landings.astype(int)],
        probabilities,
        outcome_rewards=rewards,
        reward_stds=stds,
        legal=rows >= 0,
        terminal=np.array(ends)[order],
        initial=initial[order],
        observations=None if observe is None else _observations(observe, labels),
        name_pair=lambda state, action: _place(labels[state], choices[action]),
    )
    return Tabulated(model, labels, list(map(str, choices)))


def from_table(table: Mapping[str, Mapping[str, list[Outcome]]], start: Any) -> Tabulated:
    """An MDP from `table[state][action]`. Actions left out are illegal, and `END` terminates."""
    actions = dict.fromkeys(action for row in table.values() for action in row)
    landings = {way[1] for row in table.values() for ways in row.values() for way in ways}
    ends = [END] * (END in landings)
    return tabulate(
        lambda state, action: table[state][action],
        actions,
        start,
        terminal=ends,
        legal=lambda state, action: action in table[state],
        states=[*table, *ends],
    )


def reward_process(table: Mapping[str, list[Outcome]], start: Any) -> Tabulated:
    """A process without choices, from each state's outcomes. It has one dummy action."""
    return from_table({state: {"go": ways} for state, ways in table.items()}, start)


class _Found:
    """The states so far, numbered in the order that they were listed or met."""

    def __init__(self, listed: Iterable[Hashable] | None, limit: int) -> None:
        self.labels = [] if listed is None else _in_order("states", listed, limit)
        self.numbers = numbered(self.labels)
        self._is_open, self._limit = listed is None, limit
        if len(self.labels) > limit:
            raise ValueError(f"states lists more than max_states={limit:,}")

    def number(self, label: Any, role: str) -> int:
        if label not in self.numbers:
            if not self._is_open:
                raise ValueError(f"the {role} {label!r} is not one of the states")
            if len(self.labels) >= self._limit:
                raise ValueError(
                    f"more than max_states={self._limit:,} states can be reached: "
                    "is a bound or a terminal state missing?"
                )
            self.numbers[label] = len(self.labels)
            self.labels.append(label)
        return self.numbers[label]


class _Listing:
    """The outcomes so far, packed as (probability, next state's number, reward, deviation)."""

    def __init__(self, found: _Found) -> None:
        self._found = found
        self.rows, self.starts, self.outcomes = array("i"), array("i", [0]), array("d")

    def add_state(self, state: Any, actions: list[Any], outcomes: Any, legal: Any) -> None:
        if len(self._found.labels) * len(actions) > MAX_OUTCOMES:
            raise ValueError(f"the model is past the limit of {MAX_OUTCOMES:,} states x actions")
        first_row = len(self.starts)
        for action in actions:
            try:
                if legal is not None and not legal(state, action):
                    self.rows.append(-1)
                    continue
                given = outcomes(state, action)
                ways = list(islice(given, MAX_BRANCHES + 1)) if np.iterable(given) else [given]
            except Exception as error:
                error.add_note(f"This came from the rules, for {_place(state, action)}.")
                raise
            try:
                self._add_row(ways)
            except (TypeError, ValueError) as error:
                raise type(error)(f"{_place(state, action)}: {error}") from None
        if len(self.starts) == first_row and legal is not _never:
            raise ValueError(f"state {state!r} has no legal action, and is not terminal")

    def _add_row(self, ways: list[Any]) -> None:
        if len(ways) > MAX_BRANCHES:
            raise ValueError(f"there are more than the limit of {MAX_BRANCHES:,} outcomes")
        number, pack = self._found.number, self.outcomes.extend
        for way in ways:
            if not isinstance(way, (tuple, list)) or not 3 <= len(way) <= 4:
                raise TypeError(
                    f"the rules must give a list of (probability, next state, reward), not {way!r}"
                )
            if len(way) == 4 and isinstance(way[3], (bool, np.bool_)):  # as in a toy-text P
                raise TypeError("a fourth entry is the reward's deviation: end with terminal=")
            try:
                # What cannot happen may name a state that does not exist.
                landing = number(way[1], "next state") if way[0] else 0
                pack((way[0], landing, way[2], way[3] if len(way) == 4 else 0))
            except TypeError, OverflowError:
                raise TypeError(
                    f"{way!r} must hold a number, a hashable state such as a tuple, and a number"
                ) from None
        self.rows.append(len(self.starts) - 1)
        self.starts.append(len(self.outcomes) // 4)
        building.check_size(self.starts[-1])


def _never(state: Any, action: Any) -> bool:
    return False


def _place(state: Any, action: Any) -> str:
    return f"state {state!r}, action {action!r}"


def _actions(actions: Any) -> list[Any]:
    if isinstance(actions, Integral):
        return list(range(checks.integer("actions", actions, 1, MAX_ACTIONS)))
    listed = _in_order("actions", actions, MAX_ACTIONS)
    checks.integer("the number of actions", len(listed), 1, MAX_ACTIONS)
    return listed


def _in_order(name: str, labels: Any, limit: int) -> list[Any]:
    """Up to one more than `limit`. A set's order, and so the indices, would differ between runs."""
    if isinstance(labels, (str, set, frozenset)) or not np.iterable(labels):
        raise TypeError(f"{name} must be a list of labels, not {labels!r}")
    return list(islice(labels, limit + 1))


def _labels(given: Any) -> list[Any]:
    if isinstance(given, frozenset):
        return [given]
    labels = checks.listed("the states", given) if isinstance(given, _SEVERAL) else [given]
    for label in labels:
        if not isinstance(label, Hashable):
            raise TypeError(f"a state must be hashable, such as a tuple, not {label!r}")
    return sorted(labels, key=repr) if isinstance(given, Set) else labels


def _equally_likely(labels: list[Any]) -> dict[Any, float]:
    distinct = dict.fromkeys(labels)
    return {label: 1 / len(distinct) for label in distinct}


def _natural_order(labels: list[Any]) -> NDArray[np.intp]:
    """Numbers or tuples first, sorted if they compare, then the rest in the order found."""
    ranked = [i for i, label in enumerate(labels) if isinstance(label, (tuple, Real))]
    rest = sorted(set(range(len(labels))).difference(ranked))
    with suppress(TypeError):
        ranked = sorted(ranked, key=labels.__getitem__)
    return np.array(ranked + rest)


def _observations(observe: Callable[[Any], int], states: States) -> list[int]:
    last = len(states) - 1
    return [checks.integer(f"observe({state!r})", observe(state), 0, last) for state in states]
