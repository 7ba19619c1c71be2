"""The commands' windows. This module is quick to import, so a missing display is told at once."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext, suppress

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


def window_for_solve(
    watch: bool, wanted: bool | None, writes_picture: bool
) -> AbstractContextManager[Dashboard | None]:
    """Unasked, `solve` opens a window only where someone is there to close it."""
    if watch or wanted:
        instead = "use --picture FILE to write the solution as a picture"
        return open_window("--watch" if watch else "--window", instead)
    if wanted is None and not writes_picture and _was_typed():
        with suppress(RuntimeError):
            return Dashboard()
    return nullcontext()


def _was_typed() -> bool:
    """A shell's prompt hands the terminal to the command itself, but a script keeps it."""
    try:
        return os.tcgetpgrp(sys.stdout.fileno()) == os.getpid()
    except OSError, AttributeError:  # not a terminal, or Windows, which cannot tell
        return False


def titles(problem: Problem) -> tuple[str, str]:
    """A panel's title and subtitle."""
    if (entry := CATALOG.get(problem.id)) is None:
        return problem.id, ""
    return entry.title, f"{problem.id}, {problem.path.name if problem.path else entry.place}"
