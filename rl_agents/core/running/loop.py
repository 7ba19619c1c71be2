"""The one loop: every agent, on every environment, compiled or not."""

import math
from typing import TYPE_CHECKING

from rl_agents.core import observations
from rl_agents.core.checks import MAX_COUNT
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Struct, compiled
from rl_agents.core.own.own_rule import Steps
from rl_agents.core.running.world import FAILED, TERMINATED, TRUNCATED, World

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent

# Why `run` returned.
FINISHED, PAUSED, DIVERGED, ENV_FAILED, BAD_OBSERVATION, BAD_ACTION, BAD_REWARD = range(7)


class Loop(Struct):
    """Runs until `last_step` or `last_episode`, and pauses whenever Python needs a turn."""

    agent: Agent
    world: World
    last_step: int
    last_episode: int
    steps_to_pause: int
    pause_episode: int
    action: int

    def __init__(self, agent: Agent, world: World) -> None:
        self.agent, self.world = agent, world
        world.reset_options, world.env_action = agent.reset_options, agent._env_action
        self.last_step = self.last_episode = self.pause_episode = MAX_COUNT

    @compiled
    def run(self) -> int:
        agent, world, percept = self.agent, self.world, self.world.percept
        while agent.num_timesteps < self.last_step and agent.num_episodes < self.last_episode:
            if self.steps_to_pause <= 0:
                return PAUSED
            if rarely(not agent._in_episode):
                if agent._log.is_full() or agent.num_episodes >= self.pause_episode:
                    return PAUSED
                if world.reset() == FAILED:
                    return ENV_FAILED
                if not percept.holds(percept.numbers):
                    return BAD_OBSERVATION
                agent._start_at(percept)
            action = self.action = self.act()
            if not 0 <= action < len(percept.mask):
                return BAD_ACTION
            ending = world.step(action)
            if ending == FAILED:
                return ENV_FAILED
            if not percept.holds(percept.numbers):
                return BAD_OBSERVATION
            reward = world.reward[0]
            if not math.isfinite(reward):
                return BAD_REWARD
            truncated = ending & TRUNCATED != 0 or agent._gives_up()
            self.update(action, reward, ending & TERMINATED != 0, truncated)
            self.steps_to_pause -= 1
            if agent._has_diverged():
                return DIVERGED
        return FINISHED

    @compiled
    def act(self) -> int:
        return self.agent._choose()

    @compiled
    def update(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        self.agent._learn_from(action, reward, terminated, truncated)

    def fault(self, status: int) -> BaseException | None:
        """The exception that a status stands for, if it is the env's or the rule's fault."""
        if status == BAD_OBSERVATION:
            percept = self.world.percept
            shown = percept.numbers.tolist() if self.world.is_direct else self.world.observation
            return observations.outside(percept.space, shown)
        if status == BAD_REWARD:
            return ValueError(f"a reward must be a finite number, not {self.world.reward[0]}")
        if status == BAD_ACTION:
            return ValueError(f"the agent chose action {self.action}, which the env does not have")
        return self.world.error if status == ENV_FAILED else None


class OwnLoop(Loop):
    """The same loop for a subclass with its own `act` or `update`."""

    steps: Steps

    def __init__(self, agent: Agent, world: World, steps: Steps) -> None:
        super().__init__(agent, world)
        self.steps = steps

    @compiled
    def act(self) -> int:
        self.steps.look()
        return self.steps.act()

    @compiled
    def update(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        self.steps.update(action, reward, terminated, truncated)
