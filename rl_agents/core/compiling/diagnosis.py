"""Boils Numba's nested errors down to the line of a user's method that caused them."""

import linecache
import re
from collections.abc import Callable
from typing import Any

_NOISE = re.compile(r"Failed in nopython|- Resolution failure|During:|$")


class CompileError(TypeError):
    """A method marked `@compiled` does something that Numba cannot compile."""


def explain(method: Callable[..., Any], error: Exception) -> CompileError:
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    cause = next((line for line in map(str.strip, text.splitlines()) if not _NOISE.match(line)), "")
    cause = re.sub(r"Function\(<(?:built-in )?function (\w+)[^>]*>\)", r"\1", cause)
    cause = cause.partition(" Raised from")[0]
    if call := re.search(r">>> (.*)", text) if cause.endswith("signature:") else None:
        cause = f"Numba has no {re.sub(r'<[^>]*>| *$', '', call[1])}"
    code = method.__code__
    place = getattr(error, "loc", None)
    if place is not None and place.filename == code.co_filename and place.line:
        number = place.line
    else:
        named = re.search(rf"{re.escape(code.co_filename)} \((\d+)\)", text)
        number = int(named[1]) if named else code.co_firstlineno
    return CompileError(
        f"{method.__qualname__} cannot be compiled: {cause:.300}\n"
        f'  File "{code.co_filename}", line {number}\n'
        f"    {linecache.getline(code.co_filename, number).strip()}\n"
        "Keep to numbers, arrays and `math`, or remove @compiled to run it in Python."
    )
