"""Chapter 12: control with eligibility traces."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_agents import SarsaLambda, TDLambda, TrueOnlineSarsaLambda
from rl_agents.experiments import Make, RmsError, Vary, run_study
from rl_book.figures.mountain_car import (
    CAR,
    SCALED_RATE,
    TILINGS,
    driver,
    early_lengths,
    rate_study,
    tiles,
)
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels


@figure(
    "12.10",
    "Sarsa(λ) with replacing traces on mountain car",
    ours=["scaled_rates", "epsilon", "cap", "trace_cutoff"],
    quick={"runs": 4, "trace_decays": (0, 0.92), "scaled_rates": (0.6, 1.0, 1.4)},
)
def replacing_traces(
    runs: int = 100,
    episodes: int = 50,
    trace_decays: Sequence[float] = (0, 0.68, 0.84, 0.92, 0.96, 0.98, 0.99),
    scaled_rates: Sequence[float] = (0.2, 0.4, 0.6, 0.9, 1.2, 1.5, 1.7),
    epsilon: float = 0.0,
    cap: int = 5000,
    trace_cutoff: float = 1e-3,
) -> Drawing:
    shared = {"trace": "replacing", "trace_cutoff": trace_cutoff}
    agents = {
        f"λ = {decay}": driver(SarsaLambda, scaled_rates, epsilon, trace_decay=decay, **shared)
        for decay in trace_decays
    }
    return rate_study(early_lengths(agents, runs, episodes, cap), (160, 300))


@figure(
    "12.11",
    "Kinds of trace on mountain car",
    ours=["trace_decay", "scaled_rates", "accumulating_rates", "epsilon", "cap", "trace_cutoff"],
    quick={"runs": 4, "scaled_rates": (0.4, 1.2), "accumulating_rates": (0.2, 0.3)},
    differences="True online Sarsa(λ) leads clearly at small step sizes, but only narrowly when "
    "each method has its best one, and at the largest most of its runs diverge.",
)
def kinds_of_trace(
    runs: int = 100,
    episodes: int = 20,
    trace_decay: float = 0.9,
    scaled_rates: Sequence[float] = (0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0),
    accumulating_rates: Sequence[float] = (0.2, 0.3, 0.4, 0.5, 0.6),
    epsilon: float = 0.0,
    cap: int = 5000,
    trace_cutoff: float = 1e-3,
) -> Drawing:
    shared: Any = {"epsilon": epsilon, "trace_decay": trace_decay, "trace_cutoff": trace_cutoff}
    agents = {
        "True online": driver(TrueOnlineSarsaLambda, scaled_rates, **shared),
        "Replacing": driver(SarsaLambda, scaled_rates, trace="replacing", **shared),
        "Replacing, with clearing": driver(SarsaLambda, scaled_rates, trace="clearing", **shared),
        "Accumulating": driver(SarsaLambda, accumulating_rates, **shared),
    }
    env = Make(CAR, max_episode_steps=cap)
    returns = run_study(env, agents, seeds=runs, episodes=episodes, average=True)
    plot, axes = panels()
    ylabel = f"Reward per episode, over the first {episodes}"
    returns.plot_parameter(
        "learning_rate", ax=axes, xlabel=SCALED_RATE, ylabel=ylabel, ylim=(-550, -150)
    )
    return Drawing(plot, {"returns": returns})


@figure(
    "12.14",
    "The effect of λ on four tasks",
    ours=[
        *("runs", "trace_decays", "learning_rates", "car_episodes", "walk_episodes"),
        *("puddle_episodes", "pole_steps", "epsilon", "cap", "trace_cutoff"),
    ],
    quick={"runs": 2, "trace_decays": (0, 0.8, 1), "learning_rates": (0.2,), "pole_steps": 10_000},
    differences="The printed data come from older studies whose settings the book does not give. "
    "All of ours are our own, with the best step size for each λ, so only the shapes compare.",
)
def four_tasks(
    runs: int = 20,
    trace_decays: Sequence[float] = (0, 0.4, 0.6, 0.8, 0.9, 0.95, 1),
    learning_rates: Sequence[float] = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8),
    car_episodes: int = 20,
    walk_episodes: int = 10,
    puddle_episodes: int = 40,
    pole_steps: int = 100_000,
    epsilon: float = 0.1,
    cap: int = 1000,
    trace_cutoff: float = 1e-3,
) -> Drawing:
    def study(env: Make, rule: type, traces: list[str], options: Any, **plan: Any) -> Any:
        """Each trace's means, as (lambdas, step sizes)."""
        share = TILINGS if "features" in options else 1
        agents = Make(
            rule,
            trace=Vary(traces),
            trace_decay=Vary(trace_decays),
            learning_rate=Vary([rate / share for rate in learning_rates]),
            trace_cutoff=trace_cutoff,
            **options,
        )
        means = run_study(env, agents, seeds=runs, average=True, **plan).mean()
        return means.reshape(len(traces), len(trace_decays), -1)

    both = ["accumulating", "replacing"]
    car, puddles = (Make(name, max_episode_steps=cap) for name in (CAR, "PuddleWorld-v0"))
    pole = Make("PoleBalancing-v0", task="continuing", boxes=True)
    on_car = {"features": tiles(), "epsilon": 0.0}
    in_puddles = {"features": tiles("PuddleWorld-v0"), "epsilon": epsilon}
    walk = Make("RandomWalk19-v0")
    steps = -study(car, SarsaLambda, both, on_car, episodes=car_episodes)
    errors = study(walk, TDLambda, both, {}, episodes=walk_episodes, record=RmsError())
    costs = -study(puddles, SarsaLambda, both[1:], in_puddles, episodes=puddle_episodes)
    failures = -1e5 * study(pole, SarsaLambda, both[:1], {"epsilon": 0.0}, steps=pole_steps)
    tasks = [
        ("Mountain car", "Steps per episode", both, steps),
        ("Random walk", "RMS error", both, errors),
        ("Puddle world", "Cost per episode", both[1:], costs),
        ("Cart and pole", "Failures per 100,000 steps", both[:1], failures),
    ]

    table: dict[str, Any] = {"lambda": trace_decays}
    plot, grid = panels(2, 2, (5.2, 3.3))
    for axes, (task, measure, traces, means) in zip(grid.flat, tasks, strict=True):
        for trace, by_rate in zip(traces, np.where(np.isnan(means), np.inf, means), strict=True):
            best = table[f"{task}, {trace}"] = by_rate.min(axis=1)
            table[f"{task}, {trace}, best rate"] = np.take(learning_rates, by_rate.argmin(axis=1))
            axes.plot(trace_decays, best, f"C{both.index(trace)}o-", label=trace.capitalize())
        axes.set(title=task, xlabel="λ", ylabel=measure)
        axes.legend()
    return Drawing(plot, {"best": table})
