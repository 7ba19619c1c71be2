"""The set-up that chapters 10 and 12 share for mountain car."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym

from rl_agents import TileCoding
from rl_agents.experiments import Make, Results, Vary, run_study
from rl_book.figures.registry import Drawing
from rl_book.figures.style import panels

CAR = "BookMountainCar-v0"
TILINGS = 8
SCALED_RATE = rf"$\alpha$ $\times$ number of tilings ({TILINGS})"


def tiles(env_id: str = CAR) -> TileCoding:
    space: Any = gym.make(env_id).observation_space
    return TileCoding(space, n_tilings=TILINGS, n_tiles=8)


def driver(rule: type, rates: float | Sequence[float], epsilon: float, **options: Any) -> Make:
    """An agent on the book's tiles. Each rate is shared among the tilings, and labels it."""
    each = Vary({r: r / TILINGS for r in rates}) if isinstance(rates, Sequence) else rates / TILINGS
    return Make(rule, features=tiles(), learning_rate=each, epsilon=epsilon, **options)


def early_lengths(agents: Mapping[str, Make], runs: int, episodes: int, cap: int) -> Results:
    """The cap is for agents that diverge or get stuck, and so never reach the goal."""
    env = Make(CAR, max_episode_steps=cap)
    return run_study(env, agents, seeds=runs, episodes=episodes, record="length", average=True)


def rate_study(lengths: Results, ylim: tuple[float, float]) -> Drawing:
    plot, axes = panels(size=(8.5, 4.5))
    ylabel = f"Steps per episode, over the first {lengths.points[-1]}"
    lengths.plot_parameter("learning_rate", ax=axes, xlabel=SCALED_RATE, ylabel=ylabel, ylim=ylim)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return Drawing(plot, {"lengths": lengths})
