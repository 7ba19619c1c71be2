"""Chapter 8: planning that goes where it matters, by priority or along real trajectories."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import (
    RTDP,
    DynaQ,
    PrioritizedSweeping,
    episode_length,
    policy_value,
    record_episodes,
    solve,
    value_iteration,
)
from rl_agents.experiments import Make, Vary, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

SCALES = ((1, 1), (1, 2), (2, 2), (2, 4), (4, 4), (4, 8), (8, 8), (8, 16))


@figure(
    "example-8.4",
    "Prioritized sweeping on mazes",
    ours=["runs", "scales", "learning_rate", "epsilon", "threshold", "slack", "max_episodes"],
    quick={"runs": 2, "scales": SCALES[:4]},
    differences="The book's data come from another paper, with settings that it does not give. "
    "We count a maze as solved when the greedy path is within 1.2 times the shortest, and find a "
    "larger gain than its factor of 5 to 10.",
)
def prioritized_sweeping(
    runs: int = 5,
    scales: Sequence[Sequence[int]] = SCALES,
    planning_steps: int = 5,
    learning_rate: float = 1.0,
    epsilon: float = 0.1,
    threshold: float = 1e-6,
    slack: float = 1.2,
    max_episodes: int = 100_000,
) -> Drawing:
    """A maze's scale is the rows and columns into which each cell of the Dyna maze is cut."""
    sizes, trials = {}, {}
    for scale in scales:
        env = gym.make("DynaMaze-v0", scale=scale)
        maze: Any = env.unwrapped
        sizes[int((maze.cells != "#").sum())] = scale
        limit = int(slack * round(episode_length(env, solve(env).policy)))
        trials[maze.cells.size] = gym.make("DynaMaze-v0", scale=scale, max_episode_steps=limit)
    shared = {"planning_steps": planning_steps, "learning_rate": learning_rate, "epsilon": epsilon}
    updates = run_study(
        Make("DynaMaze-v0", scale=Vary(sizes)),
        {
            "Dyna-Q": Make(DynaQ, model="last", **shared),
            "Prioritized sweeping": Make(
                PrioritizedSweeping, model="last", threshold=threshold, **shared
            ),
        },
        seeds=runs,
        episodes=max_episodes,
        at=np.unique(np.geomspace(1, max_episodes, 150).round()),
        record="num_updates",
        until=partial(_is_solved, trials),
    )
    plot, axes = panels()
    updates.plot_parameter("scale", ax=axes, confidence=None, xscale="log", yscale="log")
    axes.set(xlabel="Gridworld size (states)", ylabel="Updates until solved")
    axes.set_xticks(list(sizes), list(map(str, sizes)))
    axes.set_xticks([], minor=True)
    return Drawing(plot, {"updates": updates})


def _is_solved(trials: Mapping[int, gym.Env[Any, Any]], agent: Any) -> bool:
    """Whether the greedy policy beats the time limit of the trial maze of its size."""
    greedy = agent.q_values.argmax(axis=1)
    return record_episodes(greedy, trials[len(greedy)], 1)[0].terminated


@figure(
    "example-8.5",
    "Rod maneuvering",
    ours=["episodes", "planning_steps", "seed"],
    differences="The book gives only a drawing, from which we measured the obstacles and moves.",
)
def rod_maneuvering(episodes: int = 200, planning_steps: int = 50, seed: int = 0) -> Drawing:
    env = gym.make("RodManeuvering-v0")
    rod: Any = env.unwrapped
    # Every step costs, so values that start at 0 explore by themselves.
    agent = PrioritizedSweeping(env, epsilon=0, planning_steps=planning_steps, seed=seed)
    agent.learn(total_episodes=episodes)
    (episode,) = record_episodes(agent, env, 1, deterministic=True, seed=seed)
    poses = np.asarray(episode.observations)
    ends = rod.ends[poses].T

    plot, axes = panels(size=(6, 6))
    for corners in rod.obstacles:
        axes.fill(corners.real, corners.imag, color="0.55")
    axes.plot(ends.real, ends.imag, color="C0", linewidth=1)
    for name, pose, colour in (("Start", rod.start, "C1"), ("Goal", rod.goal, "C2")):
        axes.plot(rod.ends[pose].real, rod.ends[pose].imag, color=colour, linewidth=4, label=name)
    outcome = f"{len(poses) - 1} moves" if episode.terminated else "no path yet"
    axes.set(title=f"Found by prioritized sweeping: {outcome}", aspect="equal")
    axes.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    axes.legend(loc="lower left")
    column, row, heading = np.transpose([rod.states[pose] for pose in poses])
    return Drawing(plot, {"poses": {"column": column, "row": row, "heading": heading}})


@figure(
    "example-8.6",
    "RTDP on the racetrack",
    quick={"runs": 2},
    differences="The book does not print its track, so the counts differ: DP takes 41 sweeps, "
    "not 28. RTDP runs for the 4000 episodes that the book reports it needed.",
)
def rtdp_on_the_racetrack(
    runs: int = 25, episodes: int = 4000, theta: float = 1e-4, last_episodes: int = 20
) -> Drawing:
    env = gym.make("RacetrackUnbounded-v0")
    track: Any = env.unwrapped
    is_racing = ~track.model.terminal
    history: Any = value_iteration(env, in_place=True, tol=theta / 100, history=True).history
    sweeps = int((history.changes < theta).argmax())
    dp_steps = -policy_value(env, history.policies[sweeps]) @ track.initial_state_distrib

    agents = (RTDP(env, seed=seed).learn(total_episodes=episodes) for seed in range(runs))
    outcomes = [(a.update_counts[is_racing], a.episode_lengths[-last_episodes:]) for a in agents]
    counts, lengths = map(np.array, zip(*outcomes, strict=True))
    dp, rtdp = (
        {
            "Sweeps or episodes": rounds,
            "Updates": each.sum(axis=1).mean(),
            "Updates per sweep or episode": each.sum(axis=1).mean() / rounds,
            "% of states updated ≤ 100 times": 100 * (each <= 100).mean(),
            "% of states updated ≤ 10 times": 100 * (each <= 10).mean(),
            "% of states never updated": 100 * (each == 0).mean(),
            "Steps per episode in the end": steps,
        }
        for rounds, each, steps in (
            (sweeps, np.full((1, is_racing.sum()), sweeps), dp_steps),
            (episodes, counts, lengths.mean()),
        )
    )

    plot, (left, right) = panels(1, 2, (6, 4))
    rows = [[name, _rounded(dp[name]), _rounded(rtdp[name])] for name in dp]
    table = left.table(
        rows, colLabels=["", "DP", "RTDP"], colWidths=[3, 1, 1], bbox=(0, 0, 1, 1), edges="B"
    )
    table.auto_set_font_size(False)
    left.set_axis_off()
    left.set_title(f"{is_racing.sum():,} states; means of {runs} runs")
    ranked = np.sort(counts)[:, ::-1].mean(axis=0)
    right.plot(ranked, label="RTDP")
    right.axhline(sweeps, color="C1", label="DP")
    right.set(xlabel="States, the most updated first", ylabel="Updates of the state")
    right.set(yscale="symlog", ylim=(0, None))
    right.legend()
    columns = {"measure": list(dp), "DP": list(dp.values()), "RTDP": list(rtdp.values())}
    return Drawing(plot, {"table": columns})


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 or number % 1 == 0 else f"{number:.1f}"
