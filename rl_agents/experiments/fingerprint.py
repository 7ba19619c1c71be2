"""Describes a setting in JSON that is equal in every process, and differs if the setting does."""

import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Mapping
from enum import Enum
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec, load_env_creator

from rl_agents.core.storage.plain import Setting
from rl_agents.experiments.settings import Make

_OURS = ("rl_agents", "rl_envs")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_PYTHONS_OWN = ("_abc_impl", "_members")


def describe(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Installed code counts by its name, and the user's own by its contents.

    `within` holds the ids of the objects that this one is part of.
    """
    if id(value) in within:
        return "itself"
    inner = partial(describe, within=(*within, id(value)))
    match value:
        case Enum():
            return str(value)
        case np.generic():
            return inner(value.item())
        case None | bool() | int() | str():
            return value
        case float() | complex() | bytes() | range():
            return {"number": repr(value)}
        case np.ndarray() if not value.dtype.hasobject:
            return {"array": [value.dtype.str, *value.shape, _digest(value.tobytes())]}
        case list() | tuple():
            return list(map(inner, value))
        case set() | frozenset():
            return sorted(map(inner, value), key=str)
        case Mapping():
            return {"dict": sorted(([inner(k), inner(v)] for k, v in value.items()), key=str)}
        case Path():
            return {"file": _digest(value.read_bytes())} if value.is_file() else str(value)
        case Make():
            return {"make": inner(value.factory), "with": inner(value.options)}
        case EnvSpec():
            return _spec(value, inner)
        case Setting() if _is_installed(type(value)):
            return {"make": inner(type(value)), "with": inner(value.arguments())}
        case ModuleType():
            return value.__name__
        case CodeType():
            return [_digest(value.co_code), *inner([value.co_consts, value.co_names])]
        case MethodType():
            return inner([value.__func__, value.__self__])
        case property():
            return inner([value.fget, value.fset])
        case staticmethod() | classmethod():
            return inner(value.__func__)
        case FunctionType():
            return _function(value, inner)
        case type() if not _is_installed(value):
            own = {name: part for name, part in vars(value).items() if _is_written(name, part)}
            return {"class": value.__name__, "bases": inner(value.__bases__), "with": inner(own)}
        case gym.Space():
            return inner([type(value), {k: v for k, v in vars(value).items() if k != "_np_random"}])
    is_routine = inspect.isroutine(value) and not isinstance(value, partial)
    if is_routine or isinstance(value, type | np.ufunc):
        return _name(value)
    try:
        parts = value.__reduce_ex__(4)
    except TypeError:  # such as a lock or an open file, which holds no setting
        return inner(type(value))
    if isinstance(parts, str):
        return parts
    return inner([*parts[1:3], *(list(items or ()) for items in parts[3:5]), type(value)])


def _spec(spec: EnvSpec, inner: Any) -> Any:
    entry = spec.entry_point
    creator = load_env_creator(entry) if isinstance(entry, str) else entry
    return inner([spec.id, spec.max_episode_steps, creator, spec.kwargs, spec.additional_wrappers])


def _function(function: FunctionType, inner: Any) -> Any:
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    if _is_installed(function):
        return [_name(function), *inner(cells)]
    names, codes = set(), [function.__code__]
    for code in codes:
        names |= set(code.co_names)
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    used = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    for module in [part for part in used.values() if isinstance(part, ModuleType)]:
        if not _is_installed(module):
            used |= {f"{module.__name__}.{n}": vars(module)[n] for n in names & vars(module).keys()}
    return inner([function.__code__, function.__defaults__, function.__kwdefaults__, cells, used])


def _is_written(name: str, part: Any) -> bool:
    """Whether a class's attribute is the user's, and not something that Python keeps there."""
    if name.startswith("__"):
        return isinstance(part, FunctionType) and not name.startswith("__annotate")
    return name not in _PYTHONS_OWN


def _is_installed(definition: Any) -> bool:
    name = definition.__name__ if isinstance(definition, ModuleType) else definition.__module__
    package = (name or "").partition(".")[0]
    if package in _OURS or package in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return package != "__main__" and (file.startswith(_INSTALLED) or "site-packages" in file)


def _name(definition: Any) -> str:
    """Ours leave out the module, so that moving a class keeps the users' checkpoints."""
    module = getattr(definition, "__module__", None) or ""
    name = getattr(definition, "__qualname__", None) or definition.__name__
    return name if module.partition(".")[0] in _OURS else f"{module}.{name}"


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()[:32]
