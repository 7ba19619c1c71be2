"""Runs a user's own `act` and `update`, in plain Python or compiled."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import observations
from rl_agents.core.compiling.members import MAX_DIMENSIONS
from rl_agents.core.compiling.structs import Struct, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.signatures import signature

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent


class Steps(Struct):
    """How a step reaches an agent's rule: `look`, perhaps `act`, then `update`."""

    agent: Agent

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    @compiled
    def look(self) -> None:
        """Take in the current observation, before the next one replaces it."""

    @compiled
    def act(self) -> int:
        return self.agent._choose()

    @compiled
    def update(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        self.agent._learn_from(action, reward, terminated, truncated)


def steps_of(agent: Agent) -> Steps:
    own = [name for name in ("act", "update") if agent._overrides(name)]
    if not own:
        return Steps(agent)
    space, methods = agent.observation_space, [getattr(agent, name) for name in own]
    if (
        space.shape is None
        or len(space.shape) > MAX_DIMENSIONS
        or not all(hasattr(method, "is_compiled") for method in methods)
        or agent.layout() is None
    ):
        return PlainSteps(agent)
    for name, method in zip(own, methods, strict=True):
        if extra := mask_keywords(method):
            raise TypeError(
                f"a compiled {name} cannot take {min(extra)}: call self.legal_actions(observation)"
            )
    return (OwnBoth if len(own) == 2 else OwnAct if own == ["act"] else OwnUpdate)(agent)


def mask_keywords(method: Callable[..., Any]) -> frozenset[str]:
    """Which masks a method takes."""
    return _mask_keywords(getattr(method, "__func__", method))


@cache
def _mask_keywords(function: Callable[..., Any]) -> frozenset[str]:
    parameters, masks = signature(function).parameters, ("action_mask", "next_action_mask")
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return frozenset(name for name in masks if takes_any or name in parameters)


class PlainSteps(Steps):
    """Calls `act` and `update` as a user's loop would."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._act_takes = mask_keywords(agent.act) - {"next_action_mask"}
        self._update_takes = mask_keywords(agent.update)

    def look(self) -> None:
        agent, encoder = self.agent, self.agent.encoder
        self._observation = observations.unflatten(agent.observation_space, agent._observation)
        self._mask = encoder.masks[agent._state].copy() if encoder.masked else None

    def act(self) -> int:
        masks = dict.fromkeys(self._act_takes, self._mask)
        return self.agent._action_index(self.agent.act(self._observation, **masks))

    def update(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        agent, steps, incoming = self.agent, self.agent.num_timesteps, self.agent._incoming
        following = observations.unflatten(agent.observation_space, incoming.numbers)
        transition = self._observation, int(action) + agent._first_action, float(reward), following
        next_mask = incoming.mask.copy() if incoming.has_mask and not terminated else None
        masks: dict[str, Any] = {
            name: self._mask if name == "action_mask" else next_mask for name in self._update_takes
        }
        agent._hint.give(incoming, terminated, agent._next_action)
        try:
            agent.update(*transition, bool(terminated), bool(truncated), **masks)
        finally:
            agent._hint.is_given = False
        if agent.num_timesteps == steps:  # it did not call ours, which keeps the books
            agent._arrive(incoming, terminated)
            agent._count(reward, terminated, truncated)


class _Index(Struct):
    """Turns numbers back into a Discrete observation."""

    @compiled
    def of(self, numbers: Numbers) -> Any:
        return numbers[0]


class _Array(_Index):
    """Turns numbers back into an array observation, in the same array each time."""

    array: Numbers
    flat: Numbers

    def __init__(self, space: Space) -> None:
        self.array = np.zeros(space.shape or 1, space.dtype)
        self.flat = self.array.reshape(-1)

    @compiled
    def of(self, numbers: Numbers) -> Any:
        for i in range(len(self.flat)):
            self.flat[i] = numbers[i]
        return self.array


class _CompiledSteps(Steps):
    now: _Index
    following: _Index

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        space = agent.observation_space
        self.now, self.following = (
            _Index() if isinstance(space, Discrete) else _Array(space) for _ in range(2)
        )


class OwnAct(_CompiledSteps):
    @compiled
    def act(self) -> int:
        agent = self.agent
        agent._next_action = NONE
        return agent.act(self.now.of(agent._observation)) - agent._first_action


class OwnUpdate(_CompiledSteps):
    @compiled
    def update(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        agent, incoming = self.agent, self.agent._incoming
        now, following = self.now.of(agent._observation), self.following.of(incoming.numbers)
        agent._hint.give(incoming, terminated, agent._next_action)
        agent.update(now, action + agent._first_action, reward, following, terminated, truncated)
        agent._hint.is_given = False
        agent._arrive(incoming, terminated)
        agent._count(reward, terminated, truncated)


class OwnBoth(OwnAct, OwnUpdate): ...
