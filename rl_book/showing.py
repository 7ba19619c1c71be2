"""Writes the commands' pictures and GIFs."""

import os
from pathlib import Path
from typing import Any

import gymnasium as gym
from PIL import Image

from rl_agents import atomic_write, record_gif
from rl_book.wording import counted

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".pdf": "PDF"}
_MOST_SECONDS = 20
_MOST_STEPS = 400


def check_targets(*paths: Path | None) -> None:
    """Fail before the work, not after it."""
    taken = set()
    for path in filter(None, paths):
        target = path.resolve()
        if target.is_dir():
            raise IsADirectoryError(f"{path} is a folder: name a file to write")
        folder = next(parent for parent in target.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise OSError(f"{path} cannot be written: {folder} is not a folder you can write in")
        if target in taken:
            raise ValueError(f"{path} is named twice, and one file would replace the other")
        taken.add(target)


def picture_format(path: Path) -> str:
    if path.suffix.lower() not in _FORMATS:
        raise ValueError(f"{path} must end in .png, .jpg or .pdf")
    return _FORMATS[path.suffix.lower()]


def write_picture(picture: Image.Image, path: Path) -> None:
    with atomic_write(path) as file:
        picture.save(file, picture_format(path), quality=95)
    print(f"Wrote the picture to {path}")


def record(policy: Any, env: gym.Env[Any, Any], path: Path, seed: int | None) -> None:
    gif = record_gif(policy, env, path, max_steps=most_steps(env), seed=seed, warn=False)
    if gif.cut_off and not getattr(env.unwrapped, "continuing", False):
        print(f"The episode was cut off after {most_steps(env)} steps")
    print(f"Wrote {counted(gif.steps, 'step')} to {path}")


def most_steps(env: gym.Env[Any, Any]) -> int:
    """How much of an episode is worth watching."""
    return min(int(_MOST_SECONDS * env.metadata["render_fps"]), _MOST_STEPS)
