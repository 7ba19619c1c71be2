"""Chapter 12: how far back one episode teaches."""

from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import Episode, Sarsa, SarsaLambda
from rl_book.figures.grids import draw_grid, draw_path
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels


@figure("example-12.1", "Traces in a gridworld", ours=["learning_rate", "gamma"])
def traces(
    moves: str = "RRURUURRRDDRDDLLU",
    n_steps: int = 10,
    trace_decay: float = 0.9,
    learning_rate: float = 0.1,
    gamma: float = 0.95,
) -> Drawing:
    env: Any = gym.make("OpenGrid-v0", gamma=gamma)
    actions, path = ["URDL".index(move) for move in moves], [env.reset(seed=0)[0]]
    arrivals, rewards, ends, *_ = zip(*map(env.step, actions), strict=True)
    episode = Episode([*path, *arrivals], actions, rewards, terminated=ends[-1])
    states = np.array(episode.observations[:-1])
    agents = {
        "one-step Sarsa": Sarsa(env, learning_rate),
        f"{n_steps}-step Sarsa": Sarsa(env, learning_rate, n_steps=n_steps),
        f"Sarsa(λ), λ = {trace_decay}": SarsaLambda(env, learning_rate, trace_decay=trace_decay),
    }
    table = {"state": states, "action": np.array(actions)}
    plot, grid = panels(2, 2, (4.6, 3.9))
    draw_grid(grid[0, 0], env, title="Path taken")
    draw_path(grid[0, 0], env, episode.observations)
    for axes, (name, agent) in zip(grid.flat[1:], agents.items(), strict=True):
        q_values = agent.learn_from([episode]).q_values
        table[name] = q_values[states, actions]
        draw_grid(axes, env, arrows=q_values > 0, title=f"Action values raised by {name}")
        gains = np.ma.masked_equal(q_values.max(axis=1), 0).reshape(np.shape(env.unwrapped.cells))
        shades = axes.imshow(gains, "Oranges", vmin=0, vmax=1.3 * learning_rate)
    plot.colorbar(shades, ax=grid, label="Increase", shrink=0.6)
    return Drawing(plot, {"increases": table})
