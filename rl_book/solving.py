"""`rl-book solve`"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from rl_book import problems, showing
from rl_book.problems import Problem
from rl_book.windows.solutions import Answer, Sweeps, overlay_of, solution
from rl_book.wording import rounded
from rl_envs import Dashboard, FiniteEnv, draw

_MOST_LINES = 120
_ARROWS = {
    "up": "^",
    "right": ">",
    "down": "v",
    "left": "<",
    "up-right": "^>",
    "down-right": "v>",
    "down-left": "<v",
    "up-left": "<^",
    "stay": "o",
}


def solve_and_show(
    typed_id: str,
    gamma: float | None,
    picture: Path | None,
    window: Dashboard | None,
    sweeps: str | None,
    insist: bool,
) -> None:
    """`sweeps` names a method to watch. Unless we `insist`, what has no picture needs no window."""
    problem = problems.find(typed_id)
    showing.check_targets(picture)
    if picture:
        showing.picture_format(picture)
    env = problem.make()
    inner: Any = env.unwrapped
    if not problems.has_model(env):
        raise problem.refusal("has no finite model to solve")
    if gamma is None and not hasattr(inner, "gamma"):
        raise problem.refusal("does not state a discount: pass --gamma")
    is_drawn = isinstance(inner, FiniteEnv)
    if (picture or insist) and not is_drawn:
        raise problem.refusal("has no picture of its solution: only those of `rl-book list` do")
    is_average = gamma is None and problems.is_average_reward(env)
    if sweeps and is_average:
        raise ValueError(f"{problem} is an average-reward task: to watch sweeps, pass --gamma")
    sweeping = Sweeps(problem, env, gamma, sweeps) if sweeps else None
    best = solution(env, gamma)
    facts = _print_solution(problem, env, best, is_average)
    if picture:
        showing.write_picture(draw(env, overlay_of(best)), picture)
    if window and is_drawn:
        sys.stdout.flush()
        (sweeping or Answer(problem, env, best, facts)).run(window)


def _print_solution(
    problem: Problem, env: gym.Env[Any, Any], best: Any, is_average: bool
) -> dict[str, str]:
    """Return the headline figures, by name."""
    n_states, n_actions = best.q_values.shape
    actions = "one action" if n_actions == 1 else f"{n_actions} actions"
    criterion = "average reward" if is_average else f"gamma {best.gamma:g}"
    print(f"{problem}: {n_states:,} states, {actions}, {criterion}")
    if problems.hides_states(env):
        print("Some states look alike to an agent. This is the answer if it could tell them apart.")
    headline = best.gain if is_average else best.start_value
    facts = {"states": f"{n_states:,}", "gamma": "none" if is_average else f"{best.gamma:g}"}
    if headline is not None:
        kind = "reward per step" if is_average else "value from the start"
        facts[kind] = rounded(headline)
        print(f"{kind.capitalize() if n_actions == 1 else 'Optimal ' + kind}: {rounded(headline)}")
    if best.error_bound is None:
        print(f"Bellman residual: {best.residual:.1g}")
    else:
        print(f"This is exact to within {best.error_bound:.1g}")
    print(*_policy_lines(env.unwrapped, best), sep="\n")
    return facts


def _policy_lines(env: Any, best: Any) -> Iterator[str]:
    n_states, n_actions = best.q_values.shape
    labels = getattr(env, "states", range(n_states))
    names = getattr(env, "action_names", range(n_actions))
    actions = [str(names[action]) for action in best.policy]
    ends = env.model.terminal if hasattr(env, "model") else np.zeros(n_states, bool)
    for state in np.flatnonzero(ends):
        actions[state] = "end"
    for state in np.flatnonzero(getattr(env, "cells", "") == "#"):
        actions[state] = "#"
    if n_columns := _grid_width(labels):
        yield "An optimal policy. A state's first number is its row, and its second its column:"
        marks = [_ARROWS.get(action, action) for action in actions]
        rows = [[i, *marks[i * n_columns :][:n_columns]] for i in range(n_states // n_columns)]
        yield from _aligned([["", *range(n_columns)], *rows])
        return
    yield "The values:" if n_actions == 1 else "An optimal policy:"
    playing = np.flatnonzero(~ends).tolist()
    shown = playing[:_MOST_LINES]
    rows = [[labels[s], rounded(best.values[s]), actions[s]] for s in shown]
    yield from _aligned([["state", "value", "action"], *rows])
    if len(playing) > len(shown):
        yield f"... and {len(playing) - len(shown):,} more, which rl_agents.solve returns."


def _grid_width(labels: Sequence[Any]) -> int:
    """The number of columns if the states are all the pairs of two small ranges, else 0."""
    match labels[-1]:
        case (int(row), int(column)) if min(row, column) >= 0 and max(row, column) < _MOST_LINES:
            is_grid = all(label == divmod(i, column + 1) for i, label in enumerate(labels))
            return column + 1 if is_grid else 0
    return 0


def _aligned(rows: list[list[Any]]) -> Iterator[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        yield " ".join(
            f"{cell!s:>{max(width, 3)}}" for cell, width in zip(row, widths, strict=True)
        )
