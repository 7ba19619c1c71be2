"""What the watching windows share: an overlay's switches, pause, single steps and speed."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import gymnasium as gym
from numpy.typing import ArrayLike

from rl_book.windows import CLOSE, IDLE
from rl_envs import Dashboard, Key, Overlay, Panel, draw

Layers = Mapping[str, Callable[[], ArrayLike]]  # by the keyword of `Overlay` that each fills

_SWITCHES = {
    "v": ("values", "values"),
    "q": ("q_values", "Q-values"),
    "p": ("policy", "policy"),
    "t": ("traces", "traces"),
    "n": ("visits", "visits"),
}
_FRAME = 1 / 30  # seconds
_WORK_PER_DRAWING = 12  # so that a slow picture costs frames, and not speed
_LONGEST_FRAME = 0.4


class Still:
    """An env under an overlay whose layers the keys switch. `is_bare` hides them all."""

    is_bare = False

    def __init__(self, env: gym.Env[Any, Any], layers: Layers, on: Iterable[str]) -> None:
        self.env, self.layers = env, layers
        self.on = set(on) & set(layers)

    def run(self, window: Dashboard) -> None:
        while window.is_open:
            window.show(self.picture(), self.panel())
            self._await_key(window)

    def panel(self) -> Panel:
        raise NotImplementedError

    def picture(self) -> Any:
        if not self.layers:
            return self.env.render()
        if self.is_bare or not self.on:
            return draw(self.env)
        return draw(self.env, Overlay(**{name: self.layers[name]() for name in self.on}))

    def press(self, key: str) -> None:
        if key == "tab":
            self.is_bare = not self.is_bare
        elif key in _SWITCHES and (name := _SWITCHES[key][0]) in self.layers:
            self.on = self.on | {name} if self.is_bare else self.on ^ {name}
            self.is_bare = False

    def switches(self) -> list[Key]:
        return [
            Key([key], meaning, name in self.on and not self.is_bare)
            for key, (name, meaning) in _SWITCHES.items()
            if name in self.layers
        ]

    def keys(self) -> list[Key]:
        return [Key(["tab"], "the problem alone", self.is_bare)] * bool(self.layers) + [CLOSE]

    def _await_key(self, window: Dashboard) -> None:
        while window.is_open and not self._read_keys(window, IDLE):
            pass

    def _read_keys(self, window: Dashboard, wait: float) -> bool:
        """Return whether there were any."""
        presses = window.presses(wait)
        for key in presses:
            self.press(key)
        return bool(presses)


class Playback(Still):
    """The same, moving. A subclass says what a step is."""

    unit = "step"
    speeds: Sequence[float] = (1, 2, 4, 10, 30)  # per second
    speed: float = 4
    is_paused = False
    is_finished = False  # ends `run`, and leaves the window open

    def advance(self, steps: float, seconds: float) -> None:
        """Take so many steps, or as many as fit in the time, but at least one."""
        raise NotImplementedError

    def run(self, window: Dashboard) -> None:
        last_step = time.monotonic()
        while window.is_open:
            start = time.monotonic()
            window.show(self.picture(), self.panel())
            drawing = time.monotonic() - start
            if self.is_finished:
                return
            if self.is_paused:
                self._await_key(window)
                last_step = time.monotonic()
                continue
            due = last_step + max(1 / self.speed, _FRAME) - time.monotonic()
            self._read_keys(window, 0 if self.speed == math.inf else max(due, 0))
            waited = min(time.monotonic() - last_step, max(1 / self.speed, _LONGEST_FRAME))
            steps = self.speed * (waited + 1e-3)
            if window.is_open and not self.is_paused and steps >= 1:
                last_step = time.monotonic()
                self.advance(steps, min(max(_FRAME, _WORK_PER_DRAWING * drawing), _LONGEST_FRAME))

    def press(self, key: str) -> None:
        super().press(key)
        if key == "space":
            self.is_paused = not self.is_paused
        elif key == "right":
            self.is_paused = True
            self.advance(1, 0)
        elif key in ("up", "down"):
            place = self.speeds.index(self.speed) + (1 if key == "up" else -1)
            self.speed = self.speeds[min(max(place, 0), len(self.speeds) - 1)]

    def pace(self) -> str:
        speed = "full" if self.speed == math.inf else f"{self.speed:,.0f} {self.unit}s/s"
        return f"{speed}, paused" if self.is_paused else speed

    def keys(self) -> list[Key]:
        return [
            Key(["space"], "pause or go on", self.is_paused),
            Key(["down", "up"], "slower, faster"),
            *self.step_keys(),
            *super().keys(),
        ]

    def step_keys(self) -> list[Key]:
        return [Key(["right"], f"one {self.unit}")]
