"""What of an agent goes into its file, and how the agent comes back from it."""

from typing import TYPE_CHECKING, Any, TypeVar

import gymnasium as gym
import numpy as np

from rl_agents.core import envs, observations
from rl_agents.core.compiling.structs import Struct, is_library
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.storage import archive
from rl_agents.core.storage.plain import Arrays, from_plain, to_plain

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent

AnyAgent = TypeVar("AnyAgent", bound="Agent")


def save(agent: "Agent", path: archive.PathLike) -> None:
    returns, lengths = agent._log.episodes()
    arrays: Arrays = {"episode_returns": returns, "episode_lengths": lengths}
    state = {}
    for name, struct, attribute in agent.saved_parts():
        value = struct.saved_value(attribute)
        if isinstance(value, np.ndarray):
            arrays[name] = value
        else:
            state[name] = value
    sections = {
        "spaces": {
            "observation_space": agent.observation_space,
            "action_space": agent.action_space,
        },
        "arguments": agent._arguments_to_repeat(),
        "settings": agent._settings(),
        "state": state,
        "place": {"bookmark": agent._place.bookmark, "env_seed": agent._place.env_seed},
        "attributes": {name: getattr(agent, name) for name in _own_attributes(agent)},
    }
    contents: dict[str, Any] = {"class": type(agent).__name__}
    for title, section in sections.items():
        contents[title] = {}
        for name, value in section.items():
            try:
                if name not in agent.not_saved:
                    contents[title][name] = to_plain(value, arrays)
            except TypeError as error:
                raise TypeError(f"{name}: {error}. List it in the class's not_saved") from None
    archive.write(path, contents, arrays)


def load(
    cls: type[AnyAgent], path: archive.PathLike, env: envs.Env | str | None, changes: dict[str, Any]
) -> AnyAgent:
    contents, arrays = archive.read(path)
    cls = _class_named(cls, contents.pop("class"), path)
    try:
        saved = {
            title: {name: from_plain(value, arrays) for name, value in section.items()}
            for title, section in contents.items()
        }
    except KeyError as error:
        raise ValueError(f"{path} needs {error}, which is not defined here") from None
    stand_in = envs.StandIn(**saved["spaces"], gamma=saved["settings"].get("gamma"))
    real_env = None if env is None else envs.as_env(env)
    if real_env is not None:
        envs.check_spaces(real_env, stand_in.observation_space, stand_in.action_space)
        _check_order(real_env.observation_space, stand_in.observation_space)
    if "behaviour_policy" in changes:  # it brings its own epsilon, or has none
        for section in ("arguments", "settings"):
            saved[section].pop("epsilon", None)
    agent = cls(real_env or stand_in, **saved["arguments"] | changes)

    is_reseeded = agent.seed != saved["arguments"].get("seed") and "seed" in changes
    for name, struct, attribute in agent.saved_parts():
        if is_reseeded and isinstance(struct, Rng):
            continue
        _restore(struct, attribute, arrays.get(name, saved["state"].get(name)), f"{path}: {name}")
    agent._log.fill(arrays["episode_returns"], arrays["episode_lengths"])
    for name, value in (saved["settings"] | saved["attributes"]).items():
        if name in changes:
            continue
        if isinstance(value, dict) and isinstance(old := getattr(agent, name, None), dict):
            old.clear()  # so that a defaultdict stays one
            old.update(value)
        else:
            setattr(agent, name, value)
    agent._follow_schedules()
    agent._place.bookmark, agent._place.env_seed = (
        saved["place"][k] for k in ("bookmark", "env_seed")
    )
    agent._place.move_to(real_env)
    return agent


def _check_order(space: observations.Space, saved: observations.Space) -> None:
    """Gymnasium takes two Dicts for equal whatever their order, which numbers our states."""
    if _keys(space) != _keys(saved):
        raise ValueError(f"the agent's observation space is {saved}, in another order than {space}")


def _keys(space: observations.Space) -> list[Any]:
    if isinstance(space, gym.spaces.Dict):
        return [(key, _keys(part)) for key, part in space.items()]
    return list(map(_keys, space)) if isinstance(space, gym.spaces.Tuple) else []


def _restore(struct: Struct, attribute: str, value: Any, label: str) -> None:
    current = struct.saved_value(attribute)
    is_array = isinstance(current, np.ndarray)
    fits = type(value) is type(current)
    if fits and is_array:
        fits = (value.shape, value.dtype) == (current.shape, current.dtype)
    if fits and (limit := struct.index_limits().get(attribute)) is not None:
        fits = bool(np.all((value >= -1) & (value < limit)))
    if not fits:
        raise ValueError(f"{label} does not fit an agent with these arguments")
    if is_array:
        current[...] = value
    else:
        setattr(struct, attribute, value)


def added_attributes(agent: "Agent") -> list[str]:
    """The attributes that a user's subclass has added."""
    lineage = type(agent).__mro__
    ours = {name for base in lineage if is_library(base) for name in vars(base).get("_members", ())}
    return [name for name in agent.__getstate__() if name not in ours]


def _own_attributes(agent: "Agent") -> list[str]:
    listed = {name for base in type(agent).__mro__ for name in vars(base).get("saved", ())}
    return [name for name in added_attributes(agent) if name not in listed]


def _class_named(cls: type[AnyAgent], name: str, path: archive.PathLike) -> type[AnyAgent]:
    """`cls` if it descends from the saved class, else the descendant of `cls` that was saved."""
    if any(base.__name__ == name for base in cls.__mro__):
        return cls
    family = [cls]
    for member in family:
        if member.__name__ == name:
            return member
        family += member.__subclasses__()
    raise ValueError(f"{path} holds a {name} agent, not a {cls.__name__}")
