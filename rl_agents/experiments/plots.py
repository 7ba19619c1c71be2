"""Learning curves and parameter studies. Matplotlib is imported with this module."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rl_agents.experiments.results import Results
from rl_agents.experiments.tables import caption, losses, span

_MOST_IN_LEGEND = 24
_DASHES = ("-", "--", "-.")  # once the ten colours run out; dots are for survivors


def plot_curves(
    results: Results,
    measure: str,
    ax: Axes | None,
    confidence: float | None,
    each_run: bool,
    axes: dict[str, Any],
) -> Axes:
    if results.first_averaged is not None:
        raise ValueError("a study with average= has no curve: use plot_parameter")
    ax, x = ax or _new_axes(), results.points
    keys, lines = _differing(results.settings), _Lines(ax)
    for i, labels in enumerate(results.settings):
        one = results[i]
        shape = one._outcomes[0].shapes[measure]
        whole = one.mean(measure).reshape(len(x), -1)
        summary = one.summary(measure, confidence=confidence or 0.95, survivors=True)
        mean, low, high = (array.reshape(len(x), -1) for array in summary[:3])
        for flat, index in enumerate(np.ndindex(shape)):
            names = caption(labels, keys), f"{measure}{list(index)}" if shape else ""
            band = (low[:, flat], high[:, flat]) if confidence and not each_run else None
            label = _noted(", ".join(filter(None, names)), one)
            colour = lines.draw(x, whole[:, flat], mean[:, flat], band, label, linewidth=1.4)
            if each_run:
                runs = one.runs(measure)[0].reshape(len(one.seeds), len(x), -1)[:, :, flat]
                ax.plot(x, runs.T, color=colour, linewidth=0.7, alpha=0.45)
    return lines.finish(results, f"{results.by.capitalize()}s", _words(measure), axes)


def plot_parameter(
    results: Results,
    parameters: list[str],
    measure: str,
    ax: Axes | None,
    confidence: float | None,
    axes: dict[str, Any],
) -> Axes:
    if any(outcome.shapes[measure] for outcome in results._outcomes):
        raise ValueError(f"a parameter study needs a measure that is one number, not {measure}")
    curves: dict[Any, list[tuple[Any, int]]] = {}
    for i, labels in enumerate(results.settings):
        key = next((key for key in parameters if key in labels), None)
        if key is None:
            raise ValueError(f"the setting {labels} has no {' or '.join(parameters)}")
        value = labels.pop(key)
        curves.setdefault((key, *labels.items()), []).append((value, i))
    whole = results.mean(measure).reshape(len(results), -1)[:, -1]
    summary = results.summary(measure, confidence=confidence or 0.95, survivors=True)
    mean, low, high = (array.reshape(len(results), -1)[:, -1] for array in summary[:3])
    is_numeric = all(type(x) in (int, float) for curve in curves.values() for x, _ in curve)
    keys, lines = _differing([dict(rest) for _, *rest in curves]), _Lines(ax or _new_axes())
    for (key, *rest), curve in curves.items():
        ordered = sorted(curve) if is_numeric else [(_plain(str(x)), i) for x, i in curve]
        x, chosen = (list(each) for each in zip(*ordered, strict=True))
        label = caption(dict(rest), keys) + (f" ({key})" if len(parameters) > 1 else "")
        part = Results(
            [results._outcomes[i] for i in chosen], results.seeds, "", results.points, None
        )
        band = (low[chosen], high[chosen]) if confidence else None
        lines.draw(x, whole[chosen], mean[chosen], band, _noted(label, part), marker="o", ms=3)
    x_name = ", ".join(parameters)
    return lines.finish(results, x_name, f"{_words(measure)} {span(results)}", axes)


class _Lines:
    def __init__(self, ax: Axes) -> None:
        self.ax, self.n_drawn, self.has_survivors = ax, 0, False

    def draw(self, x: Any, whole: Any, mean: Any, band: Any, label: str, **style: Any) -> Any:
        """`whole` is NaN where runs were lost. There `mean`, that of the others, is dotted."""
        dashes = _DASHES[self.n_drawn // 10 % len(_DASHES)]
        has_number = ~np.isnan(mean)  # by step, an episode need not end at every point
        x, whole, mean = (np.asarray(each)[has_number] for each in (x, whole, mean))
        (line,) = self.ax.plot(x, whole, dashes, label=_plain(label), **style)
        colour, is_lost = line.get_color(), np.isnan(whole)
        if band is not None:
            low, high = (np.where(is_lost, np.nan, edge[has_number]) for edge in band)
            self.ax.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
        if is_lost.any():
            is_near = np.convolve(is_lost, [1, 1, 1])[1:-1] > 0
            style |= {"marker": "x", "ms": 6, "markevery": is_lost} if "marker" in style else {}
            self.ax.plot(x, np.where(is_near, mean, np.nan), ":", color=colour, **style)
            self.has_survivors = True
        self.n_drawn += 1
        return colour

    def finish(self, results: Results, x_name: str, y_name: str, axes: dict[str, Any]) -> Axes:
        ax = self.ax
        ax.set(**{"xlabel": _plain(x_name), "ylabel": _plain(y_name)} | axes)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(alpha=0.25)
        if self.has_survivors:
            ax.plot([], [], ":", color="grey", label="mean of the remaining runs")
        handles, labels = ax.get_legend_handles_labels()
        if 0 < len(labels) <= _MOST_IN_LEGEND:
            columns = 1 + (len(labels) > 12)
            ax.legend(handles, labels, fontsize="small", ncols=columns, framealpha=0.7)
        elif note := losses(results):
            ax.legend([], [], title=note)
        return ax


def _new_axes() -> Axes:
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(7, 4.4), layout="constrained")[1]


def _differing(settings: Sequence[dict[str, Any]]) -> set[str]:
    keys = {key for labels in settings for key in labels}
    return {key for key in keys if len({labels.get(key, ...) for labels in settings}) > 1}


def _noted(label: str, results: Results) -> str:
    note = losses(results)
    return f"{label} ({note})" if label and note else label or note


def _words(measure: str) -> str:
    """Our own names as a sentence would start them. A name that the user wrote stays as it is."""
    if not (measure.isascii() and measure.isidentifier() and measure.islower()):
        return measure
    return measure.replace("_", " ").capitalize().replace("Rms ", "RMS ")


def _plain(text: str) -> str:
    """Matplotlib would read text between dollar signs as TeX, and hide a leading underscore's."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")
