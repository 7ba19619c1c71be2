"""Frames with an overlay, against Gymnasium's plain frame of its cliff."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.timing import Row, best_seconds
from rl_envs import Overlay

PEER = "CliffWalking-v1"
N_FRAMES = 40


def frame_seconds(env: Any, overlays: Sequence[Overlay] = ()) -> float:
    """Of a random step and its `render`, with the next overlay if there are several."""
    env.reset(seed=0)
    env.action_space.seed(0)
    upcoming = cycle(overlays)
    if overlays:
        env.unwrapped.overlay = next(upcoming)

    def film() -> None:
        for _ in range(N_FRAMES):
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()
            if len(overlays) > 1:
                env.unwrapped.overlay = next(upcoming)
            env.render()

    return best_seconds(film, repeats=3) / N_FRAMES


def noise(env: Any, names: Sequence[str], count: int) -> list[Overlay]:
    """Overlays of unrelated numbers: the hardest case for what is kept between frames."""
    rng, shape = np.random.default_rng(0), (env.observation_space.n, env.action_space.n)
    makers = {
        "values": lambda: rng.uniform(-20, 0, shape[0]),
        "q_values": lambda: rng.uniform(-20, 0, shape),
        "policy": lambda: rng.random(shape) < 0.4,
        "traces": lambda: rng.random(shape[0]) ** 8,
        "visits": lambda: rng.integers(1000, size=shape[0]),
    }
    return [Overlay(**{name: makers[name]() for name in names}) for _ in range(count)]


def rows() -> Iterator[Row]:
    peer = gym.make(PEER, render_mode="rgb_array")

    def row(work: str, env: Any, overlays: Sequence[Overlay], target: float | None = None) -> Row:
        ours, theirs = frame_seconds(env, overlays), frame_seconds(peer)
        against = f"{PEER}, {1e3 * theirs:.2f} ms"
        return Row(work, f"{1e3 * ours:.2f} ms", against, theirs / ours, target)

    windy, usual = gym.make("WindyGrid-v0", render_mode="rgb_array"), ("values", "policy")
    yield row("Windy grid, plain", windy, [])
    for work, names in (
        ("values and policy", usual),
        ("action values", ["q_values"]),
        ("values, policy, traces and visits", [*usual, "traces", "visits"]),
    ):
        yield row(f"Windy grid, {work}", windy, noise(windy, names, 1), 1)
        yield row("The same, all new in each frame", windy, noise(windy, names, 4 * N_FRAMES), 1)
    for side in (30, 300):
        layout = ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]
        grid = gym.make("GridWorld-v0", layout=layout, render_mode="rgb_array")
        yield row(f"A {side} x {side} grid, new values and policy", grid, noise(grid, usual, 2))
    for name in ("CarRental-v0", "Gambler-v0"):
        env = gym.make(name, render_mode="rgb_array")
        yield row(f"{name}, new action values", env, noise(env, ["q_values"], 2))
