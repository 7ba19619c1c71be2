"""`check_answer`: from whatever was handed in to a verdict."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.exact.mdp import Floats
from rl_agents.grading.judge import Judge
from rl_agents.grading.reading.containers import read_answer
from rl_agents.grading.reading.entries import Entries
from rl_agents.grading.reading.layouts import Table
from rl_agents.grading.reports import AnswerReport
from rl_agents.grading.task import Task

_KINDS = ("policy", "values", "q_values")
_SCOPES = ("all", "reachable", "visited")


def check_answer(
    env: Any,
    answer: Any,
    kind: str | None = None,
    *,
    gamma: float | None = None,
    tol: float | None = None,
    states: str = "all",
    policy: Any = None,
) -> AnswerReport:
    """Judge a policy, a value table or an action-value table against the exact truth.

    An answer that cannot be read raises a `ValueError` that names the place.

    Args:
        env: Anything that `solve` takes.
        answer: An array, list, dict, pandas object, function or agent, or the path of a .npy, JSON
            or CSV file.
        kind: "policy", "values" or "q_values". By default the answer's shape and entries decide.
        gamma: The discount. By default the env's own.
        tol: The loss, or the error in a value, to accept. By default a policy must be optimal,
            and values may be rounded and off by 1e-4 of the largest.
        states: Which count: "all", those "reachable" by any episode, or those "visited" by the
            policy from the start. Terminal states never do.
        policy: Expect this policy's values, and not the optimal ones: "random", or as `answer`.
    """
    if kind is not None:
        checks.choice("kind", kind, _KINDS)
    checks.choice("states", states, _SCOPES)
    tol = None if tol is None else checks.number("tol", tol, 0)
    task = Task(env, gamma)
    judge = Judge(task, kind, states, tol, None if policy is None else _read_policy(task, policy))
    _ = judge.truth  # a problem with no solution is not the answer's fault
    with _naming(answer, "the answer"):
        tables = _chosen(read_answer(task, answer, kind), kind, policy is not None)
        reports = [judge.report(table) for table in tables]
    report = next((report for report in reports if not report), reports[0])
    others = [str(other).partition("\n")[0] for other in reports if other is not report]
    return replace(report, notes=(*report.notes, *(f"Also {line}" for line in others)))


def _chosen(tables: list[Table], kind: str | None, is_evaluation: bool) -> list[Table]:
    """The tables to judge, of an answer that may hold several."""
    if len(tables) == 1:
        return [replace(tables[0], kind=kind or tables[0].kind)]
    if kind is None:
        tables = sorted(tables, key=lambda table: table.kind != "policy")
        return [table for table in tables if not is_evaluation or table.kind != "policy"] or tables
    if chosen := [table for table in tables if table.kind == kind]:
        return chosen
    raise ValueError(f"it holds {' and '.join(str(table.kind) for table in tables)}, but no {kind}")


def _read_policy(task: Task, policy: Any) -> Floats:
    masks = task.problem.masks
    uniform = masks / masks.sum(axis=1, keepdims=True)
    if isinstance(policy, str) and policy.lower() == "random":
        return uniform
    with _naming(policy, "the policy"):
        entries = Entries(task, _chosen(read_answer(task, policy, "policy"), "policy", False)[0])
        chances, is_given = entries.policy()
        entries.refuse_policy(entries.required & ~is_given)
    return np.where(is_given[:, None], chances, uniform)


@contextmanager
def _naming(answer: Any, noun: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        name = os.fspath(answer) if isinstance(answer, str | os.PathLike) else noun
        name = name if name.isprintable() else repr(name)
        raise ValueError(f"cannot read {name}: {error}") from None
