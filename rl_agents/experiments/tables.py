"""A study's results as text: tidy CSV, and an overview."""

import csv
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.core.storage.atomic import PathLike, atomic_write

if TYPE_CHECKING:
    from rl_agents.experiments.results import Results

_MOST_LINES = 40


def write_csv(results: Results, path: PathLike, each_run: bool, confidence: float) -> None:
    # Without the byte order mark, Excel misreads a label such as a Greek letter.
    with atomic_write(path, "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows(_rows(results, each_run, confidence))


def _rows(results: Results, each_run: bool, confidence: float) -> Iterator[list[Any]]:
    keys = list(dict.fromkeys(key for labels in results.settings for key in labels))
    places: list[tuple[int, ...]] = [(point,) for point in results.points.tolist()]
    columns = ["measure", "index", results.by]
    if results.first_averaged is not None:
        places = [(results.first_averaged, *places[0])]
        columns[2:] = f"first_{results.by}", f"last_{results.by}"
    statistics = ["mean", "low", "high", "std_error", "n_runs", "n_diverged", "n_unfinished"]
    columns += ["seed", "value"] if each_run else statistics
    yield [_text(f"setting {key}" if key in columns else key) for key in keys] + columns
    for i, labels in enumerate(results.settings):
        one, named = results[i], [_text(labels.get(key, "")) for key in keys]
        ends = [one.diverged[0], one.unfinished[0]]
        for measure, shape in one._outcomes[0].shapes.items():
            arrays = (
                one.runs(measure)[0] if each_run else one.summary(measure, confidence=confidence)
            )
            columns_of = [array.reshape(len(places), -1).T for array in arrays]
            for flat, index in enumerate(np.ndindex(shape)):
                head = [*named, _text(measure), " ".join(map(str, index))]
                numbers = zip(*(_cells(array[flat]) for array in columns_of), strict=True)
                for place, row in zip(places, numbers, strict=True):
                    if each_run:
                        yield from (
                            [*head, *place, *run] for run in zip(one.seeds, row, strict=True)
                        )
                    else:
                        yield [*head, *place, *row, *ends]


def _cells(numbers: Any) -> list[Any]:
    return ["" if math.isnan(number) else number for number in numbers.tolist()]


def _text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe is first."""
    if value is None:
        return "None"
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula or str(value).startswith(("\t", "\r")) else value


def caption(labels: dict[str, Any], keys: Any = None) -> str:
    """Such as "Sarsa, epsilon = 0.1"."""
    shown = {k: f"{v:.4g}" if isinstance(v, float) else str(v) for k, v in labels.items()}
    return ", ".join(
        text if key in ("agent", "env") else f"{key} = {text}"
        for key, text in shown.items()
        if keys is None or key in keys
    )


def losses(results: Results) -> str:
    """Such as "3 of 100 runs diverged", or nothing."""
    counts = {"diverged": results.diverged.sum(), "unfinished": results.unfinished.sum()}
    n_runs = len(results) * len(results.seeds)
    return ", ".join(f"{n:,} of {n_runs:,} runs {fate}" for fate, n in counts.items() if n)


def span(results: Results) -> str:
    if results.first_averaged is None:
        return f"at {results.by} {results.points[-1]:,}"
    return f"over {results.by}s {results.first_averaged:,} to {results.points[-1]:,}"


def overview(results: Results) -> str:
    lines = [f"Means of {len(results.seeds):,} runs {span(results)}, with 95% intervals"]
    for i, labels in enumerate(results.settings[:_MOST_LINES]):
        one, facts = results[i], []
        for measure, shape in one._outcomes[0].shapes.items():
            if not shape:
                mean, _, high, *_ = (float(array.flat[-1]) for array in one.summary(measure))
                margin = f" +- {high - mean:.2g}" if math.isfinite(high) else ""
                facts.append(f"{measure} {mean:.4g}{margin}")
        lines.append(f"  {caption(labels)}: {'; '.join(filter(None, [*facts, losses(one)]))}")
    if len(results) > _MOST_LINES:
        rest = results[_MOST_LINES:]
        lines.append(f"  and {len(rest):,} more settings. {losses(rest)}".rstrip())
    return "\n".join(lines)
