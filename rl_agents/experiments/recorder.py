"""Turns the steps of a run into a row of numbers per point, in compiled code or in Python."""

import math

import numpy as np

from rl_agents.core.checks import MAX_COUNT
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Flags, Floats, Integers, Struct, compiled
from rl_agents.experiments.measures import COUNTERS, Counter, Info
from rl_agents.experiments.plan import Plan

# The first entries of `sums`, in the order of COUNTERS. A column per recorded number follows.
REWARD, RETURN, LENGTH, CUMULATIVE_REWARD, EPISODES, STEPS = range(len(COUNTERS))
# What a sum is divided by.
PER_STEP, PER_EPISODE, PER_LOOK = range(3)
_DIVISORS = (PER_STEP, PER_EPISODE, PER_EPISODE, PER_LOOK, PER_LOOK, PER_LOOK)


class Recorder(Struct):
    """Each number is a mean over the steps, episodes or looks at the agent since the last point.

    Attributes:
        starts: Where in `sums` each measure that is no counter goes.
        fields: The `Info` measures, in the order that `note_info` numbers them.
    """

    by_episode: bool
    points: Integers
    first_averaged: int  # or 0
    looks_always: bool  # whether an average needs a look at every step or episode
    sources: Integers  # for each column, (its entry of `sums`, its entry of `counts`)
    sums: Floats
    counts: Integers
    info_columns: Integers
    info_at_end: Flags
    numbers: Floats  # a flat view of `rows`, which is (points, columns)
    n_rows: int
    due: int
    steps: int
    steps_at_clear: int
    episodes: int
    total_reward: float
    episode_return: float
    episode_start: int

    def __init__(self, plan: Plan, sizes: list[int]) -> None:
        self.by_episode, self.points = plan.by == "episode", plan.points
        self.first_averaged, self.sizes = plan.first_averaged or 0, sizes
        self.starts: dict[str, int] = {}
        sources: list[tuple[int, int]] = []
        for (name, measure), size in zip(plan.measures.items(), sizes, strict=True):
            start = self.starts[name] = len(COUNTERS) + len(sources)
            if isinstance(measure, Counter):
                index = COUNTERS.index(measure.kind)
                sources.append((index, _DIVISORS[index]))
            elif isinstance(measure, Info):
                sources.append((start, PER_EPISODE if measure.at_end else PER_STEP))
            else:
                sources += [(start + i, PER_LOOK) for i in range(size)]
        self.sources = np.array(sources)
        self.looks_always = bool(self.first_averaged and PER_LOOK in self.sources[:, 1])
        self.sums, self.counts = np.zeros(len(COUNTERS) + len(sources)), np.zeros(3, np.int64)
        infos = {name: m for name, m in plan.measures.items() if isinstance(m, Info)}
        self.fields = list(infos.values())
        self.info_columns = np.array([self.starts[name] for name in infos], np.int64)
        self.info_at_end = np.array([info.at_end for info in self.fields], bool)
        self.rows = np.empty((len(self.points), len(sources)))
        self.numbers = self.rows.reshape(-1)

    @compiled
    def begin(self) -> bool:
        """Start a run. Return whether a look is due before its first step."""
        self.n_rows = self.steps = self.episodes = self.episode_start = 0
        self.total_reward = self.episode_return = 0.0
        self._clear()
        self.due = self.points[0]
        if self.first_averaged:
            self.due = self.first_averaged - 1
        return self.due == 0

    @compiled
    def note(self, reward: float, is_over: bool) -> bool:
        """Count a step. Return whether a look is due: then add to `sums`, and call `take`."""
        self.steps += 1
        self.total_reward += reward
        self.episode_return += reward
        self.sums[REWARD] += reward
        if rarely(is_over):
            self.end_episode()
        return self.is_due()

    @compiled
    def note_info(self, i: int, value: float, is_over: bool) -> None:
        if is_over or not self.info_at_end[i]:
            self.sums[self.info_columns[i]] += value

    @compiled
    def end_episode(self) -> None:
        self.episodes += 1
        self.sums[RETURN] += self.episode_return
        self.sums[LENGTH] += self.steps - self.episode_start
        self.counts[PER_EPISODE] += 1
        self.episode_return, self.episode_start = 0.0, self.steps

    @compiled
    def is_due(self) -> bool:
        return (self.episodes if self.by_episode else self.steps) >= self.due

    @compiled
    def take(self) -> None:
        sums, now, point = self.sums, self.due, self.points[self.n_rows]
        sums[CUMULATIVE_REWARD] += self.total_reward
        sums[EPISODES] += self.episodes
        sums[STEPS] += self.steps
        self.counts[PER_LOOK] += 1
        self.counts[PER_STEP] = self.steps - self.steps_at_clear
        if rarely(now != point):
            self.due = now + 1 if self.looks_always else point
            if now < self.first_averaged:
                self._clear()
            return
        n_columns = len(self.sources)
        for column in range(n_columns):
            source, count = self.sources[column, 0], self.counts[self.sources[column, 1]]
            self.numbers[self.n_rows * n_columns + column] = (
                sums[source] / count if count else math.nan
            )
        self.n_rows += 1
        self.due = self.points[self.n_rows] if self.n_rows < len(self.points) else MAX_COUNT
        self._clear()

    @compiled
    def _clear(self) -> None:
        for column in range(len(self.sources)):
            self.sums[self.sources[column, 0]] = 0.0
        self.counts[PER_EPISODE] = self.counts[PER_LOOK] = 0
        self.steps_at_clear = self.steps

    def hold(self) -> None:
        """The run stops early, so what was last seen of the agent stands for all later points."""
        is_level = self.sources[:, 1] == PER_LOOK
        self.rows[self.n_rows :] = np.where(is_level, self.rows[self.n_rows - 1], math.nan)
        self.n_rows, self.due = len(self.points), MAX_COUNT
