"""Shows one episode of a policy: in a window, or as a GIF."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import gymnasium as gym

from rl_agents import play_episode, record_gif
from rl_book.problems import Problem

_MOST_SECONDS = 20
_MOST_STEPS = 400
_FINAL_PAUSE = 2.0  # seconds


def check_display(problem: Problem) -> None:
    """Fail before a long training run, not after it."""
    with closing(problem.make(render_mode="human")) as env:
        try:
            env.reset()
        except RuntimeError as error:
            raise RuntimeError("--watch needs a display: use --gif FILE instead") from error


def watch(policy: Any, env: gym.Env[Any, Any], seed: int | None) -> None:
    for _ in _episode(policy, env, seed):
        pass
    time.sleep(_FINAL_PAUSE)


def record(policy: Any, env: gym.Env[Any, Any], path: Path, seed: int | None) -> None:
    gif = record_gif(policy, env, path, max_steps=_most_steps(env), seed=seed, warn=False)
    if gif.cut_off:
        _say_cut_off(env)
    print(f"Wrote {gif.steps} step{'s' * (gif.steps != 1)} to {path}")


def _episode(policy: Any, env: gym.Env[Any, Any], seed: int | None) -> Iterator[None]:
    """Pause at the start and after each step, for as long as is worth watching."""
    for _, is_over in islice(play_episode(policy, env, seed=seed), _most_steps(env) + 1):
        yield
        if is_over:
            return
    _say_cut_off(env)


def _most_steps(env: gym.Env[Any, Any]) -> int:
    return min(int(_MOST_SECONDS * env.metadata["render_fps"]), _MOST_STEPS)


def _say_cut_off(env: gym.Env[Any, Any]) -> None:
    if not getattr(env.unwrapped, "continuing", False):
        print(f"The episode was cut off after {_most_steps(env)} steps")
