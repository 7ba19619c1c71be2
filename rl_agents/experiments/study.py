"""Runs a grid of settings over many seeds."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.storage.archive import PathLike
from rl_agents.experiments.bench import Bench, Way
from rl_agents.experiments.checkpoint import Checkpoint
from rl_agents.experiments.plan import check_seeds, make_plan
from rl_agents.experiments.results import Outcome, Results
from rl_agents.experiments.settings import Case, spread
from rl_agents.experiments.tally import Totals
from rl_agents.experiments.workers import Piece, cut, run_pieces

MAX_MEANS = 100_000_000
MAX_KEPT = 500_000_000


def run_study(
    env: Any,
    agents: Any,
    *,
    seeds: int | Iterable[int],
    steps: int | None = None,
    episodes: int | None = None,
    record: Any = None,
    by: str | None = None,
    at: Any = None,
    average: bool | tuple[int, int] = False,
    until: Callable[[Any], object] | None = None,
    keep_runs: bool = False,
    n_jobs: int | None = None,
    checkpoint: PathLike | None = None,
    progress_bar: bool | None = None,
) -> Results:
    """Train a new agent for each setting and seed, and sum up what was recorded.

    Args:
        env: An id, a function that makes an env, an env to copy, or a `Make`; or a list or dict
            of these.
        agents: A class, a function of `env` and `seed`, or a `Make`; or a list or dict of these.
        seeds: How many, or which. Every setting gets the same ones.
        steps: The length of a run. With `episodes` too, it ends at whichever comes first.
        record: A measure, or a list or dict of them. By default "return" by episode, or "reward"
            by step.
        by: "step" or "episode". By default the latter, if `episodes` is given.
        at: The steps or episodes to record at; 0 is before learning. By default all from 1.
        average: Give one number per run: the mean over all of it, or over (first, last).
        until: A function of the agent, asked at each point. A run stops when it returns True.
        keep_runs: Keep each run's numbers, as paired comparisons need.
        n_jobs: The number of workers, as in joblib. By default all cores, unless the study is
            over sooner than they would start.
        checkpoint: A folder in which to keep finished work, and to find it again.
        progress_bar: By default, shown on a terminal or in a notebook.
    """
    plan = make_plan(steps, episodes, record, by, at, average, until, keep_runs)
    listed, cases = check_seeds(seeds), spread(env, agents)
    if n_jobs is not None and not (n_jobs := checks.count("n_jobs", n_jobs, -4096, 100_000)):
        raise ValueError("n_jobs must be a number of workers, or -1 for all cores")
    gathered = _Gathered(len(cases), len(listed))
    with ExitStack() as stack:
        bench = stack.enter_context(closing(Bench(plan)))
        ways = _examine(bench, cases, listed)
        store = None if checkpoint is None else Checkpoint(checkpoint, plan)
        finished = _finished(bench, cut(plan, cases, ways, listed), store, n_jobs)
        advance = _progress(stack, len(cases) * len(listed), progress_bar)
        for piece, totals in stack.enter_context(closing(finished)):
            gathered.add(piece, totals)
            advance(len(piece.seeds))
    outcomes = [
        Outcome(case.labels, dict(zip(plan.measures, way.shapes, strict=True)), totals)
        for case, way, totals in zip(cases, ways, gathered.totals, strict=True)
    ]
    return Results(outcomes, listed, plan.by, plan.points, plan.first_averaged)


def _examine(bench: Bench, cases: list[Case], seeds: Sequence[int]) -> list[Way]:
    plan, ways, n_means = bench.plan, [], 0
    for case in cases:
        try:
            ways.append(bench.examine(case, seeds[0]))
        except Exception as error:
            error.add_note(f"In the setting {case.labels}")
            raise
        n_means += len(plan.points) * sum(ways[-1].sizes)
        if n_means > MAX_MEANS or (plan.keep_runs and n_means * len(seeds) > MAX_KEPT):
            raise ValueError(
                f"the results would be past the limit of {MAX_MEANS:,} means or {MAX_KEPT:,} "
                "kept numbers: record at fewer points, with at= or average="
            )
    return ways


def _finished(
    bench: Bench, pieces: list[Piece], store: Checkpoint | None, n_jobs: int | None
) -> Any:
    """Yield each piece with its totals, from the checkpoint if it is there."""
    missing = []
    for piece in pieces:
        if store and (totals := store.load(piece)):
            yield piece, totals
        else:
            missing.append(piece)
    answers: Any = run_pieces(bench, missing, n_jobs)
    with closing(answers):
        for i, totals in answers:
            if store:
                store.save(missing[i], totals)
            yield missing[i], totals


class _Gathered:
    """Merges each setting's pieces in the order of their seeds, however they arrive."""

    def __init__(self, n_settings: int, n_runs: int) -> None:
        self.totals: list[Any] = [None] * n_settings
        self._n_runs, self._n_merged = n_runs, [0] * n_settings
        self._early: dict[tuple[int, int], Totals] = {}

    def add(self, piece: Piece, totals: Totals) -> None:
        setting = piece.setting
        self._early[setting, piece.first_run] = totals
        while part := self._early.pop((setting, start := self._n_merged[setting]), None):
            if start:
                self.totals[setting] = self.totals[setting].merged(part)
            else:
                shape = self._n_runs if len(part.runs) else 0, *part.runs.shape[1:]
                self.totals[setting] = part._replace(runs=np.empty(shape))
            self.totals[setting].runs[start : start + len(part.runs)] = part.runs
            self._n_merged[setting] += int(part.endings.sum())


def _progress(stack: ExitStack, n_runs: int, is_wanted: bool | None) -> Callable[[int], None]:
    if is_wanted is not None and not checks.flag("progress_bar", is_wanted):
        return lambda n_done: None
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    is_shown = is_wanted or console.is_terminal or console.is_jupyter
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, disable=not is_shown, transient=not is_wanted)
    task = bar.add_task("Runs", total=n_runs)
    if is_shown:
        stack.enter_context(bar)
    return lambda n_done: bar.advance(task, n_done)
