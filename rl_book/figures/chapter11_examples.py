"""Chapter 11: the small counterexamples, for which the book gives numbers but no plots."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import FeatureMatrix, LinearAnalysis, ResidualGradient, TDPrediction
from rl_agents.experiments import Make, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

_SAMPLING = ["episodes", "learning_rate", "seed"]


@figure("section-11.2", "From w to 2w: TD diverges if gamma is over 1/2", ours=["gammas", "steps"])
def w_to_2w(
    gammas: Sequence[float] = (0.3, 0.5, 0.7, 0.99), steps: int = 30, learning_rate: float = 0.1
) -> Drawing:
    env: Any = gym.make("WTo2W-v0").unwrapped
    shared = {"features": FeatureMatrix(env.features), "initial_values": env.initial_weights}
    agents = [Make(TDPrediction, learning_rate=learning_rate, gamma=g, **shared) for g in gammas]
    runs = run_study(
        "WTo2W-v0", agents, seeds=1, steps=steps, at=range(steps + 1), record="weights"
    )
    return _growth(gammas, runs.mean(), "update")


@figure(
    "example-11.1",
    "Even the best fit at each sweep can diverge",
    ours=["gammas", "p_end", "sweeps"],
)
def fitted_sweeps(
    gammas: Sequence[float] = (0.7, 0.8, 0.9, 0.99), p_end: float = 0.01, sweeps: int = 30
) -> Drawing:
    env = gym.make("TsitsiklisVanRoy-v0", p_end=p_end)
    weights = [LinearAnalysis(env, gamma=g, weighting="uniform").fitted_dp(sweeps) for g in gammas]
    drawing = _growth(gammas, weights, "sweep")
    border = rf"It does if $\gamma > 5 / (6 - 4 \epsilon)$, here {5 / (6 - 4 * p_end):.3f}"
    drawing.plot.axes[0].set_title(border)
    return drawing


@figure("example-11.2", "The A-split: the least TD error is not at the true values", ours=_SAMPLING)
def a_split(episodes: int = 200_000, learning_rate: float = 0.0005, seed: int = 0) -> Drawing:
    return _limits("ASplit-v0", episodes, learning_rate, seed)


@figure("example-11.3", "The A-presplit: the least Bellman error misleads too", ours=_SAMPLING)
def a_presplit(episodes: int = 200_000, learning_rate: float = 0.0005, seed: int = 0) -> Drawing:
    return _limits("APresplit-v0", episodes, learning_rate, seed)


@figure("section-11.6", "The same data, but two value errors")
def unlearnable_value_error() -> Drawing:
    w = np.linspace(-0.5, 2.5, 61)
    table = {"w": w}
    plot, axes = panels()
    for process in 1, 2:
        exact = LinearAnalysis(gym.make("UnlearnableValueError-v0", process=process))
        table[f"process {process}"] = exact.value_error(w[:, None])
        (line,) = axes.plot(w, table[f"process {process}"], label=f"Process {process}")
        best = exact.best_fit()
        axes.plot(best, exact.value_error(best), "o", color=line.get_color())
    axes.set(xlabel="w", ylabel=r"$\overline{\mathrm{VE}}$", title="Both are least at the same w")
    axes.legend()
    return Drawing(plot, {"errors": table})


@figure(
    "example-11.4",
    "The same data, but two minima of the Bellman error",
    ours=["gammas"],
    differences="As gamma nears 1, the second minimum tends to (-1/3, 1/6), not the printed "
    "(-1/2, 0). At 1 only the difference of the weights is fixed, and that agrees.",
)
def unlearnable_bellman_error(
    gammas: Sequence[float] = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.999),
) -> Drawing:
    table: dict[str, Any] = {"gamma": gammas}
    plot, both = panels(1, 2, (5.5, 4), sharey=True)
    for process, axes in enumerate(both, 1):
        env = gym.make("UnlearnableBellmanError-v0", process=process)
        analyses = [LinearAnalysis(env, gamma=gamma) for gamma in gammas]
        minima = np.array([exact.least_bellman_error() for exact in analyses])
        at_zero = [exact.bellman_error([0, 0]) for exact in analyses]
        table[f"process {process}, error at 0"] = at_zero
        for state, weights, style in zip("AB", minima.T, ["o-", "x--"], strict=True):
            table[f"process {process}, w{state}"] = weights
            axes.plot(gammas, weights, style, label=f"$w_{state}$")
        title = rf"Process {process}: $\overline{{\mathrm{{BE}}}}$ at w = 0 is {at_zero[0]:.2f}"
        axes.set(title=title, xlabel=r"$\gamma$")
    both[0].set_ylabel("Weights of least Bellman error")
    both[0].legend()
    return Drawing(plot, {"minima": table})


def _growth(gammas: Sequence[float], weights: Any, unit: str) -> Drawing:
    table = {unit: np.arange(len(weights[0]))}
    plot, axes = panels()
    for gamma, history in zip(gammas, weights, strict=True):
        table[f"gamma {gamma}"] = history[:, 0]
        axes.plot(history[:, 0], "o-", markersize=3, label=rf"$\gamma$ = {gamma}")
    axes.set(xlabel=f"{unit.capitalize()}s", ylabel="w", yscale="log")
    axes.legend(reverse=True)
    return Drawing(plot, {"weights": table})


def _limits(env_id: str, episodes: int, learning_rate: float, seed: int) -> Drawing:
    """What each method learns for A, B and C, beside its exact limit."""
    exact = LinearAnalysis(env_id)
    shared: Any = {"features": FeatureMatrix(exact.features), "seed": seed}
    methods = {
        "Semi-gradient TD": (TDPrediction(env_id, learning_rate, **shared), exact.td_fixed_point()),
        "Residual gradient": (
            ResidualGradient(env_id, learning_rate, **shared),
            exact.least_bellman_error(),
        ),
        "Naive residual gradient": (
            ResidualGradient(env_id, learning_rate, naive=True, **shared),
            exact.least_td_error(),
        ),
    }
    rows = []
    plot, axes = panels(size=(8.5, 4.5))
    for i, (name, (agent, limit)) in enumerate(methods.items()):
        learned, places = agent.learn(total_episodes=episodes).weights, np.arange(3) + (i - 1) / 4
        axes.bar(places, learned, 0.23, label=name)
        (marks,) = axes.plot(places, limit, "k_", markersize=30)
        rows.append([name, *learned, *limit, exact.td_error(limit), exact.bellman_error(limit)])
    axes.plot([], [], color=marks.get_color(), linewidth=1, label="Exact limit")
    axes.set(xticks=range(3), xticklabels=list("ABC"), xlabel="State", ylabel="Learned value")
    axes.set(yticks=np.linspace(0, 1, 5), ylim=(-0.03, 1.05))
    axes.legend()
    names = ["method", *"ABC", "A limit", "B limit", "C limit", "TD error", "Bellman error"]
    return Drawing(plot, {"values": dict(zip(names, zip(*rows, strict=True), strict=True))})
