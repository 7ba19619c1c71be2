"""The three ways in which keys choose actions."""

import time
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from rl_book.problems import Problem
from rl_book.windows import IDLE
from rl_envs import Key

Legal = NDArray[np.bool_]

NO_SUCH_ACTION = -1
_PAD = "qweasdzxc"
_MOST_BUTTONS = 10
_PACES = (2, 5, 10, 15, 20, 30, 50)  # steps a second

# Problems that do not wait: the pace, and the actions to take in turn while no key is held.
_COASTING, _JIGGLING = (30, [1]), (10, [0, 1])
_REAL_TIME = {
    "BookMountainCar-v0": _COASTING,
    "MountainCar-v0": _COASTING,
    "PoleBalancing-v0": _JIGGLING,
    "CartPole-v1": _JIGGLING,
}
# Gymnasium's own problems do not name their actions.
_ARROWS = {
    "CartPole-v1": "left right",
    "MountainCar-v0": "left down right",
    "CliffWalking-v1": "up right down left",
    "FrozenLake-v1": "left down right up",
    "FrozenLake8x8-v1": "left down right up",
}


class Buttons:
    """A key per action."""

    prompt = "Choose an action."

    def __init__(self, names: Sequence[str], keys: Sequence[Sequence[str]]) -> None:
        self.names = names
        self._keys = [[key for key in own if "+" not in key] for own in keys]
        self._actions = {key: action for action, own in enumerate(self._keys) for key in own}

    def start(self) -> None:
        """An episode begins."""

    def wait(self) -> float:
        """Seconds until `tick` may act."""
        return IDLE

    def press(self, key: str, legal: Legal) -> int | None:
        return self._actions.get(key)

    def tick(self, held: list[str]) -> int | None:
        return None

    def facts(self, legal: Legal) -> dict[str, str]:
        return {}

    def help(self, legal: Legal, last: int | None) -> tuple[list[Key | None], list[Key]]:
        """The keys to show as a pad, and those to list."""
        shown = self._keys
        if "left" in self._actions:  # digits work too, but would only crowd the arrows
            shown = [own[:-1] or own for own in shown]
        keys = [
            Key(own, self.names[action], action == last, bool(legal[action]))
            for action, own in enumerate(shown)
        ]
        if sum(key in self._actions for key in _PAD) >= len(_PAD) - 1:
            return [keys[self._actions[k]] if k in self._actions else None for k in _PAD], []
        return ([*keys], []) if len(keys) > 5 else ([], keys)


class RealTime(Buttons):
    """From the first key on, the problem runs by the clock and takes whichever key is held."""

    prompt = "Hold a key to start. Time does not wait."

    def __init__(self, *buttons: Any, pace: int, idle: Sequence[int]) -> None:
        super().__init__(*buttons)
        self._pace, self._idle = _PACES.index(pace), cycle(idle)
        self.start()

    def start(self) -> None:
        self._due: float | None = None
        self._tapped: int | None = None  # so that a tap between two steps still counts

    def wait(self) -> float:
        return IDLE if self._due is None else max(0, self._due - time.monotonic())

    def press(self, key: str, legal: Legal) -> int | None:
        if key in self._actions:
            self._tapped, self._due = self._actions[key], self._due or time.monotonic()
        elif key in ("+", "=", "-"):
            self._pace = min(max(self._pace + (-1 if key == "-" else 1), 0), len(_PACES) - 1)
        elif key == "space":
            self._due = None if self._due else time.monotonic()
        return None

    def tick(self, held: list[str]) -> int | None:
        if self._due is None or (now := time.monotonic()) < self._due:
            return None
        self._due = max(self._due + 1 / _PACES[self._pace], now)
        wanted = [self._tapped, *map(self._actions.get, held)]
        self._tapped = None
        chosen = [action for action in wanted if action is not None]
        return chosen[-1] if chosen else next(self._idle)

    def facts(self, legal: Legal) -> dict[str, str]:
        return {"speed": f"{_PACES[self._pace]} steps/s" if self._due else "paused"}

    def help(self, legal: Legal, last: int | None) -> tuple[list[Key | None], list[Key]]:
        pad, keys = super().help(legal, last)
        return pad, [*keys, Key(["space"], "pause or go on"), Key(["-", "+"], "slower, faster")]


class Dial(Buttons):
    """Too many actions for a key each: dial or type one, then take it."""

    prompt = "Choose or type an action, then press Enter."

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names, [])
        numbers = [name.rpartition(" ")[2].removeprefix("+") for name in names]
        if not all(number.removeprefix("-").isdecimal() for number in numbers):
            numbers = list(map(str, range(len(names))))
        self._numbers = {number: action for action, number in enumerate(numbers)}
        self._choice, self._typed = self._numbers.get("0", 0), ""

    def start(self) -> None:
        self._typed = ""

    def press(self, key: str, legal: Legal) -> int | None:
        options = np.flatnonzero(legal)
        moves = {"left": -1, "right": 1, "down": -len(options), "up": len(options)}
        if key in moves:
            place = options.searchsorted(self._chosen(legal)) + moves[key]
            self._choice, self._typed = int(options[np.clip(place, 0, len(options) - 1)]), ""
        elif key in ("return", "space"):
            typed, self._typed = self._typed, ""
            if typed and typed not in self._numbers:
                return NO_SUCH_ACTION
            self._choice = self._numbers[typed] if typed else self._chosen(legal)
            return self._choice
        elif key == "backspace":
            self._typed = self._typed[:-1]
        elif key == "-" or key.isdecimal():
            self._typed = key if key == "-" or self._typed == "0" else (self._typed + key)[:9]
        return None

    def facts(self, legal: Legal) -> dict[str, str]:
        first, last = np.flatnonzero(legal)[[0, -1]]
        return {
            "allowed now": f"{self.names[first]} to {self.names[last]}",
            "your choice": f"{self._typed}_" if self._typed else self.names[self._chosen(legal)],
        }

    def help(self, legal: Legal, last: int | None) -> tuple[list[Key | None], list[Key]]:
        return [], [
            Key(["left", "right"], "one less, one more"),
            Key(["down", "up"], "the least, the most"),
            Key(["-", "0-9"] if "-1" in self._numbers else ["0-9"], "type a number"),
            Key(["return"], "take it"),
        ]

    def _chosen(self, legal: Legal) -> int:
        """The legal action nearest to the dial."""
        options = np.flatnonzero(legal)
        return int(options[abs(options - self._choice).argmin()])


def controls_for(problem: Problem, env: gym.Env[Any, Any]) -> Buttons:
    space, inner = env.action_space, env.unwrapped
    if not isinstance(space, Discrete):
        raise problem.refusal(f"cannot be played with keys: its actions are {space}")
    names = getattr(inner, "action_names", [f"action {i + space.start}" for i in range(space.n)])
    keys = [[str(action)] for action in range(space.n)]
    if hasattr(inner, "action_keys"):
        keys = inner.action_keys()
    elif problem.id in _ARROWS:
        names = _ARROWS[problem.id].split()
        keys = [[name] for name in names]
    if problem.id in _REAL_TIME:
        pace, idle = _REAL_TIME[problem.id]
        return RealTime(names, keys, pace=pace, idle=idle)
    return Buttons(names, keys) if space.n <= _MOST_BUTTONS else Dial(names)
