"""Chapter 9: prediction with features, on the 1000-state random walk."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete
from matplotlib.axes import Axes

from rl_agents import (
    Fourier,
    LinearAnalysis,
    MonteCarloPrediction,
    Polynomial,
    StateAggregation,
    TDPrediction,
    TileCoding,
)
from rl_agents.experiments import Make, RmsError, Vary, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

WALK = "RandomWalk1000-v0"
INNER = Discrete(1000, start=1)
STATES = np.arange(1, 1001)


@figure(
    "9.1",
    "Gradient Monte Carlo with state aggregation",
    ours=["seed"],
    quick={"episodes": 20_000, "learning_rate": 1e-4},
)
def gradient_monte_carlo(
    episodes: int = 100_000, learning_rate: float = 2e-5, groups: int = 10, seed: int = 0
) -> Drawing:
    env, features = gym.make(WALK), StateAggregation(INNER, groups)
    agent = MonteCarloPrediction(env, learning_rate, features=features, seed=seed)
    estimates = agent.learn(total_episodes=episodes).values
    exact = LinearAnalysis(env, features)
    plot, axes = panels()
    table = _staircase(axes, exact, estimates, exact.best_fit(), "Monte Carlo")
    table["distribution"] = exact.distribution[STATES]
    shares = axes.twinx()
    shares.fill_between(STATES, table["distribution"], color="grey", alpha=0.4)
    shares.set_ylim(bottom=0)
    shares.set_ylabel(r"State distribution $\mu$", color="dimgrey")
    shares.spines["right"].set_visible(True)
    return Drawing(plot, {"values": table})


@figure(
    "9.2",
    "Bootstrapping with state aggregation",
    ours=["td_episodes", "td_learning_rate", "seed", "learning_rates"],
    quick={
        "td_episodes": 20_000,
        "runs": 10,
        "n_steps": (1, 4, 64),
        "learning_rates": (0.05, 0.2, 0.4, 0.8),
    },
)
def bootstrapping(
    td_episodes: int = 100_000,
    td_learning_rate: float = 2e-4,
    td_groups: int = 10,
    seed: int = 0,
    runs: int = 100,
    episodes: int = 10,
    groups: int = 20,
    n_steps: Sequence[int] = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512),
    learning_rates: Sequence[float] = (
        *(0.001, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15),
        *(0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    ),
) -> Drawing:
    env, features = gym.make(WALK), StateAggregation(INNER, td_groups)
    agent = TDPrediction(env, td_learning_rate, features=features, seed=seed)
    estimates = agent.learn(total_episodes=td_episodes).values
    exact = LinearAnalysis(env, features)
    plot, (left, right) = panels(1, 2, (6.5, 4.5))
    table = _staircase(left, exact, estimates, exact.td_fixed_point(), "TD(0)")
    left.set_title(f"Semi-gradient TD(0), {td_groups} groups")

    shared = {"learning_rate": Vary(learning_rates), "features": StateAggregation(INNER, groups)}
    agents = {f"n = {n}": Make(TDPrediction, n_steps=n, **shared) for n in n_steps}
    errors = run_study(WALK, agents, seeds=runs, episodes=episodes, record=RmsError(), average=True)
    errors.plot_parameter(
        "learning_rate",
        ax=right,
        title=f"n-step semi-gradient TD, {groups} groups",
        xlabel=r"$\alpha$",
        ylabel=f"RMS error over the first {episodes} episodes",
        ylim=(0.25, 0.55),
    )
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return Drawing(plot, {"values": table, "errors": errors})


@figure(
    "9.5",
    "Fourier basis against polynomials",
    ours=["record_every"],
    quick={"runs": 2, "orders": (5,)},
)
def bases(
    runs: int = 30,
    episodes: int = 5000,
    orders: Sequence[int] = (5, 10, 20),
    polynomial_learning_rate: float = 1e-4,
    fourier_learning_rate: float = 5e-5,
    record_every: int = 20,
) -> Drawing:
    rates = {Polynomial: polynomial_learning_rate, Fourier: fourier_learning_rate}
    methods = {
        f"{basis.__name__}, order {order}": (basis(INNER, order), rate)
        for basis, rate in rates.items()
        for order in orders
    }
    return _error_curves(methods, runs, episodes, record_every)


@figure("9.10", "One tiling against many", ours=["record_every"], quick={"runs": 2})
def tilings(
    runs: int = 30,
    episodes: int = 5000,
    n_tilings: int = 50,
    n_tiles: int = 5,
    learning_rate: float = 1e-4,
    record_every: int = 20,
) -> Drawing:
    tiles = TileCoding(INNER, n_tilings, n_tiles)
    methods = {
        "One tiling": (StateAggregation(INNER, n_tiles), learning_rate),
        f"{n_tilings} offset tilings": (tiles, learning_rate / n_tilings),
    }
    return _error_curves(methods, runs, episodes, record_every)


def _staircase(
    axes: Axes, exact: LinearAnalysis, estimates: Any, limit_weights: Any, method: str
) -> dict[str, Any]:
    true, limit = exact.values[STATES], exact.features[STATES] @ limit_weights
    axes.plot(STATES, true, color="C3", label=r"True value $v_\pi$")
    axes.plot(STATES, estimates[STATES], color="C0", label=rf"{method} estimate $\hat v$")
    axes.plot(STATES, limit, ":", color="black", linewidth=1, label="Its exact limit")
    axes.set(xlabel="State", ylabel="Value", xlim=(1, 1000), ylim=(-1, 1))
    axes.legend(loc="upper left")
    return {"state": STATES, "true": true, "estimate": estimates[STATES], "limit": limit}


def _error_curves(
    methods: Mapping[str, tuple[Any, float]], runs: int, episodes: int, record_every: int
) -> Drawing:
    """Gradient Monte Carlo with each method's features and step size."""
    agents = {
        name: Make(MonteCarloPrediction, features=features, learning_rate=rate)
        for name, (features, rate) in methods.items()
    }
    errors = run_study(
        WALK,
        agents,
        seeds=runs,
        episodes=episodes,
        at=[*range(0, episodes, record_every), episodes],
        record=RmsError(weighting="visits"),
    )
    plot, axes = panels()
    errors.plot(ax=axes, ylim=(0, 0.42), ylabel=r"$\sqrt{\overline{\mathrm{VE}}}$")
    return Drawing(plot, {"errors": errors})
