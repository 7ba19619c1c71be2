"""Finds problems by the names that people type."""

import difflib
from collections.abc import Iterable
from typing import Any

import gymnasium as gym

from rl_envs import CATALOG


def print_catalog() -> None:
    id_width = max(map(len, CATALOG))
    place_width = max(len(entry.place) for entry in CATALOG.values())
    for entry in CATALOG.values():
        print(f"{entry.id:{id_width}}  {entry.place:{place_width}}  {entry.title}")


def resolve_id(typed: str) -> str:
    """The registered id that was meant. Letter case and our `-v0` do not matter."""
    typed = typed.removeprefix("rl_envs:")
    return typed if ":" in typed else resolve(typed, gym.registry, "problem", "see `rl-book list`")


def resolve(typed: str, names: Iterable[str], kind: str, hint: str) -> str:
    known = {_simplified(name): name for name in names}
    if (key := _simplified(typed)) in known:
        return known[key]
    if close := difflib.get_close_matches(key, known, n=1):
        hint = f"did you mean {known[close[0]]}?"
    raise ValueError(f"there is no {kind} {typed!r}: {hint}")


def make(env_id: str, **keywords: Any) -> gym.Env[Any, Any]:
    try:
        return gym.make(env_id, **keywords)
    except (gym.error.Error, ImportError) as error:
        raise ValueError(f"{env_id} cannot be made: {error}") from error


def has_one_action(env: gym.Env[Any, Any]) -> bool:
    return getattr(env.action_space, "n", None) == 1


def hides_states(env: gym.Env[Any, Any]) -> bool:
    """Whether two states in which the agent acts give the same observation."""
    if (model := getattr(env.unwrapped, "model", None)) is None:
        return False
    seen = model.observations[~model.terminal].tolist()
    return len(set(seen)) < len(seen)


def refusal(env_id: str, reason: str) -> ValueError:
    """An error that still tells what is known of the problem."""
    known = f"\nKnown answer: {CATALOG[env_id].answer}" if env_id in CATALOG else ""
    return ValueError(f"{env_id} {reason}.{known}")


def _simplified(name: str) -> str:
    return name.lower().removesuffix("-v0").replace("-", "").replace("_", "")
