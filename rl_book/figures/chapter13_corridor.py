"""Chapter 13: policy gradients in the short corridor."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import Reinforce, policy_value
from rl_agents.experiments import Make, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels, reference

CORRIDOR = "ShortCorridor-v0"
BEST_P_RIGHT = 2 - math.sqrt(2)
_START = (
    "The book does not give the first policy. Its curves start near -90, so we go right with "
    "probability 0.05 at first."
)


@figure("example-13.1", "The best policy in the short corridor is random")
def value_of_going_right(epsilon: float = 0.1) -> Drawing:
    chances = np.linspace(0.02, 0.98, 49)
    values = _start_values(chances)
    names = [r"$\epsilon$-greedy left", "Optimal", r"$\epsilon$-greedy right"]
    marked = [epsilon / 2, BEST_P_RIGHT, 1 - epsilon / 2]
    marks = {"p_right": marked, "value": _start_values(marked)}
    plot, axes = panels()
    axes.plot(chances, values, color="black")
    for name, p, value in zip(names, marked, marks["value"], strict=True):
        axes.plot(p, value, "o", label=f"{name}: {value:.1f} at {p:.2f}")
    axes.set(xlabel="Probability of going right", ylabel="Value of the start", ylim=(-100, -5))
    axes.legend(loc="lower center")
    return Drawing(plot, {"values": {"p_right": chances, "value": values}, "marks": marks})


@figure(
    "13.1",
    "REINFORCE in the short corridor",
    ours=["first_p_right", "cap"],
    quick={"runs": 10},
    differences=f"{_START} At the largest step size a few runs collapse to a fixed action, "
    "so that curve's level depends on where we cut episodes off.",
)
def reinforce(
    runs: int = 100,
    episodes: int = 1000,
    log2_rates: Sequence[int] = (-12, -13, -14),
    first_p_right: float = 0.05,
    cap: int = 1000,
) -> Drawing:
    methods = {f"learning_rate = {_power(k)}": {"learning_rate": 2.0**k} for k in log2_rates}
    return _curves(methods, runs, episodes, first_p_right, cap)


@figure(
    "13.2",
    "A baseline makes REINFORCE much faster",
    ours=["first_p_right", "cap"],
    quick={"runs": 10},
    differences=_START,
)
def baseline(
    runs: int = 100,
    episodes: int = 1000,
    log2_plain_rate: int = -13,
    log2_policy_rate: int = -9,
    log2_value_rate: int = -6,
    first_p_right: float = 0.05,
    cap: int = 1000,
) -> Drawing:
    rates = f"{_power(log2_policy_rate)} for θ and {_power(log2_value_rate)} for w"
    methods = {
        f"With a baseline, learning_rate = {rates}": {
            "learning_rate": 2.0**log2_policy_rate,
            "value_rate": 2.0**log2_value_rate,
            "baseline": True,
        },
        f"Without, learning_rate = {_power(log2_plain_rate)}": {
            "learning_rate": 2.0**log2_plain_rate
        },
    }
    return _curves(methods, runs, episodes, first_p_right, cap)


def _start_values(chances_of_right: Any) -> list[float]:
    env = gym.make(CORRIDOR)
    return [policy_value(env, np.array([[1 - p, p]]))[0] for p in chances_of_right]


def _power(exponent: int) -> str:
    return "2" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _curves(
    methods: Mapping[str, Any], runs: int, episodes: int, p_right: float, cap: int
) -> Drawing:
    preferences = np.log([1 - p_right, p_right])
    agents = {
        name: Make(Reinforce, initial_preferences=preferences, **options)
        for name, options in methods.items()
    }
    returns = run_study(
        Make(CORRIDOR, max_episode_steps=cap), agents, seeds=runs, episodes=episodes, keep_runs=True
    )
    plot, axes = panels()
    returns.plot(ax=axes, confidence=None, ylim=(-90, -5), ylabel="Total reward of the episode")
    (best,) = _start_values([BEST_P_RIGHT])
    reference(axes, best, f"Optimal: {best:.1f}")
    axes.legend(loc="lower right")
    return Drawing(plot, {"returns": returns})
