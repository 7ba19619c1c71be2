"""Many seeds of one agent, in one compiled call."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.core.compiling.structs import Flags, Floats, Integers, compiled, is_library
from rl_agents.core.learner import DivergenceError
from rl_agents.core.running.episodes import EpisodeLog
from rl_agents.core.running.loop import DIVERGED, FINISHED, PAUSED, Loop
from rl_agents.core.running.training import Bursts
from rl_agents.core.running.world import World

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent

MAX_RESULT_WEIGHTS = 500_000_000
_Seed = ctypes.CFUNCTYPE(None, ctypes.c_ssize_t, ctypes.c_int64)
_memmove = ctypes.cast(ctypes.memmove, ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * 3))


@dataclass(frozen=True, eq=False)
class Runs:
    """What `learn_seeds` returns. Every attribute has an entry per seed.

    The weights and total reward of a run that diverged are NaN, so that no mean can hide it.
    """

    seeds: Integers
    weights: Floats  # for a table, the action values
    total_rewards: Floats
    num_timesteps: Integers
    num_episodes: Integers
    diverged: Flags
    episode_returns: list[Floats] | None  # None if the log was left out
    episode_lengths: list[Integers] | None


def _run_apart(loop: Loop) -> int:
    """Inlined among the code between runs, the steps would lose registers and a quarter's speed."""
    return loop.run()


@cache
def _allow_run_apart() -> None:
    from numba.extending import register_jitable

    from rl_agents.core.compiling.inlining import InlinedCompiler

    options = {"forceinline": False, "no_cfunc_wrapper": True, "pipeline_class": InlinedCompiler}
    register_jitable(**options)(_run_apart)


class SeedLoop(Loop):
    """Before each run, puts back the memory that the agent had when it was new."""

    seeds: Integers
    n_done: int
    is_started: bool
    is_waiting: bool  # a subclass has stopped the run for Python, which will let it go on
    any_inexact: bool
    copy: Any
    blocks: Integers  # rows of (address, bytes) of all that learning changes
    first_contents: int  # the address of the blocks' copies, end to end
    direct_seed: Any
    n_direct: int  # so many of the runs may be seeded by it

    def __init__(self, agent: Agent, seeds: Integers) -> None:
        super().__init__(agent, World(agent.env, agent._incoming, may_go_direct=True))
        _allow_run_apart()
        self.seeds, self.copy = seeds, _memmove
        blocks = _changing_memory(agent) if len(seeds) > 1 else {}
        self.blocks = np.array(list(blocks.items()), np.int64).reshape(-1, 2)
        self._first_contents = np.empty(sum(blocks.values()), np.uint8)
        self.first_contents = self._first_contents.ctypes.data
        self.direct_seed = _Seed()

    def seed_directly(self, n_runs: int) -> None:
        """Let the first runs use the env's compiled `seed`, if it has one and has been reset.

        That leaves `np_random_seed` behind, so it is for runs after which no Python sees the env.
        """
        if n_runs > 1 and (address := self.world.seed_address()):
            self.direct_seed, self.n_direct = _Seed(address), n_runs

    @compiled
    def run_seeds(self) -> int:
        agent = self.agent
        while self.n_done < len(self.seeds):
            if not self.is_started:
                self._renew_agent()
                agent._seed(self.seeds[self.n_done])
                agent._start_run()
                self._seed_env(self.seeds[self.n_done])
                self.is_started = True
                self.begin_run()
            status = _run_apart(self)
            if status != FINISHED and status != DIVERGED:
                return status
            if self.is_waiting:
                return PAUSED
            self.any_inexact |= agent._is_inexact()
            self.end_run(status == DIVERGED)
            self.n_done, self.is_started = self.n_done + 1, False
        return FINISHED

    @compiled
    def _renew_agent(self) -> None:
        """The first run takes the copies, and the others put them back."""
        kept, has_mask = self.first_contents, self.world.percept.has_mask
        for i in range(len(self.blocks)):
            live, size = self.blocks[i, 0], self.blocks[i, 1]
            self.copy(live if self.n_done else kept, kept if self.n_done else live, size)
            kept += size
        self.world.percept.has_mask = has_mask  # which tells of the env

    @compiled
    def _seed_env(self, seed: int) -> None:
        world = self.world
        if world.is_direct and self.n_done < self.n_direct:
            self.direct_seed(world.context, seed)
        else:
            world.seed = seed

    @compiled
    def begin_run(self) -> None:
        """The agent is new, and has its seed."""

    @compiled
    def end_run(self, diverged: bool) -> None:
        """Keep what is wanted of run number `n_done`."""


