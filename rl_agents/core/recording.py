"""Episodes as data, and how to record them."""

import copy
import secrets
import warnings
from itertools import islice
from typing import Any

import gymnasium as gym
from gymnasium.spaces import Box, Discrete

from rl_agents.core import checks, envs, observations
from rl_agents.core.evaluation import default_cap, play_episode
from rl_agents.core.parts import given
from rl_agents.core.parts.encoders import Featureless, Table
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.replay import Episode


def record_episodes(
    policy: Any,
    env: envs.Env | str,
    n_episodes: int = 1,
    *,
    deterministic: bool | None = None,
    max_episode_steps: int | None = None,
    seed: int | None = None,
) -> list[Episode]:
    """Play episodes for `learn_from`.

    Args:
        policy: In any form that `policy_value` takes, or None for the equiprobable one.
        deterministic: What to tell a policy's `predict`. By default it is read as `policy_value`
            reads it: greedily, unless it has `policy_probabilities`.
        max_episode_steps: Where to truncate an episode. By default at the env's own time limit,
            or with a warning after 10,000 steps.
        seed: For the first reset, and for drawing from probabilities.
    """
    env = envs.as_env(env)
    cap = default_cap(env)
    if max_episode_steps is not None:
        cap = checks.count("max_episode_steps", max_episode_steps, 1)
    seed = None if seed is None else checks.count("seed", seed)
    if deterministic is None:
        deterministic = not hasattr(policy, "policy_probabilities")
    model = policy if hasattr(policy, "predict") else _Sampler(policy, env, seed)
    recorder, episodes, n_capped = _Recorder(env), [], 0
    for number in range(checks.count("n_episodes", n_episodes)):
        steps = play_episode(
            model, recorder, deterministic=deterministic, seed=None if number else seed
        )
        *_, (_, is_over) = islice(steps, cap + 1)
        n_capped += not is_over
        episodes.append(recorder.episode())
    if n_capped and max_episode_steps is None:
        message = f"{n_capped} of {len(episodes)} episodes were cut off after {cap:,} steps"
        warnings.warn(f"{message}; see max_episode_steps", stacklevel=2)
    return episodes


class _Recorder(gym.Wrapper[Any, Any, Any, Any]):
    def reset(self, **arguments: Any) -> Any:
        self._observations: list[Any] = []
        self._masks: list[Any] = []
        self._actions: list[Any] = []
        self._rewards: list[float] = []
        self._terminated, self._mask_method = False, envs.mask_method(self.env)
        observation, info = self.env.reset(**arguments)
        self._note(observation, info)
        return observation, info

    def step(self, action: Any) -> Any:
        self._actions.append(_own(action))
        result = observation, reward, self._terminated, _, info = self.env.step(action)
        self._rewards.append(checks.reward(reward))
        self._note(observation, info)
        return result

    def _note(self, observation: Any, info: dict[str, Any]) -> None:
        self._observations.append(_own(observation))
        mask = envs.read_mask(info, None if self._terminated else self._mask_method)
        self._masks.append(_own(mask))

    def episode(self) -> Episode:
        masks = None if all(mask is None for mask in self._masks) else self._masks
        steps = self._observations, self._actions, self._rewards
        return Episode(*steps, bool(self._terminated), masks)


def _own(value: Any) -> Any:
    """An env may write its next observation into the same array."""
    return value if value is None or type(value) is int else copy.deepcopy(value)


class _Sampler:
    """Gives `predict` to a policy that is an array, a mapping or a function."""

    def __init__(self, policy: Any, env: envs.Env, seed: int | None) -> None:
        self._policy, self._space = policy, env.action_space
        self._rng = Rng()
        self._rng.seed(secrets.randbits(62) if seed is None else seed)
        if not isinstance(env.action_space, Discrete):
            if not callable(policy):
                raise TypeError(f"a policy for {self._space} must be a function or have predict()")
            return
        n_actions, space = int(env.action_space.n), env.observation_space
        self._percept = observations.Percept(space, n_actions)
        is_finite = observations.is_finite(space)
        self.encoder = Table(space, n_actions) if is_finite else Featureless(1, n_actions)
        self._given = given.make_given(policy, env, self.encoder)

    def predict(self, observation: Any, action_masks: Any = None) -> tuple[Any, None]:
        if not isinstance(self._space, Discrete):
            action = self._policy(observation)
            if isinstance(self._space, Box):
                checks.array("the policy's action", action, self._space.shape)
            return action, None
        percept = self._percept
        percept.read(observation, action_masks)
        if not percept.holds(percept.numbers):
            raise observations.outside(percept.space, observation)
        state = self.encoder.encode(percept.numbers, 0)
        if percept.has_mask:
            self.encoder.masks[state], self.encoder.masked = percept.mask, True
        self._given.perceive(state, percept.numbers)
        return int(self._space.start) + self._given.choose(self, state, self._rng), None
