"""Judges a table of values, allowing for early stopping and for rounding."""

from typing import Any

import numpy as np

from rl_agents.exact.mdp import Flags, Floats
from rl_agents.grading.reading.entries import Entries
from rl_agents.grading.reports import AnswerReport, Mistake
from rl_agents.grading.task import Task

_SHARE = 1e-4  # of the largest state value: what sweeps that stop at a small theta leave
_COARSEST = 0.025  # of the same: rounding may leave about two digits of it, and no fewer
_NOISE = 1e-10  # of the same: our own error


def judge_values(
    task: Task, entries: Entries, truth: Any, kind: str, judged: Flags, tol: float | None
) -> AnswerReport:
    """`truth` has `values` and `q_values`."""
    true, counted = truth.values[:, None], judged[:, None]
    if entries.by_action:
        true, counted = truth.q_values, counted & task.legal & task.problem.masks
    shape = entries.numbers.shape
    is_finite = np.isfinite(true)
    if task.gamma is None:  # an action that changes the gain has no differential value
        counted = counted & is_finite
    needed = counted & is_finite & entries.required[:, None]
    given = entries.values(needed.reshape(shape)).reshape(true.shape)
    counted = counted & ~np.isnan(given)
    comparable = counted & is_finite & (abs(given) < 1e300)

    size = _size(task, truth.values, judged)
    allowed = np.full(true.shape, (tol or 0) + _NOISE * size)
    notes = []
    if tol is None:
        allowed[comparable] = _SHARE * np.maximum(abs(true[comparable]), size)
        rounding = _rounding(given[comparable])
        allowed[comparable] += np.where(rounding <= _COARSEST * size, rounding, 0)
    errors = np.where(counted & (given != true), np.inf, 0)
    errors[comparable] = given[comparable] - true[comparable]
    if task.gamma is None and comparable.any():
        errors[comparable] -= (offset := _offset(errors[comparable], allowed[comparable]))
        true = true + offset
        notes.append(f"Differential values are free up to a constant: ours plus {offset:.6g}.")
    errors = abs(errors)
    is_wrong = errors > allowed
    if tol is None and is_wrong.any() and not is_wrong[~comparable].any():
        is_rounded = (errors[comparable] <= rounding + _SHARE * size).all()
        if is_rounded and len(np.unique(given[comparable])) > 2:
            raise ValueError("its values are rounded too coarsely to judge: give more digits")

    def mistake(state: int) -> Mistake:
        at = state, np.where(is_wrong[state], errors[state], -1).argmax()
        action = task.names.actions[at[1]] if entries.by_action else None
        numbers = float(given[at]), float(true[at]), float(errors[at])
        return Mistake(state, task.names.states[state], *numbers, "wrong value", action)

    return AnswerReport(
        kind,
        task.gamma,
        int(counted.any(axis=1).sum()),
        float(errors.max()),
        None,
        float(allowed.max(where=counted, initial=0)) if tol is None else tol,
        tuple(map(mistake, np.flatnonzero(is_wrong.any(axis=1)).tolist())),
        tuple(notes),
    )


def _size(task: Task, values: Floats, judged: Flags) -> float:
    """The largest true value. If all are 0, the largest reward."""
    size = abs(values).max(where=judged & np.isfinite(values), initial=0)
    reward = abs(task.problem.rewards).max() or 1.0
    return float(size if size > 1e-13 * reward else reward)


def _rounding(numbers: Floats) -> Floats:
    """Half a unit of the last digit, if all end at one decimal place or one significant digit."""
    places = 10 ** np.floor(np.log10(np.where(abs(numbers) > 1e-290, abs(numbers), 1e-290)))
    by_decimals = [10.0**-decimals for decimals in range(7)]
    by_digits = [np.minimum(places * 10.0**-more, 1) for more in range(1, 5)]
    halves = np.zeros(len(numbers))
    for units in (by_decimals, by_digits):
        for unit in units:
            counts = numbers / unit
            if (abs(counts - counts.round()) <= 2e-7 * abs(counts)).all():  # float32 keeps that
                halves = np.maximum(halves, unit / 2)
                break
    return halves


def _offset(differences: Floats, allowed: Floats) -> float:
    """A constant that makes every value right, or failing that, most of them."""
    low, high = (differences - allowed).max(), (differences + allowed).min()
    middle = np.median(differences)
    return float(low / 2 + high / 2 if low <= high and not low < middle < high else middle)
