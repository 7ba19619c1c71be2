"""Cuts a study into pieces, and runs them here or through joblib."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from rl_agents.experiments.bench import Bench, Way
from rl_agents.experiments.plan import Plan
from rl_agents.experiments.settings import Case
from rl_agents.experiments.tally import Totals

# Where the cuts fall decides the last bits of a mean, so it must never depend on the workers.
_MOST_PIECES = 256  # of a setting
_STEPS_PER_EPISODE = 100  # a guess
_LEAST_STEPS = {True: 1_000_000, False: 1000}  # of a piece, by whether it runs wholly compiled

_MOST_TASKS = 1024
_MOST_TOGETHER = 8  # pieces of the least size
_LEAST_TURNS = 32  # of a worker, so that all finish at about the same time
_WORTH_WORKERS = 3.0  # seconds; it takes about half as long to start them
_PATIENCE = 1.0  # seconds, for a single piece


class Piece(NamedTuple):
    """Some seeds of a setting."""

    setting: int
    first_run: int
    case: Case
    way: Way
    seeds: Sequence[int]


def cut(plan: Plan, cases: list[Case], ways: list[Way], seeds: Sequence[int]) -> list[Piece]:
    steps, pieces = _steps_per_run(plan), []
    for setting, (case, way) in enumerate(zip(cases, ways, strict=True)):
        size = math.ceil(max(len(seeds) / _MOST_PIECES, _LEAST_STEPS[way.is_fast] / steps))
        starts = range(0, len(seeds), size)
        pieces += [
            Piece(setting, start, case, way, seeds[start : start + size]) for start in starts
        ]
    return pieces


def _steps_per_run(plan: Plan) -> float:
    return min(plan.steps or math.inf, (plan.episodes or math.inf) * _STEPS_PER_EPISODE)


def run_pieces(
    bench: Bench, pieces: list[Piece], n_jobs: int | None
) -> Iterator[tuple[int, Totals]]:
    """Yield each piece's place in the list and its totals, as soon as it is done."""
    n_done = 0
    if n_jobs is None:
        n_jobs = _configured_jobs()
    if n_jobs is None:
        n_jobs = -1
        for n_done, totals in enumerate(_while_quick(bench, pieces), 1):
            yield n_done - 1, totals
    if n_jobs == 1:
        for i, piece in enumerate(pieces):
            yield i, bench.run(piece.case, piece.way, piece.seeds)
    elif n_done < len(pieces):
        bench.close()
        yield from _through_joblib(bench.plan, list(enumerate(pieces))[n_done:], n_jobs)


def _configured_jobs() -> int | None:
    """What `joblib.parallel_config` asks for, if anything."""
    from joblib.parallel import LokyBackend, get_active_backend

    backend, n_jobs = get_active_backend()
    return n_jobs if n_jobs is not None or type(backend) is LokyBackend else -1


class _TooSlowError(Exception):
    pass


def _while_quick(bench: Bench, pieces: list[Piece]) -> Iterator[Totals]:
    """Run the first pieces in this process, for as long as workers would not pay."""
    spent = of_this_piece = 0.0
    last = time.perf_counter()

    def keep_time(is_running: bool = True) -> None:
        nonlocal spent, of_this_piece, last
        # A longer gap is compilation, which workers would not spare us.
        gap, last = min(time.perf_counter() - last, 0.05), time.perf_counter()
        spent, of_this_piece = spent + gap, of_this_piece + gap if is_running else 0.0
        if of_this_piece > _PATIENCE and n_left > 1:
            raise _TooSlowError

    bench.between = keep_time
    with suppress(_TooSlowError):
        for n_done, piece in enumerate(pieces):
            n_left = len(pieces) - n_done
            is_long = spent > _PATIENCE / 2 and spent / n_done * n_left > _WORTH_WORKERS
            if n_left > 1 and (is_long or not piece.way.is_in_loop):
                return
            totals = bench.run(piece.case, piece.way, piece.seeds)
            keep_time(is_running=False)
            yield totals


def _through_joblib(
    plan: Plan, pieces: list[tuple[int, Piece]], n_jobs: int
) -> Iterator[tuple[int, Totals]]:
    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import get_active_backend

    size = _pieces_per_task(plan, [piece for _, piece in pieces], effective_n_jobs(n_jobs))
    tasks = [delayed(_work)(plan, pieces[i : i + size]) for i in range(0, len(pieces), size)]
    # Arrays must reach a worker writable, as compiled code takes them.
    options = {"n_jobs": n_jobs, "max_nbytes": None}
    if get_active_backend()[0].supports_return_generator:
        with closing(Parallel(return_as="generator_unordered", **options)(tasks)) as answers:
            for answer in answers:
                yield from answer
    else:
        wave = 4 * effective_n_jobs(n_jobs)
        with Parallel(**options) as parallel:
            for i in range(0, len(tasks), wave):
                for answer in parallel(tasks[i : i + wave]):
                    yield from answer


def _pieces_per_task(plan: Plan, pieces: list[Piece], n_workers: int) -> int:
    """A task costs some milliseconds to send, so short pieces go together."""
    steps = _steps_per_run(plan)
    longest = max(len(piece.seeds) * steps / _LEAST_STEPS[piece.way.is_fast] for piece in pieces)
    together = min(_MOST_TOGETHER / longest, len(pieces) / (_LEAST_TURNS * n_workers))
    return max(int(together), math.ceil(len(pieces) / _MOST_TASKS))


def _work(plan: Plan, pieces: list[tuple[int, Piece]]) -> list[tuple[int, Totals]]:
    with closing(Bench(plan)) as bench:
        return [(i, bench.run(piece.case, piece.way, piece.seeds)) for i, piece in pieces]
