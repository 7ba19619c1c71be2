"""`check_learner`: the same transitions go to someone's learner and to ours."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import checks
from rl_agents.core.agent import Agent
from rl_agents.core.replay import Episode, read_episodes
from rl_agents.exact.mdp import Floats
from rl_agents.grading.names import Names
from rl_agents.grading.replaying.handed_in import HandedIn, Transition
from rl_agents.grading.replaying.recordings import telling_episodes, transitions
from rl_agents.grading.reports import LearnerReport

_UNTESTED = {
    "terminated": "No recorded episode terminated, so that update was not tested.",
    "truncated": "No recorded episode was cut off in a state with a value, so bootstrapping there "
    "was not tested.",
    "explored": "No recorded next action was worse than the greedy one, so on-policy and "
    "off-policy targets were not told apart.",
}


def check_learner(
    learner: Any,
    reference: Agent,
    episodes: Episode | Iterable[Episode] | None = None,
    *,
    table: Any = None,
    tol: float | None = None,
    seed: int = 0,
) -> LearnerReport:
    """Feed both the same transitions, and name the first update after which their tables differ.

    Args:
        learner: A function such as `update(q, state, action, reward, next_state, terminated,
            truncated)`, or an object with such an `update` and its own table. It does learn.
        reference: What it should be, such as `QLearning(env, learning_rate=0.5)`. A copy learns.
        episodes: By default some are recorded on the reference's env, with ends, cut-offs and
            exploring steps.
        table: The learner's table, or a function that returns it, if we cannot find it.
        tol: The difference to accept, as a share of the largest value. By default 1e-9, or 1e-4
            for a table of float32.
        seed: Fixes the default recording.
    """
    if not isinstance(reference, Agent):
        raise TypeError("the reference comes second, and is an agent such as QLearning(env)")
    seed, ours = checks.count("seed", seed), copy.deepcopy(reference)
    ours._abandon_episode()
    listed = telling_episodes(ours, seed) if episodes is None else episodes
    listed = [listed] if isinstance(listed, Episode) else list(listed)
    if not read_episodes(ours, listed):
        raise ValueError("there are no episodes to replay")
    settings = {name: getattr(ours, name, None) for name in ("learning_rate", "gamma", "epsilon")}
    settings = {name: value for name, value in settings.items() if isinstance(value, int | float)}
    theirs = HandedIn(learner, table, _table(ours), settings)
    if tol is None:
        tol = 1e-4 if theirs.is_single_precision else 1e-9
    tol = checks.number("tol", tol, 0)
    notes = list(_start_alike(ours, theirs))
    compared = ~np.isneginf(theirs.first)  # which some learners keep for illegal actions
    untested, name, mine = dict(_UNTESTED), type(reference).__name__, _table(ours)
    for count, (episode, step, transition) in enumerate(transitions(ours, listed, seed), 1):
        where, before = f"episode {episode}, step {step}", mine
        for case in _cases(ours, before, transition):
            untested.pop(case, None)
        _update(ours, transition)
        try:
            theirs.update(transition)
        except Exception as error:
            error.add_note(f"The learner raised this at {where}: {transition}")
            raise
        mine, other = _table(ours), theirs.table()
        differs = compared & ~(abs(other - mine) <= tol * abs(mine).max())
        if not differs.any():
            continue
        own = _entries(ours, mine, transition)[0]
        entry = own if own and differs[own] else tuple(np.argwhere(differs)[0].tolist())
        values = float(before[entry]), float(other[entry]), float(mine[entry])
        if np.array_equal(other, theirs.first):
            notes.append("Its table has not changed. A function must edit it, or return a new one.")
        if getattr(ours, "samples_next_action", False) and "next_action" not in theirs.takes:
            notes.append("It has no next_action parameter, so it cannot use the recorded one.")
        words = f"it parts from {name} at update {count:,} ({where}).\n"
        words += _describe(ours, transition, entry, *values)
        return LearnerReport(count, words, tuple(notes), episode, step, transition, entry, *values)
    words = f"it agrees with {name} in all {count:,} updates."
    return LearnerReport(count, words, (*notes, *untested.values()))


def _attribute(agent: Agent) -> str:
    is_tabular = agent.features is None
    return next(
        (name for name in ("q_values", "values") if is_tabular and hasattr(agent, name)), "weights"
    )


def _table(agent: Agent) -> Floats:
    table = np.array(getattr(agent, _attribute(agent)))
    if not table.size:
        raise TypeError(f"{type(agent).__name__} learns no table to compare")
    return table


def _start_alike(ours: Agent, theirs: HandedIn) -> Iterator[str]:
    own = _table(ours)
    first = np.where(np.isneginf(theirs.first), own, theirs.first)
    if not np.isfinite(first).all():
        raise ValueError("the learner's table holds NaN or infinity before any update")
    if not np.allclose(first, own, rtol=1e-6, atol=0):
        if _attribute(ours) == "q_values":
            ours.q_values = first  # type: ignore[attr-defined]
        else:
            ours.weights[...] = first
        yield "The learner's table began with other values than ours, so ours began with those."
    if "done" in theirs.takes and "truncated" not in theirs.takes:
        yield (
            "The learner's `done` was given `terminated`. A loop that passes it `terminated or "
            "truncated` is wrong, and this check cannot see that."
        )


def _update(ours: Agent, step: Transition) -> None:
    drawn = ours.rng.state
    ours.update(
        *step[:6],
        action_mask=step.action_mask,
        next_action_mask=step.next_action_mask,
        next_action=step.next_action,
    )
    if ours.rng.state != drawn:
        raise ValueError(
            f"{type(ours).__name__} draws random numbers as it learns, so no other learner can "
            "repeat its updates: judge what it learns with check_answer"
        )


def _numbers(space: Any) -> range:
    """Empty unless the space is one of numbered states or actions."""
    return range(space.start, space.start + space.n) if isinstance(space, Discrete) else range(0)


def _entries(agent: Agent, table: Floats, step: Transition) -> list[tuple[int, ...]]:
    """The table's entries for this step and for the next. Empty if it has none per state."""
    if not (states := _numbers(agent.observation_space)) or _attribute(agent) == "weights":
        return [(), ()]
    return [
        (int(state - states.start), int(action - agent.action_space.start))[: table.ndim]
        for state, action in ((step.state, step.action), (step.next_state, step.next_action))
    ]


