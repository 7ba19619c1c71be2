"""Chapter 8: which updates to make from a given model, and where."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from rl_agents import QPlanning, SampleAverage, TDPrediction, policy_value
from rl_agents.experiments import SEED, Make, PolicyValue, Vary, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

Columns = dict[str, NDArray[Any]]
_UPDATES_PER_STEP = 100
_HORIZON = 80  # one episode in 4500 lasts longer, and this is cheaper than solving
_ORDERS = {"on-policy": "trajectory", "uniform": "cycle"}


@figure(
    "8.7",
    "Expected against sample updates",
    ours=["runs"],
    quick={"runs": 20, "branching": (2, 10, 100, 1000)},
    differences="The book draws only the formula. The dots are from simulated sample updates.",
)
def expected_and_sample_updates(
    branching: Sequence[int] = (2, 10, 100, 1000, 10_000), runs: int = 1000
) -> Drawing:
    """`runs` is for b = 2. Larger b has smaller errors and dearer runs, so it gets fewer."""
    cases = {f"b = {b}": (np.ones(b), math.ceil(runs * math.sqrt(2 / b))) for b in branching}
    return _sample_updates(cases)


@figure(
    "exercise-8.6",
    "Sample updates with skewed successors",
    ours=["branching", "skews", "runs"],
    quick={"runs": 20},
)
def skewed_successors(
    branching: int = 10, skews: Sequence[float] = (0, 1, 2, 4), runs: int = 500
) -> Drawing:
    """The i-th successor's probability is in proportion to 1 / i ** skew."""
    ranks = np.arange(1.0, branching + 1)
    names = {
        skew: rf"$p_i \propto 1 / i^{{{skew:g}}}$" if skew else "equally likely" for skew in skews
    }
    return _sample_updates({name: (ranks**-skew, runs) for skew, name in names.items()})


def _sample_updates(cases: dict[str, tuple[NDArray[Any], int]]) -> Drawing:
    """Each case has its successors' weights, and a number of runs."""
    plot, axes = panels()
    axes.plot([0, 1, 1, 2], [1, 1, 0, 0], color="grey", linewidth=2, label="expected update")
    tables = []
    for name, (weights, runs) in cases.items():
        b, shares = len(weights), weights / weights.sum()
        errors = run_study(
            Make("BranchingState-v0", branching=b, weights=weights, task_seed=SEED),
            _wrong_by_one,
            seeds=runs,
            episodes=2 * b,
            at=np.unique(np.linspace(0, 2 * b, 11).round()),
            record=partial(_squared_error, shares),
        )
        variance = 1 - shares @ shares  # (b - 1) / b if they are equal
        updates = np.arange(2 * b + 1)
        formula = np.append(1, np.sqrt(variance / updates[1:]))
        simulated = np.sqrt(errors.mean()[0])
        (line,) = axes.plot(updates / b, formula, label=name)
        axes.plot(errors.points / b, simulated, "o", color=line.get_color(), markersize=4)
        table = {"updates": errors.points, "formula": formula[errors.points]}
        tables.append({"case": np.full(len(simulated), name), **table, "simulated": simulated})
    axes.plot([], [], "o", color="black", markersize=4, label="simulated")
    axes.set_xticks([0, 1, 2], ["0", "1b", "2b"])
    axes.set(xlabel="Number of max Q(s', a') computations", ylabel="RMS error in value estimate")
    axes.legend(ncols=2)
    return Drawing(plot, {"errors": _joined(tables)})


def _squared_error(shares: NDArray[Any], agent: TDPrediction) -> float:
    return float(agent.values[0] - shares @ agent.values[1:-1]) ** 2


def _wrong_by_one(env: gym.Env[Any, Any], seed: int) -> TDPrediction:
    """Its successors' values are right, so each episode is one sample update of the first state."""
    values = policy_value(env, horizon=2)
    values[0] += 1
    return TDPrediction(env, learning_rate=SampleAverage(), initial_values=values, seed=seed)


@figure(
    "8.8",
    "Trajectory sampling",
    ours=["points"],
    quick={"tasks": 2, "points": 5},
    differences="Our values are about twice the printed ones, and the curves cross sooner. The "
    "task as the book describes it has these larger values, as exact solution confirms.",
)
def trajectory_sampling(
    tasks: int = 200,
    states: int = 1000,
    branching: Sequence[int] = (1, 3, 10),
    updates: int = 20_000,
    large_states: int = 10_000,
    large_branching: Sequence[int] = (1,),
    large_updates: int = 200_000,
    epsilon: float = 0.1,
    points: int = 12,
) -> Drawing:
    plot, (left, right) = panels(1, 2, (6.2, 4.5))
    small = _start_values(left, tasks, states, branching, updates, epsilon, points)
    large = _start_values(
        right, tasks, large_states, large_branching, large_updates, epsilon, points
    )
    return Drawing(plot, {"small": small, "large": large})


@figure(
    "exercise-8.8",
    "Trajectory sampling with more branches",
    ours=["tasks", "points"],
    quick={"tasks": 2, "points": 5},
)
def trajectory_sampling_with_branches(
    tasks: int = 40,
    states: int = 10_000,
    branching: Sequence[int] = (1, 3),
    updates: int = 200_000,
    epsilon: float = 0.1,
    points: int = 12,
) -> Drawing:
    plot, axes = panels()
    values = _start_values(axes, tasks, states, branching, updates, epsilon, points)
    return Drawing(plot, {"values": values})


def _start_values(
    axes: Axes,
    tasks: int,
    states: int,
    branching: Sequence[int],
    updates: int,
    epsilon: float,
    points: int,
) -> Columns:
    # These planners learn nothing from real steps, which only count off their updates.
    planners = {
        name: Make(QPlanning, order=order, epsilon=epsilon, planning_steps=_UPDATES_PER_STEP)
        for name, order in _ORDERS.items()
    }
    steps = math.ceil(updates / _UPDATES_PER_STEP)
    values = run_study(
        Make("RandomMDP-v0", n_states=states, branching=Vary(branching), task_seed=SEED),
        planners,
        seeds=tasks,
        steps=steps,
        at=np.unique((steps * np.linspace(0, 1, points) ** 2).round()),  # closer where steep
        record=PolicyValue(horizon=_HORIZON),
    )
    x, tables = values.points * _UPDATES_PER_STEP, []
    for i, b in enumerate(branching):
        curves = dict(zip(_ORDERS, values.select(branching=b).mean(), strict=True))
        for (name, curve), dashes in zip(curves.items(), ("-", "--"), strict=True):
            axes.plot(x, curve, dashes, color=f"C{i}", label=f"b = {b}, {name}")
        tables.append({"branching": np.full(len(x), b), "updates": x, **curves})
    axes.set(title=f"{states:,} states", xlabel="Computation time, in expected updates")
    axes.set(ylabel="Greedy policy's value at the start")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params("x", nbins=5)
    compact: dict[str, Any] = {"ncols": len(branching), "columnspacing": 1, "fontsize": 8.5}
    axes.legend(loc="center right", bbox_to_anchor=(1, 0.6), **compact)
    return _joined(tables)


def _joined(tables: list[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
