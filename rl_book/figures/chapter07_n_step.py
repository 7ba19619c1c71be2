"""Chapter 7: n-step bootstrapping."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents import Episode, Sarsa, TDPrediction
from rl_agents.experiments import Make, Results, RmsError, Vary, run_study
from rl_book.figures.grids import draw_grid, draw_path
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

# Long returns do best at small step sizes, so those lie closer together.
RATES = (0.001, 0.01, 0.02, 0.03, 0.045, 0.06, 0.08, *(k / 20 for k in range(2, 21)))
POWERS_OF_TWO = tuple(2**k for k in range(10))
MOVES = "URDL"


@figure("7.2", "n-step TD on the 19-state random walk", ours=["learning_rates"], quick={"runs": 10})
def n_step_td(
    runs: int = 100,
    episodes: int = 10,
    n_steps: Sequence[int] = POWERS_OF_TWO,
    learning_rates: Sequence[float] = RATES,
) -> Drawing:
    agents = Make(TDPrediction, n_steps=Vary(n_steps), learning_rate=Vary(learning_rates))
    errors = _mean_errors("RandomWalk19-v0", agents, runs, episodes)
    plot, axes = panels(size=(8.5, 5))
    _draw_by_n(axes, errors, n_steps, learning_rates)
    axes.set(ylabel=_error_label(episodes), ylim=(0.25, 0.55))
    plot.legend(loc="outside right center")
    return Drawing(plot, {"errors": errors})


@figure("7.4", "One-step against 10-step Sarsa", ours=["learning_rate"])
def n_step_sarsa(
    moves: str = "RRURUURRRDDRDDLLU", n_steps: Sequence[int] = (1, 10), learning_rate: float = 0.1
) -> Drawing:
    env = gym.make("OpenGrid-v0")
    actions = [MOVES.index(move) for move in moves]
    start, _ = env.reset(seed=0)
    states, rewards, ends, *_ = zip(*map(env.step, actions), strict=True)
    episode = Episode([start, *states], actions, rewards, terminated=ends[-1])

    plot, (first, *others) = panels(1, 1 + len(n_steps), (4.2, 3.7))
    draw_grid(first, env, title="Path taken")
    draw_path(first, env, episode.observations)
    tables = {}
    for axes, n in zip(others, n_steps, strict=True):
        q_values = Sarsa(env, learning_rate, n_steps=n).learn_from([episode]).q_values
        draw_grid(axes, env, arrows=q_values > 0, title=f"Action values raised by {n}-step Sarsa")
        state, action = raised = np.nonzero(q_values > 0)
        tables[f"{n}-step"] = {"state": state, "action": action, "value": q_values[raised]}
    return Drawing(plot, tables)


@figure(
    "exercise-7.2",
    "n-step returns against summed TD errors",
    ours=["runs", "episodes", "n_steps", "learning_rates"],
    quick={"runs": 10},
)
def summed_td_errors(
    runs: int = 100,
    episodes: int = 10,
    n_steps: Sequence[int] = (1, 4, 8, 16),
    learning_rates: Sequence[float] = RATES,
) -> Drawing:
    grid = {"n_steps": Vary(n_steps), "learning_rate": Vary(learning_rates)}
    agents = {
        "n-step return": Make(TDPrediction, **grid),
        "summed TD errors": Make(TDPrediction, summed_errors=True, **grid),
    }
    errors = _mean_errors("RandomWalk19-v0", agents, runs, episodes)
    plot, axes = panels(size=(9, 5))
    for name, dashes in zip(agents, ("-", "--"), strict=True):
        _draw_by_n(axes, errors.select(agent=name), n_steps, learning_rates, dashes, f", {name}")
    axes.set(ylabel=_error_label(episodes), ylim=(0.25, 0.55))
    plot.legend(loc="outside right center")
    return Drawing(plot, {"errors": errors})


@figure(
    "exercise-7.3",
    "The size of the walk and its left reward",
    ours=["n_steps", "learning_rates"],
    quick={"runs": 10, "n_steps": (1, 2, 4, 8)},
)
def size_of_the_walk(
    runs: int = 100,
    episodes: int = 10,
    sizes: Sequence[int] = (5, 19),
    left_rewards: Sequence[float] = (0, -1),
    n_steps: Sequence[int] = POWERS_OF_TWO[:6],
    learning_rates: Sequence[float] = RATES,
) -> Drawing:
    walks = Make("RandomWalk19-v0", n_states=Vary(sizes), left_reward=Vary(left_rewards))
    agents = Make(TDPrediction, n_steps=Vary(n_steps), learning_rate=Vary(learning_rates))
    errors = _mean_errors(walks, agents, runs, episodes)
    plot, grid = panels(len(sizes), len(left_rewards), (5.5, 3.5), squeeze=False)
    for axes, (size, reward) in zip(grid.flat, product(sizes, left_rewards), strict=True):
        walk = errors.select(n_states=size, left_reward=reward)
        _draw_by_n(axes, walk, n_steps, learning_rates)
        means = walk.mean()
        best = walk.settings[means.argmin()]["n_steps"]
        axes.set_title(f"{size} states, left reward {reward:g}: n = {best} is best")
        axes.set_ylim(0.9 * means.min(), means[0])
    plot.supylabel(_error_label(episodes), size="medium")
    plot.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return Drawing(plot, {"errors": errors})


@figure(
    "exercise-7.10",
    "Off-policy prediction with control variates",
    ours=["runs", "episodes", "n_steps", "p_right", "learning_rates"],
    quick={"runs": 50},
)
def control_variates(
    runs: int = 1000,
    episodes: int = 100,
    n_steps: int = 4,
    p_right: float = 0.9,
    learning_rates: Sequence[float] = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3),
) -> Drawing:
    """On the five-state walk, behaviour is even and the target goes right with `p_right`."""
    walk = gym.make("RandomWalk5-v0", steered=True)
    shared = {
        "n_steps": n_steps,
        "initial_values": 0.5,
        "behaviour_policy": np.full((7, 2), 0.5),
        "target_policy": np.tile([1 - p_right, p_right], (7, 1)),
    }

    def agents(plain: Any, controlled: Any) -> dict[str, Make]:
        return {
            "importance sampling": Make(TDPrediction, learning_rate=plain, **shared),
            "with control variates": Make(
                TDPrediction, learning_rate=controlled, control_variates=True, **shared
            ),
        }

    means = _mean_errors(walk, agents(Vary(learning_rates), Vary(learning_rates)), runs, episodes)
    winners = means.best("learning_rate", lowest=True).settings
    best = agents(*(Vary([labels["learning_rate"]]) for labels in winners))
    errors = run_study(walk, best, seeds=runs, episodes=episodes, record=RmsError())
    plot, (left, right) = panels(1, 2, (6.2, 4.5))
    means.plot_parameter("learning_rate", ax=left, xlabel=r"$\alpha$")
    left.set(title=f"{n_steps}-step TD", ylabel=_error_label(episodes), ylim=(0, 0.3))
    errors.plot(ax=right, title=r"Each at its best $\alpha$", ylim=(0, 0.3))
    return Drawing(plot, {"mean-errors": means, "errors": errors})


def _mean_errors(walks: Any, agents: Any, runs: int, episodes: int) -> Results:
    """Every setting gets the same seeds, and so the same walks."""
    return run_study(walks, agents, seeds=runs, episodes=episodes, record=RmsError(), average=True)


def _error_label(episodes: int) -> str:
    return f"RMS error, mean of the first {episodes} episodes"


def _draw_by_n(
    axes: Axes,
    errors: Results,
    n_steps: Sequence[int],
    rates: Sequence[float],
    dashes: str = "-",
    note: str = "",
) -> None:
    for i, n in enumerate(n_steps):
        curve = errors.select(n_steps=n).mean()
        axes.plot(rates, curve, dashes, color=f"C{i}", label=f"n = {n}{note}")
    axes.set(xlabel=r"$\alpha$", xlim=(0, max(rates)))
