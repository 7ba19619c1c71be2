"""Chapter 5: Monte Carlo methods."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from rl_agents import MonteCarloControl, MonteCarloPrediction, policy_value, solve
from rl_agents.experiments import Make, RmsError, run_study
from rl_book.figures.registry import Drawing, columns, figure
from rl_book.figures.style import INK, panels, reference, surface

SUMS, CARDS = np.arange(12, 22), np.arange(1, 11)
ACES = {"Usable ace": 1, "No usable ace": 0}
HANDS = {"xlabel": "Dealer showing", "ylabel": "Player sum"}
STICK, HIT = range(2)


@figure(
    "5.1",
    "Monte Carlo evaluation of sticking on 20 or 21",
    ours=["seed"],
    differences="A natural is a state of its own here, so the values at 21 with a usable ace are "
    "those of a 21 that was drawn to. We add the exact values.",
)
def blackjack_prediction(episodes: Sequence[int] = (10_000, 500_000), seed: int = 0) -> Drawing:
    env: Any = gym.make("BookBlackjack-v0")
    policy, agent = env.unwrapped.target_policy, MonteCarloPrediction
    study = run_study(
        env, agent, seeds=[seed], episodes=max(episodes), at=episodes, record="values"
    )
    shown = {f"After {n:,} episodes": v for n, v in zip(study.points, study.mean()[0], strict=True)}
    shown["Exact"] = policy_value(env, policy)
    plot, axes = panels(2, len(shown), (4, 3.4))
    for row, (ace, usable) in zip(axes, ACES.items(), strict=True):
        for ax, (title, values) in zip(row, shown.items(), strict=True):
            _draw_values(ax, _by_hand(values)[..., usable], f"{title}, {ace.lower()}")
    names = [*(f"after_{n}" for n in study.points), "exact"]
    return Drawing(plot, {"values": _hands(env, dict(zip(names, shown.values(), strict=True)))})


@figure(
    "5.2",
    "Blackjack by Monte Carlo with exploring starts",
    ours=["episodes", "seed"],
    quick={"episodes": 500_000},
    differences="In a few hands the two actions are nearly tied, so a run may end with the other "
    "one. The black line is the exact optimum, which is the printed policy.",
)
def blackjack_control(episodes: int = 20_000_000, seed: int = 0) -> Drawing:
    env: Any = gym.make("BookBlackjack-v0")
    lead = 1e-9 * env.unwrapped.target_policy  # so that the first policy sticks on 20 or 21
    agent = MonteCarloControl(env, exploring_starts=True, initial_values=lead, seed=seed)
    q_values = agent.learn(total_episodes=episodes, log_episodes=False).q_values
    values, policy, best = q_values.max(axis=1), q_values.argmax(axis=1), solve(env)
    plot, axes = panels(2, 2, (4.6, 3.6))
    for (left, right), (ace, usable) in zip(axes, ACES.items(), strict=True):
        _draw_policy(left, _by_hand(policy)[..., usable], _by_hand(best.policy)[..., usable])
        left.set_title(f"Policy, {ace.lower()}")
        _draw_values(right, _by_hand(values)[..., usable], f"Values, {ace.lower()}")
    learned = {"hits": policy, "value": values}
    exact = {"optimal_hits": best.policy, "optimal_value": best.values}
    return Drawing(plot, {"policy": _hands(env, learned | exact)})


@figure(
    "5.3",
    "Ordinary and weighted importance sampling",
    differences="Errors are measured from the exact value, -0.277204. The book's -0.27726 is a "
    "mean of sampled games.",
)
def importance_sampling(runs: int = 100, episodes: int = 10_000) -> Drawing:
    agents = {
        f"{kind.capitalize()} importance sampling": _off_policy("BookBlackjackFixedStart-v0", kind)
        for kind in ("ordinary", "weighted")
    }
    errors = run_study(
        "BookBlackjackFixedStart-v0",
        agents,
        seeds=runs,
        episodes=episodes,
        at=_log_points(episodes),
        record=RmsError(weighting="start", squared=True),
    )
    plot, axes = panels()
    labels: Any = {
        "xlabel": "Episodes (log scale)",
        "ylabel": f"Mean squared error over {runs:,} runs",
    }
    errors.plot(ax=axes, confidence=None, xscale="log", ylim=(-0.1, 5), **labels)
    return Drawing(plot, {"errors": errors})


@figure("5.4", "Importance sampling with infinite variance", quick={"episodes": 200_000})
def infinite_variance(
    runs: int = 10, episodes: int = 100_000_000, importance_sampling: str = "ordinary"
) -> Drawing:
    study = run_study(
        "InfiniteVariance-v0",
        _off_policy("InfiniteVariance-v0", importance_sampling),
        seeds=runs,
        episodes=episodes,
        at=_log_points(episodes),
        record="weights",
        keep_runs=True,
    )
    estimates = study.runs()[0].reshape(runs, len(study.points), -1)[..., 0]
    plot, axes = panels()
    axes.plot(study.points, estimates.T, linewidth=1.1)
    reference(axes, 1, "The true value")
    label = f"Estimate by {importance_sampling} importance sampling"
    axes.set(xscale="log", xlabel="Episodes (log scale)", ylabel=label, ylim=(0, 3))
    axes.legend(loc="upper right")
    parts = [
        {"run": run, "episodes": study.points, "estimate": curve}
        for run, curve in enumerate(estimates)
    ]
    return Drawing(plot, {"estimates": columns(parts)})


def _off_policy(env_id: str, importance_sampling: str) -> Make:
    problem: Any = gym.make(env_id).unwrapped
    return Make(
        MonteCarloPrediction,
        target_policy=problem.target_policy,
        behaviour_policy=problem.behaviour_policy,
        importance_sampling=importance_sampling,
    )


def _log_points(last: int) -> Any:
    return np.unique(np.geomspace(1, last, 1000).round())


def _by_hand(per_state: Any) -> Any:
    """As (sum, dealer's card, usable ace)."""
    return per_state[:200].reshape(len(SUMS), len(CARDS), 2)


def _hands(env: Any, per_state: dict[str, Any]) -> dict[str, Any]:
    sums, cards, aces = zip(*env.unwrapped.states[:200], strict=True)
    table = {"sum": sums, "dealer": cards, "usable_ace": aces} | per_state
    return {name: np.array(column[:200]) for name, column in table.items()}


def _draw_values(axes: Axes, values: Any, title: str) -> None:
    hill = surface(axes, CARDS, SUMS, values, vmin=-1, vmax=1)
    hill.set(title=title, zlim=(-1, 1), zticks=[-1, 0, 1], yticks=SUMS[::3], **HANDS)
    hill.set_xticks(CARDS[::3], ["A", *CARDS[3::3]])


def _draw_policy(axes: Axes, learned: Any, optimal: Any) -> None:
    across, up = np.arange(0.5, 11), np.arange(11.5, 22)
    colours = ListedColormap(["#b2d4c3", "#f6dfb4"])
    axes.pcolormesh(across, up, learned, cmap=colours, vmin=STICK, vmax=HIT)
    axes.stairs(up[0] + (optimal == HIT).sum(axis=0), across, baseline=None, color=INK, linewidth=2)
    axes.text(5.5, 20, "Stick", ha="center", va="center", size=14)
    axes.text(8.5, 14, "Hit", ha="center", va="center", size=14)
    axes.set(yticks=SUMS, **HANDS)
    axes.set_xticks(CARDS, ["A", *map(str, CARDS[1:])])
