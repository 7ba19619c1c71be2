"""What an agent knows, as the layers of an overlay."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents import ActionValueAgent, Agent
from rl_book import problems
from rl_book.windows.playback import Layers
from rl_envs import CATALOG

_PLANE = 40  # points along each side of a continuous problem's states


def layers_of(agent: Any) -> Layers:
    """Each is read afresh for every picture, and none draws a random number or runs a search."""
    env, inner = agent.env, agent.env.unwrapped
    is_finite = isinstance(env.observation_space, Discrete)
    if env.spec.id not in CATALOG or not (is_finite or env.observation_space.shape == (2,)):
        return {}
    legal: Any = None
    if hasattr(inner, "model"):
        seen, legal = inner.model.observations, inner.model.legal
    else:
        seen = np.arange(env.observation_space.n) if is_finite else _plane(env.observation_space)

    def q_values() -> Any:
        values = agent.action_values(seen)
        return values if legal is None else np.where(legal, values, -np.inf)

    def greedy() -> Any:
        values = q_values()
        return values == values.max(axis=1, keepdims=True)

    layers: dict[str, Callable[[], Any]] = {}
    if isinstance(agent, ActionValueAgent):
        layers = {"values": lambda: q_values().max(axis=1), "q_values": q_values, "policy": greedy}
    elif hasattr(agent, "state_values") and getattr(agent, "baseline", True):
        layers["values"] = lambda: agent.state_values(seen)
    elif hasattr(agent, "values"):
        layers["values"] = lambda: agent.values
    if hasattr(agent, "policy_probabilities"):
        layers["policy"] = lambda: agent.policy_probabilities(seen, legal)
    if problems.has_one_action(env):
        layers = {name: read for name, read in layers.items() if name == "values"}
    if not is_finite:
        return {name: _as_plane(read) for name, read in layers.items()}
    if hasattr(agent, "traces") and agent.features is None:
        layers["traces"] = lambda: agent.traces
    layers["visits"] = inner.count_visits().copy
    return layers


def first_on(agent: Agent) -> set[str]:
    is_bandit = not hasattr(agent.env.unwrapped, "model") and agent.gamma == 0
    return {"q_values" if is_bandit else "values", "policy", "traces"}


def _plane(space: Any) -> Any:
    """The centres of a grid's cells, the second coordinate changing fastest."""
    shares = (np.indices((_PLANE, _PLANE)).reshape(2, -1).T + 0.5) / _PLANE
    return space.low + shares * (space.high - space.low)


def _as_plane(read: Callable[[], Any]) -> Callable[[], Any]:
    def plane() -> Any:
        rows = read()
        return rows.reshape(_PLANE, _PLANE, *rows.shape[1:])

    return plane
