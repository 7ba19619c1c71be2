"""Chapter 2: multi-armed bandits."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents import UCB, Bandit, GradientBandit
from rl_agents.experiments import Info, Make, Results, Vary, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import INK, panels, percent, reference

TESTBED = "TenArmedBandit-v0"
DRIFTING = "NonstationaryBandit-v0"
OPTIMAL = Info("is_optimal")


def _powers_of_two(first: int, last: int) -> tuple[float, ...]:
    return tuple(2.0**power for power in range(first, last + 1))


@figure(
    "2.1",
    "One problem of the 10-armed testbed",
    ours=["pulls", "seed"],
    quick={"pulls": 500},
    differences="The arms are another random draw, and each shape is estimated from pulls.",
)
def reward_distributions(pulls: int = 5000, seed: int = 0) -> Drawing:
    env: Any = gym.make(TESTBED)
    env.reset(seed=seed)
    values = env.unwrapped.arm_values
    rewards = np.array([[env.step(arm)[1] for _ in range(pulls)] for arm in range(len(values))])
    arms = np.arange(1, len(values) + 1)
    plot, axes = panels()
    axes.violinplot(rewards.T, showextrema=False, widths=0.8, bw_method=0.3)
    axes.hlines(values, arms - 0.4, arms + 0.4, INK, label="True value $q_*(a)$")
    reference(axes, 0)
    axes.set(xlabel="Action", ylabel="Reward distribution", xticks=arms)
    axes.legend()
    table = {"action": arms, "true_value": values}
    return Drawing(plot, {"arms": table | {"mean": rewards.mean(1), "std": rewards.std(1)}})


@figure(
    "2.2",
    "Epsilon-greedy action-value methods",
    differences="With epsilon 0.01 the best arm ends at about 60% of pulls, a few points above the "
    "printed curve. A separate simulation agrees with ours.",
    quick={"runs": 200},
)
def epsilon_greedy(
    runs: int = 2000, steps: int = 1000, epsilons: Sequence[float] = (0, 0.01, 0.1)
) -> Drawing:
    agents = Make(Bandit, epsilon=Vary(epsilons))
    return _both_curves(
        run_study(TESTBED, agents, seeds=runs, steps=steps, record=["reward", OPTIMAL])
    )


@figure("2.3", "Optimistic initial values", quick={"runs": 200})
def optimism(
    runs: int = 2000,
    steps: int = 1000,
    learning_rate: float = 0.1,
    initial_value: float = 5,
    epsilon: float = 0.1,
) -> Drawing:
    agents = {
        f"Optimistic and greedy: Q₁ = {initial_value:g}, ε = 0": Make(
            Bandit, learning_rate=learning_rate, epsilon=0, initial_values=initial_value
        ),
        f"Realistic and ε-greedy: Q₁ = 0, ε = {epsilon:g}": Make(
            Bandit, learning_rate=learning_rate, epsilon=epsilon
        ),
    }
    curves = run_study(TESTBED, agents, seeds=runs, steps=steps, record=OPTIMAL)
    plot, axes = panels()
    _plot_optimal(curves, axes)
    return Drawing(plot, {"curves": curves})


@figure("2.4", "Upper-confidence-bound action selection", quick={"runs": 200})
def upper_confidence_bounds(
    runs: int = 2000, steps: int = 1000, c: float = 2, epsilon: float = 0.1
) -> Drawing:
    agents = {
        f"UCB, c = {c:g}": Make(Bandit, behaviour_policy=UCB(c)),
        f"ε-greedy, ε = {epsilon:g}": Make(Bandit, epsilon=epsilon),
    }
    curves = run_study(TESTBED, agents, seeds=runs, steps=steps)
    plot, axes = panels()
    curves.plot(ax=axes, ylabel="Average reward")
    return Drawing(plot, {"curves": curves})


@figure("2.5", "The gradient bandit, with and without a baseline", quick={"runs": 200})
def gradient_bandit(
    runs: int = 2000,
    steps: int = 1000,
    learning_rates: Sequence[float] = (0.1, 0.4),
    value_mean: float = 4,
) -> Drawing:
    agents = {
        name: Make(GradientBandit, baseline=baseline, learning_rate=Vary(learning_rates))
        for name, baseline in (("With baseline", True), ("Without baseline", False))
    }
    env = Make(TESTBED, value_mean=value_mean)
    curves = run_study(env, agents, seeds=runs, steps=steps, record=OPTIMAL)
    plot, axes = panels()
    _plot_optimal(curves, axes)
    return Drawing(plot, {"curves": curves})


@figure(
    "2.6",
    "A parameter study of the bandit methods",
    differences="At step sizes of 1 and 2 the gradient bandit earns about 0.05 less than printed. "
    "Its baseline leaves out the present reward, as the gradient needs; with that reward included, "
    "a simulation at step size 2 gives the printed level.",
    quick={"runs": 100},
)
def parameter_study(
    runs: int = 2000,
    steps: int = 1000,
    epsilons: Sequence[float] = _powers_of_two(-7, -2),
    learning_rates: Sequence[float] = _powers_of_two(-5, 2),
    cs: Sequence[float] = _powers_of_two(-4, 2),
    initial_values: Sequence[float] = _powers_of_two(-2, 2),
    constant_rate: float = 0.1,
) -> Drawing:
    agents = _methods(epsilons, learning_rates, cs, initial_values, constant_rate)
    rewards = run_study(TESTBED, agents, seeds=runs, steps=steps, average=True)
    return _parameter_curves(rewards, f"Average reward over the first {steps:,} steps")


@figure("exercise-2.5", "Sample averages on a drifting testbed", ours=["runs"], quick={"runs": 40})
def drifting_testbed(
    runs: int = 2000, steps: int = 10_000, epsilon: float = 0.1, learning_rate: float = 0.1
) -> Drawing:
    agents = {
        "Sample averages": Make(Bandit, epsilon=epsilon),
        f"Constant step size, learning_rate = {learning_rate:g}": Make(
            Bandit, epsilon=epsilon, learning_rate=learning_rate
        ),
    }
    at = np.unique(np.linspace(0, steps, 501).round())[1:]
    return _both_curves(
        run_study(DRIFTING, agents, seeds=runs, steps=steps, at=at, record=["reward", OPTIMAL])
    )


@figure(
    "exercise-2.11",
    "A parameter study on the drifting testbed",
    ours=["runs", "epsilons", "learning_rates", "cs", "initial_values"],
    quick={"runs": 4, "steps": 20_000},
)
def drifting_parameter_study(
    runs: int = 30,
    steps: int = 200_000,
    epsilons: Sequence[float] = _powers_of_two(-9, -2),
    learning_rates: Sequence[float] = _powers_of_two(-9, 1)[::2],
    cs: Sequence[float] = _powers_of_two(-2, 8)[::2],
    initial_values: Sequence[float] = _powers_of_two(-2, 4)[::2],
    constant_rate: float = 0.1,
) -> Drawing:
    agents = _methods(epsilons, learning_rates, cs, initial_values, constant_rate)
    agents["Constant-step ε-greedy"] = Make(
        Bandit, epsilon=Vary(epsilons), learning_rate=constant_rate
    )
    rewards = run_study(DRIFTING, agents, seeds=runs, steps=steps, average=(steps // 2 + 1, steps))
    label = f"Average reward over the last {steps - steps // 2:,} steps"
    # Every setting meets the same drifts, so intervals would overstate the doubt about their order.
    return _parameter_curves(rewards, label, confidence=None)


def _methods(
    epsilons: Sequence[float],
    learning_rates: Sequence[float],
    cs: Sequence[float],
    initial_values: Sequence[float],
    constant_rate: float,
) -> dict[str, Make]:
    return {
        "ε-greedy": Make(Bandit, epsilon=Vary(epsilons)),
        "Gradient bandit": Make(GradientBandit, learning_rate=Vary(learning_rates)),
        "UCB": Make(Bandit, behaviour_policy=Make(UCB, c=Vary(cs))),
        "Optimistic greedy": Make(
            Bandit, epsilon=0, learning_rate=constant_rate, initial_values=Vary(initial_values)
        ),
    }


def _parameter_curves(rewards: Results, ylabel: str, confidence: float | None = 0.95) -> Drawing:
    plot, axes = panels(size=(8.5, 4.8))
    parameters = ["initial_values", "c", "epsilon", "learning_rate"]
    rewards.plot_parameter(parameters, ax=axes, confidence=confidence, ylabel=ylabel)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(lambda x, _: str(Fraction(x)))
    axes.set_xlabel("The method's parameter")
    return Drawing(plot, {"rewards": rewards})


def _both_curves(curves: Results) -> Drawing:
    plot, (left, right) = panels(1, 2, (6, 4.2))
    curves.plot("reward", ax=left, ylabel="Average reward")
    _plot_optimal(curves, right)
    return Drawing(plot, {"curves": curves})


def _plot_optimal(curves: Results, axes: Axes) -> None:
    curves.plot("is_optimal", ax=axes, ylabel="Optimal action", ylim=(0, 1))
    percent(axes)
