"""Chapter 10: control with features, and the average reward."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.colors import ListedColormap

from rl_agents import Sarsa, policy_average_reward, solve_average_reward
from rl_agents.experiments import Make, run_study
from rl_book.figures.mountain_car import CAR, TILINGS, driver, early_lengths, rate_study, tiles
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

_TRAP = (
    "We cut episodes off at 10,000 steps. With no exploration, a rare run would otherwise rock "
    "for ever within a few tiles at the foot of the hills. Such a run shows as a spike."
)


@figure(
    "10.1",
    "The cost-to-go that Sarsa learns on mountain car",
    ours=["scaled_rate", "cap", "resolution", "seed"],
    quick={"episodes": (104,), "resolution": 20},
    differences="We run one-step Sarsa, as the text says. A footnote tells that the printed "
    "surfaces came from Sarsa(λ), so the heights differ.",
)
def cost_to_go(
    first_steps: int = 428,
    episodes: Sequence[int] = (12, 104, 1000, 9000),
    scaled_rate: float = 0.3,
    epsilon: float = 0.0,
    cap: int = 10_000,
    resolution: int = 50,
    seed: int = 0,
) -> Drawing:
    env = gym.make(CAR, max_episode_steps=cap)
    agent = Sarsa(env, scaled_rate / TILINGS, epsilon, features=tiles(), seed=seed)
    space: Any = agent.observation_space
    position, velocity = np.meshgrid(*np.linspace(space.low, space.high, resolution).T)
    points = np.column_stack([position.ravel(), velocity.ravel()])
    costs = {f"Step {first_steps}": -agent.learn(first_steps).action_values(points).max(axis=1)}
    for episode in sorted(episodes):
        agent.learn(total_episodes=episode - len(agent.episode_lengths))
        costs[f"Episode {episode}"] = -agent.action_values(points).max(axis=1)

    plot, grid = panels(-(-len(costs) // 3), 3, (4.2, 3.5), subplot_kw={"projection": "3d"})
    for axes in grid.flat[len(costs) :]:
        axes.remove()
    for axes, (name, cost) in zip(grid.flat, costs.items(), strict=False):
        axes.plot_surface(position, velocity, cost.reshape(position.shape), cmap="viridis")
        axes.set(title=name, xlabel="Position", ylabel="Velocity", zlabel="Cost-to-go")
        axes.set(xticks=[-1.2, 0.5], yticks=[-0.07, 0.07], zticks=[0, round(cost.max())])
        axes.view_init(45, -60)
        axes.set_box_aspect((4, 4, 2.5), zoom=0.88)
    return Drawing(plot, {"costs": {"position": points[:, 0], "velocity": points[:, 1], **costs}})


@figure(
    "10.2",
    "Semi-gradient Sarsa on mountain car",
    ours=["epsilon", "cap"],
    quick={"runs": 4},
    differences=_TRAP,
)
def learning_curves(
    runs: int = 100,
    episodes: int = 500,
    scaled_rates: Sequence[float] = (0.1, 0.2, 0.5),
    epsilon: float = 0.0,
    cap: int = 10_000,
) -> Drawing:
    agents = {f"learning_rate = {r}/{TILINGS}": driver(Sarsa, r, epsilon) for r in scaled_rates}
    return _curves(agents, runs, episodes, cap)


@figure(
    "10.3",
    "One-step against n-step Sarsa",
    ours=["epsilon", "cap"],
    quick={"runs": 5},
    differences=_TRAP,
)
def one_against_many_steps(
    runs: int = 100,
    episodes: int = 500,
    n_steps: Sequence[int] = (1, 8),
    scaled_rates: Sequence[float] = (0.5, 0.3),
    epsilon: float = 0.0,
    cap: int = 10_000,
) -> Drawing:
    agents = {
        f"n = {n}, learning_rate = {r}/{TILINGS}": driver(Sarsa, r, epsilon, n_steps=n)
        for n, r in zip(n_steps, scaled_rates, strict=True)
    }
    return _curves(agents, runs, episodes, cap)


@figure(
    "10.4",
    "Step size and n on mountain car",
    ours=["scaled_rates", "epsilon", "cap"],
    quick={"runs": 6, "n_steps": (1, 4, 16), "scaled_rates": ((0.4, 1.4), (0.4, 0.8), (0.3, 0.8))},
)
def step_size_and_n(
    runs: int = 100,
    episodes: int = 50,
    n_steps: Sequence[int] = (1, 2, 4, 8, 16),
    scaled_rates: Sequence[Sequence[float]] = (
        (0.4, 0.5, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.75),
        (0.3, 0.4, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5, 1.7),
        (0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0, 1.2, 1.4),
        (0.15, 0.2, 0.3, 0.45, 0.57, 0.7, 0.85, 1.0),
        (0.1, 0.15, 0.23, 0.33, 0.45, 0.57, 0.7),
    ),
    epsilon: float = 0.0,
    cap: int = 5000,
) -> Drawing:
    agents = {
        f"n = {n}": driver(Sarsa, rates, epsilon, n_steps=n)
        for n, rates in zip(n_steps, scaled_rates, strict=True)
    }
    return rate_study(early_lengths(agents, runs, episodes, cap), (210, 300))


@figure(
    "10.5",
    "Differential Sarsa on the access-control queue",
    ours=["seed"],
    differences="The book's average reward of 2.31 is one snapshot of an estimate that wanders "
    "around 2.6, so we also give the exact rate of the learned policy. States with many free "
    "servers are seldom seen, and differ from run to run.",
)
def access_control(
    steps: int = 2_000_000,
    learning_rate: float = 0.01,
    average_reward_rate: float = 0.01,
    epsilon: float = 0.1,
    seed: int = 0,
) -> Drawing:
    env = gym.make("AccessControl-v0")
    agent = Sarsa(env, learning_rate, epsilon, average_reward_rate=average_reward_rate, seed=seed)
    agent.learn(steps)
    queue: Any = env.unwrapped
    free, priority = np.array(list(queue.states)).T
    states, priorities = np.arange(len(free)), np.unique(priority)
    accepts = agent.predict(states, deterministic=True)[0] * (free > 0)
    values = agent.q_values[states, accepts]
    rates = {
        "estimate": agent.average_reward,
        "learned policy": policy_average_reward(env, accepts).gain,
        "optimal policy": solve_average_reward(env).gain,
    }

    plot, (top, bottom) = panels(2, 1, (7.5, 3.2), sharex=True, height_ratios=(1, 2.4))
    choices = accepts.reshape(-1, len(priorities)).T
    top.imshow(choices, ListedColormap(["mistyrose", "lightgreen"]), aspect="auto", vmin=0, vmax=1)
    for (row, column), choice in np.ndenumerate(choices):
        top.text(column, row, ["reject", "accept"][choice], ha="center", va="center", size=8)
    top.set(yticks=range(len(priorities)), yticklabels=priorities, ylabel="Priority")
    top.set_title("Reward rate: " + ", ".join(f"{name} {r:.2f}" for name, r in rates.items()))
    for each in priorities[::-1]:
        bottom.plot(values[priority == each], "o-", markersize=3, label=f"Priority {each}")
    bottom.axhline(0, color="silver", linewidth=1, zorder=0)
    bottom.set(xlabel="Free servers", ylabel="Differential value of the best action")
    bottom.set_xticks(np.unique(free))
    bottom.legend()
    table = {"free": free, "priority": priority, "accept": accepts, "value": values}
    return Drawing(plot, {"policy": table, "rates": {name: [r] for name, r in rates.items()}})


def _curves(agents: Mapping[str, Make], runs: int, episodes: int, cap: int) -> Drawing:
    env = Make(CAR, max_episode_steps=cap)
    lengths = run_study(env, agents, seeds=runs, episodes=episodes, record="length")
    plot, axes = panels()
    lengths.plot(ax=axes, yscale="log", ylim=(100, 1000), ylabel="Steps per episode")
    ticks = [100, 200, 400, 1000]
    axes.set_yticks(ticks, map(str, ticks))
    axes.tick_params(which="minor", labelleft=False)
    return Drawing(plot, {"lengths": lengths})
