"""Drives the loop in short bursts, between which Python sees to Ctrl-C, callbacks and the bar."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from rl_agents.core import checks, envs
from rl_agents.core.own.own_rule import steps_of
from rl_agents.core.running.callbacks import Callbacks, Timetable
from rl_agents.core.running.interrupts import deferred_interrupt
from rl_agents.core.running.loop import DIVERGED, PAUSED, Loop, OwnLoop
from rl_agents.core.running.stuck import EpisodeCap
from rl_agents.core.running.world import World

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent

_BURST_SECONDS = 0.02
_NEVER = checks.MAX_COUNT // 2


def check_goal(env: envs.Env, steps: int | None, episodes: int | None) -> tuple[int, int]:
    """How many steps and episodes to learn for, at the most."""
    if steps is None and episodes is None:
        raise ValueError("say how long to learn: pass total_timesteps= or total_episodes=")
    if steps is None and envs.never_ends(env):
        raise ValueError(
            f"{env.unwrapped} is a continuing task, so its episodes never end: "
            "pass total_timesteps=, or give it a max_episode_steps"
        )
    return (
        _NEVER if steps is None else checks.count("total_timesteps", steps, 0, _NEVER),
        _NEVER if episodes is None else checks.count("total_episodes", episodes, 0, _NEVER),
    )


def train(
    agent: Agent, steps: int, episodes: int, callbacks: Callbacks, progress_bar: bool, trust: bool
) -> None:
    """Learn for so many more steps or episodes. `trust` says that the env has not been touched."""
    place, timetable = agent._place, Timetable(callbacks, agent)
    own = steps_of(agent) if agent._has_own_steps() else None
    world = World(place.env, agent._incoming, may_go_direct=not own or bool(own.layout()))
    loop = OwnLoop(agent, world, own) if own else Loop(agent, world)
    if not (trust or place.is_unchanged()):
        agent._abandon_episode()
    if agent._in_episode:
        place.adopt()
    first_step, first_episode = agent.num_timesteps, agent.num_episodes
    loop.last_step, loop.last_episode = first_step + steps, first_episode + episodes

    def progress() -> float:
        by_steps = (agent.num_timesteps - first_step) / steps
        return max(by_steps, (agent.num_episodes - first_episode) / episodes)

    def burst() -> int:
        due_step, loop.pause_episode = timetable.next_due()
        return bursts.next(due_step - agent.num_timesteps)

    with Bursts(loop, "run", steps).running(progress if progress_bar else None) as bursts:
        status = PAUSED
        while status == PAUSED and not bursts.interrupted:
            status = place.lend(world, agent, burst)
            if status == DIVERGED:
                agent._check_weights()
            if not timetable.call_due():
                break
            agent._check_gamma()
            if place.env is not world.env:
                raise RuntimeError("a callback called set_env: do that between two learn calls")
            if callbacks and place.was_moved():
                agent._abandon_episode()


class Bursts:
    """Calls a loop's kernel for about `_BURST_SECONDS` at a time."""

    def __init__(self, loop: Loop, method: str, steps: int = 0) -> None:
        """Pass the `steps` of `check_goal`, unless the loop ends a stuck episode itself."""
        self.interrupted = False
        self._loop, self._method = loop, method
        may_stick = steps == _NEVER and not envs.time_limit(loop.world.env)
        self._cap = EpisodeCap(loop.agent) if may_stick else None
        self._size = 1  # a planner's step may take a second
        self._show_progress: Callable[[], None] | None = None

    @contextmanager
    def running(self, progress: Callable[[], float] | None) -> Iterator[Bursts]:
        with closing(self._loop.world), ExitStack() as stack:
            if progress is not None:
                from rich.progress import Progress

                bar = stack.enter_context(Progress())
                task = bar.add_task("Learning", total=1)
                self._show_progress = lambda: bar.update(task, completed=progress())
            stack.enter_context(deferred_interrupt(self._interrupt))
            yield self
        if self._cap:
            self._cap.warn()

    def next(self, most_steps: int = checks.MAX_COUNT) -> int:
        """A callback at every step makes this the step, so it does no more than it must."""
        loop, cap, size = self._loop, self._cap, 0 if self.interrupted else self._size
        loop.agent._log.make_room()
        if cap:
            most_steps = min(most_steps, cap.steps_left())
        if most_steps < size:
            loop.steps_to_pause = size = most_steps
            status = loop.call(self._method)
        else:
            status = self._paced(size)
        if fault := loop.fault(status):
            raise fault
        if cap:
            cap.note_steps(size - loop.steps_to_pause)
        if self._show_progress:
            self._show_progress()
        return status

    def _paced(self, size: int) -> int:
        """Run a full burst, and size the next by its time."""
        loop, start = self._loop, time.perf_counter()
        loop.steps_to_pause = size
        status = loop.call(self._method)
        if loop.steps_to_pause <= 0:
            pace = _BURST_SECONDS / (time.perf_counter() - start + 1e-9)
            self._size = int(min(size * pace, max(16 * size, 256))) + 1
        return status

    def _interrupt(self) -> None:
        self.interrupted = True
        self._loop.steps_to_pause = 0
