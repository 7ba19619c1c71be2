"""Chapter 3: value functions."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Ellipse

from rl_agents import policy_value, solve
from rl_book.figures.grids import draw_grid, grid_table
from rl_book.figures.registry import Drawing, columns, figure
from rl_book.figures.style import INK, panels, signed

PUTTER, DRIVER = range(2)


@figure("3.2", "The gridworld under the random policy")
def random_policy(gamma: float = 0.9) -> Drawing:
    env = gym.make("TeleportGrid-v0", gamma=gamma)
    values = policy_value(env)
    plot, (left, right) = panels(1, 2, (4.2, 4.2))
    _draw_teleports(left, env)
    draw_grid(right, env, values=values, title=r"$v_\pi$", fontsize=14)
    return Drawing(plot, {"values": grid_table(env, values)})


@figure(
    "3.3",
    "Golf",
    ours=["tee", "putt", "drive"],
    differences="The book's course is a sketch. Ours has one distance to the hole and one state "
    "for sand, with lengths that give the printed values, so its contours are circles.",
)
def golf(tee: int = 12, putt: int = 2, drive: int = 5) -> Drawing:
    env: Any = gym.make("Golf-v0", tee=tee, putt=putt, drive=drive)
    places = list(env.unwrapped.states)
    putting = policy_value(env, np.full(len(places), PUTTER))
    driving = solve(env).q_values[:, DRIVER]
    plot, (top, bottom) = panels(2, 1, (8, 2.9))
    _draw_course(top, putting, r"$v_\mathrm{putt}$: always use the putter")
    _draw_course(bottom, driving, r"$q_*(s, \mathrm{driver})$: drive first, then play optimally")
    table = {"distance": np.array(places, object), "putter_only": putting, "driver_first": driving}
    return Drawing(plot, {"values": table})


@figure("3.5", "Optimal solutions of the gridworld")
def optimal_policy(gamma: float = 0.9) -> Drawing:
    env = gym.make("TeleportGrid-v0", gamma=gamma)
    best = solve(env)
    plot, (left, middle, right) = panels(1, 3, (4, 4.1))
    _draw_teleports(left, env)
    draw_grid(middle, env, values=best.values, title="$v_*$", fontsize=14)
    draw_grid(right, env, arrows=best.optimal_actions, title=r"$\pi_*$")
    return Drawing(plot, {"optimum": grid_table(env, best.values, best.optimal_actions)})


@figure(
    "exercise-3.15",
    "Adding a constant c to every reward",
    also=["exercise-3.16"],
    ours=["shifts", "walls"],
)
def shifted_rewards(
    shifts: Sequence[float] = (0, 2),
    gamma: float = 0.9,
    walls: Sequence[tuple[int, int]] = ((1, 1), (1, 2), (1, 3), (3, 2), (3, 3), (3, 4)),
) -> Drawing:
    maze = {"id": "GridWalker-v0", "walls": walls, "step_reward": -1, "goal_reward": 0}
    tasks: dict[str, Any] = {"continuing": {"id": "TeleportGrid-v0"}, "episodic": maze}
    plot, axes = panels(2, 2 * len(shifts), (3.1, 3.3))
    tables = {}
    for row, (kind, task) in zip(axes, tasks.items(), strict=True):
        parts = []
        for (left, right), shift in zip(row.reshape(-1, 2), shifts, strict=True):
            env = gym.make(**task, gamma=gamma, reward_shift=shift)
            best = solve(env)
            draw_grid(left, env, values=best.values, title=f"$v_*$ for c = {shift:g}")
            draw_grid(right, env, arrows=best.optimal_actions, title=rf"$\pi_*$ for c = {shift:g}")
            parts.append({"shift": shift, **grid_table(env, best.values, best.optimal_actions)})
        tables[kind] = columns(parts)
    axes[0, 0].set_ylabel("A continuing task")
    axes[1, 0].set_ylabel("An episodic task (Exercise 3.16)")
    return Drawing(plot, tables)


def _draw_teleports(axes: Axes, env: Any) -> None:
    draw_grid(axes, env, title="The gridworld")
    arrow: Any = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=-0.3", "color": INK}
    arrow |= {"shrinkA": 14, "shrinkB": 14}
    for name, (cell, (end, reward)) in zip("AB", env.unwrapped.grid.teleports.items(), strict=True):
        for (row, column), text in ((cell, name), (end, f"{name}\N{PRIME}")):
            axes.text(column, row, text, ha="center", va="center", size=18)
        axes.annotate("", end[::-1], cell[::-1], arrowprops=arrow)
        axes.text(
            cell[1], (cell[0] + end[0]) / 2, f"{reward:+g}", ha="center", va="center", size=13
        )


def _draw_course(axes: Axes, values: Any, title: str) -> None:
    """`values` are for the hole, each distance from it, and the sand."""
    by_distance, tee = values[1:-1], len(values) - 2
    edges = np.append(np.flatnonzero(np.diff(by_distance)) + 1.5, tee + 0.5)
    fairway = Ellipse((-0.42 * tee, 0), 1.4 * tee, 0.5 * tee, transform=axes.transData)
    shades = colormaps["Greens"](np.linspace(0.55, 0.12, len(edges)))
    for i, (inner, outer) in enumerate(zip([0, *edges], edges, strict=False)):
        band = Circle((0, 0), outer, facecolor=shades[i], edgecolor=INK, zorder=-i, linewidth=0.8)
        axes.add_patch(band).set_clip_path(fairway)
        text = signed(by_distance[int(outer) - 1])
        axes.text(-(inner + outer) / 2, 0.05 * tee, text, ha="center", va="center", size=13)
    bunker = (-0.33 * tee, -0.15 * tee)
    axes.add_patch(Ellipse(bunker, 0.22 * tee, 0.11 * tee, facecolor="#f6dfb4", edgecolor=INK))
    axes.text(*bunker, f"sand: {signed(values[-1])}", ha="center", va="center")
    for x, name in ((0, "hole"), (-tee, "tee")):
        axes.plot(x, 0, "o", color=INK)
        axes.text(x, -0.025 * tee, name, ha="center", va="top")
    limits = {"xlim": (-1.1 * tee, 0.3 * tee), "ylim": (-0.26 * tee, 0.26 * tee)}
    axes.set(title=title, aspect="equal", **limits)
    axes.set_axis_off()
