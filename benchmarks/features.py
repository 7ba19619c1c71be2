"""Every agent that takes features, with each kind, against Q-learning with the same."""

from collections.abc import Iterator

from benchmarks.agents import FEATURES, TILES, TIMED, timed_rows
from benchmarks.timing import Row


def rows() -> Iterator[Row]:
    plainest = {}
    for timed in TIMED:
        if TILES in timed.problems:
            plainest.setdefault(timed.agent, timed._replace(problems=FEATURES))
    return timed_rows(list(plainest.values()))
