"""Shows one episode of a policy: in a window, or as a GIF."""

import io
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import gymnasium as gym
from PIL import Image

from rl_agents import play_episode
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
    pictures: Any = (env.render() for _ in _episode(policy, env, seed))
    frames = [Image.fromarray(picture).quantize(128) for picture in pictures]
    durations = [1000 / env.metadata["render_fps"]] * (len(frames) - 1) + [1000 * _FINAL_PAUSE]
    gif = io.BytesIO()
    frames[0].save(gif, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gif.getvalue())
    steps = "1 step" if len(frames) == 2 else f"{len(frames) - 1} steps"
    print(f"Wrote {steps} to {path}")


def _episode(policy: Any, env: gym.Env[Any, Any], seed: int | None) -> Iterator[None]:
    """Pause at the start and after each step, for as long as is worth watching."""
    most_steps = min(int(_MOST_SECONDS * env.metadata["render_fps"]), _MOST_STEPS)
    for _, is_over in islice(play_episode(policy, env, seed=seed), most_steps + 1):
        yield
        if is_over:
            return
    if not getattr(env.unwrapped, "continuing", False):
        print(f"The episode was cut off after {most_steps} steps")
