"""Numbers that may depend on the state: an interest, a discount, a lambda or a cumulant."""

from collections.abc import Sized
from typing import Any

import numpy as np

from rl_agents.core import checks, observations
from rl_agents.core.compiling.structs import Floats, Struct, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.encoders import Encoder, Rows
from rl_agents.core.storage.plain import Setting


class ByState(Struct):
    """One number for all states, or one for each. `setting` is its form for a saved file."""

    table: Floats
    stride: int

    def __init__(self, setting: Any) -> None:
        self.setting, self.table = setting, np.array(setting, float, ndmin=1)
        self.stride = np.ndim(setting)

    @compiled
    def at(self, state: int, numbers: Numbers) -> float:
        """The number for a state, whose observation is `numbers`."""
        return self.table[state * self.stride]


class LeftOut(Setting):
    """Stands for a function among an agent's arguments. A saved file keeps only the gap."""

    def __init__(self, function: Any = None) -> None:
        self.function = function

    def __call__(self, observation: Any) -> Any:
        return self.function(observation)

    def needed(self, name: str) -> Any:
        """The function, which stands for the argument `name`."""
        if self.function is None:
            raise ValueError(
                f"this agent's {name} is a function, which no saved file holds: pass it again, "
                f"as in load(path, {name}=...)"
            )
        return self.function

    def arguments(self) -> dict[str, Any]:
        return {}


class AskedByState(ByState):
    """A function over a Box. It is asked at every step, so its agent runs in plain Python."""

    def __init__(self, name: str, function: Any, space: Space, low: float, high: float) -> None:
        self.setting = function if isinstance(function, LeftOut) else LeftOut(function)
        self._name, self._space, self._range = name, space, (low, high)
        self.setting.needed(name)

    def at(self, state: int, numbers: Numbers) -> float:
        observation = observations.unflatten(self._space, numbers)
        answer = self.setting(observation)
        if isinstance(answer, bool | np.bool_):
            answer = float(answer)
        return checks.number(self._name, answer, *self._range)


def varies(setting: Any) -> bool:
    """Whether a setting is given state by state."""
    return callable(setting) or (isinstance(setting, Sized) and getattr(setting, "ndim", 1) > 0)


def make_by_state(
    name: str, setting: Any, space: Space, encoder: Encoder, low: float, high: float
) -> ByState:
    """From a number, an array with an entry per observation, or a function of the observation."""
    if not varies(setting):
        return ByState(checks.number(name, setting, low, high))
    if not isinstance(encoder, Rows):
        if not callable(setting):
            raise TypeError(f"{name} over {space} must be a number or a function, not an array")
        return AskedByState(name, setting, space, low, high)
    if callable(setting):
        rows = encoder.all_observations()
        setting = [setting(observations.unflatten(space, numbers)) for numbers in rows]
    table = checks.array(name, setting, (len(encoder.masks),))
    for state in np.flatnonzero((table < low) | (table > high))[:1]:
        checks.number(f"{name} in state {state}", float(table[state]), low, high)
    return ByState(table)
