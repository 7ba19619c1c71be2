"""Remembers where an agent left its environment, and seeds an environment that is new to it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.core.envs import Env
from rl_agents.core.running.world import NO_SEED, World

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent


class Place:
    """An agent's env.

    Attributes:
        bookmark: Where the env stood when we last stepped it, if it is one that can tell.
        env_seed: The seed that we last gave an env.
    """

    def __init__(self, env: Env) -> None:
        self._env: Env | None = env
        self.bookmark: list[Any] | None = None
        self.env_seed: int | None = None
        self._is_new = True
        self._moved = False

    @property
    def env(self) -> Env:
        if self._env is None:
            raise ValueError("this agent has no env: pass env= to load, or call set_env")
        return self._env

    def move_to(self, env: Env | None) -> None:
        self._env, self._moved = env, True
        self._is_new = env is None or env.unwrapped.np_random_seed != self.env_seed

    def adopt(self) -> None:
        """Go on with the env as it is, without seeding it."""
        self._is_new = False

    def is_unchanged(self) -> bool:
        """Whether the env is known to be where we left it."""
        return self.bookmark is not None and self.bookmark == self._read_bookmark()

    def was_moved(self) -> bool:
        """Whether it is known not to be."""
        return self._moved if self.bookmark is None else not self.is_unchanged()

    def forget(self) -> None:
        """The agent has learned from steps that may not be the env's."""
        self.bookmark, self._moved = None, True

    def note_use(self, env: Env) -> None:
        """Someone else is stepping `env`, which may be ours."""
        self._moved |= self._env is not None and env.unwrapped is self._env.unwrapped

    def lend(self, world: World, agent: Agent, burst: Callable[[], int]) -> int:
        """Let a burst step the env. After a fault, the open episode cannot be trusted."""
        seed = self._seed_for(agent) if self._is_new else None
        world.seed = NO_SEED if seed is None else seed
        if agent._in_episode or world.is_direct:
            world.attach()
        try:
            return burst()
        except BaseException:
            agent._abandon_episode()
            raise
        finally:
            world.detach()
            if seed is not None and world.seed == NO_SEED:
                self.env_seed, self._is_new = seed, False
            self.bookmark, self._moved = self._read_bookmark(), False
            agent.ran_compiled = world.is_direct and agent.layout() is not None

    def _seed_for(self, agent: Agent) -> int | None:
        if agent.seed is None or self.env_seed is None:
            return agent.seed
        sequence = np.random.SeedSequence([agent.seed, agent.num_timesteps])
        return int(sequence.generate_state(1, np.uint64)[0] >> 2)

    def _read_bookmark(self) -> list[Any] | None:
        inner: Any = self.env.unwrapped
        return [inner.np_random_seed, *inner.bookmark()] if hasattr(inner, "bookmark") else None
