"""`rl-book figure`"""

import csv
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rl_agents.experiments import Results
from rl_book.figures import FIGURES, Drawing, Figure
from rl_book.figures.naming import find

FORMATS = ("png", "pdf", "svg")


def write_figures(typed: Sequence[str], quick: bool, folder: Path, file_format: str) -> None:
    if [word.lower() for word in typed] == ["list"]:
        width = max(map(len, FIGURES))
        for name, listed in FIGURES.items():
            print(f"{name:{width}}  {listed.title}")
        return
    if (suffix := file_format.lower().lstrip(".")) not in FORMATS:
        raise ValueError(f"--format must be one of {', '.join(FORMATS)}, not {file_format!r}")
    names = find(typed)
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        start = time.perf_counter()
        path = write(FIGURES[name], FIGURES[name](quick=quick), folder, suffix)
        print(f"{path} ({time.perf_counter() - start:.2f} s)", flush=True)


def write(figure: Figure, drawing: Drawing, folder: Path, suffix: str = "png") -> Path:
    """Write the plot, a CSV file per table, and the settings. Return the plot's path."""
    path = folder / f"{figure.name}.{suffix}"
    drawing.plot.savefig(path, dpi=130)
    for title, table in drawing.data.items():
        csv_path = folder / f"{figure.name}-{title}.csv"
        if isinstance(table, Results):
            table.to_csv(csv_path)
            continue
        columns = [np.asarray(column).tolist() for column in table.values()]
        with csv_path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file).writerows([list(table), *zip(*columns, strict=True)])
    settings = {
        name: {"value": value, "source": _source(figure, name, value)}
        for name, value in drawing.settings.items()
    }
    described = {"figure": figure.heading, "title": figure.title, "settings": settings}
    if figure.differences:
        described["differences"] = figure.differences
    text = json.dumps(described, indent=2, default=_plain)
    (folder / f"{figure.name}.json").write_text(text + "\n", encoding="utf-8")
    return path


def _source(figure: Figure, name: str, value: Any) -> str:
    if _plain_text(value) != _plain_text(figure.defaults[name]):
        return "changed"
    return "ours" if name in figure.ours else "book"


def _plain_text(value: Any) -> str:
    return json.dumps(value, default=_plain)


def _plain(value: Any) -> Any:
    return (
        np.asarray(value).tolist()
        if isinstance(value, range | np.ndarray | np.generic)
        else str(value)
    )
