"""The loop's view of an environment: its compiled step if nothing is skipped, else `env.step`."""

import ctypes
from collections.abc import Callable, Generator
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.wrappers import TimeLimit

from rl_agents.core import checks, envs, observations
from rl_agents.core.checks import MAX_COUNT
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Floats, Struct, compiled
from rl_agents.core.observations import Percept

TERMINATED, TRUNCATED, FAILED = 1, 2, -1
NO_SEED = -1
_RESET = -1  # in place of an action

_Address = ctypes.c_ssize_t
_Reset = ctypes.CFUNCTYPE(None, _Address, _Address, _Address)
_Step = ctypes.CFUNCTYPE(ctypes.c_int64, _Address, ctypes.c_int64, _Address, _Address, _Address)
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class World(Struct):
    """Steps an env, and leaves the observation in `percept` and the reward in `reward[0]`.

    Attributes:
        error: What the env raised, once a call has returned FAILED.
        reset_options: None, or `{"anywhere": True}` for exploring starts.
        env_action: Gives the continuous action that the loop's action stands for.
        observation: The last one as the env gave it, on the standard way.
    """

    percept: Percept
    reward: Floats
    seed: int  # for the next reset, or NO_SEED
    is_direct: bool  # whether the env's compiled functions are in use
    elapsed: int
    time_limit: int
    python_call: Any
    direct_reset: Any
    direct_step: Any
    context: int
    numbers_address: int
    mask_address: int
    reward_address: int

    def __init__(self, env: envs.Env, percept: Percept, *, may_go_direct: bool) -> None:
        self.env, self.percept, self.seed = env, percept, NO_SEED
        self.error: BaseException | None = None
        self.observation: Any = None
        self.reset_options: dict[str, Any] | None = None
        self.env_action: Callable[[int], Any] = int
        self.numbers_address = percept.numbers.ctypes.data
        self.mask_address = percept.mask.ctypes.data
        self.reward = np.zeros(1)
        self.reward_address = self.reward.ctypes.data
        self.direct_reset, self.direct_step = _Reset(), _Step()
        layers = list(envs.wrappers(env))
        self._limits: list[Any] = [layer for layer in layers if isinstance(layer, TimeLimit)]
        self._mask_method = envs.mask_method(env)
        self._may_go_direct = (
            may_go_direct
            and not self._mask_method
            and isinstance(env.action_space, Discrete)
            and env.action_space.n == len(percept.mask)
            and (percept.space is env.observation_space or percept.space == env.observation_space)
            and hasattr(env.unwrapped, "compiled_step")
            and all(_is_understood(layer) for layer in layers)
            and len(self._limits) <= 1
        )
        self._offer: Any = None
        self._server = self._serve()
        next(self._server)
        self.python_call = _Callback(self._server.send)

    @compiled
    def reset(self) -> int:
        if self.seed != NO_SEED or not self.is_direct:
            return self.python_call(_RESET)
        self.direct_reset(self.context, self.numbers_address, self.mask_address)
        self.elapsed = 0
        return 0

    @compiled
    def step(self, action: int) -> int:
        """Return TERMINATED and TRUNCATED as bits, or FAILED."""
        if rarely(not self.is_direct):
            return self.python_call(action)
        ending = self.direct_step(
            self.context, action, self.numbers_address, self.mask_address, self.reward_address
        )
        self.elapsed += 1
        return ending | TRUNCATED if self.elapsed >= self.time_limit else ending

    def attach(self) -> None:
        """Take over the env, which must have been reset, if it offers compiled functions."""
        inner: Any = self.env.unwrapped
        offer = inner.compiled_step(**self.reset_options or {}) if self._may_go_direct else None
        self.is_direct = offer is not None
        if offer is not None:
            self.percept.has_mask = offer.has_mask
        if offer is not None and offer is not self._offer:
            self._offer, self.context = offer, offer.context
            self.direct_reset, self.direct_step = _Reset(offer.reset), _Step(offer.step)
        self.elapsed, self.time_limit = 0, MAX_COUNT
        for limit in self._limits if self.is_direct else ():
            self.elapsed = limit._elapsed_steps or 0
            self.time_limit = min(envs.time_limit(limit) or MAX_COUNT, MAX_COUNT)

    def seed_address(self) -> int | None:
        """That of the env's compiled `seed`, if it offers one."""
        inner: Any = self.env.unwrapped
        # Of its class, since an env that only forwards attributes may do more at a seeded reset.
        is_offered = self._may_go_direct and hasattr(type(inner), "compiled_seed")
        return inner.compiled_seed() if is_offered else None

    def detach(self) -> None:
        """Leave the wrappers as `env.step` would have left them."""
        for limit in self._limits if self.is_direct else ():
            limit._elapsed_steps = self.elapsed

    def close(self) -> None:
        self._server.close()

    def _serve(self) -> Generator[int, int]:
        """Answer the loop's calls to `env.reset` and `env.step`.

        ctypes swallows what a callback raises. A generator resumes inside its `try`, so even an
        exception from a signal handler is caught and carried out.
        """
        env, percept = self.env, self.percept
        rewards: Any = self.reward.data
        write, first_action = percept.write, int(getattr(env.action_space, "start", 0))
        is_discrete = isinstance(env.action_space, Discrete)
        ending, had_mask, ask_mask = 0, True, self._mask_method if is_discrete else None
        try:
            while True:
                action = yield ending
                if action == _RESET:
                    seed, self.seed = self.seed, NO_SEED
                    options = {"options": dict(self.reset_options)} if self.reset_options else {}
                    observation, info = env.reset(seed=None if seed == NO_SEED else seed, **options)
                    ending = 0
                    self.attach()
                else:
                    observation, reward, terminated, truncated, info = env.step(
                        action + first_action if is_discrete else self.env_action(action)
                    )
                    try:
                        rewards[0] = reward
                    except TypeError, ValueError:
                        rewards[0] = checks.reward(reward)
                    ending = TERMINATED if terminated else TRUNCATED if truncated else 0
                self.observation = observation
                try:
                    write(observation)
                except observations.UNREADABLE:
                    raise observations.outside(percept.space, observation) from None
                mask = info.get("action_mask")
                if ask_mask and ending != TERMINATED:
                    mask = envs.read_mask(info, ask_mask)
                if (had_mask or mask is not None) and ending != TERMINATED:
                    percept.read_mask(mask)
                    had_mask = mask is not None
        except GeneratorExit:
            raise
        except BaseException as error:
            self.error = error
        yield FAILED


def _is_understood(layer: Any) -> bool:
    return (
        type(layer) in envs.MAKE_WRAPPERS
        and not envs.is_patched(layer)
        and layer.observation_space is layer.env.observation_space
        and layer.action_space is layer.env.action_space
    )
