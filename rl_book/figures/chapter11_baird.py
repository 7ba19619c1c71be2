"""Chapter 11: Baird's counterexample, and the methods that withstand it."""

from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents import TDC, FeatureMatrix, LinearAnalysis, QLearning, TDPrediction
from rl_agents.experiments import Make, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

BAIRD = "Baird-v0"


@figure("11.2", "Divergence on Baird's counterexample", ours=["seed"])
def divergence(steps: int = 1000, learning_rate: float = 0.01, seed: int = 0) -> Drawing:
    sampled = _one_run(TDPrediction, steps, seed, learning_rate=learning_rate)
    expected = LinearAnalysis(BAIRD).semi_gradient_dp(learning_rate, steps)
    plot, (left, right) = panels(1, 2, (5.5, 4.5), sharey=True)
    tables = {
        "sampled": _draw(left, sampled, "Semi-gradient off-policy TD", "Step"),
        "expected": _draw(right, expected, "Semi-gradient DP", "Sweep"),
    }
    left.legend()
    return Drawing(plot, tables)


@figure(
    "exercise-11.3",
    "Semi-gradient Q-learning diverges too",
    ours=["steps", "learning_rate", "seed"],
    differences="The book gives no features for actions. Each action has its own copy of the "
    "eight weights: solid's start as in Figure 11.2, and dashed's at 1.",
)
def q_learning(steps: int = 5000, learning_rate: float = 0.01, seed: int = 0) -> Drawing:
    baird: Any = gym.make(BAIRD).unwrapped
    weights = _one_run(
        QLearning,
        steps,
        seed,
        learning_rate=learning_rate,
        behaviour_policy=baird.behaviour_policy,
        initial_values=np.column_stack([np.ones(8), baird.initial_weights]),
    )
    plot, both = panels(1, 2, (5.5, 4.5), sharey=True)
    tables = {
        name: _draw(both[action], weights[:, :, action], f"The {name} action", "Step")
        for action, name in enumerate(["dashed", "solid"])
    }
    both[0].legend()
    return Drawing(plot, tables)


@figure("11.5", "TDC on Baird's counterexample", ours=["seed"])
def gradient_correction(
    steps: int = 1000, learning_rate: float = 0.005, secondary_rate: float = 0.05, seed: int = 0
) -> Drawing:
    exact = LinearAnalysis(BAIRD)
    sampled = _one_run(TDC, steps, seed, learning_rate=learning_rate, secondary_rate=secondary_rate)
    expected = exact.expected_tdc(learning_rate, secondary_rate, steps)
    errors = {"VE": exact.value_error, "PBE": exact.projected_bellman_error}
    plot, (left, right) = panels(1, 2, (6, 4.5), sharey=True)
    tables = {
        "sampled": _draw(left, sampled, "TDC", "Step", **errors),
        "expected": _draw(right, expected, "Expected TDC", "Sweep", **errors),
    }
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return Drawing(plot, tables)


@figure(
    "11.6",
    "Expected Emphatic TD on Baird's counterexample",
    differences="The book does not spell out the expected update. Ours ends at the printed "
    "weights, but swings once on the way, and the printed one several times.",
)
def emphatic(sweeps: int = 1000, learning_rate: float = 0.03) -> Drawing:
    exact = LinearAnalysis(BAIRD)
    weights = exact.expected_emphatic_td(learning_rate, sweeps)
    plot, axes = panels()
    table = _draw(axes, weights, "", "Sweep", VE=exact.value_error)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return Drawing(plot, {"expected": table})


def _one_run(rule: type, steps: int, seed: int, **options: Any) -> Any:
    """The weights at the start and after each step."""
    baird: Any = gym.make(BAIRD).unwrapped
    options = {"initial_values": baird.initial_weights} | options
    agent = Make(rule, features=FeatureMatrix(baird.features), **options)
    run = run_study(BAIRD, agent, seeds=[seed], steps=steps, at=range(steps + 1), record="weights")
    return run.mean()[0]


def _draw(axes: Axes, weights: Any, title: str, unit: str, **errors: Any) -> dict[str, Any]:
    table = {unit.lower(): np.arange(len(weights))}
    table |= {f"w{i}": column for i, column in enumerate(weights.T, 1)}
    upper, *_ = axes.plot(weights[:, :6], color="C0", linewidth=1)
    upper.set_label("$w_1$ to $w_6$")
    axes.plot(table["w7"], color="C2", label="$w_7$")
    axes.plot(table["w8"], color="C4", label="$w_8$")
    for (name, error), colour in zip(errors.items(), ["C3", "C1"], strict=False):
        root = table[f"root {name}"] = np.sqrt(error(weights))
        axes.plot(root, "--", color=colour, label=rf"$\sqrt{{\overline{{\mathrm{{{name}}}}}}}$")
    axes.axhline(0, color="silver", linewidth=1, zorder=0)
    axes.set(title=title, xlabel=f"{unit}s", ylabel="Weight or error" if errors else "Weight")
    axes.label_outer()
    return table
