"""Writes the commands' pictures and GIFs."""

from pathlib import Path
from typing import Any

import gymnasium as gym
from PIL import Image

from rl_agents import atomic_write, record_gif
from rl_book.windows import counted

_MOST_SECONDS = 20
_MOST_STEPS = 400


def check_targets(*paths: Path | None) -> None:
    """Fail before the work, not after it."""
    for path in filter(None, paths):
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder: name a file to write")


def write_picture(picture: Image.Image, path: Path) -> None:
    kind = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".pdf": "PDF"}.get(path.suffix.lower())
    if kind is None:
        raise ValueError(f"{path} must end in .png, .jpg or .pdf")
    with atomic_write(path) as file:
        picture.save(file, kind, quality=95)
    print(f"Wrote the picture to {path}")


def record(policy: Any, env: gym.Env[Any, Any], path: Path, seed: int | None) -> None:
    gif = record_gif(policy, env, path, max_steps=most_steps(env), seed=seed, warn=False)
    if gif.cut_off and not getattr(env.unwrapped, "continuing", False):
        print(f"The episode was cut off after {most_steps(env)} steps")
    print(f"Wrote {counted(gif.steps, 'step')} to {path}")


def most_steps(env: gym.Env[Any, Any]) -> int:
    """How much of an episode is worth watching."""
    return min(int(_MOST_SECONDS * env.metadata["render_fps"]), _MOST_STEPS)
