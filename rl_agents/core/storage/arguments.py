"""An agent's constructor arguments, from which `load` and `learn_seeds` make new agents."""

import inspect
from collections.abc import Callable
from itertools import chain

from rl_agents.core.compiling.structs import is_library


def positional_names(cls: type) -> list[str]:
    """The constructor's parameters after the env. `*arguments` stand for those of its base."""
    names: list[str] = []
    for constructor in _constructors(cls):
        code = constructor.__code__
        names += [name for name in code.co_varnames[2 : code.co_argcount] if name not in names]
        if not code.co_flags & inspect.CO_VARARGS:
            break
    return names


def passes_on(cls: type, name: str) -> bool:
    """Whether a keyword gets through a user's constructors, which may lack it or set it."""
    for constructor in _constructors(cls):
        if is_library(constructor) or name in inspect.signature(constructor).parameters:
            continue
        code = constructor.__code__
        spelled = chain(*(each if type(each) is tuple else [each] for each in code.co_consts))
        if not code.co_flags & inspect.CO_VARKEYWORDS or name in spelled:
            return False
    return True


def _constructors(cls: type) -> list[Callable[..., None]]:
    found = (inspect.unwrap(vars(base).get("__init__", len)) for base in cls.__mro__)
    return list(filter(inspect.isfunction, found))
