"""Chapter 8: Dyna in mazes, some of which change."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents import DynaQ
from rl_agents.experiments import Make, Results, run_study
from rl_book.figures.grids import draw_grid, draw_path
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

_UNSTATED = ["runs", "learning_rate", "epsilon", "planning_steps", "bonus"]
_LEVELS = (
    "The book gives no settings, so the order of the curves carries over but not their levels."
)


@figure("8.2", "Dyna-Q in a maze")
def dyna_maze(
    runs: int = 30,
    episodes: int = 50,
    planning_steps: Sequence[int] = (0, 5, 50),
    learning_rate: float = 0.1,
    epsilon: float = 0.1,
) -> Drawing:
    agents = {
        f"{n} planning steps": Make(
            DynaQ, planning_steps=n, learning_rate=learning_rate, epsilon=epsilon, model="last"
        )
        for n in planning_steps
    }
    lengths = run_study("DynaMaze-v0", agents, seeds=runs, episodes=episodes, record="length")
    plot, axes = panels()
    # The first episode is the same random walk for every agent.
    top = 1.05 * lengths.mean()[:, 1:].max()
    lengths.plot(ax=axes, ylabel="Steps per episode", xlim=(2, episodes), ylim=(0, top))
    return Drawing(plot, {"lengths": lengths})


@figure(
    "8.3",
    "Policies halfway through the second episode",
    ours=["seed"],
    differences="How far planning has reached varies by run, from about 7 states to 40. We chose "
    "a seed near the median.",
)
def policies_midway(
    planning_steps: Sequence[int] = (0, 50),
    learning_rate: float = 0.1,
    epsilon: float = 0.1,
    seed: int = 4,
) -> Drawing:
    """The square is the agent."""
    env = gym.make("DynaMaze-v0")
    maze: Any = env.unwrapped
    plot, (row,) = panels(1, len(planning_steps), (5.5, 4), squeeze=False)
    tables = {}
    for axes, n in zip(row, planning_steps, strict=True):
        # A twin runs ahead, to find where halfway is.
        twin, agent = (
            DynaQ(env, learning_rate, epsilon, planning_steps=n, model="last", seed=seed)
            for _ in range(2)
        )
        first, second = twin.learn(total_episodes=2).episode_lengths
        q_values = agent.learn(int(first + second // 2)).q_values
        is_greedy = q_values == q_values.max(axis=1, keepdims=True)
        arrows = is_greedy & ~is_greedy.all(axis=1, keepdims=True)
        title = f"With planning (n = {n})" if n else "Without planning (n = 0)"
        draw_grid(axes, env, arrows=arrows, title=title)
        draw_path(axes, env, [maze.s], marker="s", markersize=14, alpha=0.6)
        state, action = np.nonzero(arrows)
        tables[f"{n}-planning-steps"] = {"state": state, "action": action}
    return Drawing(plot, tables)


@figure("8.4", "The blocking maze", ours=_UNSTATED, quick={"runs": 20}, differences=_LEVELS)
def blocking_maze(
    runs: int = 200,
    steps: int = 3000,
    change_step: int = 1000,
    learning_rate: float = 1.0,
    epsilon: float = 0.1,
    planning_steps: int = 10,
    bonus: float = 1e-3,
) -> Drawing:
    agents = _agents(learning_rate, epsilon, planning_steps, bonus)
    return _with_maps("BlockingMaze-v0", agents, runs, steps, change_step)


@figure("8.5", "The shortcut maze", ours=_UNSTATED, quick={"runs": 10}, differences=_LEVELS)
def shortcut_maze(
    runs: int = 100,
    steps: int = 6000,
    change_step: int = 3000,
    learning_rate: float = 1.0,
    epsilon: float = 0.1,
    planning_steps: int = 50,
    bonus: float = 1e-3,
) -> Drawing:
    agents = _agents(learning_rate, epsilon, planning_steps, bonus)
    return _with_maps("ShortcutMaze-v0", agents, runs, steps, change_step)


@figure(
    "exercise-8.4",
    "The exploration bonus in the choice of actions",
    ours=[*_UNSTATED, "steps"],
    quick={"runs": 5},
)
def bonus_in_actions(
    runs: int = 100,
    steps: int = 6000,
    learning_rate: float = 1.0,
    epsilon: float = 0.1,
    planning_steps: int = 50,
    bonus: float = 1e-3,
) -> Drawing:
    agents = _agents(learning_rate, epsilon, planning_steps, bonus)
    agents["Bonus in actions only"] = Make(DynaQ, **agents["Dyna-Q+"].options, bonus_in="actions")
    plot, both = panels(1, 2, (6.2, 4.5))
    rewards = {}
    for axes, (name, change_step) in zip(
        both, {"Blocking": 1000, "Shortcut": 3000}.items(), strict=True
    ):
        rewards[name.lower()] = _rewards(axes, f"{name}Maze-v0", agents, runs, steps, change_step)
        axes.set_title(f"{name} maze")
    return Drawing(plot, rewards)


def _agents(rate: float, epsilon: float, planning_steps: int, bonus: float) -> dict[str, Make]:
    shared = {"learning_rate": rate, "epsilon": epsilon, "planning_steps": planning_steps}
    return {
        "Dyna-Q": Make(DynaQ, model="last", **shared),
        "Dyna-Q+": Make(DynaQ, model="last", bonus=bonus, **shared),
    }


def _rewards(
    axes: Axes, env_id: str, agents: Any, runs: int, steps: int, change_step: int
) -> Results:
    maze = Make(env_id, change_step=change_step)
    rewards = run_study(maze, agents, seeds=runs, steps=steps, record="cumulative_reward")
    axes.axvline(change_step, color="grey", linestyle="--")
    rewards.plot(ax=axes, xlabel="Time steps")
    return rewards


def _with_maps(env_id: str, agents: Any, runs: int, steps: int, change_step: int) -> Drawing:
    plot, grid = panels(2, 2, (5, 2.3), width_ratios=[2, 1])
    for axes in grid[:, 0]:
        axes.remove()
    curves = plot.add_subplot(grid[0, 1].get_gridspec()[:, 0])
    rewards = _rewards(curves, env_id, agents, runs, steps, change_step)
    draw_grid(grid[0, 1], gym.make(env_id), title="At first")
    draw_grid(grid[1, 1], gym.make(env_id, change_step=0), title=f"After {change_step} steps")
    return Drawing(plot, {"rewards": rewards})
