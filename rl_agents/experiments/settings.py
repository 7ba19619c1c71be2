"""Describes agents and envs, so that any process can make them, and spreads them into a grid."""

import copy
import importlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import islice, product
from numbers import Real
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from rl_agents.core import envs
from rl_agents.core.compiling.structs import is_library
from rl_agents.core.signatures import signature

MAX_SETTINGS = 100_000
Labels = dict[str, Any]


class _Placeholder(Enum):
    SEED = "the run's seed"


SEED = _Placeholder.SEED


class Vary:
    """Stands for each of several values in turn: `Vary([0.1, 0.5])`, or `Vary({label: value})`."""

    def __init__(self, values: Iterable[Any] | Mapping[Any, Any]) -> None:
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"Vary takes a list of values or a dict of named ones, not {values!r}")
        self.is_named = isinstance(values, Mapping)
        pairs = values.items() if isinstance(values, Mapping) else enumerate(values)
        self.choices = _listed(pairs)
        if not self.choices:
            raise ValueError("Vary needs at least one value")


class Make:
    """A call to make later: of a class, a function or an env's id, with these keywords.

    The factory or a keyword may be a `Vary`. A keyword may also be another `Make`, or `SEED`.
    """

    def __init__(self, factory: Any, /, **options: Any) -> None:
        self.factory, self.options = factory, options

    def __call__(self, run_seed: int, /, **more: Any) -> Any:
        def resolved(value: Any) -> Any:
            if value is SEED or type(value) is Make:
                return run_seed if value is SEED else value(run_seed)
            # Other code may learn in an argument, which must not reach the next run.
            return value if is_library(self.factory) else copy.deepcopy(value)

        options = {name: resolved(value) for name, value in self.options.items()} | more
        if isinstance(self.factory, EnvSpec):
            return gym.make(self.factory, **options)
        if isinstance(self.factory, gym.Env):
            return copy.deepcopy(self.factory)
        return self.factory(**options)

    def uses_seed(self) -> bool:
        return any(v is SEED or (type(v) is Make and v.uses_seed()) for v in self.options.values())


@dataclass(frozen=True, eq=False)
class Case:
    """One setting of the grid. `labels` say what sets it apart from the others."""

    labels: Labels
    env: Make
    agent: Make

    def make_env(self, seed: int) -> envs.Env:
        return envs.as_env(self.env(seed))

    def make_agent(self, env: envs.Env, seed: int) -> Any:
        factory = self.agent.factory
        is_seeded = "seed" not in self.agent.options and _takes_seed(factory)
        return self.agent(seed, env=env, **{"seed": seed} if is_seeded else {})


def _takes_seed(factory: Any) -> bool:
    return _class_takes_seed(factory) if isinstance(factory, type) else _has_seed(factory)


def _has_seed(function: Any) -> bool:
    parameters = signature(function).parameters.values()
    return any(p.name == "seed" or p.kind is p.VAR_KEYWORD for p in parameters)


_class_takes_seed = lru_cache(_has_seed)  # other callables may not be hashable


def spread(env: Any, agents: Any) -> list[Case]:
    """Every env with every agent. The last `Vary` changes fastest."""
    worlds, learners = _listed(_roots(env, "env")), _listed(_roots(agents, "agent"))
    if not (worlds and learners):
        raise ValueError("a study needs at least one env and one agent")
    for _, make in worlds:
        if isinstance(make.factory, gym.Env) and make.options:
            raise TypeError("an env that is already made takes no options: pass its id")
        if not (callable(make.factory) or isinstance(make.factory, EnvSpec)):
            envs.as_env(make.factory)
    for _, make in learners:
        if not callable(make.factory):
            raise TypeError(
                f"each run needs a new agent, not this {type(make.factory).__name__}: pass a "
                "class, Make(a class, its keywords) or a function of env and seed"
            )
        if make.options.get("seed", SEED) is not SEED or "env" in make.options:
            raise TypeError("the study gives each agent its env and seed: leave them out of Make")
    env_keys, agent_keys = _telling(worlds), {"agent": None} | _telling(learners)
    cases = [
        Case(
            {f"env {k}" if k in agent_keys else k: where[k] for k in env_keys if k in where}
            | {key: who[key] for key in agent_keys if key in who},
            world,
            learner,
        )
        for (where, world), (who, learner) in _listed(product(worlds, learners))
    ]
    seen = set()
    for case in cases:
        if (key := tuple(case.labels.items())) in seen:
            raise ValueError(
                f"two settings would both be called {case.labels}: name them in a dict"
            )
        seen.add(key)
    return cases


