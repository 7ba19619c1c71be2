"""Records an episode as a GIF."""

import base64
import copy
import io
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import checks, envs
from rl_agents.core.evaluation import play_episode
from rl_agents.core.parts.given import as_probabilities
from rl_agents.core.storage.atomic import PathLike, atomic_write

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_STEPS = 2_000  # every frame is held in memory
_USUAL_SECONDS, _USUAL_STEPS = 30, 500
_MOST_FPS = 50  # browsers slow a faster GIF down
_FINAL_PAUSE = 2_000  # ms


@dataclass(frozen=True)
class Gif:
    """A recorded episode. A notebook plays it inline.

    Attributes:
        data: The bytes of the file.
        steps: How many steps it shows.
        episode_return: The sum of their rewards.
        cut_off: Whether the recording stopped before the episode did.
    """

    data: bytes = field(repr=False)
    steps: int
    episode_return: float
    cut_off: bool

    def save(self, path: PathLike) -> None:
        with atomic_write(path) as file:
            file.write(self.data)

    def _repr_html_(self) -> str:
        source = f"data:image/gif;base64,{base64.b64encode(self.data).decode()}"
        return f'<img src="{source}" alt="An episode of {self.steps} steps">'


def record_gif(
    policy: Any,
    env: envs.Env | str,
    path: PathLike | None = None,
    *,
    max_steps: int | None = None,
    fps: float | None = None,
    seed: int | None = None,
    deterministic: bool = True,
    warn: bool = True,
) -> Gif:
    """Reset the env and record one episode. No window opens.

    Args:
        policy: Anything with `predict`; a function or a dict from an observation to an action; an
            action per state; or probabilities or booleans as (states, actions), to draw from.
        env: Any env that can render "rgb_array", whatever mode it was made with, or its id.
        path: Where to write the GIF, if anywhere.
        max_steps: Where to cut the episode off, with a warning; at most 2,000. By default after
            30 seconds of film or 500 steps, whichever comes first.
        fps: Steps per second. By default the env's own rate.
        seed: For the reset, and for the draws from probabilities.
        deterministic: Passed to `predict`.
        warn: Whether to warn if the episode was cut off.
    """
    with _filmed(env) as stage:
        fps = (stage.metadata.get("render_fps") or 10) if fps is None else fps
        fps = checks.number("fps", fps, 0.01)
        if max_steps is None:
            max_steps = max(1, min(int(_USUAL_SECONDS * fps), _USUAL_STEPS))
        max_steps = checks.count("max_steps", max_steps, 1, MAX_STEPS)
        seed = None if seed is None else checks.count("seed", seed)
        player = policy if hasattr(policy, "predict") else _Player(policy, stage, seed)
        episode = play_episode(player, stage, deterministic=deterministic, seed=seed)
        shots = [(_frame(stage), *step) for step in islice(episode, max_steps + 1)]
    frames, rewards, endings = zip(*shots, strict=True)
    gif = Gif(_encode(frames, fps), len(frames) - 1, sum(rewards), not endings[-1])
    if path is not None:
        gif.save(path)
    if gif.cut_off and warn:
        message = f"the episode was cut off after {gif.steps:,} steps; see max_steps"
        warnings.warn(message, stacklevel=2)
    return gif


class _Player:
    """Gives `predict` to a function, a dict or an array."""

    def __init__(self, policy: Any, env: envs.Env, seed: int | None) -> None:
        self._actions: Any = env.action_space
        self._rng = np.random.default_rng(seed).spawn(1)[0]  # not the env's own stream
        if callable(policy):
            self._ask = policy
        elif isinstance(policy, Mapping):
            self._ask = policy.__getitem__
        elif isinstance(states := env.observation_space, Discrete):
            table, shape = np.asarray(policy), (int(states.n), int(getattr(self._actions, "n", 0)))
            if table.dtype.kind not in "biuf" or not table.ndim:
                raise TypeError(
                    "a policy must be an array of numbers, a function or a dict, or have "
                    f"predict(): cannot read this {type(policy).__name__}"
                )
            if len(table) != shape[0] or (shape[1] and table.shape[1:] not in ((), shape[1:])):
                raise ValueError(
                    f"a policy must give actions of shape {shape[:1]} or probabilities of shape "
                    f"{shape}, not {table.shape}"
                )
            self._ask = lambda observation: table[observation - states.start]
        else:
            raise TypeError(f"a policy over {states} must be a function or have predict()")

    def predict(self, observation: Any) -> tuple[Any, None]:
        try:
            answer = self._ask(observation)
        except KeyError as error:
            raise ValueError(f"the policy has no action for {observation}") from error
        if not isinstance(self._actions, Discrete):
            return answer, None
        row, first = np.asarray(answer), int(self._actions.start)
        if row.ndim == 1 and row.dtype == bool:
            row = row / max(1, row.sum())
        chances, bad = as_probabilities(row[None], (1, int(self._actions.n)), first)
        if bad[0]:
            raise ValueError(
                f"at {observation} the policy gives neither an action of {self._actions} nor "
                f"probabilities that sum to 1, but {answer}"
            )
        return first + int(self._rng.choice(chances.shape[1], p=chances[0])), None


@contextmanager
def _filmed(env: envs.Env | str) -> Iterator[envs.Env]:
    """The env, rendering to arrays for the time being."""
    stage = envs.as_env(env)
    inner = stage.unwrapped
    if "rgb_array" not in inner.metadata.get("render_modes", ()):
        raise ValueError(f'{inner} cannot be recorded: it has no render mode "rgb_array"')
    mode = inner.render_mode
    if mode == "human":
        # Gymnasium's envs keep one surface for both modes, and their window would never open.
        try:
            stage = copy.deepcopy(stage)
        except TypeError:
            raise ValueError(_HAS_WINDOW) from None
        inner = stage.unwrapped
    inner.render_mode = "rgb_array"
    try:
        if stage.render_mode == "human":
            raise ValueError(_HAS_WINDOW)
        if stage is env:
            yield stage
        else:
            with closing(stage):
                yield stage
    finally:
        inner.render_mode = mode


_HAS_WINDOW = 'this env is bound to a window: make one with render_mode="rgb_array" to record'


def _frame(env: envs.Env) -> Image:
    from PIL import Image

    picture: Any = env.render()
    if isinstance(picture, list):  # of the mode "rgb_array_list"
        picture = picture[-1]
    if not isinstance(picture, np.ndarray):
        raise ValueError(f'{env} gave no picture: make it with render_mode="rgb_array"')
    return Image.fromarray(picture).convert("RGB").quantize(128, Image.Quantize.MEDIANCUT)


def _encode(frames: tuple[Image, ...], fps: float) -> bytes:
    durations = [1000 / min(fps, _MOST_FPS)] * (len(frames) - 1) + [_FINAL_PAUSE]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()
