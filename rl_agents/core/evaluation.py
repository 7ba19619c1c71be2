"""Plays episodes with anything that has `predict`."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.agent import Agent
from rl_agents.core.signatures import signature

DEFAULT_CAP = 10_000


def default_cap(env: envs.Env) -> int:
    """The step at which to cut an episode off, if the user names none."""
    return DEFAULT_CAP if envs.time_limit(env) is None else checks.MAX_COUNT


def play_episode(
    model: Any, env: envs.Env, *, deterministic: bool = True, seed: int | None = None
) -> Iterator[tuple[float, bool]]:
    """Yield (reward, whether it is over) after the reset, at reward 0, and after each step."""
    if not callable(getattr(model, "predict", None)):
        raise TypeError(f"the model must have a predict method, and {model!r} has none")
    if isinstance(model, Agent):
        envs.check_spaces(env, model.observation_space, model.action_space)
        model._place.note_use(env)
    parameters = signature(model.predict).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    mask_method = envs.mask_method(env)
    observation, info = env.reset(seed=seed)
    state, reward, is_first, is_over = None, 0.0, True, False
    while True:
        yield reward, is_over
        if is_over:
            return
        offered = {
            "deterministic": deterministic,
            "state": state,
            "episode_start": np.array([is_first]),
            "action_masks": envs.read_mask(info, mask_method),
        }
        taken = {
            name: value
            for name, value in offered.items()
            if value is not None and (takes_any or name in parameters)
        }
        answer = model.predict(observation, **taken)
        action, state = answer if isinstance(answer, tuple) else (answer, None)
        if isinstance(action, np.ndarray) and not action.ndim:
            action = action[()]  # toy-text envs use it as a key
        observation, given, terminated, truncated, info = env.step(action)
        reward, is_first, is_over = checks.reward(given), False, terminated or truncated


def evaluate_policy(
    model: Any,
    env: envs.Env | str,
    n_eval_episodes: int = 10,
    deterministic: bool = True,
    *,
    render: bool = False,
    reward_threshold: float | None = None,
    return_episode_rewards: bool = False,
    warn: bool = True,
    max_episode_steps: int | None = None,
    seed: int | None = None,
) -> tuple[Any, Any]:
    """The mean and standard deviation of the undiscounted return, as in Stable-Baselines3.

    Args:
        model: Anything with `predict`. It is given the env's masks if it takes `action_masks`.
        render: Call `env.render()` after each step.
        reward_threshold: Raise an AssertionError unless the mean is above this.
        return_episode_rewards: Return the list of returns and the list of lengths instead.
        warn: Whether to warn of episodes that were cut off.
        max_episode_steps: Where to cut an episode off, with a warning. By default at the env's
            own time limit, or after 10,000 steps.
        seed: For the first reset. By default nothing is reseeded.
    """
    env = envs.as_env(env)
    if max_episode_steps is None:
        max_episode_steps = default_cap(env)
    cap = checks.count("max_episode_steps", max_episode_steps, 1)
    if reward_threshold is not None and reward_threshold not in (-np.inf, np.inf):
        checks.number("reward_threshold", reward_threshold)
    returns, lengths, n_capped = [], [], 0
    for episode in range(checks.count("n_eval_episodes", n_eval_episodes, 1)):
        steps = play_episode(
            model, env, deterministic=deterministic, seed=None if episode else seed
        )
        total = 0.0
        for length, (reward, is_over) in enumerate(steps):
            total += reward
            if render and length:
                env.render()
            if length == cap:
                n_capped += not is_over
                break
        returns.append(total)
        lengths.append(length)
    if n_capped and warn:
        message = f"{n_capped} of {len(returns)} episodes were cut off after {cap:,} steps"
        warnings.warn(f"{message}; see max_episode_steps", stacklevel=2)
    mean = float(np.mean(returns))
    if reward_threshold is not None and not mean > reward_threshold:
        raise AssertionError(f"the mean return, {mean:g}, is not above {reward_threshold:g}")
    if return_episode_rewards:
        return returns, lengths
    return mean, float(np.std(returns))
