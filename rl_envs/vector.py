"""Vector envs: `vectorize`, and the entry point of each id for `gym.make_vec`."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import gymnasium as gym
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from rl_envs.catalog import CATALOG
from rl_envs.core import checks
from rl_envs.core.env import BookEnv

MAX_ENVS = 1_000_000

Env = gym.Env[Any, Any]
Vector = VectorEnv[Any, Any, Any]


def vectorize(
    env: Env,
    num_envs: int = 1,
    *,
    max_episode_steps: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
) -> Vector:
    """Many copies of `env`, such as your own `FiniteEnv`, stepped in one compiled call.

    Where that would skip something (your own wrapper, `step` or callable, or "human" rendering),
    the result is a `SyncVectorEnv`. Both give the same numbers, and `env` is left as it is.

    Args:
        env: The env to copy.
        num_envs: How many copies.
        max_episode_steps: Truncates each episode here, as does a time limit that `env` has.
        autoreset_mode: Gymnasium's `AutoresetMode`, or "NextStep", "SameStep" or "Disabled".
    """
    if not isinstance(env, gym.Env):
        raise TypeError(f"env must be a Gymnasium env, not {env!r}: for an id, use gym.make_vec")
    return _take_over(deepcopy(env), num_envs, max_episode_steps, autoreset_mode)


def _take_over(env: Env, num_envs: int, limit: int | None, mode: AutoresetMode | str) -> Vector:
    num_envs = checks.integer("num_envs", num_envs, 1, MAX_ENVS)
    if not isinstance(mode, AutoresetMode):
        mode = AutoresetMode(
            checks.choice("autoreset_mode", mode, [m.value for m in AutoresetMode])
        )
    if limit is not None and checks.integer("max_episode_steps", limit) != -1:
        env = TimeLimit(env, checks.integer("max_episode_steps", limit, 1))
    inner, limits = env, []
    while _is_understood(inner):
        assert isinstance(inner, gym.Wrapper)
        if isinstance(inner, TimeLimit):
            limits.append(inner._max_episode_steps)
        inner = inner.env
    if isinstance(inner, BookEnv) and _can_be_batched(inner):
        from rl_envs.core.vector import BookVectorEnv  # which loads Numba

        return BookVectorEnv(inner, num_envs, min(limits, default=None), mode)
    return SyncVectorEnv([partial(_unseeded_copy, env)] * num_envs, autoreset_mode=mode)


def _can_be_batched(env: BookEnv) -> bool:
    return env._is_only_rules() and env._begins_by_rules() and env.render_mode != "human"


def _is_understood(layer: Env) -> bool:
    return (
        type(layer) in (PassiveEnvChecker, OrderEnforcing, TimeLimit)
        and not {"step", "reset"} & set(vars(layer))
        and layer.observation_space is layer.unwrapped.observation_space
        and layer.action_space is layer.unwrapped.action_space
    )


def _unseeded_copy(env: Env) -> Env:
    """Copies that shared a generator's state, or a bandit's arms, would all do the same."""
    twin = deepcopy(env)
    inner = twin.unwrapped
    inner._np_random = inner._np_random_seed = None
    if isinstance(inner, BookEnv):
        inner._n_open_actions = 0
    return twin


def _make(
    env_id: str,
    num_envs: int,
    max_episode_steps: int | None = -1,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **kwargs: Any,
) -> Vector:
    # Gymnasium hands over the spec's time limit if it has one.
    limit = max_episode_steps if max_episode_steps is None else -1
    env = gym.make(env_id, max_episode_steps=limit, **kwargs)
    return _take_over(env, num_envs, max_episode_steps, autoreset_mode)


def __getattr__(name: str) -> Callable[..., Vector]:
    """Gymnasium does not tell an entry point its id, and a spec that holds a partial is no JSON."""
    if name not in CATALOG:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return partial(_make, name)
