"""Settles what kind of answer a table is and which states count, and adds hints to a verdict."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rl_agents.exact import policy_average_reward, policy_q_values, policy_value
from rl_agents.exact.mdp import Flags, Floats
from rl_agents.grading.policies import judge_policy
from rl_agents.grading.reading.entries import Entries
from rl_agents.grading.reading.layouts import Table
from rl_agents.grading.reports import AnswerReport
from rl_agents.grading.task import Task
from rl_agents.grading.values import judge_values

_NEAR = 0.01  # of the largest value: an error so small may be from stopping early


class _Truth(NamedTuple):
    values: Floats
    q_values: Floats


@dataclass
class Judge:
    """The arguments of `check_answer`."""

    task: Task
    kind: str | None
    scope: str
    tol: float | None
    chances: Floats | None  # of the policy whose values are asked for

    @cached_property
    def truth(self) -> Any:
        task = self.task
        if self.chances is None:
            return task.best
        if task.gamma is None:
            return policy_average_reward(task.source, self.chances)
        arguments = task.source, self.chances, task.gamma
        return _Truth(policy_value(*arguments), policy_q_values(*arguments))

    def report(self, table: Table) -> AnswerReport:
        entries = Entries(self.task, table)
        numeric = "q_values" if entries.by_action else "values"
        kind = numeric if table.kind == "values" and self.kind is None else table.kind
        advice = ""
        if kind is None:
            kind, is_doubtful = entries.guess_kind()
            if self.chances is not None or (is_doubtful and self._passes(table, numeric)):
                kind = numeric
            elif is_doubtful:
                advice = ". If this is no policy, say so (--as, or kind=)"
        try:
            report = self._judge_as(entries, kind)
        except ValueError as error:
            raise ValueError(f"{error}{advice}") from None
        hints = [] if report else list(self._hints(table, report, numeric))
        if n_moot := (self.task.reachable & ~entries.required).sum():
            hints.append(f"It leaves out {n_moot:,} states in which every action does the same.")
        if self.task.hides_states and self.chances is None:
            hints.append("Some states look alike. The optimum is an agent's that tells them apart.")
        return replace(report, notes=(*table.notes, *report.notes, *hints))

    def _judge_as(self, entries: Entries, kind: str) -> AnswerReport:
        task = self.task
        self._check_kind(entries, kind)
        if self.scope == "visited":
            pairs = self.truth.optimal_actions if self.chances is None else self.chances > 0
            return self._judge_states(
                None if kind == "policy" else task.visited(pairs), entries, kind
            )
        report = self._judge_states(
            task.live if self.scope == "all" else task.reachable, entries, kind
        )
        unreachable = task.live & ~task.reachable
        is_affected = any(unreachable[mistake.state] for mistake in report.mistakes)
        if not (is_affected and entries.are_untouched(unreachable)):
            return report
        note = (
            f"No episode can reach {unreachable.sum():,} of the states. They are as a learner "
            "leaves them, so they were not judged."
        )
        report = self._judge_states(task.reachable, entries, kind)
        return replace(report, notes=(*report.notes, note))

    def _judge_states(self, judged: Flags | None, entries: Entries, kind: str) -> AnswerReport:
        if kind == "policy" or judged is None:
            return judge_policy(self.task, entries, judged, self.tol or 0.0)
        return judge_values(self.task, entries, self.truth, kind, judged, self.tol)

    def _check_kind(self, entries: Entries, kind: str) -> None:
        if kind == "policy" and self.chances is not None:
            raise ValueError("with a given policy, only its values can be judged")
        if kind == "policy" and self.task.n_actions == 1:
            raise ValueError("the problem has one action, so only values can be judged")
        if kind == "values" and entries.by_action:
            raise ValueError("its shape has an entry per state and action, and not one per state")
        if kind == "q_values" and not entries.by_action and self.task.n_actions > 1:
            raise ValueError(f"action values have shape {self.task.legal.shape}, not one per state")

    def _passes(self, table: Table, kind: str) -> bool:
        with suppress(ValueError):
            return self._judge_as(Entries(self.task, table), kind).passed
        return False

    def _hints(self, table: Table, report: AnswerReport, numeric: str) -> Iterator[str]:
        task, grid = self.task, self.task.names.grid
        if report.kind == "policy" and self._passes(table, numeric):
            yield f"As {numeric} it is right: pass --as {numeric}, or kind={numeric!r}."
        if len(grid) == 2 and 2 * len(report.mistakes) > min(grid):
            cells = table.sources.reshape(*grid, -1)
            turns = {"upside down": cells[::-1]}
            if grid[0] == grid[1]:
                turns["with rows and columns swapped"] = cells.swapaxes(0, 1)
            for how, turned in turns.items():
                sources = turned.reshape(table.sources.shape)
                if self._passes(replace(table, sources=sources), report.kind):
                    yield f"The grid would be right {how}. Its first row must be row 0."
        wrong = [mistake.state for mistake in report.mistakes]
        if not task.reachable[wrong].any():
            yield "No episode can reach these states: --states reachable leaves them out."
        elif report.kind == "policy" and report.start_loss == 0 and self.scope != "visited":
            if not task.problem.first_states()[wrong].any():
                yield "It is optimal from the start: --states visited asks for no more."
        elif self.tol is None and report.loss:
            values = self.truth.gains if task.gamma is None else self.truth.values
            if report.loss < _NEAR * abs(values).max(where=np.isfinite(values), initial=0):
                yield "It is close. Sweeps may have stopped early; --tol sets what is accepted."
