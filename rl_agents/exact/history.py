"""What dynamic programming went through on its way, as Figures 4.1 to 4.3 show it."""

from dataclasses import dataclass

import numpy as np

from rl_agents.exact.mdp import MAX_NUMBERS, Actions, Flags, Floats, near_best
from rl_agents.exact.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """Entry k of each array is from after k sweeps, so entry 0 is the start.

    Policy iteration with exact evaluation has an entry per policy instead.

    Attributes:
        values: As (entries, states).
        q_values: As (entries, states, actions). Those that were swept, or else one expected update
            from `values`.
        greedy_actions: A mask of the actions that tie for best in `q_values`.
        policies: The action per state that policy iteration was evaluating. For the other
            methods, the smallest greedy action.
        changes: The largest change from the entry before, the book's Delta. The first is infinite.
    """

    values: Floats
    q_values: Floats
    greedy_actions: Flags
    policies: Actions
    changes: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"History({len(self)} entries)"


class Recorder:
    """Collects the entries of a `History`, if one is wanted."""

    def __init__(self, problem: Problem, gamma: float, wanted: bool) -> None:
        self._problem, self._gamma, self.wanted = problem, gamma, wanted
        self._entries: list[tuple[Floats, Floats, Flags, Actions, float]] = []
        self._swept: Floats | None = None

    def add(self, values: Floats, policy: Actions | None, q_values: Floats | None = None) -> None:
        if not self.wanted:
            return
        mdp, shown = self._problem.mdp, slice(self._problem.n_states)
        if 4 * (len(self._entries) + 1) * mdp.rows.size > MAX_NUMBERS:
            raise ValueError(
                f"after {len(self._entries):,} entries the history is past the limit of "
                f"{MAX_NUMBERS // 4:,} action values: pass a larger tol, or history=False"
            )
        change, before = np.inf, self._swept
        self._swept = swept = values if q_values is None else q_values
        if before is not None:
            moved = swept != before  # minus infinity has no difference from itself
            change = abs(swept[moved] - before[moved]).max(initial=0)
        q_values = mdp.q_values(values, self._gamma) if q_values is None else q_values
        greedy = mdp.allowed & near_best(q_values, 1e-12 * finite_size(values))
        policy = greedy.argmax(axis=1) if policy is None else policy
        actions = policy[shown] + self._problem.first_action
        self._entries.append((values[shown], q_values[shown], greedy[shown], actions, change))

    def history(self) -> History | None:
        return History(*map(np.array, zip(*self._entries, strict=True))) if self.wanted else None


def finite_size(values: Floats) -> float:
    return float(abs(values).max(where=np.isfinite(values), initial=0))
