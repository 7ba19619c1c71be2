"""Finds problems by the ids and file names that people type."""

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gymnasium as gym

from rl_book import problem_files
from rl_envs import CATALOG

_HINT = "see `rl-book list`"


@dataclass(frozen=True)
class Problem:
    """A registered id, with any arguments that its file gives. It prints as its name."""

    id: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = None

    def __str__(self) -> str:
        return self.id if self.path is None else f"{self.path} ({self.id})"

    def make(self, **more: Any) -> gym.Env[Any, Any]:
        try:
            return gym.make(self.id, **{**self.arguments, **more})
        except (gym.error.Error, ImportError, TypeError, ValueError) as error:
            cause = str(error).partition(" was raised from the environment creator")[0]
            raise ValueError(f"{self} cannot be made: {cause}") from error

    def refusal(self, reason: str) -> ValueError:
        """An error that still tells what is known of the problem."""
        is_known = self.id in CATALOG and not self.arguments
        known = f"\nKnown answer: {CATALOG[self.id].answer}" if is_known else ""
        return ValueError(f"{self} {reason}.{known}")


def print_catalog() -> None:
    id_width = max(map(len, CATALOG))
    place_width = max(len(entry.place) for entry in CATALOG.values())
    for entry in CATALOG.values():
        print(f"{entry.id:{id_width}}  {entry.place:{place_width}}  {entry.title}")


def find(typed: str | Path) -> Problem:
    """The problem of an id or of a JSON file. Letter case and our `-v0` do not matter in an id."""
    name = str(typed).removeprefix("rl_envs:")
    if isinstance(typed, Path) or name.lower().endswith(".json"):
        return _from_file(Path(typed))
    if _simplified(name) not in map(_simplified, gym.registry) and os.path.isfile(typed):
        return _from_file(Path(typed))
    return Problem(name if ":" in name else resolve(name, gym.registry, "problem", _HINT))


def _from_file(path: Path) -> Problem:
    """Someone else may have written it, so its id cannot name a module to import."""
    try:
        typed, arguments = problem_files.read(path)
        env_id = resolve(typed.strip().removeprefix("rl_envs:")[:100], CATALOG, "problem", _HINT)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return Problem(env_id, arguments, path)


def resolve(typed: str, names: Iterable[str], kind: str, hint: str) -> str:
    known = {_simplified(name): name for name in names}
    if (key := _simplified(typed)) in known:
        return known[key]
    if close := difflib.get_close_matches(key, known, n=1):
        hint = f"did you mean {known[close[0]]}?"
    raise ValueError(f"there is no {kind} {typed!r}: {hint}")


def has_model(env: gym.Env[Any, Any]) -> bool:
    """Ours, or a toy-text `P`."""
    return hasattr(env.unwrapped, "initial_state_distrib")


def has_episodes(env: gym.Env[Any, Any]) -> bool:
    is_limited = env.spec is not None and env.spec.max_episode_steps is not None
    return is_limited or not getattr(env.unwrapped, "continuing", False)


def is_average_reward(env: gym.Env[Any, Any]) -> bool:
    return getattr(env.unwrapped, "gamma", 1) is None


def has_one_action(env: gym.Env[Any, Any]) -> bool:
    return getattr(env.action_space, "n", None) == 1


def hides_states(env: gym.Env[Any, Any]) -> bool:
    """Whether two states in which the agent acts give the same observation."""
    if (model := getattr(env.unwrapped, "model", None)) is None:
        return False
    seen = model.observations[~model.terminal].tolist()
    return len(set(seen)) < len(seen)


def _simplified(name: str) -> str:
    return name.lower().removesuffix("-v0").replace("-", "").replace("_", "")
