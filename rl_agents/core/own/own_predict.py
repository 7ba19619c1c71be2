"""Predicts by a user's own methods, and keeps their draws to the agent's seed."""

import copy
import random
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import observations
from rl_agents.core.compiling.structs import Flags, Integers
from rl_agents.core.learner import NONE, SCRATCH
from rl_agents.core.observations import Numbers
from rl_agents.core.own.own_rule import mask_keywords
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.storage.saving import added_attributes

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent


class SeededActions(Discrete):
    """An action space whose `sample` draws from an agent's `rng`."""

    def __init__(self, space: Discrete, rng: Rng) -> None:
        vars(self).update(vars(space))
        self._rng = rng

    @property
    def np_random(self) -> np.random.Generator:
        return np.random.default_rng(self._rng.bits())


def predict(agent: Agent, method: str, batch: Numbers, masks: Flags, actions: Integers) -> None:
    """Fill `actions` from `act` or `greedy_action`. `masks` may be empty."""
    choose, encoder = getattr(agent, method), agent.encoder
    takes = mask_keywords(choose) - {"next_action_mask"}
    # Outside an episode, no observation is taken for the current one and given its action.
    before = agent._in_episode, encoder.masked
    agent._in_episode = False
    agent.rng.swap(agent._predict_rng)
    try:
        with _on_copies(agent) if method == "act" else nullcontext():
            for i, numbers in enumerate(batch):
                with _masked(agent, numbers, masks[i] if len(masks) else None) as mask:
                    observation = observations.unflatten(agent.observation_space, numbers)
                    action = choose(observation, **dict.fromkeys(takes, mask))
                actions[i] = agent._action_index(action)
    finally:
        agent.rng.swap(agent._predict_rng)
        agent._in_episode, encoder.masked = before


@contextmanager
def _masked(agent: Agent, numbers: Numbers, mask: Flags | None) -> Iterator[Flags | None]:
    """Let this mask, or else the remembered one, bind an observation for a while."""
    if mask is None and not agent.encoder.masked:
        yield None
        return
    row = agent.encoder.masks[agent.encoder.encode(numbers, SCRATCH)]
    remembered, given = row.copy(), agent._given
    given.numbers[:], given.mask[:], given.has_mask = numbers, row if mask is None else mask, True
    agent._hint.give(given, False, NONE)
    try:
        yield given.mask.copy()
    finally:
        row[:], agent._hint.is_given = remembered, False


@contextmanager
def _on_copies(agent: Agent) -> Iterator[None]:
    """`act` may count or decay as it goes, so it gets copies of what the subclass has added."""
    names = [name for name in added_attributes(agent) if name not in agent.not_saved]
    originals = {name: getattr(agent, name) for name in names}
    # What to use in place of a copy. A copied generator would repeat itself in every call.
    shared = (agent, agent.rng, agent.encoder, agent._place._env)
    instead: dict[int, Any] = {id(part): part for part in shared}
    for value in originals.values():
        if isinstance(value, np.random.Generator):
            instead[id(value)] = np.random.default_rng(agent.rng.bits())
        elif isinstance(value, random.Random):
            instead[id(value)] = random.Random(agent.rng.bits())
    known = set(vars(agent))
    try:
        for name, value in originals.items():
            setattr(agent, name, copy.deepcopy(value, instead))
        yield
    finally:
        for name in set(vars(agent)) - known:
            del vars(agent)[name]
        for name, value in originals.items():
            setattr(agent, name, value)
