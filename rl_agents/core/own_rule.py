"""Runs a user's own `act` and `update`, in plain Python or compiled."""

import inspect
from typing import TYPE_CHECKING, Any

from rl_agents.core import observations
from rl_agents.core.structs import Struct, compiled

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent


class Steps(Struct):
    """How a step reaches an agent's rule: `look`, perhaps `act`, then `update`."""

    agent: "Agent"

    def __init__(self, agent: "Agent") -> None:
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


class PlainSteps(Steps):
    """Calls `act` and `update` as a user's loop would."""

    def look(self) -> None:
        self._observation = observations.unflatten(
            self.agent._incoming.space, self.agent._observation
        )
        self._masks = self._mask("action_mask")

    def update(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        agent, steps = self.agent, self.agent.num_timesteps
        following = observations.unflatten(agent._incoming.space, agent._incoming.numbers)
        transition = self._observation, int(action) + agent._first_action, float(reward), following
        masks = self._masks | ({} if terminated else self._mask("next_action_mask"))
        if agent._next_action >= 0 and "next_action" in inspect.signature(agent.update).parameters:
            masks["next_action"] = agent._next_action + agent._first_action
        agent.update(*transition, bool(terminated), bool(truncated), **masks)
        if agent.num_timesteps == steps:  # it did not call ours, which keeps the books
            agent._arrive(agent._incoming, terminated)
            agent._count(reward, terminated, truncated)

    def _mask(self, keyword: str) -> dict[str, Any]:
        percept = self.agent._incoming
        return {keyword: percept.mask.copy()} if percept.has_mask else {}


def steps_of(agent: "Agent") -> Steps:
    return PlainSteps(agent) if agent._has_own_steps() else Steps(agent)