def _cases(agent: Agent, table: Floats, step: Transition) -> Iterator[str]:
    """Which of the cases in `_UNTESTED` this transition tests, or has no need to."""
    if step.terminated or getattr(agent.env.unwrapped, "continuing", False):
        yield "terminated"
    if not agent.gamma:
        yield from ("truncated", "explored")
    if step.terminated:
        return
    ahead = _entries(agent, table, step)[1]
    taken = best = table[ahead] if ahead else table.any()
    if len(ahead) == 2:
        best = table[ahead[0], step.next_action_mask].max()
    if step.truncated and best and taken:
        yield "truncated"
    if len(ahead) < 2 or agent.action_space.n == 1 or best != taken:
        yield "explored"


def _describe(
    agent: Agent, step: Transition, entry: Any, before: float, theirs: float, ours: float
) -> str:
    states, actions = map(_numbers, (agent.observation_space, agent.action_space))
    names = Names(agent.env.unwrapped, states, actions)

    def state(observation: Any) -> str:
        return str(names.states[observation - states.start] if states else observation)

    def action(number: int) -> str:
        return names.actions[number - actions.start]

    end = "terminated" if step.terminated else f"next action {action(step.next_action)}"
    what = f"{_attribute(agent)}{list(entry)}"
    if states and _attribute(agent) != "weights":
        parts = [str(names.states[entry[0]]), *(names.actions[i] for i in entry[1:])]
        what = f"{'VQ'[len(parts) - 1]}({', '.join(parts)})"
    return (
        f"  state {state(step.state)}, action {action(step.action)}, reward {step.reward:g}, "
        f"next state {state(step.next_state)}, {end}{', truncated' * step.truncated}\n"
        f"  {what} was {before:.10g}. Theirs is now {theirs:.10g}, and ours {ours:.10g}."
    )
