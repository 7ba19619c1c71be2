"""Chapter 6: TD control."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from rl_agents import DoubleQLearning, ExpectedSarsa, QLearning, Sarsa, record_episodes, solve
from rl_agents.experiments import Make, Results, Vary, run_study
from rl_book.figures.grids import draw_grid, draw_path
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

CLIFF = "BookCliffWalking-v0"
CLIFF_RATES = tuple(twentieths / 20 for twentieths in range(2, 21))
WINDY_GRIDS = {
    "four moves": "WindyGrid-v0",
    "king's moves": "WindyGridKings-v0",
    "king's moves and staying": "WindyGridKingsStay-v0",
}


@figure(
    "example-6.5",
    "Windy gridworld",
    ours=["seed"],
    differences="The path is the exact optimum. After 8000 steps, Sarsa's own greedy path is not "
    "yet that on every seed.",
)
def windy_gridworld(
    steps: int = 8000, learning_rate: float = 0.5, epsilon: float = 0.1, seed: int = 0
) -> Drawing:
    agent = Make(Sarsa, learning_rate=learning_rate, epsilon=epsilon)
    episodes = run_study("WindyGrid-v0", agent, seeds=[seed], steps=steps, record="episodes")
    plot, (left, right) = panels(1, 2, (6, 4.5))
    episodes.plot(ax=left, confidence=None, title="Sarsa", xlabel="Time steps")
    path = _draw_shortest_path(right, "WindyGrid-v0", "The shortest path")
    return Drawing(plot, {"episodes": episodes, "path": {"state": path}})


@figure("exercise-6.9", "Windy gridworld with king's moves", ours=["runs"], quick={"runs": 10})
def kings_moves(
    runs: int = 100, steps: int = 8000, learning_rate: float = 0.5, epsilon: float = 0.1
) -> Drawing:
    agent = Make(Sarsa, learning_rate=learning_rate, epsilon=epsilon)
    episodes = run_study(WINDY_GRIDS, agent, seeds=runs, steps=steps, record="episodes")
    plot, grid = panels(2, 2, (5.5, 4))
    curves, *maps = grid.flat
    episodes.plot(ax=curves, title="Sarsa", xlabel="Time steps")
    shortest = [
        len(_draw_shortest_path(axes, env_id, name.capitalize())) - 1
        for axes, (name, env_id) in zip(maps, WINDY_GRIDS.items(), strict=True)
    ]
    paths: dict[str, Any] = {"moves": list(WINDY_GRIDS), "steps": shortest}
    return Drawing(plot, {"episodes": episodes, "shortest": paths})


@figure("exercise-6.10", "Stochastic wind", ours=["runs", "episodes"], quick={"runs": 10})
def stochastic_wind(
    runs: int = 200, episodes: int = 1000, learning_rate: float = 0.5, epsilon: float = 0.1
) -> Drawing:
    env = gym.make("WindyGridKingsStochastic-v0")
    agent = Make(Sarsa, learning_rate=learning_rate, epsilon=epsilon)
    lengths = run_study(env, agent, seeds=runs, episodes=episodes, record="length")
    best: Any = solve(env)
    plot, (left, right) = panels(1, 2, (6, 4.5))
    left.axhline(-best.start_value, color="grey", linestyle="--", label="optimal")
    lengths.plot(ax=left, title="Sarsa with king's moves", ylabel="Steps per episode", yscale="log")
    _draw_windy_grid(right, env, f"Optimal: {-best.start_value:.3f} steps", arrows=best.policy)
    return Drawing(plot, {"lengths": lengths, "optimum": {"steps": [-best.start_value]}})


@figure(
    "example-6.6",
    "Cliff walking",
    ours=["runs", "learning_rate"],
    quick={"runs": 50},
    differences="Each path is greedy in the action values averaged over the runs.",
)
def cliff_walking(
    runs: int = 1000, episodes: int = 500, learning_rate: float = 0.5, epsilon: float = 0.1
) -> Drawing:
    rules = {"Sarsa": Sarsa, "Q-learning": QLearning}
    agents = Make(Vary(rules), learning_rate=learning_rate, epsilon=epsilon)
    returns = run_study(CLIFF, agents, seeds=runs, episodes=episodes)
    learned = run_study(
        CLIFF, agents, seeds=runs, episodes=episodes, at=[episodes], record="weights"
    )
    plot, (left, right) = panels(1, 2, (6.2, 4.5))
    returns.plot(ax=left, ylim=(-100, 0), ylabel="Sum of rewards during episode")
    env, steps = gym.make(CLIFF, max_episode_steps=100), []
    draw_grid(right, env, title="Greedy paths")
    for name, q_values in zip(rules, learned.mean()[:, -1], strict=True):
        path = _path(env, q_values.argmax(axis=1))
        steps.append(len(path) - 1)
        draw_path(right, env, path, label=f"{name}: {steps[-1]} steps")
    right.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    return Drawing(plot, {"returns": returns, "paths": {"agent": list(rules), "steps": steps}})


@figure(
    "6.3",
    "Interim and asymptotic performance on the cliff",
    quick={"interim_runs": 10, "asymptotic_runs": 1, "asymptotic_episodes": 2000},
)
def step_sizes_on_the_cliff(
    interim_runs: int = 50_000,
    interim_episodes: int = 100,
    asymptotic_runs: int = 10,
    asymptotic_episodes: int = 100_000,
    learning_rates: Sequence[float] = CLIFF_RATES,
    epsilon: float = 0.1,
) -> Drawing:
    rules = {"Sarsa": Sarsa, "Q-learning": QLearning, "Expected Sarsa": ExpectedSarsa}
    agents = Make(Vary(rules), learning_rate=Vary(learning_rates), epsilon=epsilon)
    plot, axes = panels(size=(9, 5))
    studies: dict[str, Results] = {}
    for phase, runs, episodes, dashes in (
        ("asymptotic", asymptotic_runs, asymptotic_episodes, "-"),
        ("interim", interim_runs, interim_episodes, ":"),
    ):
        studies[phase] = run_study(CLIFF, agents, seeds=runs, episodes=episodes, average=True)
        for i, name in enumerate(rules):
            returns = studies[phase].select(agent=name).mean()
            style = f"C{i}{'vsx'[i]}{dashes}"
            axes.plot(learning_rates, returns, style, markersize=4, label=f"{name}, {phase}")
            if phase == "interim":
                best = int(returns.argmax())
                axes.plot(learning_rates[best], returns[best], f"C{i}o", markersize=9)
    axes.plot([], [], "ko", markersize=9, label=r"best interim $\alpha$")
    axes.set(xlabel=r"$\alpha$", ylabel="Sum of rewards per episode", ylim=(-160, 0))
    plot.legend(loc="outside right center")
    return Drawing(plot, studies)


@figure("6.5", "Maximization bias", ours=["actions_in_b"], quick={"runs": 1000})
def maximization_bias(
    runs: int = 10_000,
    episodes: int = 300,
    learning_rate: float = 0.1,
    epsilon: float = 0.1,
    actions_in_b: int = 10,
) -> Drawing:
    rules = {"Q-learning": QLearning, "Double Q-learning": DoubleQLearning}
    lengths = run_study(
        Make("MaximizationBias-v0", n_actions=actions_in_b),
        Make(Vary(rules), learning_rate=learning_rate, epsilon=epsilon),
        seeds=runs,
        episodes=episodes,
        record="length",
    )
    # Going left takes two steps, and going right takes one.
    percentages = dict(zip(rules, 100 * (lengths.mean() - 1), strict=True))
    plot, axes = panels()
    for name, curve in percentages.items():
        axes.plot(lengths.points, curve, label=name)
    axes.axhline(100 * epsilon / 2, color="grey", linestyle="--", label="optimal")
    axes.set(xlabel="Episodes", ylabel="% left actions from A", ylim=(0, 100))
    axes.legend()
    return Drawing(plot, {"left": {"episode": lengths.points, **percentages}})


def _path(env: gym.Env[Any, Any], policy: Any) -> Any:
    return np.asarray(record_episodes(policy, env, 1, seed=0)[0].observations)


def _draw_shortest_path(axes: Axes, env_id: str, name: str) -> Any:
    env = gym.make(env_id)
    path = _path(env, solve(env).policy)
    _draw_windy_grid(axes, env, f"{name}: {len(path) - 1} steps")
    draw_path(axes, env, path)
    return path


def _draw_windy_grid(axes: Axes, env: Any, title: str, **options: Any) -> None:
    draw_grid(axes, env, title=title, **options)
    wind = env.unwrapped.grid.wind
    axes.set_xticks(range(len(wind)), list(map(str, wind)))
    axes.tick_params(length=0)
    axes.set_xlabel("Upward wind")
