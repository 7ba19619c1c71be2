"""What agents and solvers ask of a Gymnasium environment, beyond `reset` and `step`."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from rl_agents.core import checks

Env = gym.Env[Any, Any]

# What `gym.make` adds by default. None of them changes an observation or a reward.
MAKE_WRAPPERS = (PassiveEnvChecker, OrderEnforcing, TimeLimit)


def as_env(env: Env | str) -> Env:
    """Make the env of an id, and refuse what is not a single Gymnasium env."""
    if isinstance(env, str):
        if env in ("MlpPolicy", "CnnPolicy", "MultiInputPolicy"):
            raise TypeError(f"the env comes first: these agents have no network, so omit {env!r}")
        return gym.make(env)
    if hasattr(env, "num_envs"):
        raise TypeError(f"{type(env).__name__} is a vector env: pass a single one, from gym.make")
    if not isinstance(env, gym.Env):
        raise TypeError(f"env must be a Gymnasium env or its id, not {type(env).__name__}")
    return env


def wrappers(env: Env) -> Iterator[gym.Wrapper[Any, Any, Any, Any]]:
    """The wrappers around an env, outermost first."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def is_patched(layer: Env) -> bool:
    """Whether `step` or `reset` has been replaced on this very object."""
    return "step" in vars(layer) or "reset" in vars(layer)


def time_limit(env: Env) -> int | None:
    """The step at which a `TimeLimit` cuts an episode off, if one does."""
    # `spec` would be public, but an env that was not made from an id has none.
    limits = [layer._max_episode_steps for layer in wrappers(env) if isinstance(layer, TimeLimit)]
    return min(limits, default=None)


def never_ends(env: Env) -> bool:
    """Whether the env says that it is a continuing task, and has no time limit."""
    return bool(getattr(env.unwrapped, "continuing", False)) and time_limit(env) is None


def discount(env: Env, gamma: float | None, default: float | None = None) -> float:
    """`gamma` if given, else the env's own, else `default`. Failing all three, ask."""
    if gamma is None:
        gamma = getattr(env.unwrapped, "gamma", default)
    if gamma is None:
        average = hasattr(env.unwrapped, "gamma")
        reason = "is an average-reward task" if average else "does not state a discount"
        raise ValueError(f"{env.unwrapped} {reason}: pass gamma=")
    return checks.number("gamma", gamma, 0, 1)


def check_spaces(env: Env, observation_space: Any, action_space: Any) -> None:
    for kind, ours, theirs in (
        ("observation", observation_space, env.observation_space),
        ("action", action_space, env.action_space),
    ):
        if ours is not theirs and ours != theirs:
            raise ValueError(f"the agent's {kind} space is {ours}, but the env's is {theirs}")
