"""Draws homework variants: problems of the book with other constants, and other answers.

A seed must give its variant on every machine and in every release, so the order and the number of
the draws below may never change.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from rl_agents import Solution, policy_value, solve
from rl_book.problems import Problem

_MOST_DRAWS = 2000
_TIE = 1e-12  # of the largest value
_CLEAR_LEAD = 1e-6  # of the same: a best action is this far ahead, so no answer hangs on theta


class _Dice:
    """Python promises a seed's stream only for `random()`, so nothing else is used."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random

    def between(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def pick[Item](self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]


def make_variant(env_id: str, seed: int) -> Problem:
    """The first of the seed's draws that is solvable, not trivial, and clear to mark."""
    if env_id not in _FAMILIES:
        raise ValueError(f"{env_id} has no variants: choose from {', '.join(_FAMILIES)}")
    draw, is_worthwhile = _FAMILIES[env_id]
    dice = _Dice(f"{env_id} {seed}")
    for _ in range(_MOST_DRAWS):
        problem = Problem(env_id, draw(dice, env_id))
        env = problem.make().unwrapped
        best = solve(env)
        if np.isfinite(best.values).all() and _is_clear(best) and is_worthwhile(env, best):
            return problem
    raise RuntimeError(f"no draw for seed {seed} was good homework: try another")


def _is_clear(best: Solution) -> bool:
    leads = (best.values[:, None] - best.q_values) / abs(best.values).max()
    return not ((leads > _TIE) & (leads < _CLEAR_LEAD)).any()


def _layout(cells: list[list[str]]) -> list[str]:
    return [" ".join(row) for row in cells]


def _windy_grid(dice: _Dice, env_id: str) -> dict[str, Any]:
    n_rows, n_columns = dice.between(7, 9), dice.between(10, 13)
    wind = [0, 0]
    while len(wind) < n_columns - 1:
        wind.append(min(max(wind[-1] + dice.pick((-1, 0, 0, 1, 1)), 0), 3))
    cells = [["."] * n_columns for _ in range(n_rows)]
    cells[dice.between(1, n_rows - 1)][dice.between(0, 1)] = "S"
    cells[dice.between(2, n_rows - 3)][dice.between(n_columns - 5, n_columns - 2)] = "G"
    return {"layout": _layout(cells), "wind": [*wind, 0]}


def _wind_matters(env: Any, best: Solution) -> bool:
    """Whether it lengthens the way and changes it, yet leaves most cells within reach."""
    calm = solve(type(env)(env.cells, [0] * env.cells.shape[1], n_actions=env.model.n_actions))
    start, straight = env.model.initial.argmax(), calm.optimal_actions.argmax(axis=1)
    reached = breadth_first_order(sum(env.model.to_scipy()[0]), start, return_predecessors=False)
    return bool(
        len(reached) > 0.8 * env.model.n_states
        and best.values[start] < calm.values[start] - 0.5
        and policy_value(env, straight)[start] < best.values[start] - 0.5
    )


def _maze(dice: _Dice, env_id: str) -> dict[str, Any]:
    n_rows, n_columns = dice.between(7, 9), dice.between(10, 13)
    cells = [["."] * n_columns for _ in range(n_rows)]
    for _ in range(dice.between(7, 10)):
        row, column = dice.between(0, n_rows - 1), dice.between(1, n_columns - 2)
        down, across = dice.pick(((1, 0), (-1, 0), (1, 0), (-1, 0), (0, 1)))
        for i in range(dice.between(2, 5)):
            if 0 <= row + i * down < n_rows and column + i * across < n_columns:
                cells[row + i * down][column + i * across] = "#"
    cells[dice.between(0, n_rows - 1)][0] = "S"
    cells[dice.between(0, n_rows - 1)][-1] = "G"
    return {"layout": _layout(cells)}


def _needs_a_detour(env: Any, best: Solution) -> bool:
    """Whether every open cell leads to the goal, and the start's way turns away from it."""
    if abs(best.values[~env.model.terminal]).min() < 1e-6:
        return False
    model, steps = env.model, 0
    start = state = model.initial.argmax()
    while not model.terminal[state]:
        state = model.next_states[model.starts[model.rows[state, best.policy[state]]]]
        steps += 1
    return bool(steps >= abs(np.subtract(env.states[start], env.states[state])).sum() + 6)


def _car_rental(dice: _Dice, env_id: str) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        "max_cars": dice.between(12, 18),
        "max_move": dice.between(3, 5),
        "request_rates": [dice.between(20, 50) / 10 for _ in range(2)],
        "return_rates": [dice.between(15, 45) / 10 for _ in range(2)],
        "price": dice.between(8, 14),
        "move_cost": dice.between(2, 6) / 2,
    }
    if env_id == "CarRentalModified-v0":
        arguments["free_moves"] = dice.between(1, 2)
        arguments["parking_limit"] = dice.between(6, 10)
        arguments["parking_fee"] = dice.between(3, 6)
    return arguments


def _moves_both_ways(env: Any, best: Solution) -> bool:
    moves = best.policy - env.max_move
    return bool(min((moves > 0).mean(), (moves < 0).mean()) > 0.05)


def _gambler(dice: _Dice, env_id: str) -> dict[str, Any]:
    """A favourable coin and a discount make each stake a trade-off.

    With the book's kind of coin bold play is always optimal, so all would have the same answer.
    """
    return {
        "p_heads": dice.between(550, 750) / 1000,
        "goal": dice.between(40, 100),
        "gamma": dice.between(9300, 9900) / 10_000,
    }


def _is_neither_bold_nor_timid(env: Any, best: Solution) -> bool:
    capitals = np.arange(1, env.goal)
    is_bold = best.optimal_actions[capitals, np.minimum(capitals, env.goal - capitals)]
    return bool(max(is_bold.mean(), best.optimal_actions[capitals, 1].mean()) < 0.5)


_Family = tuple[Callable[[_Dice, str], dict[str, Any]], Callable[[Any, Solution], bool]]
_WINDY: _Family = _windy_grid, _wind_matters
_FAMILIES: dict[str, _Family] = {
    "WindyGrid-v0": _WINDY,
    "WindyGridKings-v0": _WINDY,
    "WindyGridKingsStay-v0": _WINDY,
    "WindyGridKingsStochastic-v0": _WINDY,
    "DynaMaze-v0": (_maze, _needs_a_detour),
    "GridWorld-v0": (_maze, _needs_a_detour),
    "CarRental-v0": (_car_rental, _moves_both_ways),
    "CarRentalModified-v0": (_car_rental, _moves_both_ways),
    "Gambler-v0": (_gambler, _is_neither_bold_nor_timid),
}
