"""Chapter 14: habitual and goal-directed choices."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
from matplotlib.axes import Axes

from rl_agents import QLearning, solve
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

_CHOICES = {"S1": (1.5, 2), "S2": (0.5, 1), "S3": (2.5, 1)}


@figure(
    "14.5",
    "Cached values against planning, when a reward is devalued",
    ours=["episodes", "learning_rate", "epsilon", "seed"],
    differences="The book draws a diagram. We fill it with values that are learned and planned.",
)
def devaluation(
    rewards: Sequence[float] = (0, 4, 2, 3),
    devalued: Sequence[float] = (0, 1, 2, 3),
    episodes: int = 2000,
    learning_rate: float = 0.1,
    epsilon: float = 0.5,
    seed: int = 0,
) -> Drawing:
    maze, changed = (gym.make("RatMaze-v0", rewards=boxes) for boxes in (rewards, devalued))
    rat = QLearning(maze, learning_rate, epsilon, seed=seed).learn(total_episodes=episodes)
    cached, planned = rat.q_values[:3].copy(), solve(changed).q_values[:3]
    rat.set_env(changed)
    relearned = rat.learn(total_episodes=episodes).q_values[:3]
    plot, grid = panels(2, 2, (5, 3))
    _tree(grid[0, 0], "Before: learned action values", cached, rewards)
    _tree(grid[0, 1], "After: a planner switches at once", planned, devalued)
    _tree(grid[1, 0], "After: cached values keep the habit...", cached, devalued)
    _tree(grid[1, 1], "...until they are learned again", relearned, devalued)
    table: dict[str, Any] = {
        "state": [state for state in _CHOICES for _ in range(2)],
        "action": ["left", "right"] * 3,
        "cached": cached.ravel(),
        "planned": planned.ravel(),
        "relearned": relearned.ravel(),
    }
    return Drawing(plot, {"values": table})


def _tree(axes: Axes, title: str, q_values: Any, boxes: Sequence[float]) -> None:
    """The maze with a value on each turn, and the greedy route in colour."""
    route = {0, 1 + q_values[0].argmax()}
    centred: Any = {"ha": "center", "va": "center"}
    for state, (name, (x, y)) in enumerate(_CHOICES.items()):
        for action, side in enumerate([-y / 2, y / 2]):
            is_taken = state in route and action == q_values[state].argmax()
            colour = "C1" if is_taken else "silver"
            axes.plot([x, x + side], [y, y - 1], color=colour, linewidth=2 + 2 * is_taken)
            value, plain = f"{q_values[state, action]:.1f}", {"fc": "white", "ec": "none", "pad": 1}
            axes.text(x + side / 2, y - 0.5, value, bbox=plain, **centred)
        axes.text(x, y, name, bbox={"boxstyle": "circle", "fc": "white"}, **centred)
    for x, reward in enumerate(boxes):
        axes.text(x, 0, f"R = {reward:g}", bbox={"fc": "lightyellow"}, **centred)
    axes.set(title=title, xlim=(-0.5, 3.5), ylim=(-0.4, 2.3))
    axes.set_axis_off()
