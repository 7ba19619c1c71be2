"""What of an agent goes into its file."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.core.compiling.structs import is_library
from rl_agents.core.storage import archive
from rl_agents.core.storage.arguments import arguments_to_repeat, listed, settings_of
from rl_agents.core.storage.atomic import PathLike
from rl_agents.core.storage.plain import Arrays, to_plain

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent


def save(agent: Agent, path: PathLike) -> None:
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
        "arguments": arguments_to_repeat(agent),
        "settings": settings_of(agent),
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


def added_attributes(agent: Agent) -> list[str]:
    """The attributes that a user's subclass has added."""
    ours = library_attributes(type(agent))
    return [name for name in agent.__getstate__() if name not in ours]


def library_attributes(cls: type) -> Collection[str]:
    lineage = filter(is_library, cls.__mro__)
    return {name for base in lineage for name in vars(base).get("_members", ())}


def _own_attributes(agent: Agent) -> list[str]:
    saved = listed(type(agent), "saved")
    return [name for name in added_attributes(agent) if name not in saved]
