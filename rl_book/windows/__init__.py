"""The commands' windows. This module is quick to import, so a missing display is told at once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rl_book.problems import Problem
from rl_envs import CATALOG, Dashboard, Key

IDLE = 0.25  # seconds to wait for a key when nothing moves
CLOSE = Key(["escape"], "close")


def open_window(what: str, instead: str) -> Dashboard:
    try:
        return Dashboard()
    except RuntimeError as error:
        raise RuntimeError(
            f"{what} cannot open a window: {error}. Run it on a desktop or through `ssh -X`, "
            f"or {instead}."
        ) from None


@contextmanager
def closed_by_interrupt(window: Dashboard) -> Iterator[None]:
    """Ctrl-C in the terminal is one more way to close the window."""
    with suppress(KeyboardInterrupt):
        yield
        return
    window.close()


def titles(problem: Problem) -> tuple[str, str]:
    """A panel's title and subtitle."""
    if (entry := CATALOG.get(problem.id)) is None:
        return problem.id, ""
    return entry.title, f"{problem.id}, {problem.path.name if problem.path else entry.place}"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"
