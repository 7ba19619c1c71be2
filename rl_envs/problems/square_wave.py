"""The square wave (Example 9.3)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from rl_envs.core import checks
from rl_envs.core.env import BookEnv
from rl_envs.core.rules import Buffer


class SquareWaveRules(NamedTuple):
    low: float
    high: float
    rise: float
    fall: float
    height: float

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        state[0] = self.low + (self.high - self.low) * rng.random()

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        return self.height if self.rise <= state[0] < self.fall else 0.0, True


class SquareWave(BookEnv):
    """Learn a square wave from examples: see a uniformly drawn x, then the wave's height there.

    The book treats this as supervised learning. We make each example an episode of one step, with
    one action, whose reward is the height. So the value of x is the wave. The book prints no
    coordinates; ours are measured from Figure 9.8.

    Args:
        interval: The range of x.
        pulse: The wave is high from the first of these to just before the second.
        height: The height of the pulse.
    """

    scene = "wave:WaveScene"
    rules: SquareWaveRules

    def __init__(
        self,
        interval: Sequence[float] = (0.0, 1.0),
        pulse: Sequence[float] = (0.3, 0.7),
        height: float = 1.0,
        gamma: float | None = 1.0,
        **options: Any,
    ) -> None:
        low, high = checks.each(checks.number, "interval", interval, 2, low=-1e12, high=1e12)
        rise, fall = checks.each(checks.number, "pulse", pulse, 2)
        if not low <= rise < fall <= high:
            raise ValueError(f"pulse {rise, fall} must rise and fall within interval {low, high}")
        rules = SquareWaveRules(low, high, rise, fall, checks.number("height", height))
        space = Box(low, high, (1,), np.float64)
        super().__init__(rules, np.zeros(1), space, ["look"], gamma=gamma, **options)
