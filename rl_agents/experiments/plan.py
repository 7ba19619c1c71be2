"""How long each run of a study lasts, and what is recorded when."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.agent import MAX_SEEDS
from rl_agents.core.compiling.structs import Integers
from rl_agents.experiments.measures import Measure, as_measure

MAX_POINTS = 10_000_000
LONGEST_EPISODE = 10_000_000


@dataclass(frozen=True, eq=False)
class Plan:
    steps: int | None
    episodes: int | None
    by: str  # "step" or "episode"
    points: Integers
    first_averaged: int | None  # if set, the one point is the mean from here up to it
    measures: dict[str, Measure]
    until: Callable[[Any], object] | None
    keep_runs: bool

    @property
    def longest_episode(self) -> int:
        """Without `steps`, a run that is stuck in an episode must still end."""
        return self.steps or LONGEST_EPISODE


def make_plan(
    steps: Any, episodes: Any, record: Any, by: Any, at: Any, average: Any, until: Any, keep: Any
) -> Plan:
    """Check `run_study`'s arguments."""
    if steps is None and episodes is None:
        raise ValueError("say how long each run is: pass steps= or episodes=")
    most = checks.MAX_COUNT // 4
    steps = None if steps is None else checks.count("steps", steps, 1, most)
    episodes = None if episodes is None else checks.count("episodes", episodes, 1, most)
    by = ("step" if episodes is None else "episode") if by is None else by
    last = (steps, episodes)[checks.choice("by", by, ("step", "episode"))]
    if last is None:
        raise ValueError(f"to record by {by}, pass {by}s=")
    if until is not None and not callable(until):
        raise TypeError(f"until must be a function of the agent, not {until!r}")
    first = None
    if average is not False:
        if at is not None or until is not None:
            raise ValueError("average= gives one number per run, so it takes no at= or until=")
        span = (1, last) if average is True else average
        if not isinstance(span, Sequence) or len(span) != 2:
            raise TypeError(f"average must be True or (first, last), not {average!r}")
        first = checks.count(f"the first {by} of average", span[0], 1, last)
        at = [checks.count(f"the last {by} of average", span[1], first, last)]
    if record is None:
        record = "reward" if by == "step" else "return"
    points, keep = _points(at, last, by), checks.flag("keep_runs", keep)
    return Plan(steps, episodes, by, points, first, _measures(record), until, keep)


def _points(at: Any, last: int, by: str) -> Integers:
    at = range(1, last + 1) if at is None else at if np.iterable(at) else [at]
    if isinstance(at, range) and len(at) <= MAX_POINTS:
        given = np.arange(at.start, at.stop, at.step)
    elif isinstance(at, range):
        raise ValueError(
            f"recording is limited to {MAX_POINTS:,} points: choose some with at=, or pass average="
        )
    else:
        checks.refuse_huge("at", at)
        given = checks.as_array("at", checks.listed("at", at, MAX_POINTS))
    if given.ndim != 1 or not given.size or given.dtype.kind not in "iuf":
        raise TypeError(f"at must be one or more {by} numbers")
    rounded = given.round()  # so that np.geomspace serves a log axis
    if not 0 <= rounded.min() <= rounded.max() <= last:
        raise ValueError(f"at must lie between 0 and the last {by}, {last:,}")
    points = np.sort(rounded.astype(np.int64))
    return points[np.diff(points, prepend=-1) > 0]


def _measures(record: Any) -> dict[str, Measure]:
    if isinstance(record, Mapping):
        measures = {str(name): as_measure(given) for name, given in record.items()}
    else:
        listed = list(map(as_measure, record if isinstance(record, list | tuple) else [record]))
        measures = {measure.name: measure for measure in listed}
        if len(measures) < len(listed):
            raise ValueError("two measures have the same name: pass record= a dict that names them")
    if not measures:
        raise ValueError("record needs at least one measure")
    return measures


def check_seeds(seeds: Any) -> Sequence[int]:
    """A count stands for so many seeds from 0."""
    if not np.iterable(seeds):
        return range(checks.count("seeds", seeds, 1, MAX_SEEDS))
    if isinstance(seeds, range):
        for seed in (*seeds[:1], *seeds[-1:]):
            checks.count("a seed", seed)
    else:
        seeds = [checks.count("a seed", seed) for seed in checks.listed("seeds", seeds, MAX_SEEDS)]
        if len(set(seeds)) < len(seeds):
            raise ValueError("the seeds must differ, or the intervals would be too narrow")
    checks.count("the number of seeds", len(seeds), 1, MAX_SEEDS)
    return seeds
