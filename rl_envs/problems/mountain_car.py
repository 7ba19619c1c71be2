"""Mountain car (Example 10.1)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from rl_envs.core import checks
from rl_envs.core.env import BookEnv
from rl_envs.core.rules import Buffer


class MountainCarRules(NamedTuple):
    force: float
    gravity: float
    max_speed: float
    wall: float
    goal: float
    start_low: float
    start_high: float
    step_reward: float

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        state[0] = self.start_low + (self.start_high - self.start_low) * rng.random()
        state[1] = 0.0

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        position, velocity = state[0], state[1]
        velocity += self.force * (action - 1) - self.gravity * math.cos(3 * position)
        if abs(velocity) > self.max_speed:
            velocity = math.copysign(self.max_speed, velocity)
        position += velocity
        if position <= self.wall:
            position, velocity = self.wall, 0.0
        arrived = position >= self.goal
        state[0], state[1] = self.goal if arrived else position, velocity
        return self.step_reward, arrived


class MountainCar(BookEnv):
    """Drive a weak car up a steep hill, by backing up the opposite one first.

    The observation is (position, velocity). Unlike Gymnasium's version it has no time limit, and
    the track ends at the goal.

    Args:
        force: The change of velocity that the throttle gives.
        gravity: The change of velocity on the steepest slope.
        max_speed: The bound on the velocity, either way.
        position_range: The wall on the left, which stops the car, and the goal on the right.
        start_range: Episodes start at rest, uniformly within these positions.
        step_reward: The reward of every step.
    """

    metadata = BookEnv.metadata | {"render_fps": 30}
    scene = "hill:HillScene"
    rules: MountainCarRules

    def __init__(
        self,
        force: float = 0.001,
        gravity: float = 0.0025,
        max_speed: float = 0.07,
        position_range: Sequence[float] = (-1.2, 0.5),
        start_range: Sequence[float] = (-0.6, -0.4),
        step_reward: float = -1.0,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        wall, goal = checks.each(
            checks.number, "position_range", position_range, 2, low=-99, high=99
        )
        low, high = checks.each(checks.number, "start_range", start_range, 2)
        if not wall <= low <= high < goal:
            raise ValueError(f"start_range {low, high} must lie within position_range {wall, goal}")
        rules = MountainCarRules(
            checks.number("force", force, 0, 1),
            checks.number("gravity", gravity, 0, 1),
            checks.number("max_speed", max_speed, 1e-9, 1),
            wall,
            goal,
            low,
            high,
            checks.number("step_reward", step_reward),
        )
        corners = np.array([[wall, -rules.max_speed], [goal, rules.max_speed]])
        space = Box(corners[0], corners[1], dtype=np.float64)
        actions = ("reverse", "coast", "forward")
        super().__init__(rules, np.zeros(2), space, actions, gamma=gamma, **options)
