"""What agents and solvers ask of a Gymnasium environment, beyond `reset` and `step`."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from rl_agents.core import checks

Env = gym.Env[Any, Any]

# What `gym.make` adds by default. None of them changes an observation or a reward.
MAKE_WRAPPERS = (PassiveEnvChecker, OrderEnforcing, TimeLimit)


class StandIn(gym.Env[Any, Any]):
    """What a constructor needs of an env, for an agent that is loaded without one."""

    def __init__(self, observation_space: Any, action_space: Any, gamma: float | None) -> None:
        self.observation_space, self.action_space = observation_space, action_space
        self.gamma = gamma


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


def mask_method(env: Env) -> Callable[[], Any] | None:
    """The `action_masks` method, as sb3-contrib names it, to ask where `info` has no mask.

    A class that has a compiled step puts its masks in `info`, and so need be asked only if it has
    any and a wrapper may have dropped them.
    """
    layers = list(wrappers(env))
    for layer in (*layers, env.unwrapped):
        if callable(method := getattr(layer, "action_masks", None)):
            owners = (vars(each) for each in (layer, *type(layer).__mro__))
            if "compiled_step" in next((names for names in owners if "action_masks" in names), ()):
                is_bare = all(type(wrapper) in MAKE_WRAPPERS for wrapper in layers)
                if is_bare or not getattr(layer, "has_masks", True):
                    return None
            return method if layer.action_space == env.action_space else None
    return None


def read_mask(info: dict[str, Any], method: Callable[[], Any] | None) -> Any:
    """The mask of a state that is not terminal, or None. `method` is from `mask_method`."""
    mask = info.get("action_mask")
    return method() if mask is None and method else mask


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
        if ours is not theirs and _keys(ours) != _keys(theirs):
            raise ValueError(f"the agent's {kind} space is {ours}, in another order than {theirs}")


def _keys(space: Any) -> list[Any]:
    """Gymnasium takes two Dicts for equal whatever their order, which numbers our states."""
    if isinstance(space, gym.spaces.Dict):
        return [(key, _keys(part)) for key, part in space.items()]
    return list(map(_keys, space)) if isinstance(space, gym.spaces.Tuple) else []
