"""One `step` through `gym.make`, against Gymnasium's twin of the problem."""

from collections.abc import Iterator

import gymnasium as gym
import numpy as np

import rl_envs
from benchmarks.timing import Row, best_seconds, rate_row

gym.register_envs(rl_envs)

TWINS = {"BookCliffWalking-v0": "CliffWalking-v1", "BookMountainCar-v0": "MountainCar-v0"}


def rows() -> Iterator[Row]:
    for ours, theirs in TWINS.items():
        yield rate_row(f"`step` of {ours}", step_rate(ours), theirs, step_rate(theirs), 4)


def step_rate(env_id: str, n_steps: int = 30_000) -> float:
    env = gym.make(env_id)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=n_steps).tolist()

    def run() -> None:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return n_steps / best_seconds(run)
