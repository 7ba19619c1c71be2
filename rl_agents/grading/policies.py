"""Judges a policy by its actions, and by where they lead."""

import numpy as np

from rl_agents.exact import policy_average_reward, policy_value
from rl_agents.exact.mdp import Flags, Floats
from rl_agents.grading.reading.entries import Entries
from rl_agents.grading.reports import AnswerReport, Mistake
from rl_agents.grading.task import Task

_ROUNDING = 1e-14  # of the size of the values


def judge_policy(task: Task, entries: Entries, judged: Flags | None, tol: float) -> AnswerReport:
    """`judged` is None for the states that the policy itself visits."""
    best, names = task.best, task.names
    chances, is_given = entries.policy()
    chances[~is_given, best.policy[~is_given] - task.problem.first_action] = 1
    taken = chances > 0
    judged = task.visited(taken) if judged is None else judged
    has_choice = task.legal.sum(axis=1) > 1
    is_filled = (~np.isnan(entries.numbers)).reshape(task.n_states, -1).any(axis=1)
    entries.refuse_policy(judged & entries.required & (has_choice | is_filled) & ~is_given)
    judged = judged & is_given

    illegal = (taken & ~task.legal).any(axis=1)
    bad, endless = _faults(task, taken)
    is_faulty = illegal | bad.any(axis=1) | endless
    wrong, notes = judged & is_faulty, []
    losses: Floats | None = np.zeros(task.n_states)
    if wrong.any():
        try:
            losses = _losses(task, chances)
        except ValueError as error:
            losses, notes = None, [f"The loss cannot be computed: {error}."]
    start_loss = None if losses is None else task.problem.start_value(losses)
    if start_loss and not (task.visited(taken) & is_faulty).any():
        start_loss = 0.0  # and not what rounding leaves
    if tol and losses is not None:
        wrong &= illegal | (losses > tol)
    if (wrong & illegal).any():
        notes.append("The loss counts an illegal action as the legal one that it acts as.")

    def mistake(state: int) -> Mistake:
        reason, actions = "never ends", taken[state]
        if (actions & ~task.legal[state]).any():
            reason, actions = "illegal", actions & ~task.legal[state]
        elif bad[state].any():
            reason, actions = "not optimal", bad[state]
        given, expected = (
            [names.actions[action] for action in np.flatnonzero(row)]
            for row in (actions, best.optimal_actions[state])
        )
        loss = None if losses is None else float(losses[state])
        return Mistake(state, names.states[state], given, expected, loss, reason)

    return AnswerReport(
        "policy",
        task.gamma,
        int(judged.sum()),
        None if losses is None else float(losses.max(where=judged, initial=0)),
        start_loss,
        tol,
        tuple(map(mistake, np.flatnonzero(wrong).tolist())),
        tuple(notes),
    )


def _faults(task: Task, taken: Flags) -> tuple[Flags, Flags]:
    """The pairs that lose something, and the states where ties go round without collecting."""
    best = task.best
    bad, endless = taken & ~best.optimal_actions, np.zeros(task.n_states, bool)
    if task.gamma is None:
        # In the long run only the states that recur count, and any step that forfeits gain.
        bad &= task.recurrent(taken)[:, None] | np.isneginf(best.q_values)
    elif task.gamma == 1:
        # A loop that pays nothing is worth 0, which may be all that there is to get.
        pays = (taken & (task.problem.rewards[: task.n_states] != 0)).any(axis=1)
        size = abs(best.values).max(where=np.isfinite(best.values), initial=0)
        forgoes = np.isfinite(best.values) & (pays | (best.values > _ROUNDING * size))
        # Where a bad action closes the loop, the fault is that action's alone.
        endless = forgoes & task.recurrent(taken, leaving=bad.any(axis=1))
    return bad, endless


def _losses(task: Task, chances: Floats) -> Floats:
    if task.gamma is None:
        best, values = task.best.gains, policy_average_reward(task.source, chances).gains
    else:
        best, values = task.best.values, policy_value(task.source, chances, task.gamma)
    losses = np.subtract(best, values, where=values < best, out=np.zeros(len(best)))
    return np.where(losses > _ROUNDING * np.nan_to_num(abs(best), posinf=0), losses, 0)