class _KeepingLoop(SeedLoop):
    results: Integers  # (the first run's place in `weights`, the agent's weights, bytes)
    total_rewards: Floats
    counts: Integers  # (steps, episodes) by run
    diverged: Flags

    def __init__(self, agent: Agent, seeds: Integers) -> None:
        super().__init__(agent, seeds)
        self.seed_directly(len(seeds) - 1)  # so that the env ends as after the last seed alone
        self.weights = np.empty((len(seeds), *agent.weights.shape))
        self.results = np.array([self.weights.ctypes.data, *_block(agent.weights)])
        self.total_rewards = np.zeros(len(seeds))
        self.counts = np.zeros((2, len(seeds)), np.int64)
        self.diverged = np.zeros(len(seeds), bool)

    @compiled
    def end_run(self, diverged: bool) -> None:
        agent, run = self.agent, self.n_done
        self.copy(self.results[0] + run * self.results[2], self.results[1], self.results[2])
        self.total_rewards[run] = agent._total_reward()
        self.counts[0, run], self.counts[1, run] = agent.num_timesteps, agent.num_episodes
        self.diverged[run] = diverged


def _block(array: Any) -> tuple[int, int]:
    return array.ctypes.data, array.nbytes


def _changing_memory(agent: Agent) -> dict[int, int]:
    """The bytes at each address: the saved arrays, and every struct's own numbers."""
    blocks = {s._address: 8 * s._n_words for s in agent.structs() if s is not agent._log}
    for _, struct, name in agent.saved_parts():
        if isinstance(array := struct.saved_value(name), np.ndarray) and array.size:
            address, size = _block(array)
            blocks[address] = max(size, blocks.get(address, 0))
    return blocks


def train_seeds(
    make: Callable[[int], Agent], seeds: Integers, steps: int, episodes: int, log: bool, bar: bool
) -> Runs:
    """Train the agent that `make` gives for each seed."""
    agent = make(int(seeds[0]))
    if len(seeds) * np.size(agent.weights) > MAX_RESULT_WEIGHTS:
        raise ValueError(
            f"{len(seeds):,} runs of {agent.weights.size:,} weights are past the limit of "
            f"{MAX_RESULT_WEIGHTS:,}: pass fewer seeds at a time"
        )
    agent._log.enabled = log
    if is_library(type(agent)) and agent.weights_are_live:
        results = _together(agent, seeds, steps, episodes, bar)
    else:  # a subclass may hold state that we cannot put back
        results = _one_by_one(make, seeds, steps, episodes, bar, agent._log)
    weights, rewards, n_steps, n_episodes, diverged = results
    if diverged.any():  # a user's weights may be integers
        weights[diverged] = rewards[diverged] = np.nan
    ends = n_episodes.cumsum().tolist() if log else []
    spans = list(map(slice, [0, *ends], ends, strict=False))
    logs: list[Any] = [[flat[span] for span in spans] or None for flat in agent._log.episodes()]
    return Runs(seeds, weights, rewards, n_steps, n_episodes, diverged, *logs)


def _together(agent: Agent, seeds: Integers, steps: int, episodes: int, bar: bool) -> list[Any]:
    loop = _KeepingLoop(agent, seeds)
    loop.last_step, loop.last_episode = steps, episodes
    progress = (lambda: loop.n_done / len(seeds)) if bar else None
    with Bursts(loop, "run_seeds", steps).running(progress) as bursts:
        try:
            while bursts.next() == PAUSED and not bursts.interrupted:
                pass
        finally:
            loop.world.detach()
    agent._warn(loop.any_inexact, stacklevel=5)
    return [loop.weights, loop.total_rewards, *loop.counts, loop.diverged]


def _one_by_one(
    make: Callable[[int], Agent],
    seeds: Integers,
    steps: int,
    episodes: int,
    bar: bool,
    log: EpisodeLog,
) -> list[Any]:
    def run(seed: int) -> tuple[Any, ...]:
        agent = make(seed)
        agent._log = log
        with suppress(DivergenceError):
            agent.learn(steps, total_episodes=episodes, progress_bar=bar, log_episodes=log.enabled)
        counts = agent.num_timesteps, agent.num_episodes
        return agent.weights, agent._total_reward(), *counts, agent._has_diverged()

    return list(map(np.array, zip(*map(run, seeds.tolist()), strict=True)))
