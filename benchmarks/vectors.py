"""Steps per second of `gym.make_vec`, against Gymnasium's native CartPole and its SyncVectorEnv."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym

import rl_envs
from benchmarks.timing import Row, best_seconds, rate_row

gym.register_envs(rl_envs)

TARGETS = {
    "BookCliffWalking-v0": 10,
    "WindyGrid-v0": 10,
    "DynaMaze-v0": 10,
    "WindyGridKingsStochastic-v0": 10,
    "PoleBalancing-v0": 2,
    "BookMountainCar-v0": 2,
    "TenArmedBandit-v0": None,
    "TicTacToe-v0": None,
    "CarRental-v0": None,
}


def rows() -> Iterator[Row]:
    def row(work: str, env_id: str, n: int, target: float | None = None, **kwargs: Any) -> Row:
        ours, theirs = vector_rate(env_id, n, **kwargs), vector_rate("CartPole-v1", n)
        return rate_row(f"{n:,} of {work}", ours, "native CartPole", theirs, target)

    for env_id, target in TARGETS.items():
        yield row(env_id, env_id, 1024, target)
    for n in (8, 65_536):
        yield row("BookCliffWalking-v0", "BookCliffWalking-v0", n)
    yield row("PoleBalancing-v0, same-step", "PoleBalancing-v0", 1024, autoreset_mode="SameStep")
    ours = vector_rate("WindyGrid-v0", 64)
    sync = vector_rate("WindyGrid-v0", 64, 50, vectorization_mode="sync")
    yield rate_row("64 of WindyGrid-v0", ours, "SyncVectorEnv", sync)


def vector_rate(env_id: str, num_envs: int, n_steps: int = 1000, **kwargs: Any) -> float:
    """With random actions, drawn beforehand."""
    envs = gym.make_vec(env_id, num_envs, **kwargs)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    batches = [envs.action_space.sample() for _ in range(min(n_steps, 1_000_000 // num_envs))]

    def run() -> None:
        for actions in batches:
            envs.step(actions)

    return num_envs * len(batches) / best_seconds(run)
