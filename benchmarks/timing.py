"""What every benchmark shares: the clock and the shape of a result."""

import time
import tracemalloc
from collections.abc import Callable, Iterable
from typing import NamedTuple

HEAD = "| Work | Ours | Against | Ratio | Target |\n|---|---|---|---|---|"
MISSED = "(missed)"


class Row(NamedTuple):
    """`ratio` is our speed over the other's, so more is better."""

    work: str
    ours: str
    against: str
    ratio: float
    target: float | None


def best_seconds(function: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time of several calls, after one that compiles and warms up."""
    function()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def with_peak[T](function: Callable[[], T]) -> tuple[T, int]:
    """Its result, and the most bytes that it had allocated at once."""
    tracemalloc.start()
    result, peak = function(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, peak


def per_second(rate: float) -> str:
    return f"{rate / 1e6:.3g}M/s" if rate >= 1e6 else f"{rate / 1e3:.3g}k/s"


def rate_row(work: str, ours: float, other: str, theirs: float, target: float | None = None) -> Row:
    return Row(work, per_second(ours), f"{other}, {per_second(theirs)}", ours / theirs, target)


def print_table(rows: Iterable[Row]) -> None:
    print(HEAD)
    for row in rows:
        target = "" if row.target is None else f"{round(row.target, 2):g}"
        if row.target is not None and row.ratio < row.target:
            target += f" {MISSED}"
        ratio = f"{row.ratio:.3g}" if row.ratio < 100 else f"{row.ratio:,.0f}"
        print(f"| {row.work} | {row.ours} | {row.against} | {ratio} | {target} |", flush=True)
