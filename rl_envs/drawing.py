"""A picture of a problem in one call."""

import copy
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from rl_envs.core.env import RESETS, BookEnv
from rl_envs.overlay import Overlay

if TYPE_CHECKING:
    from PIL.Image import Image


def draw(
    env: gym.Env[Any, Any], overlay: Overlay | None = None, *, episode: bool = True
) -> "Image":
    """The env as it is now, as a PIL image, whatever its render mode. No window opens.

    Args:
        env: One of this package's. It is left as it was, and need not have been reset.
        overlay: What to show on it. By default `env.unwrapped.overlay`.
        episode: Whether to show the episode under way, if there is one. The trail and the caption
            need an env with a render mode: others keep no record of their steps.
    """
    from PIL import Image

    problem = getattr(env, "unwrapped", env)
    if not isinstance(problem, BookEnv):
        raise TypeError(f"draw needs a Gymnasium env of rl_envs, from gym.make, not {env!r}")
    overlay = problem.overlay if overlay is None else overlay
    if overlay is not None:
        problem.viewer().check(overlay)
    is_under_way = episode and problem.bookmark()[RESETS] > 0
    if overlay is None and not is_under_way:  # most scenes are empty without a state
        problem = copy.deepcopy(problem)
        problem.render_mode = None
        problem.reset(seed=None if problem.bookmark()[RESETS] else 0)
    trail = problem.episode_trail() if is_under_way or overlay is None else None
    captioned = is_under_way and problem.render_mode is not None
    return Image.fromarray(problem.viewer().picture(trail, overlay, captioned))
