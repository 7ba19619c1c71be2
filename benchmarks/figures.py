"""The whole `rl-book figure` command by the wall clock, and the time of each figure."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.experiments import plain_bandit
from benchmarks.timing import Row, best_seconds
from rl_book.figures import FIGURES

QUICK_SECONDS, FULL_SECONDS = 60, 600


def rows() -> Iterator[Row]:
    settings, sample = FIGURES["2.2"].defaults, range(20)
    runs = [(epsilon, seed) for epsilon in settings["epsilons"] for seed in sample]
    plain = best_seconds(lambda: [plain_bandit(*run) for run in runs], 3)
    plain *= settings["runs"] / len(sample)
    ours = min(command("2.2")[0] for _ in range(4))  # the first may compile
    against = f"plain loop, {plain:.3g} s"
    yield Row("`rl-book figure 2.2`", f"{ours:.3g} s", against, plain / ours, 15)

    command("all", "--quick")  # compiles
    total, _ = command("all", "--quick")
    work, limit = "`rl-book figure all --quick`", f"{QUICK_SECONDS} s"
    yield Row(work, f"{total:.3g} s", limit, QUICK_SECONDS / total, 1)
    total, each = command("all")
    yield Row(
        "`rl-book figure all`", f"{total:.0f} s", f"{FULL_SECONDS} s", FULL_SECONDS / total, 1
    )
    even = FULL_SECONDS / len(each)
    for name, seconds in sorted(each.items(), key=lambda item: -item[1]):
        against = f"an even share, {even:.2g} s"
        yield Row(FIGURES[name].heading, f"{seconds:.2f} s", against, even / seconds, None)


def command(*words: str) -> tuple[float, dict[str, float]]:
    """The seconds that it takes in a new process, and those that it prints for each figure."""
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        call = [sys.executable, "-m", "rl_book", "figure", *words, "--out", folder]
        printed = subprocess.run(call, check=True, stdout=subprocess.PIPE, text=True).stdout
        total = time.perf_counter() - start
    lines = (line.removesuffix(" s)").rpartition(" (") for line in printed.splitlines())
    return total, {Path(path).stem: float(seconds) for path, _, seconds in lines}
