"""What a table's cells mean: which kind of answer it is, and its numbers or actions."""

from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from rl_agents.exact.mdp import Flags, Floats
from rl_agents.grading.names import number
from rl_agents.grading.reading.layouts import MISSING, Table
from rl_agents.grading.task import Task

_ROUNDED_CHANCE = 0.005  # probabilities may be written to two decimals
_NEGLIGIBLE_CHANCE = 1e-9


class Entries:
    """Arrays here are laid out as the table's `sources` are: by state, or by state and action.

    Attributes:
        numbers: NaN where a cell is missing, empty or no number.
        required: The states that need an entry: those reachable, unless moot and left out.
    """

    def __init__(self, task: Task, table: Table) -> None:
        self._task, self._table = task, table
        self.by_action = table.sources.ndim == 2
        cells, is_text = table.cells, np.zeros(len(table.cells), bool)
        if cells.dtype == object:
            read = list(map(number, cells))
            is_text, cells = np.array([value is None for value in read]), np.array(read, float)
        self._is_given = table.sources != MISSING
        self._is_text = is_text[table.sources] & self._is_given
        self.numbers = np.where(self._is_given, cells[table.sources], np.nan)
        is_listed = self._is_given.reshape(task.n_states, -1).any(axis=1)
        self.required = task.reachable & (is_listed if is_listed.all() else is_listed | ~task.moot)

    def guess_kind(self) -> tuple[str, bool]:
        """The kind, and whether it is a policy only by the look of most of its cells."""
        states = self._task.reachable
        if self._task.n_actions == 1:
            return "q_values" if self.by_action else "values", False
        if self.by_action:
            states = states & self._is_given.any(axis=1)
            is_policy = 2 * self.policy()[1][states].sum() > states.sum()
            return "policy" if is_policy else "q_values", bool(is_policy)
        is_action = self._chosen.any(axis=1)
        others = states & ~is_action & (self._is_text | ~np.isnan(self.numbers))
        # Many a table of values is mostly zeros.
        if (states & is_action & (self.numbers != 0)).sum() > others.sum() or not others.any():
            return "policy", bool(others.any())
        return "values", False

    def values(self, needed: Flags) -> Floats:
        """The numbers, of which those `needed` must be there."""
        self._refuse(needed & self._is_text, "is not a number")
        self._refuse_blanks(needed & np.isnan(self.numbers))
        self._refuse_mixed_decimals(needed)
        return self.numbers

    def policy(self) -> tuple[Floats, Flags]:
        """Probabilities, with a set's actions equally likely, and the states that have any."""
        if self.by_action:
            chances = np.nan_to_num(self.numbers, posinf=-1, neginf=-1).clip(-1, 2)
            is_set = np.isin(chances, (0, 1)).all(axis=1) & chances.any(axis=1)
            slack = np.minimum(_ROUNDED_CHANCE * np.count_nonzero(chances, axis=1), 0.25) + 1e-6
            is_sound = (is_set | (abs(chances.sum(axis=1) - 1) <= slack)) & (chances >= 0).all(1)
            is_sound &= ~self._gaps.any(axis=1)
            chances = np.where(is_sound[:, None] & (chances > _NEGLIGIBLE_CHANCE), chances, 0)
        else:
            chances = self._chosen.astype(float)
        totals = chances.sum(axis=1, keepdims=True)
        return chances / np.where(totals, totals, 1), totals[:, 0] > 0

    def refuse_policy(self, states: Flags) -> None:
        """Say why the first of these states has no policy."""
        if not states.any():
            return
        names, first = self._task.names, np.arange(len(states)) == states.argmax()
        if not self.by_action:
            self._refuse_blanks(states & ~self._is_given)
            self._refuse_blanks(first & np.isnan(self.numbers) & ~self._is_text)
            low, high = names.action_numbers[0], names.action_numbers[-1]
            listed = f" ({', '.join(names.actions)})" if len(names.actions) < 12 else ""
            self._refuse(first, f"is not an action, which is a number from {low} to {high}{listed}")
        row = first[:, None]
        if not self._is_given[first].any():
            self._refuse_blanks(row & self._task.legal)
        self.values(row & self._gaps)
        self._refuse(row & ((self.numbers < 0) | (self.numbers > 1)), "is not a probability")
        total = np.nansum(self.numbers[first])
        self._raise(row & self._is_given, f"the probabilities sum to {total:.6g}, not 1", False)

    def are_untouched(self, states: Flags) -> bool:
        """Whether these states hold only what a learner began with: zeros, or one same entry."""
        rows = self.numbers[states]
        if self.by_action:
            rows = np.where(self._task.legal[states], rows, np.nan)
        elif self._is_text[states].any():
            rows = np.where(self._chosen[states].any(1), self._chosen[states].argmax(1), np.nan)
        held = np.unique(rows[~np.isnan(rows)])
        are_alike = len(held) == 1 or len(np.unique(np.nan_to_num(rows), axis=0)) == 1
        return not held.any() or (are_alike and len(rows) > 1)

    @property
    def _gaps(self) -> Flags:
        """A dict of probabilities may leave an action out, but an empty cell is a gap."""
        return self._is_text | (self._is_given & np.isnan(self.numbers) & self._task.legal)

    @cached_property
    def _chosen(self) -> Flags:
        """The actions that each state's cell names, if it names nothing else."""
        task, table = self._task, self._table
        states = np.flatnonzero(task.live & self._is_given)
        cells = table.cells[table.sources[states]]
        if cells.dtype == object:
            texts = np.array([repr(cell) for cell in cells], object)
            _, firsts, which = np.unique(texts, return_index=True, return_inverse=True)
            distinct = cells[firsts]
        else:  # spare the reading of a million different fractions
            distinct, which = np.unique(np.where(cells == np.floor(cells), cells, 0.5), False, True)
        readings = []
        for signed in range(1 + task.names.has_signed_actions):
            sets = np.zeros((len(distinct), task.n_actions), bool)
            for row, cell in zip(sets, distinct.tolist(), strict=True):
                row[task.names.action_set(cell, bool(signed))] = True
            readings.append(chosen := np.zeros(task.legal.shape, bool))
            chosen[states] = sets[which]
        # Numbers are indices, unless more of them are actions, or legal ones, as the cars moved.
        return max(readings, key=lambda chosen: (chosen.sum(), (chosen & task.legal).sum()))

    def _refuse_mixed_decimals(self, needed: Flags) -> None:
        """Beside 0.5, the cell 1,234 may mean a thousand and more."""
        cells = self._table.cells[self._table.sources]
        if cells.dtype == object and any(
            "." in cell for cell in cells[needed] if type(cell) is str
        ):
            has_comma = [isinstance(cell, str) and "," in cell for cell in cells.flat]
            fault = "has a comma, while other numbers have a decimal point"
            self._refuse(needed & np.reshape(has_comma, cells.shape), fault)

    def _refuse_blanks(self, blank: Flags) -> None:
        if (absent := blank & ~self._is_given).any():
            n_states = absent.reshape(len(absent), -1).any(axis=1).sum()
            more = f", nor for {n_states - 1:,} more states" if n_states > 1 else ""
            raise ValueError(f"it has no entry for {self._subject(absent)}{more}")
        if blank.any():
            self._raise(blank, "the entry is NaN or empty")

    def _refuse(self, bad: Flags, fault: str) -> None:
        if bad.any():
            cell: Any = self._table.cells[self._table.sources[bad][0]]
            shown = f"{cell:g}" if isinstance(cell, float) else f"{cell!r:.40}"
            self._raise(bad, f"{shown} {fault}")

    def _raise(self, bad: Flags, fault: str, with_action: bool = True) -> NoReturn:
        subject = self._subject(bad if with_action else bad.any(axis=1))
        raise ValueError(f"at {self._table.place(self._table.sources[bad][0])}, {subject}: {fault}")

    def _subject(self, bad: Flags) -> str:
        state, *action = np.argwhere(bad)[0].tolist()
        names = self._task.names
        has_action = action and len(names.actions) > 1
        also = f", action {names.actions[action[0]]}" if has_action else ""
        return f"state {names.states[state]}{also}"
