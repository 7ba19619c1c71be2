"""Chapter 6: TD prediction against Monte Carlo."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents import BatchTD, MonteCarloPrediction, TDPrediction, policy_value
from rl_agents.experiments import Make, Results, RmsError, Vary, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

WALK = "RandomWalk5-v0"
ERROR = "RMS error, averaged over states"
WIDE_RATES = (0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5)


@figure("6.1", "Driving home")
def driving_home(learning_rate: float = 1.0) -> Drawing:
    env = gym.make("DrivingHome-v0")
    drive: Any = env.unwrapped
    to_go = policy_value(env)
    elapsed, situations = to_go[0] - to_go, [*list(drive.states)[:-1], "arrive home"]
    before = elapsed + drive.predictions
    table = {"situation": situations, "predicted_total": before}
    plot, both = panels(1, 2, (6, 4.5), sharey=True)
    methods = {"Monte Carlo": MonteCarloPrediction, "TD": TDPrediction}
    for axes, (name, method) in zip(both, methods.items(), strict=True):
        agent = method(env, learning_rate=learning_rate, initial_values=drive.predictions)
        table[name] = after = elapsed + agent.learn(total_episodes=1).values
        axes.plot([name.replace(" ", "\n") for name in situations], before, "o-", color="black")
        axes.axhline(to_go[0], color="grey", linestyle="--", label="actual outcome")
        for x in np.flatnonzero(after != before):
            arrow = {"arrowstyle": "-|>", "color": "C3", "linewidth": 2, "shrinkB": 0}
            axes.annotate("", (x, after[x]), (x, before[x]), arrowprops=arrow)
        axes.set(title=f"Changes that {name} recommends", xlabel="Situation", ylim=(28, 45))
    both[0].set_ylabel("Predicted total travel time")
    both[0].legend(loc="lower right")
    return Drawing(plot, {"predictions": table})


@figure("example-6.2", "Random walk", ours=["seed"])
def random_walk(
    runs: int = 100,
    episodes: int = 100,
    td_rates: Sequence[float] = (0.05, 0.1, 0.15),
    mc_rates: Sequence[float] = (0.01, 0.02, 0.03, 0.04),
    snapshots: Sequence[int] = (0, 1, 10, 100),
    snapshot_rate: float = 0.1,
    seed: int = 0,
) -> Drawing:
    learner = Make(TDPrediction, learning_rate=snapshot_rate, initial_values=0.5)
    one_run = run_study(
        WALK, learner, seeds=[seed], episodes=max(snapshots), at=snapshots, record="values"
    )
    estimates = {
        f"after {n} episode{'s' * (n != 1)}": values[1:-1]
        for n, values in zip(one_run.points.tolist(), one_run.mean()[0], strict=True)
    }
    states, truth = list("ABCDE"), policy_value(WALK)[1:-1]
    errors = _errors(_td_and_mc(td_rates, mc_rates), runs, episodes)

    plot, (left, right) = panels(1, 2, (6.2, 4.5))
    for label, values in estimates.items():
        left.plot(states, values, "o-", label=label)
    left.plot(states, truth, "o--", color="black", label="true values")
    left.set(title="One run of TD(0)", xlabel="State", ylabel="Estimated value", ylim=(0, 1))
    left.legend()
    for name, colour in (("MC", "C3"), ("TD", "C0")):
        _draw_shades(right, errors.select(agent=name), colour)
    right.set(title="TD against Monte Carlo", xlabel="Episodes", ylabel=ERROR, ylim=(0, 0.25))
    right.legend(ncols=2)
    return Drawing(
        plot, {"estimates": {"state": states, "true": truth, **estimates}, "errors": errors}
    )


@figure("6.2", "Batch training on the random walk", quick={"runs": 5})
def batch_training(runs: int = 100, episodes: int = 100) -> Drawing:
    agents = {
        "TD": Make(BatchTD, initial_values=0.5),
        "MC": Make(MonteCarloPrediction, visits="every", initial_values=0.5),
    }
    errors = run_study(WALK, agents, seeds=runs, episodes=episodes, record=RmsError())
    plot, axes = panels()
    errors.plot(ax=axes, ylabel=ERROR, ylim=(0, 0.25))
    return Drawing(plot, {"errors": errors})


@figure(
    "exercise-6.4",
    "A wider range of step sizes",
    ours=["runs", "learning_rates"],
    quick={"runs": 100},
)
def wider_step_sizes(
    runs: int = 1000, episodes: int = 100, learning_rates: Sequence[float] = WIDE_RATES
) -> Drawing:
    agents = _td_and_mc(learning_rates, learning_rates)
    last = _errors(agents, runs, episodes)
    mean = run_study(WALK, agents, seeds=runs, episodes=episodes, record=RmsError(), average=True)
    plot, both = panels(1, 2, (6, 4.5), sharey=True)
    titles = f"After {episodes} episodes", f"Mean over the first {episodes} episodes"
    for axes, errors, title in zip(both, (last, mean), titles, strict=True):
        errors.plot_parameter(
            "learning_rate", ax=axes, title=title, xscale="log", xlabel=r"$\alpha$", ylabel=ERROR
        )
    both[0].set_ylim(bottom=0)
    return Drawing(plot, {"errors": last, "mean-errors": mean})


@figure(
    "exercise-6.5",
    "TD's error from other initial values",
    ours=["runs", "episodes", "initial_values"],
    quick={"runs": 100},
)
def initial_estimates(
    runs: int = 1000,
    episodes: int = 200,
    learning_rates: Sequence[float] = (0.05, 0.1, 0.15),
    initial_values: Sequence[float] = (0.0, 0.5, 1.0),
) -> Drawing:
    agents = Make(
        TDPrediction, initial_values=Vary(initial_values), learning_rate=Vary(learning_rates)
    )
    errors = _errors(agents, runs, episodes)
    plot, (row,) = panels(1, len(initial_values), (4.3, 4.3), sharey=True, squeeze=False)
    for axes, value in zip(row, initial_values, strict=True):
        curves = errors.select(initial_values=value).mean()
        for rate, curve in zip(learning_rates, curves, strict=True):
            axes.plot(errors.points, curve, label=rf"$\alpha$ = {rate:g}")
        axes.set(title=f"Initial values {value:g}", xlabel="Episodes", ylim=(0, 0.25))
    row[0].set_ylabel(ERROR)
    row[-1].legend()
    return Drawing(plot, {"errors": errors})


def _td_and_mc(td_rates: Sequence[float], mc_rates: Sequence[float]) -> dict[str, Make]:
    return {
        "TD": Make(TDPrediction, learning_rate=Vary(td_rates), initial_values=0.5),
        "MC": Make(MonteCarloPrediction, learning_rate=Vary(mc_rates), initial_values=0.5),
    }


def _errors(agents: Any, runs: int, episodes: int) -> Results:
    points = range(episodes + 1)
    return run_study(WALK, agents, seeds=runs, episodes=episodes, at=points, record=RmsError())


def _draw_shades(axes: Axes, errors: Results, colour: str) -> None:
    """One colour for a method, darker for each larger step size."""
    shades = np.linspace(1, 0.35, len(errors))[::-1]
    for labels, curve, shade in zip(errors.settings, errors.mean(), shades, strict=True):
        label = rf"{labels['agent']}, $\alpha$ = {labels['learning_rate']:g}"
        axes.plot(errors.points, curve, color=colour, alpha=shade, label=label)
