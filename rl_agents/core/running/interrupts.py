"""Holds Ctrl-C back until the current step is whole."""

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 0.5  # seconds; then we stop waiting for an env or a callback that is stuck


@contextmanager
def deferred_interrupt(on_interrupt: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C calls `on_interrupt`, and KeyboardInterrupt follows at the end of the block."""
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    timers: list[threading.Timer] = []

    def handle(*_: object) -> None:
        if timers:
            raise KeyboardInterrupt
        timers.append(threading.Timer(_PATIENCE, _interrupt_again))
        timers[0].start()
        on_interrupt()

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for timer in timers:
            timer.cancel()
    if timers:
        raise KeyboardInterrupt


def _interrupt_again() -> None:
    if hasattr(signal, "pthread_kill"):  # a real signal also wakes a sleeping call
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        _thread.interrupt_main()
