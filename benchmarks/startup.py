"""What a user waits for in a new process, and the memory that it takes."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.timing import Row

LEARN = "import rl_envs, rl_agents; rl_agents.QLearning('WindyGrid-v0').learn(1000)"
SOLVE = "import gymnasium, rl_agents; rl_agents.solve(gymnasium.make('rl_envs:CarRental-v0'))"
COMMANDS = (
    "--help",
    "list",
    "solve WindyGrid-v0",
    "train WindyGrid-v0",
    "variant WindyGrid-v0",
    "check WindyGrid-0.json WindyGrid-0-key.json",
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def rows() -> Iterator[Row]:
    def row(work: str, ours: Cost, other: str, theirs: Cost) -> Row:
        return Row(work, str(ours), f"{other}, {theirs}", theirs.seconds / ours.seconds, None)

    gymnasium = "`import gymnasium`", best("-c", "import gymnasium")
    numba = "Numba's first `x + 1`", best("-c", "import numba; numba.njit(lambda x: x + 1)(1)")
    for package in ("rl_envs", "rl_agents"):
        yield row(f"`import {package}`", best("-c", f"import {package}"), *gymnasium)
    for name, code in (("learn", LEARN), ("solve", SOLVE)):
        with TemporaryDirectory() as cache:
            cold = cost("-c", code, NUMBA_CACHE_DIR=cache)
        yield row(f"A first `{name}`, cold cache", cold, *numba)
        yield row(f"A first `{name}`, warm cache", best("-c", code), *numba)
    with TemporaryDirectory() as folder, chdir(folder):
        for command in COMMANDS:
            yield row(f"`rl-book {command}`", best("-m", "rl_book", *command.split()), *gymnasium)


def best(*words: str) -> Cost:
    return min(cost(*words) for _ in range(3))  # the first may compile


def cost(*words: str, **variables: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *words], env=os.environ | variables, stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, words)
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * unit / 1e6)
