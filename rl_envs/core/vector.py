"""Gymnasium's vector API over many copies of one problem, stepped in one compiled call."""

from collections.abc import Sequence
from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rl_envs.core import checks, pcg
from rl_envs.core.batch import Batch, Kernels
from rl_envs.core.env import STEPS, BookEnv

MAX_NUMBERS = 250_000_000  # in the copies' states, masks and trails together
_NO_LIMIT = 2**62
_INTEGER, _FLAG = np.dtype(np.int64), np.dtype(np.bool_)

Flags = NDArray[np.bool_]


class BookVectorEnv(VectorEnv[Any, Any, Any]):
    """Gives, bit for bit, what a `SyncVectorEnv` of the problem would. `vectorize` makes one.

    So after `reset(seed=s)`, copy `i` is a single env seeded with `s + i`.
    """

    def __init__(
        self, env: BookEnv, num_envs: int, time_limit: int | None, mode: AutoresetMode
    ) -> None:
        """Take over `env`, which from now on stands in for whichever copy is asked about."""
        self._env = env
        n_actions, is_drawn = len(env.action_names), env.render_mode is not None
        if is_drawn:
            env._make_ring()
        size = len(env._state) + env._ring.size + (env._masks is not None) * n_actions
        size *= num_envs
        if size > MAX_NUMBERS:
            raise ValueError(
                f"num_envs={num_envs:,} needs {size:,} numbers, past the limit of {MAX_NUMBERS:,}"
            )
        self.num_envs, self.render_mode, self.autoreset_mode = num_envs, env.render_mode, mode
        self.metadata = env.metadata | {"autoreset_mode": mode}
        self.single_observation_space = env.observation_space
        self.single_action_space = env.action_space
        self.observation_space = batch_space(env.observation_space, num_envs)
        self.action_space = batch_space(env.action_space, num_envs)
        self._time_limit = min(time_limit or _NO_LIMIT, _NO_LIMIT)
        self._states = np.zeros((num_envs, len(env._state)), env._state_array.dtype)
        self._steps = np.zeros(num_envs, np.int64)
        self._ended = np.zeros(num_envs, bool)
        self._finals = self._states.copy() if mode is AutoresetMode.SAME_STEP else None
        self._rings = np.zeros((num_envs, *env._ring.shape)) if is_drawn else None
        self._streams = np.zeros((num_envs, pcg.N_WORDS), np.uint64)
        self._last_seeds = np.zeros(num_envs, object)
        self._is_started = False
        self._shape = (num_envs,)
        self._seen = (num_envs, *(env.observation_space.shape or ())), env.observation_space.dtype
        self._has_info = bool(env.info_fields) or env._masks is not None
        self._bind()

    def _bind(self) -> None:
        """Make the kernels, which cannot be pickled."""
        env = self._env
        batch = Batch(
            env.rules,
            len(env.action_names),
            self._time_limit,
            self.autoreset_mode is not AutoresetMode.DISABLED,
            None if env._box_observation is None else len(env._box_observation),
            self._streams,
            self._states,
            self._steps,
            self._ended,
            self._finals,
            self._rings,
        )
        self._kernels = Kernels(batch)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kernels"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._bind()

    def __copy__(self) -> Self:
        return deepcopy(self)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """`seed` may be a list with one per copy. `options` also takes "reset_mask"."""
        starts, start = self._env._starts_of(options)
        seeds, chosen = self._seeds(seed), self._chosen((options or {}).get("reset_mask"))
        seeded = np.zeros(self._shape, bool) if seeds is None else self._seed(chosen, seeds)
        kernels, dtype = self._kernels, self._states.dtype
        starts = np.empty((0, 0), dtype) if starts is None else np.asarray(starts, dtype, "C")
        kernels.reset(kernels.context, chosen, seeded, starts, np.array(start or (), dtype))
        self._is_started = True
        info = self._info(self._states, None if chosen.all() else chosen)
        return self._observations(self._states), info

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        shape, kernels = self._shape, self._kernels
        if not self._is_started:
            raise gym.error.ResetNeeded("Call reset() before step().")
        try:
            given = np.ascontiguousarray(actions)
        except ValueError:  # ragged
            given = np.array(actions, object)
        if given.dtype is not _INTEGER or given.shape != shape:
            given = self._as_actions(given)
        observations, rewards = np.empty(*self._seen), np.empty(shape)
        terminated, truncated = np.empty(shape, _FLAG), np.empty(shape, _FLAG)
        if not kernels.step(kernels.context, given, observations, rewards, terminated, truncated):
            raise self._refusal(actions)
        info = self._info(self._states, None) if self._has_info else {}
        if self._finals is not None:
            info |= self._final_info(self._finals, terminated | truncated)
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> Flags:
        """Which actions are legal now, in a row per copy."""
        if self._env._masks is None:
            return np.ones((self.num_envs, len(self._env.action_names)), bool)
        return self._env._masks[self._observations(self._states)].astype(bool)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each copy's answer from the single env's method of this name, or its attribute."""
        if name in ("reset", "step", "compiled_step"):
            raise ValueError(f"{name} cannot be called on the copies one by one")
        env, answers = self._env, []
        env._n_open_actions = len(env.action_names) if self._is_started else 0
        for i in range(self.num_envs):
            if self._is_started:
                env._state_array[:], env._clock[STEPS] = self._states[i], int(self._steps[i])
                env._np_random = pcg.generator_of(self._streams[i].tolist())
                env._np_random_seed = self._last_seeds[i]
                if self._rings is not None:
                    env._ring = self._rings[i]
            found = getattr(env, name)
            answers.append(found(*args, **kwargs) if callable(found) else found)
        return tuple(answers)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute of each copy, such as a bandit's `arm_values`."""
        return self.call(name)

    @property  # type: ignore[misc]
    def np_random(self) -> Any:
        return self.call("np_random")

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        return self.call("np_random_seed")

    def close_extras(self, **kwargs: Any) -> None:
        self._env.close()

    def _seeds(self, seed: Any) -> NDArray[np.object_] | None:
        """A seed or None for each copy. Until the first reset, None becomes a random seed."""
        if seed is None and self._is_started:
            return None
        seeds = np.full(self._shape, None)
        if isinstance(seed, Integral):
            seeds[:] = np.arange(self.num_envs, dtype=object) + checks.integer("seed", seed, 0)
        elif seed is not None:
            seeds[:] = checks.each(_optional_seed, "seed", seed, self.num_envs)
        if not self._is_started:
            missing = ~_is_given(seeds)
            seeds[missing] = np.random.default_rng().integers(2**63, size=missing.sum())
        return seeds

    def _seed(self, chosen: Flags, seeds: NDArray[np.object_]) -> Flags:
        """Seed the chosen copies that have a seed, and say which those are."""
        seeded = chosen & _is_given(seeds)
        if seeded.any():
            self._streams[seeded] = pcg.seeded(seeds[seeded].tolist())
            self._states[seeded], self._last_seeds[seeded] = 0, seeds[seeded]
        return seeded

    def _chosen(self, mask: Any) -> Flags:
        if mask is None:
            return np.ones(self.num_envs, bool)
        chosen = np.array(mask)
        if chosen.dtype != bool or chosen.shape != self._shape:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, not {mask!r}")
        if not self._is_started and not chosen.all():
            raise gym.error.ResetNeeded("The first reset() must reset every copy.")
        return chosen

    def _as_actions(self, given: NDArray[Any]) -> NDArray[np.int64]:
        if given.dtype.kind not in "iu" or given.shape != self._shape:
            raise ValueError(
                f"actions must be {self.num_envs} integers, one per copy, "
                f"not {given.dtype} of shape {given.shape}"
            )
        return given.astype(np.int64)

    def _refusal(self, actions: Any) -> Exception:
        given = np.ascontiguousarray(actions)
        outside = (given < 0) | (given >= len(self._env.action_names))
        if outside.any():
            i, space = outside.argmax(), self.single_action_space
            return ValueError(f"action {given[i]} of copy {i} is outside the action space {space}")
        return gym.error.ResetNeeded(
            f"The episode of copy {self._ended.argmax()} is over and autoreset is disabled: "
            'call reset(options={"reset_mask": terminated | truncated}).'
        )

    def _observations(self, states: NDArray[Any]) -> NDArray[Any]:
        shape, dtype = self._seen
        return (states[:, : shape[1]] if shape[1:] else states[:, 0]).astype(dtype)

    def _info(self, states: NDArray[Any], chosen: Flags | None) -> dict[str, Any]:
        """Gymnasium's vector form, in which `_name` says which copies have `name`."""
        env, info = self._env, {}
        fields: dict[str, NDArray[Any]] = {
            name: states[:, i].astype(kind) for name, i, kind in env._shown
        }
        if env._masks is not None:
            fields["action_mask"] = env._masks.take(self._observations(states), axis=0)
        for name, values in fields.items():
            if chosen is not None:
                values[~chosen] = 0
            info[name] = values
            info[f"_{name}"] = np.ones(self._shape, bool) if chosen is None else chosen.copy()
        return info

    def _final_info(self, finals: NDArray[Any], ended: Flags) -> dict[str, Any]:
        copies = ended.nonzero()[0]
        if not len(copies):
            return {}
        last, observations = (
            np.empty(self._shape, object),
            self._observations(finals.take(copies, 0)),
        )
        items = observations.tolist() if observations.ndim == 1 else observations
        last[copies] = np.fromiter(items, object, len(copies))
        info = self._info(finals, ended)
        return {
            "final_obs": last,
            "_final_obs": ended,
            "final_info": info,
            "_final_info": ended.copy(),
        }


def _optional_seed(name: str, seed: Any) -> int | None:
    return None if seed is None else checks.integer(name, seed, 0)


def _is_given(seeds: NDArray[np.object_]) -> Flags:
    return np.not_equal(seeds, np.array(None))
