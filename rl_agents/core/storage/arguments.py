"""An agent's constructor arguments, from which `load` and `learn_seeds` make new agents."""

import copy
import inspect
from collections.abc import Callable
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import is_library
from rl_agents.core.signatures import signature

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent


def name_arguments(cls: type, values: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """All but the env, by name. Arrays and lists are copied, as their caller may change them."""
    given = dict(zip(_positional_names(cls), values[1:], strict=False)) | keywords
    for name, value in given.items():
        if isinstance(value, np.ndarray | range):
            checks.refuse_huge(name, value)
    return {
        name: copy.deepcopy(value) if isinstance(value, np.ndarray | list) else value
        for name, value in given.items()
        if name != "env"
    }


def arguments_to_repeat(agent: Agent) -> dict[str, Any]:
    return {
        name: value
        for name, value in agent._arguments.items()
        if name in agent._passed or _passes_on(type(agent), name)
    }


def settings_of(agent: Agent) -> dict[str, Any]:
    return {name: getattr(agent, name) for name in listed(type(agent), "settings")}


def listed(cls: type, table: str) -> list[str]:
    """The names in a class attribute, such as `saved`, to which every base may add."""
    return [name for base in cls.__mro__ for name in vars(base).get(table, ())]


def make_twin[AnyAgent: "Agent"](agent: AnyAgent, seed: int) -> AnyAgent:
    """A new agent with this one's env, arguments and settings."""
    twin = type(agent)(agent.env, **arguments_to_repeat(agent) | {"seed": seed})
    for name, value in settings_of(agent).items():
        setattr(twin, name, value)
    return twin


def _positional_names(cls: type) -> list[str]:
    """The constructor's parameters after the env. `*arguments` stand for those of its base."""
    names: list[str] = []
    for constructor in _constructors(cls):
        code = constructor.__code__
        names += [name for name in code.co_varnames[2 : code.co_argcount] if name not in names]
        if not code.co_flags & inspect.CO_VARARGS:
            break
    return names


def _passes_on(cls: type, name: str) -> bool:
    """Whether a keyword gets through a user's constructors, which may lack it or set it."""
    for constructor in _constructors(cls):
        if is_library(constructor) or name in signature(constructor).parameters:
            continue
        code = constructor.__code__
        spelled = chain(*(each if type(each) is tuple else [each] for each in code.co_consts))
        if not code.co_flags & inspect.CO_VARKEYWORDS or name in spelled:
            return False
    return True


def _constructors(cls: type) -> list[Callable[..., None]]:
    found = (inspect.unwrap(vars(base).get("__init__", len)) for base in cls.__mro__)
    return list(filter(inspect.isfunction, found))
