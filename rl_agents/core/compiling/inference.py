"""Finds the attributes of a user's compiled class, so that it needs no annotations."""

import dis
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np


def assigned_names(classes: Sequence[type]) -> list[str]:
    """Every attribute to which a method of these classes assigns."""
    methods = [each for cls in classes for each in vars(cls).values() if inspect.isfunction(each)]
    steps = (step for method in methods for step in dis.get_instructions(inspect.unwrap(method)))
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def constants(classes: Sequence[type]) -> dict[str, Any]:
    """The numbers and arrays in their bodies. An earlier class overrides a later one."""
    return {
        name: value
        for cls in reversed(classes)
        for name, value in vars(cls).items()
        if not name.startswith("__") and (number_code(value) or isinstance(value, np.ndarray))
    }


def number_code(value: Any) -> str | None:
    """The format in which a struct keeps this value, if it is a number."""
    if isinstance(value, bool | np.bool_):
        return "?"
    if isinstance(value, int | np.integer):
        return "q" if -(2**63) <= value < 2**63 else None
    return "d" if isinstance(value, float | np.floating) else None
