"""Records our agents inside the many-seeds loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rl_agents.core.agent import Agent
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Flags, Floats, Integers, compiled
from rl_agents.core.running.loop import PAUSED
from rl_agents.core.running.seeds import SeedLoop
from rl_agents.core.running.training import Bursts
from rl_agents.experiments.gauges import Gauges
from rl_agents.experiments.recorder import Recorder
from rl_agents.experiments.tally import Tally


class RecordingLoop(SeedLoop):
    """Leaves compiled code only for the looks that need Python."""

    recorder: Recorder
    gauges: Gauges
    tally: Tally
    needs_python: bool
    must_stop_early: bool  # a run that reaches the last point unstopped is unfinished
    is_stopped: bool
    most_steps: int
    longest_episode: int
    info_addresses: Integers
    info_is_whole: Flags
    info_copy: Floats
    info_copy_as_whole: Integers
    info_copy_address: int

    def __init__(
        self,
        agent: Agent,
        seeds: Integers,
        recorder: Recorder,
        gauges: Gauges,
        tally: Tally,
        *,
        needs_python: bool,
    ) -> None:
        agent._log.enabled = False
        super().__init__(agent, seeds)
        self.seed_directly(0 if needs_python else len(seeds))
        if self.n_direct:
            self.world.attach()
        self.needs_python = needs_python
        self.recorder, self.gauges, self.tally = recorder, gauges, tally
        self.info_copy = np.zeros(1)
        self.info_copy_as_whole = self.info_copy.view(np.int64)
        self.info_copy_address = self.info_copy.ctypes.data
        self.read_infos_from([])

    def read_infos_from(self, views: list[Any]) -> None:
        self._info_views = views  # the addresses are valid while these live
        self.info_addresses = np.array([view.ctypes.data for view in views], np.int64)
        self.info_is_whole = np.array([view.dtype == np.int64 for view in views], bool)

    def drive(self, look: Callable[[int], bool], between: Callable[[], None]) -> None:
        """Run all seeds. `look(seed)` takes a look from Python, and says whether to stop."""
        with Bursts(self, "run_seeds").running(None) as bursts:
            try:
                while bursts.next() == PAUSED and not bursts.interrupted:
                    if self.is_waiting:
                        self.agent.seed = int(self.seeds[self.n_done])
                        self.is_stopped = look(self.agent.seed)
                        self.is_waiting = False
                        self.last_step = 0 if self.is_stopped else self._step_to_stop_at()
                    between()
            finally:
                self.world.detach()

    @compiled
    def begin_run(self) -> None:
        is_due = self.recorder.begin()
        self.last_step, self.is_stopped = self._step_to_stop_at(), False
        if is_due:
            self._look()

    @compiled
    def _step_to_stop_at(self) -> int:
        return min(self.most_steps, self.recorder.episode_start + self.longest_episode)

    @compiled
    def update(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        self.agent._learn_from(action, reward, terminated, truncated)
        is_over = terminated or truncated
        if rarely(len(self.info_addresses) > 0):
            self._note_infos(is_over)
        is_due = self.recorder.note(reward, is_over)
        if rarely(is_over):
            self.last_step = self._step_to_stop_at()
        if rarely(is_due) and not self.agent._has_diverged():
            self._look()

    @compiled
    def _note_infos(self, is_over: bool) -> None:
        for i in range(len(self.info_addresses)):
            self.copy(self.info_copy_address, self.info_addresses[i], 8)
            whole, number = self.info_copy_as_whole[0], self.info_copy[0]
            self.recorder.note_info(i, whole if self.info_is_whole[i] else number, is_over)

    @compiled
    def _look(self) -> None:
        self.gauges.add_to(self.recorder.sums)
        if self.needs_python:
            self.is_waiting, self.last_step = True, 0
        else:
            self.recorder.take()

    @compiled
    def end_run(self, diverged: bool) -> None:
        n_rows = self.recorder.n_rows
        if self.must_stop_early and not self.is_stopped:
            n_rows = min(n_rows, len(self.recorder.points) - 1)
        self.tally.add(self.recorder.numbers, n_rows, diverged)
