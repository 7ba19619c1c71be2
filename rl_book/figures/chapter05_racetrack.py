"""Chapter 5: the racetracks."""

from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib import colormaps

from rl_agents import Linear, MonteCarloControl, policy_value, record_episodes, solve
from rl_book.figures.grids import draw_grid, draw_path
from rl_book.figures.registry import Drawing, columns, figure
from rl_book.figures.style import panels

TRACKS = {"left": "RacetrackLeft-v0", "right": "RacetrackRight-v0"}
LONGEST = 100  # steps of a greedy run, which after little learning may never finish


@figure(
    "5.5",
    "Monte Carlo control on the racetracks (Exercise 5.12)",
    also=["exercise-5.12"],
    ours=["episodes", "first_epsilon", "last_epsilon", "learning_rate", "seed"],
    quick={"episodes": 50_000},
    differences="The book prints the empty tracks. We add the exercise's answer: greedy runs "
    "without noise, after on-policy Monte Carlo control, which ends close to the optimum.",
)
def racetracks(
    episodes: int = 2_000_000,
    first_epsilon: float = 0.4,
    last_epsilon: float = 0.01,
    learning_rate: float = 0.02,
    seed: int = 0,
) -> Drawing:
    epsilon = Linear(first_epsilon, last_epsilon, episodes=episodes)
    plot, axes = panels(1, 2, (5.2, 6), width_ratios=(17 / 32, 32 / 30))
    paths, scores = [], []
    for ax, (track, env_id) in zip(axes, TRACKS.items(), strict=True):
        agent = MonteCarloControl(env_id, learning_rate, epsilon, seed=seed)
        agent.learn(total_episodes=episodes, log_episodes=False)
        calm: Any = gym.make(env_id, noise=0)
        starts = np.flatnonzero(calm.unwrapped.initial_state_distrib)
        steps = -policy_value(calm, agent, horizon=LONGEST)[starts].mean()
        fewest = -solve(calm).values[starts].mean()
        draw_grid(ax, calm, title=f"{steps:.1f} steps on average; the best is {fewest:.1f}")
        runs = record_episodes(agent, calm, 50, max_episode_steps=LONGEST, seed=seed)
        # A car that leaves the track starts again, so a run's last attempt is a whole lap.
        laps = {int(lap[0]): lap for lap in (_last_attempt(r.observations, starts) for r in runs)}
        shown = sorted(laps)[:: max(1, len(laps) // 5)]
        for start, colour in zip(shown, colormaps["tab10"](range(len(shown))), strict=True):
            draw_path(ax, calm, laps[start], color=colour, linewidth=1.5)
            cars = np.transpose([calm.unwrapped.states[state] for state in laps[start]])
            where = dict(zip(("row", "column", "speed_up", "speed_right"), cars, strict=True))
            paths.append({"track": track, "start_column": cars[1, 0], **where})
        scores.append({"track": track, "mean_steps": steps, "optimal_steps": fewest})
    return Drawing(plot, {"steps": columns(scores), "paths": columns(paths)})


def _last_attempt(states: Any, starts: Any) -> Any:
    return np.asarray(states)[np.flatnonzero(np.isin(states, starts))[-1] :]
