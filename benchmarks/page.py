"""The tables of docs/performance.md. Each stands between two comments that name its group."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

from benchmarks.timing import HEAD, MISSED

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
LONGEST_OPEN_TABLE = 25


def groups(page: str) -> list[str]:
    return re.findall(r"<!-- table: (\w+) -->", page)


def with_table(page: str, group: str, lines: list[str]) -> str:
    table = "".join(lines)
    if (n_rows := len(lines) - len(HEAD.splitlines())) > LONGEST_OPEN_TABLE:
        title, chosen = "These have a target", [row for row in lines[2:] if "|  |" not in row]
        if len(chosen) > LONGEST_OPEN_TABLE:
            title, chosen = "These miss their target", [row for row in chosen if MISSED in row]
        shown = f"{title}:\n\n{HEAD}\n{''.join(chosen)}\n" if chosen else ""
        table = f"{shown}<details><summary>All {n_rows} rows</summary>\n\n{table}\n</details>\n"
    return _between(_between(page, f"table: {group}", table), "versions", _versions())


def _between(page: str, mark: str, text: str) -> str:
    before, opening, rest = page.partition(f"<!-- {mark} -->\n")
    return f"{before}{opening}\n{text}\n{rest[rest.index('<!-- end -->') :]}"


def _versions() -> str:
    libraries = (f"{name} {version(name)}" for name in ("Numba", "NumPy", "Gymnasium", "QuantEcon"))
    return f"Python {platform.python_version()}, {', '.join(libraries)}.\n"
