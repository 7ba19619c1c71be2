"""Builds and runs limit.c, the learners written by hand in C."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path


@cache
def limits() -> dict[str, float]:
    """Steps per CPU second, by the names that limit.c prints."""
    source = Path(__file__).with_name("limit.c")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "limit")
        subprocess.run(["cc", "-O3", "-march=native", source, "-lm", "-o", program], check=True)
        lines = subprocess.check_output([program], text=True).splitlines()
    return {name: float(rate) for name, rate, _ in map(str.split, lines)}
