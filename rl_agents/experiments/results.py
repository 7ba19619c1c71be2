"""What a study found: means, intervals and comparisons."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, Integers
from rl_agents.core.storage.archive import PathLike
from rl_agents.experiments import tables
from rl_agents.experiments.settings import Labels
from rl_agents.experiments.tally import DIVERGED, UNFINISHED, Totals

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Summary(NamedTuple):
    """The mean over runs, with Student's t interval. `n_runs` counts the finite numbers in it."""

    mean: Floats
    low: Floats
    high: Floats
    std_error: Floats
    n_runs: Integers


class Comparison(NamedTuple):
    """The mean difference on common seeds, with the interval and two-sided p of a paired t test."""

    mean: Floats
    low: Floats
    high: Floats
    std_error: Floats
    n_runs: Integers
    p_value: Floats


class Outcome(NamedTuple):
    labels: Labels
    shapes: dict[str, tuple[int, ...]]
    totals: Totals

    def part(self, array: Any, measure: str) -> Any:
        """A measure's columns of an array, in the measure's own shape."""
        names, shape = list(self.shapes), self.shapes[measure]
        start = sum(math.prod(self.shapes[name]) for name in names[: names.index(measure)])
        return array[..., start : start + math.prod(shape)].reshape(*array.shape[:-1], *shape)


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What `run_study` returns.

    Arrays are (settings, points), followed by a measure's own axes if it is an array. A study
    with `average=` has no axis of points. A measure's name may be left out if there is only one.

    Attributes:
        seeds: Those of every setting.
        by: "step" or "episode".
        points: The steps or episodes that were recorded at.
    """

    _outcomes: list[Outcome]
    seeds: Sequence[int]
    by: str
    points: Integers
    first_averaged: int | None

    @property
    def settings(self) -> list[Labels]:
        """What sets each setting apart, such as {"agent": "Sarsa", "epsilon": 0.1}."""
        return [dict(outcome.labels) for outcome in self._outcomes]

    @property
    def measures(self) -> list[str]:
        return list(self._outcomes[0].shapes)

    @property
    def diverged(self) -> Integers:
        """How many runs of each setting diverged."""
        return np.array([outcome.totals.endings[DIVERGED] for outcome in self._outcomes])

    @property
    def unfinished(self) -> Integers:
        """How many others ended before the last point, or never met `until`."""
        return np.array([outcome.totals.endings[UNFINISHED] for outcome in self._outcomes])

    def __len__(self) -> int:
        return len(self._outcomes)

    def __getitem__(self, index: int | slice) -> Results:
        chosen = self._outcomes[index] if isinstance(index, slice) else [self._outcomes[index]]
        return replace(self, _outcomes=chosen)

    def __repr__(self) -> str:
        return tables.overview(self)

    def select(self, where: Mapping[str, Any] | None = None, /, **labels: Any) -> Results:
        """The settings with these labels. A list stands for any of its values."""
        chosen = self._outcomes
        for key, wanted in {**(where or {}), **labels}.items():
            options = wanted if isinstance(wanted, list | tuple | range | np.ndarray) else [wanted]
            known = [outcome for outcome in chosen if key in outcome.labels]
            found = [o for o in known if any(_is_same(o.labels[key], each) for each in options)]
            if not found:
                keys = list(dict.fromkeys(k for outcome in chosen for k in outcome.labels))
                values = list(dict.fromkeys(outcome.labels[key] for outcome in known))
                offer = f"it is one of {values}" if known else f"the labels are {keys}"
                raise ValueError(f"no setting has {key}={wanted!r}: {offer}")
            chosen = found
        return replace(self, _outcomes=chosen)

    def best(self, over: str, measure: str | None = None, *, lowest: bool = False) -> Results:
        """Of the settings that differ only in `over`, the one with the highest last mean."""
        if not any(over in labels for labels in self.settings):
            raise ValueError(f"no setting has a label {over!r}")
        means = self.mean(measure)
        if means.ndim > 1 + (self.first_averaged is None):
            raise ValueError("best needs a measure that is one number")
        scores = means.reshape(len(self), -1)[:, -1] * (-1 if lowest else 1)
        groups: dict[Any, list[int]] = {}
        for i, labels in enumerate(self.settings):
            groups.setdefault(tuple(item for item in labels.items() if item[0] != over), []).append(
                i
            )
        winners = [
            max(g, key=lambda i: (not np.isnan(scores[i]), scores[i])) for g in groups.values()
        ]
        return replace(self, _outcomes=[self._outcomes[i] for i in winners])

    def mean(self, measure: str | None = None, *, survivors: bool = False) -> Floats:
        """It is NaN from where a run diverged or ended early, unless only `survivors` count."""
        return self._moments(measure, survivors)[0]

    def summary(
        self, measure: str | None = None, *, confidence: float = 0.95, survivors: bool = False
    ) -> Summary:
        means, squares, counts = self._moments(measure, survivors)
        return _interval(means, squares, counts, confidence)

    def runs(self, measure: str | None = None) -> Floats:
        """Each run's numbers, as (settings, seeds, points). What a run did not reach is NaN."""
        name = self._named(measure)
        if not len(self._outcomes[0].totals.runs):
            raise ValueError("this needs each run's numbers: pass keep_runs=True to run_study")
        runs = _stacked([o.part(o.totals.runs, name) for o in self._outcomes], name)
        return runs if self.first_averaged is None else runs[:, :, 0]

    def compare(
        self,
        first: str | Mapping[str, Any],
        second: str | Mapping[str, Any],
        measure: str | None = None,
        *,
        confidence: float = 0.95,
    ) -> Comparison:
        """`first` less `second`, seed by seed. Each is an agent's name, or labels to `select`.

        If they select several settings, these are paired in order. It needs `keep_runs=True`.
        """
        from scipy.special import stdtr

        ours, theirs = (
            self.select({"agent": side} if isinstance(side, str) else side).runs(measure)
            for side in (first, second)
        )
        if len(ours) != len(theirs) and 1 not in (len(ours), len(theirs)):
            raise ValueError(f"cannot pair {len(ours)} settings with {len(theirs)}")
        with np.errstate(all="ignore"):
            gaps = ours - theirs
            means = gaps.mean(axis=1)
            squares = ((gaps - means[:, None]) ** 2).sum(axis=1)
            summary = _interval(means, squares, np.isfinite(gaps).sum(axis=1), confidence)
            t = np.where(means == 0, 0, abs(means) / summary.std_error)
        return Comparison(*summary, 2 * stdtr(len(self.seeds) - 1, -t))

    def to_csv(self, path: PathLike, *, each_run: bool = False, confidence: float = 0.95) -> None:
        """Write a row per setting, measure and point; with `each_run`, per seed too."""
        tables.write_csv(self, path, each_run, confidence)

    def plot(
        self,
        measure: str | None = None,
        *,
        ax: "Axes | None" = None,
        confidence: float | None = 0.95,
        each_run: bool = False,
        **axes: Any,
    ) -> "Axes":
        """Draw a learning curve per setting. `axes` go to `Axes.set`, such as `yscale="log"`."""
        from rl_agents.experiments.plots import plot_curves

        return plot_curves(self, self._named(measure), ax, confidence, each_run, axes)

    def plot_parameter(
        self,
        parameter: str | Sequence[str],
        measure: str | None = None,
        *,
        ax: "Axes | None" = None,
        confidence: float | None = 0.95,
        **axes: Any,
    ) -> "Axes":
        """Draw the average, or else the last point, against a label.

        Given several labels, each setting uses the first that it has, as in Figure 2.6.
        """
        from rl_agents.experiments.plots import plot_parameter

        keys = [parameter] if isinstance(parameter, str) else list(parameter)
        return plot_parameter(self, keys, self._named(measure), ax, confidence, axes)

    def _named(self, measure: str | None) -> str:
        if measure is None and len(self.measures) == 1:
            return self.measures[0]
        return self.measures[checks.choice("measure", measure, tuple(self.measures))]

    def _moments(self, measure: str | None, survivors: bool) -> list[Any]:
        name, parts = self._named(measure), []
        for outcome in self._outcomes:
            counts, means, squares, infinities, first_lost, *_ = outcome.totals
            is_whole = (survivors | (first_lost.cumsum() == 0))[:, None]
            means = np.where(
                is_whole & ((counts > 0) | (infinities != 0)), means + infinities, np.nan
            )
            parts.append([outcome.part(a, name) for a in (means, squares, counts.astype(int))])
        arrays = [_stacked(list(each), name) for each in zip(*parts, strict=True)]
        return [array if self.first_averaged is None else array[:, 0] for array in arrays]


def _interval(means: Floats, squares: Floats, counts: Integers, confidence: float) -> Summary:
    from scipy.special import stdtrit

    if not 0 < checks.number("confidence", confidence) < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.95, not {confidence}")
    distinct, places = np.unique(counts, return_inverse=True)
    with np.errstate(all="ignore"):
        errors = np.sqrt(squares / (counts - 1) / counts)
        errors[(counts < 2) | ~np.isfinite(means)] = np.nan
        margins = errors * stdtrit(distinct - 1, (1 + confidence) / 2)[places]
    return Summary(means, means - margins, means + margins, errors, counts)


def _stacked(arrays: list[Any], name: str) -> Any:
    if len({array.shape for array in arrays}) > 1:
        raise ValueError(f"the shape of {name} differs between settings: select some first")
    return np.stack(arrays)


def _is_same(label: Any, wanted: Any) -> bool:
    if isinstance(label, Real) and isinstance(wanted, Real):
        return math.isclose(label, wanted, rel_tol=1e-12)  # np.linspace's 0.3 is not quite 0.3
    return label in (wanted, getattr(wanted, "__name__", wanted), repr(wanted))
