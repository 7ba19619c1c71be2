"""First studies of Q-learning, on a line and on a square. They are not in the book."""

from collections.abc import Sequence
from typing import Any

from rl_agents import Linear, QLearning, Uniform
from rl_agents.experiments import Make, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

REWARDS = {
    "+1 at the goal": {"goal_reward": 1, "step_reward": 0},
    "\N{MINUS SIGN}1 per step": {"goal_reward": 0, "step_reward": -1},
    "Both": {"goal_reward": 1, "step_reward": -1},
}
STARTS = {"Zero": 0, "Small and random": Uniform(0, 0.01), "Optimistic": 1}


@figure(
    "tutorial-walkers",
    "Q-learning on a line and on a square, one change at a time",
    ours=[
        *("runs", "episodes", "learning_rate", "gamma", "epsilon"),
        *("epsilons", "decay_episodes", "lengths", "widths"),
    ],
    quick={"runs": 20},
)
def walkers(
    runs: int = 500,
    episodes: int = 60,
    learning_rate: float = 0.5,
    gamma: float = 0.9,
    epsilon: float = 0.1,
    epsilons: Sequence[float] = (0, 0.1, 0.5),
    decay_episodes: Sequence[int] = (5, 20, 50),
    lengths: Sequence[int] = (5, 10, 20),
    widths: Sequence[int] = (3, 5, 8),
) -> Drawing:
    def learner(**changes: Any) -> Make:
        usual = {"learning_rate": learning_rate, "gamma": gamma, "epsilon": epsilon}
        return Make(QLearning, **usual | changes)

    starts = {name: learner(initial_values=start) for name, start in STARTS.items()}
    explorers = {f"ε = {each:g}": learner(epsilon=each) for each in epsilons}
    decays = {
        f"ε from 1 to 0 in {n}": learner(epsilon=Linear(1, 0, episodes=n)) for n in decay_episodes
    }
    sizes = {
        "line": {f"{n} cells": Make("LineWalker-v0", n_cells=n) for n in lengths},
        "square": {f"{n} by {n}": Make("GridWalker-v0", size=n) for n in widths},
    }
    plot, axes = panels(2, 5, (3.1, 3.3), sharex=True, sharey="row")
    tables = {}
    for row, shape, env in zip(axes, sizes, ("LineWalker-v0", "GridWalker-v0"), strict=True):
        studies = {
            "start": (env, starts),
            "reward": ({name: Make(env, **pay) for name, pay in REWARDS.items()}, learner()),
            "exploration": (env, explorers),
            "decay": (env, decays),
            "size": (sizes[shape], learner()),
        }
        for ax, (topic, study) in zip(row, studies.items(), strict=True):
            steps = run_study(*study, seeds=runs, episodes=episodes, record="length")
            steps.plot(ax=ax, yscale="log", ylabel=f"Steps per episode on the {shape}")
            ax.set_title("Starting values" if topic == "start" else topic.capitalize())
            ax.label_outer()
            tables[f"{shape}-{topic}"] = steps
    return Drawing(plot, tables)
