"""Every id: making it, stepping one and many, and making it ten times as large."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.stepping import step_rate
from benchmarks.timing import Row, best_seconds, rate_row, with_peak
from benchmarks.vectors import vector_rate
from rl_envs import CATALOG
from rl_envs.problems import tracks

*_TRACK, _START_LINE = tracks.LEFT.strip().splitlines()
_LONG_TRACK = [*(row for row in _TRACK for _ in range(10)), _START_LINE]

# An id for each size keyword. Car rental's 64 cars make ten times its states.
LARGER: Mapping[str, Mapping[str, Any]] = {
    "TenArmedBandit-v0": {"n_arms": 100},
    "NonstationaryBandit-v0": {"n_arms": 100},
    "Golf-v0": {"tee": 120},
    "CarRental-v0": {"max_cars": 64},
    "Gambler-v0": {"goal": 1000},
    "RacetrackLeft-v0": {"layout": _LONG_TRACK},
    "MaximizationBias-v0": {"n_actions": 100},
    "DynaMaze-v0": {"scale": (2, 5)},
    "RodManeuvering-v0": {"n_headings": 360, "start": (3, 13, 85), "goal": (16, 6, 275)},
    "BranchingState-v0": {"branching": 100},
    "RandomMDP-v0": {"n_states": 10_000},
    "RandomWalk1000-v0": {"n_states": 10_000},
    "InterestChain-v0": {"n_states": 40},
    "AccessControl-v0": {"n_servers": 100},
    "TwoStateRing-v0": {"rewards": range(20)},
    "Baird-v0": {"n_upper": 60},
    "ShortCorridor-v0": {"length": 30},
    "RealTimeConditioning-v0": {"protocol": [(200, {"A": (0, 250)}, 1.0, 250)]},
    "CueReward-v0": {"delay": 50},
    "LineWalker-v0": {"n_cells": 100},
    "GridWalker-v0": {"size": 16},
}


def rows() -> Iterator[Row]:
    first = {i: _seconds(partial(gym.make, i)) for i in CATALOG}
    for work, seconds in _spread("First `gym.make`", first, reverse=True):
        yield Row(work, _ms(seconds), "one second", 1 / seconds, 1)
    theirs = best_seconds(partial(gym.make, "CliffWalking-v1"))
    later = {i: best_seconds(partial(gym.make, i), repeats=2) for i in CATALOG}
    for work, seconds in _spread("Later `gym.make`", later, reverse=True):
        yield Row(work, _ms(seconds), f"CliffWalking-v1, {_ms(theirs)}", theirs / seconds, None)
    theirs = step_rate("CliffWalking-v1", 2000)
    for work, rate in _spread("`step`", {i: step_rate(i, 2000) for i in CATALOG}):
        yield rate_row(work, rate, "CliffWalking-v1", theirs)
    theirs = vector_rate("CartPole-v1", 1024, 100)
    for work, rate in _spread("1,024 copies", {i: vector_rate(i, 1024, 100) for i in CATALOG}):
        yield rate_row(work, rate, "native CartPole", theirs)
    yield from _larger(later)


def _larger(usual_seconds: Mapping[str, float]) -> Iterator[Row]:
    """Costs are per outcome of the model, so 1 or more means that they grow as the job does."""
    times, peaks = {}, {}
    for env_id, kwargs in LARGER.items():
        make = partial(gym.make, env_id, **kwargs)
        (usual_peak, few), (peak, many) = _peak(partial(gym.make, env_id)), _peak(make)
        growth, usual = many / few if few else 10, usual_seconds[env_id]
        seconds = min(_seconds(make) for _ in range(2))
        against = f"{growth:.3g} times the usual"
        times[env_id] = growth * usual / seconds, _ms(seconds), f"{against} {_ms(usual)}"
        peaks[env_id] = growth * usual_peak / peak, _mb(peak), f"{against} {_mb(usual_peak)}"
    for name, costs in (("`gym.make`", times), ("peak memory", peaks)):
        for work, (ratio, ours, against) in _spread(f"Ten times the size, {name}", costs):
            yield Row(work, ours, against, ratio, None)


def _spread(work: str, by_id: Mapping[str, Any], reverse: bool = False) -> list[tuple[str, Any]]:
    """The median and the two worst. The least figure is the worst, unless `reverse`."""
    ids = sorted(by_id, key=by_id.__getitem__, reverse=reverse)
    places = {"median": ids[len(ids) // 2], "next to worst": ids[1], "worst": ids[0]}
    return [(f"{work}, {place}: {i}", by_id[i]) for place, i in places.items()]


def _seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def _peak(make: Callable[[], gym.Env[Any, Any]]) -> tuple[int, int]:
    """Peak bytes, and the outcomes of the model if there is one."""
    model, peak = with_peak(lambda: getattr(make().unwrapped, "model", None))
    return peak, 0 if model is None else np.size(model.next_states)


def _ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.{2 if seconds < 0.01 else 0}f} ms"


def _mb(n_bytes: int) -> str:
    return f"{n_bytes / 1e6:,.{2 if n_bytes < 1e7 else 0}f} MB"
