"""Makes an agent again from its file."""

from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from rl_agents.core import envs, observations
from rl_agents.core.compiling.structs import Struct
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.storage import archive
from rl_agents.core.storage.arguments import listed
from rl_agents.core.storage.atomic import PathLike
from rl_agents.core.storage.plain import Arrays, UnknownClassError, from_plain
from rl_agents.core.storage.saving import library_attributes

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent

Sections = dict[str, dict[str, Any]]

_TITLES = ("spaces", "arguments", "settings", "state", "place", "attributes")
_STARTING_POINTS = ("initial_values", "initial_preferences")


def load[AnyAgent: Agent](
    cls: type[AnyAgent], path: PathLike, env: envs.Env | str | None, changes: dict[str, Any]
) -> AnyAgent:
    class_name, saved, arrays = _read(path)
    cls = _class_named(cls, class_name, path)
    _check_changes(changes, saved["arguments"])
    stand_in = envs.StandIn(**saved["spaces"], gamma=saved["settings"].get("gamma"))
    real_env = None if env is None else envs.as_env(env)
    if real_env is not None:
        envs.check_spaces(real_env, stand_in.observation_space, stand_in.action_space)
    if "behaviour_policy" in changes:  # it brings its own epsilon, or has none
        for title in ("arguments", "settings"):
            saved[title].pop("epsilon", None)
    agent = cls(stand_in if real_env is None else real_env, **saved["arguments"] | changes)

    is_reseeded = agent.seed != saved["arguments"].get("seed") and "seed" in changes
    for name, struct, attribute in agent.saved_parts():
        if not (is_reseeded and isinstance(struct, Rng)):
            value = arrays.get(name, saved["state"].get(name))
            _restore(struct, attribute, value, f"{path}: {name}")
    agent._log.fill(arrays["episode_returns"], arrays["episode_lengths"])
    _assign(agent, saved["settings"] | saved["attributes"], changes, path)
    agent._after_load(saved["arguments"])
    agent._follow_schedules()
    place = agent._place
    place.bookmark, place.env_seed = saved["place"]["bookmark"], saved["place"]["env_seed"]
    place.move_to(real_env)
    return agent


def _read(path: PathLike) -> tuple[str, Sections, Arrays]:
    """The name of the class, the sections of the header as objects, and the arrays."""
    contents, arrays = archive.read(path)
    try:
        saved = {
            title: {name: from_plain(value, arrays) for name, value in contents[title].items()}
            for title in _TITLES
        }
        if not (
            saved["spaces"].keys() == {"observation_space", "action_space"}
            and all(isinstance(space, gym.Space) for space in saved["spaces"].values())
            and saved["place"].keys() >= {"bookmark", "env_seed"}
            and arrays.keys() >= {"episode_returns", "episode_lengths"}
        ):
            raise ValueError("a part is missing")
        return str(contents["class"]), saved, arrays
    except UnknownClassError as error:
        raise ValueError(f"{path} needs {error}, which is not defined here") from None
    except (*observations.UNREADABLE, AttributeError, AssertionError) as error:
        raise ValueError(f"{path} does not hold a whole agent: {error!r:.200}") from error


def _check_changes(changes: dict[str, Any], arguments: dict[str, Any]) -> None:
    for name in _STARTING_POINTS:
        if name in changes and not np.array_equal(changes[name], arguments.get(name, 0)):
            raise ValueError(
                f"{name}= would have no effect, as the file's weights replace them: load the "
                "agent and assign its weights, or make a new one"
            )


def _restore(struct: Struct, attribute: str, value: Any, label: str) -> None:
    current = struct.saved_value(attribute)
    is_array = isinstance(current, np.ndarray)
    fits = type(value) is type(current)
    if fits and is_array:
        fits = (value.shape, value.dtype) == (current.shape, current.dtype)
    if fits and (limit := struct.index_limits().get(attribute)) is not None:
        lowest = -1 if is_array else min(current, 0)  # a number that may be NONE starts so
        fits = bool(np.all((value >= lowest) & (value < limit)))
    if not fits:
        raise ValueError(f"{label} does not fit an agent with these arguments")
    if is_array:
        current[...] = value
    else:
        setattr(struct, attribute, value)


def _assign(agent: Agent, values: dict[str, Any], changes: dict[str, Any], path: PathLike) -> None:
    """Set the settings, and what a subclass has added."""
    cls = type(agent)
    reserved = {*library_attributes(cls), *cls._MACHINERY} - {*listed(cls, "settings")}
    for name, value in values.items():
        if name in reserved:
            raise ValueError(f"{path}: {name} is no setting of a {cls.__name__}")
        if name in changes:
            continue
        if isinstance(value, dict) and isinstance(old := getattr(agent, name, None), dict):
            old.clear()  # so that a defaultdict stays one
            old.update(value)
        else:
            setattr(agent, name, value)


def _class_named[AnyAgent: Agent](cls: type[AnyAgent], name: str, path: PathLike) -> type[AnyAgent]:
    """`cls` if it descends from the saved class, else the descendant of `cls` that was saved."""
    if any(base.__name__ == name for base in cls.__mro__):
        return cls
    family = [cls]
    for member in family:
        if member.__name__ == name:
            return member
        family += member.__subclasses__()
    raise ValueError(f"{path} holds a {name} agent, not a {cls.__name__}")
