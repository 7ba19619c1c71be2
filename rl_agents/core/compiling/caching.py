"""Keeps the library's compiled kernels on disk without ever serving stale code."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

_SOURCES = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[2].rglob("*.py")))
).digest()


def kernel(function: Callable[..., Any], variant: str = "", **options: Any) -> Any:
    """`numba.njit` with a disk cache, for the library's own functions.

    Numba notices an edit only in the function's own file, so we put a digest of all our sources
    into the name that it files the code under. Each `variant` gets a file of its own.
    """
    twin = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    variant += f" {numba.config.BOUNDSCHECK}"  # Numba would serve unchecked code in spite of it
    digest = hashlib.sha256(_SOURCES + variant.encode()).hexdigest()[:16]
    twin.__qualname__ = f"{function.__name__}_{digest}"
    options = {"error_model": "numpy", "cache": True} | options
    try:
        return numba.njit(**options)(twin)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(**options | {"cache": False})(twin)