class _Varied:
    """A label that stays even if it is the same everywhere, because the user chose it."""

    def __init__(self, label: Any) -> None:
        self.label = label


def _telling(makes: list[tuple[Labels, Make]]) -> dict[str, None]:
    """The keys worth showing. Those that a name already tells apart are not."""
    keys: dict[str, None] = {}
    first_of: dict[Any, Labels] = {}
    for labels, _ in makes:
        varied = [key for key, label in labels.items() if isinstance(label, _Varied)]
        labels.update({key: labels[key].label for key in varied})
        keys |= dict.fromkeys(varied)
    root = next(iter(makes[0][0]))
    for labels, _ in makes:
        first = first_of.setdefault(labels[root], labels)
        keys |= dict.fromkeys(k for k in first | labels if first.get(k) != labels.get(k))
    order = dict.fromkeys(key for labels, _ in makes for key in labels)
    return {key: None for key in order if key in keys or (key == root and len(first_of) > 1)}


def _roots(given: Any, key: str) -> Iterator[tuple[Labels, Make]]:
    if isinstance(given, Mapping | list | tuple):
        given = Vary(given)
    if not isinstance(given, Vary):
        yield from _choices(given if isinstance(given, Make) else Make(given), key)
        return
    for name, choice in given.choices:
        members = _listed(_roots(choice, key))
        kinds = [getattr(labels[key], "label", labels[key]) for labels, _ in members]
        is_mixed = len(set(kinds)) > 1
        for kind, (labels, make) in zip(kinds, members, strict=True):
            label = f"{name} {kind}" if is_mixed else _label(name)
            yield labels | ({key: _Varied(label)} if given.is_named else {}), make


def _choices(value: Any, key: str) -> Iterator[tuple[Labels, Any]]:
    """Each value that `value` stands for, with its labels."""
    if isinstance(value, Vary):
        for name, choice in value.choices:
            for labels, chosen in _choices(choice, key):
                label = _label(name) if value.is_named else labels[key]
                yield labels | {key: label if type(label) is _Varied else _Varied(label)}, chosen
    elif isinstance(value, Make):
        parts = [(key, value.factory), *value.options.items()]
        for picks in product(*(_listed(_choices(part, name)) for name, part in parts)):
            labels = {}
            for own, _ in picks:
                labels |= {f"{next(iter(own))} {k}" if k in labels else k: own[k] for k in own}
            factory, *values = (chosen for _, chosen in picks)
            yield (
                labels,
                Make(_registered(factory), **dict(zip(value.options, values, strict=True))),
            )
    else:
        yield {key: _label(value)}, value


def _registered(factory: Any) -> Any:
    """An id's entry in this process's registry, which a worker's may lack."""
    if not isinstance(factory, str):
        return factory
    module, _, name = factory.rpartition(":")
    if module:
        importlib.import_module(module)
    return gym.spec(name)


def _label(value: Any) -> Any:
    """A number, or a short text that is the same in every process."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | Real):
        return value
    if isinstance(value, gym.Env):
        return value.spec.id if value.spec else type(value.unwrapped).__name__
    text = getattr(value, "__name__", None) or " ".join(repr(value).split())
    return type(value).__name__ if " at 0x" in text else text


def _listed(items: Iterable[Any]) -> list[Any]:
    listed = list(islice(items, MAX_SETTINGS + 1))
    if len(listed) > MAX_SETTINGS:
        raise ValueError(f"the grid is past the limit of {MAX_SETTINGS:,} settings")
    return listed
