"""Chapter 4: dynamic programming."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from rl_agents import policy_evaluation, policy_iteration, value_iteration
from rl_book.figures.grids import draw_grid, grid_table
from rl_book.figures.registry import Drawing, columns, figure
from rl_book.figures.style import INK, panels, signed, surface

SITES = {"xlabel": "Cars at the second site", "ylabel": "Cars at the first site"}


@figure(
    "4.1",
    "Iterative evaluation of the random policy",
    differences="After two sweeps the book prints -1.7 where the value is -1.75; we print -1.8.",
)
def policy_evaluation_sweeps(sweeps: Sequence[int] = (0, 1, 2, 3, 10)) -> Drawing:
    env = gym.make("SmallGrid-v0")
    history: Any = policy_evaluation(env, min_sweeps=max(sweeps), history=True).history
    entries = {str(k): k for k in sweeps} | {"∞": -1}
    limit = np.abs(history.values[-1]).max()
    plot, axes = panels(2, len(entries), (2.3, 2.45))
    parts = []
    for (top, bottom), (name, k) in zip(axes.T, entries.items(), strict=True):
        values, greedy = history.values[k], history.greedy_actions[k]
        draw_grid(top, env, values=values, title=f"k = {name}", fontsize=10, colour_limit=limit)
        draw_grid(bottom, env, arrows=greedy)
        parts.append({"sweeps": np.inf if k < 0 else k, **grid_table(env, values, greedy)})
    axes[0, 0].set_ylabel("$v_k$")
    axes[1, 0].set_ylabel("Greedy policy")
    return Drawing(plot, {"sweeps": columns(parts)})


@figure(
    "4.2",
    "Policy iteration on Jack's car rental",
    differences="The printed value axis ends at 612. The exact value with both sites full is 637.",
)
def car_rental(max_cars: int = 20, max_move: int = 5, gamma: float = 0.9) -> Drawing:
    return _rental("CarRental-v0", max_cars, max_move, gamma)


@figure("exercise-4.7", "Jack's car rental with a free move and a parking fee")
def modified_car_rental(max_cars: int = 20, max_move: int = 5, gamma: float = 0.9) -> Drawing:
    return _rental("CarRentalModified-v0", max_cars, max_move, gamma)


@figure(
    "4.3",
    "The gambler's problem",
    differences="Many stakes tie for best. The book draws the smallest, and we add the others.",
)
def gambler(
    p_heads: float = 0.4, goal: int = 100, sweeps: Sequence[int] = (1, 2, 3, 32)
) -> Drawing:
    return _gambles([p_heads], goal, sweeps)


@figure("exercise-4.9", "The gambler's problem with other coins", ours=["sweeps"])
def other_coins(
    p_heads: Sequence[float] = (0.25, 0.55), goal: int = 100, sweeps: Sequence[int] = (1, 2, 3, 32)
) -> Drawing:
    return _gambles(p_heads, goal, sweeps)


def _rental(env_id: str, max_cars: int, max_move: int, gamma: float) -> Drawing:
    env = gym.make(env_id, max_cars=max_cars, max_move=max_move, gamma=gamma)
    cars = np.arange(max_cars + 1)
    first, second = np.meshgrid(cars, cars, indexing="ij")
    never_move = np.full(first.size, max_move)
    history: Any = policy_iteration(env, initial_policy=never_move, history=True).history
    plot, axes = panels(len(history) // 3 + 1, 3, (4, 3.6), squeeze=False)
    parts = []
    for k, (moves, values) in enumerate(
        zip(history.policies - max_move, history.values, strict=True)
    ):
        image = _draw_moves(axes.flat[k], moves.reshape(first.shape), max_move)
        axes.flat[k].set_title(rf"$\pi_{{{k}}}$")
        sites = {"first": first.ravel(), "second": second.ravel()}
        parts.append({"policy": k, **sites, "cars_moved": moves, "value": values})
    hill = surface(axes.flat[k + 1], cars, cars, values.reshape(first.shape))
    hill.set(title=rf"$v_{{\pi_{{{k}}}}}$", xticks=cars[::5], yticks=cars[::5], **SITES)
    for spare in axes.flat[k + 2 :]:
        spare.set_axis_off()
    label = "Cars moved from the first site to the second"
    plot.colorbar(
        image,
        ax=axes[:, -1],
        label=label,
        shrink=0.7,
        pad=0.12,
        ticks=range(-max_move, max_move + 1),
    )
    return Drawing(plot, {"policies": columns(parts)})


def _draw_moves(axes: Axes, moves: Any, most: int) -> Any:
    colours = colormaps["RdBu"].resampled(2 * most + 1)
    image = axes.imshow(moves, colours, vmin=-most - 0.5, vmax=most + 0.5, origin="lower")
    for move in np.unique(moves):
        cells = np.argwhere(moves == move)
        row, column = cells[np.abs(cells - np.median(cells, axis=0)).sum(axis=1).argmin()]
        colour = "white" if abs(move) > most / 2 else INK
        axes.text(column, row, signed(move), ha="center", va="center", size=9, color=colour)
    ticks = range(0, len(moves), 5)
    axes.set(xticks=ticks, yticks=ticks, **SITES)
    axes.spines[:].set_visible(True)
    return image


def _gambles(coins: Sequence[float], goal: int, sweeps: Sequence[int]) -> Drawing:
    plot, axes = panels(len(coins), 2, (6, 3.9), squeeze=False)
    capital, estimates, optima = np.arange(1, goal), [], []
    for (left, right), p_heads in zip(axes, coins, strict=True):
        env = gym.make("Gambler-v0", p_heads=p_heads, goal=goal)
        best: Any = value_iteration(env, in_place=True, min_sweeps=max(sweeps), history=True)
        where = {"p_heads": p_heads, "capital": capital}
        for k in sweeps:
            values = best.history.values[k, capital]
            left.plot(capital, values, label=f"Sweep {k}")
            estimates.append(where | {"sweep": k, "value": values})
        optima.append(where | {"value": best.values[capital], "stake": best.policy[capital]})
        left.plot(capital, best.values[capital], "--", color=INK, label="Final", linewidth=1.2)
        left.set(title=f"Values for $p_h$ = {p_heads:g}", xlabel="Capital", ylabel="Value estimate")
        left.legend()
        right.bar(capital, best.policy[capital], width=1, label="The smallest best stake")
        tied, stakes = np.nonzero(best.optimal_actions[capital])
        is_other = stakes != best.policy[capital][tied]
        label = "Stakes that tie with it, within rounding"
        right.plot(capital[tied[is_other]], stakes[is_other], ".", ms=3, c="grey", label=label)
        right.set(title="Final policy", xlabel="Capital", ylabel="Stake", ylim=(0, 0.62 * goal))
        right.legend(loc="upper left")
    return Drawing(plot, {"sweeps": columns(estimates), "optimum": columns(optima)})
