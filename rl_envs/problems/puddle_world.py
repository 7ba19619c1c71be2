"""Puddle world (Figure 12.14)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from rl_envs.core import checks
from rl_envs.core.env import BookEnv
from rl_envs.core.rules import Buffer, clip

MAX_PUDDLES = 1000


class PuddleRules(NamedTuple):
    stride: float
    noise_std: float
    puddles: Buffer  # a row of (x, y, x, y) for the ends of each centre line
    radius: float
    depth_cost: float
    step_reward: float
    goal: float

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        state[0], state[1] = rng.random(), rng.random()
        while state[0] + state[1] >= self.goal:
            state[0], state[1] = rng.random(), rng.random()

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        right, up = int(action == 1) - int(action == 3), int(action == 0) - int(action == 2)
        x = clip(state[0] + self.stride * right + self.noise_std * rng.standard_normal(), 0.0, 1.0)
        y = clip(state[1] + self.stride * up + self.noise_std * rng.standard_normal(), 0.0, 1.0)
        state[0], state[1] = x, y
        return self.step_reward - self.depth_cost * depth(self, x, y), x + y >= self.goal


def depth(rules: PuddleRules, x: float, y: float) -> float:
    """How far the point lies inside the puddle that it is deepest in."""
    ends, nearest = rules.puddles, math.inf
    for i in range(len(ends)):
        dx, dy = x - ends[i, 0], y - ends[i, 1]
        wide, high = ends[i, 2] - ends[i, 0], ends[i, 3] - ends[i, 1]
        length = wide * wide + high * high
        along = clip((dx * wide + dy * high) / length, 0.0, 1.0) if length else 0.0
        dx, dy = dx - along * wide, dy - along * high
        nearest = min(nearest, dx * dx + dy * dy)
    return max(rules.radius - math.sqrt(nearest), 0.0)


class PuddleWorld(BookEnv):
    """Cross a unit square to its top right corner, in noisy steps, and keep out of two puddles.

    The observation is (x, y), with y upward. The actions are up, right, down and left. Every step
    costs 1, and one that ends in a puddle costs 400 times its depth more.

    The book only plots this task, which is from Sutton (1996). We start uniformly outside the goal,
    and where the puddles overlap we charge for the deeper one.

    Args:
        stride: The length of a move.
        noise_std: The standard deviation of the noise on each coordinate, at each step.
        puddles: The centre line of each puddle, as (x, y, x, y) of its two ends.
        radius: How far a puddle reaches from its centre line.
        depth_cost: The cost per unit of depth.
        step_reward: The reward of every step, before that cost.
        goal: An episode ends where x + y reaches this.
    """

    metadata = BookEnv.metadata | {"render_fps": 15}
    scene = "puddles:PuddleScene"
    rules: PuddleRules

    def __init__(
        self,
        stride: float = 0.05,
        noise_std: float = 0.01,
        puddles: Sequence[Sequence[float]] = ((0.1, 0.75, 0.45, 0.75), (0.45, 0.4, 0.45, 0.8)),
        radius: float = 0.1,
        depth_cost: float = 400.0,
        step_reward: float = -1.0,
        goal: float = 1.9,
        gamma: float | None = 1.0,
        **options: Any,
    ) -> None:
        is_dry = isinstance(puddles, list | tuple) and not puddles
        lines = () if is_dry else checks.each(_centre_line, "puddles", puddles)
        if len(lines) > MAX_PUDDLES:
            raise ValueError(f"puddles must have at most {MAX_PUDDLES} entries, not {len(lines)}")
        rules = PuddleRules(
            checks.number("stride", stride, 0, 1),
            checks.number("noise_std", noise_std, 0, 1),
            np.array(lines).reshape(-1, 4),
            checks.number("radius", radius, 0, 1),
            checks.number("depth_cost", depth_cost),
            checks.number("step_reward", step_reward),
            checks.number("goal", goal, 0.5, 2),
        )
        space, actions = Box(0, 1, (2,), np.float64), ("up", "right", "down", "left")
        super().__init__(rules, np.zeros(2), space, actions, gamma=gamma, **options)


def _centre_line(name: str, ends: Any) -> tuple[float, ...]:
    return checks.each(checks.number, name, ends, 4, low=0, high=1)
