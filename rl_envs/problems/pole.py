"""Pole-balancing (Example 3.4, Exercise 3.6)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Discrete

from rl_envs.core import checks
from rl_envs.core.env import BookEnv, point_in
from rl_envs.core.rules import Buffer, clip

# The reward of a step without failure, that of a failure, and the discount.
TASKS = {
    "episodic": (1.0, 0.0, 1.0),
    "continuing": (0.0, -1.0, 0.95),
    "discounted": (0.0, -1.0, 0.95),
}
MAX_ANGLE = math.radians(12)
MAX_CUTS = 100
CLASSIC_CUTS = (
    (-0.8, 0.8),
    (-0.5, 0.5),
    tuple(map(math.radians, (-6, -1, 0, 1, 6))),
    tuple(map(math.radians, (-50, 50))),
)


class PoleRules(NamedTuple):
    """The state vector is (x, x', angle, angle'), after the box's number if there are boxes."""

    physics: tuple[float, ...]  # see `step`; the force and the pole's mass are over the total mass
    bounds: tuple[float, ...]
    start_spread: float
    step_reward: float
    failure_reward: float
    is_continuing: bool
    cuts: Buffer | None  # a row per variable, padded with infinity
    strides: Buffer | None

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        _stand_up(self, state, rng)

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        gravity, force, pole_share, length, dt = self.physics
        max_x, max_speed, max_angle, max_spin = self.bounds
        x, speed = state[-4], state[-3]
        angle, spin = state[-2], state[-1]
        sin, cos, lever = math.sin(angle), math.cos(angle), pole_share * length
        push = (force if action else -force) + lever * spin * spin * sin
        turning = (gravity * sin - push * cos) / (length * (4 / 3 - pole_share * cos * cos))
        x, speed = x + dt * speed, speed + dt * (push - lever * turning * cos)
        angle, spin = angle + dt * spin, spin + dt * turning
        failed = abs(x) > max_x or abs(angle) > max_angle
        if failed and self.is_continuing:
            _stand_up(self, state, rng)
            return self.failure_reward, False
        if failed or abs(speed) > max_speed or abs(spin) > max_spin:
            x, speed = clip(x, -max_x, max_x), clip(speed, -max_speed, max_speed)
            angle, spin = clip(angle, -max_angle, max_angle), clip(spin, -max_spin, max_spin)
        state[-4], state[-3] = x, speed
        state[-2], state[-1] = angle, spin
        if self.cuts is not None:  # spares plain Python the call
            _number_box(self.cuts, self.strides, state)
        return self.failure_reward if failed else self.step_reward, failed


def _stand_up(rules: PoleRules, state: Buffer, rng: np.random.Generator) -> None:
    for i in range(-4, 0):
        state[i] = rules.start_spread * (2.0 * rng.random() - 1.0)
    _number_box(rules.cuts, rules.strides, state)


def _number_box(cuts: Buffer | None, strides: Buffer, state: Buffer) -> None:
    if cuts is not None:
        box = 0
        for variable in range(4):
            for cut in range(cuts.shape[1]):
                box += strides[variable] * (state[1 + variable] >= cuts[variable, cut])
        state[0] = box


class PoleBalancing(BookEnv):
    """Push a cart left or right, so that the pole on it stays up and the cart stays on the track.

    The observation is (position, velocity, angle, angular velocity), in metres, radians and
    seconds. It fails when the pole leans past `max_angle` or the cart passes `max_position`.

    The book gives no physics: ours are Barto, Sutton and Anderson's, without friction, in Euler
    steps. Unlike Gymnasium's CartPole there is no time limit, and the failing step earns nothing.
    A failure is observed at the limit that was passed. The bounds of the two velocities follow from
    the constants, and lie beyond what a run from rest reaches. The discount of 0.95 is our choice.

    Args:
        task: "episodic" pays +1 for each step without failure. "discounted" pays only -1, at the
            failure (Exercise 3.6). "continuing" does too, then stands the pole up and goes on.
        boxes: True observes one of the 162 classic boxes. Four lists of cuts make your own.
        gravity: The acceleration of gravity.
        cart_mass: The cart's mass.
        pole_mass: The pole's mass.
        half_length: The distance from the hinge to the pole's middle.
        force: The size of a push.
        dt: The seconds of a step.
        max_position: Half the track's length.
        max_angle: How far the pole may lean, in radians.
        start_spread: Each of the four variables starts uniformly within this of 0.
        step_reward: The reward of a step without failure, in place of the task's.
        failure_reward: The reward of a failure, in place of the task's.
        gamma: By default 1 on the episodic task, and 0.95 on the others.
    """

    metadata = BookEnv.metadata | {"render_fps": 50}
    scene = "pole:PoleScene"
    rules: PoleRules

    def __init__(
        self,
        task: str = "episodic",
        boxes: bool | Sequence[Sequence[float]] = False,
        gravity: float = 9.8,
        cart_mass: float = 1.0,
        pole_mass: float = 0.1,
        half_length: float = 0.5,
        force: float = 10.0,
        dt: float = 0.02,
        max_position: float = 2.4,
        max_angle: float = MAX_ANGLE,
        start_spread: float = 0.05,
        step_reward: float | None = None,
        failure_reward: float | None = None,
        gamma: float | None = None,
        **options: Any,
    ) -> None:
        reward, penalty, discount = TASKS[checks.choice("task", task, TASKS)]
        gravity = checks.number("gravity", gravity, 0, 1e6)
        pole_mass = checks.number("pole_mass", pole_mass, 0, 1e6)
        mass = pole_mass + checks.number("cart_mass", cart_mass, 1e-6, 1e6)
        half_length = checks.number("half_length", half_length, 1e-6, 1e6)
        force = checks.number("force", force, 1e-6, 1e6)
        dt = checks.number("dt", dt, 1e-9, 1)
        max_position = checks.number("max_position", max_position, 1e-6, 1e6)
        max_angle = checks.number("max_angle", max_angle, 1e-6, math.pi / 2)
        spread = checks.number("start_spread", start_spread, 0, min(max_position, max_angle))
        # What the greatest acceleration gives over the whole range, and in two steps more.
        turning = gravity * math.sin(max_angle) + force / mass
        turning /= half_length * (4 / 3 - pole_mass / mass)
        pushing = (force + pole_mass * half_length * turning) / mass
        max_speed = spread + 2 * (math.sqrt(pushing * max_position) + pushing * dt)
        max_spin = spread + 2 * (math.sqrt(turning * max_angle) + turning * dt)
        bounds = (max_position, max_speed, max_angle, max_spin)
        self.dt, self.max_position, self.max_angle = dt, max_position, max_angle
        self._bounds = Box(-np.array(bounds), np.array(bounds), dtype=np.float64)
        space, cuts, strides = (self._bounds, None, None) if boxes is False else _make_boxes(boxes)
        rules = PoleRules(
            (gravity, force / mass, pole_mass / mass, half_length, dt),
            bounds,
            spread,
            checks.number("step_reward", reward if step_reward is None else step_reward),
            checks.number("failure_reward", penalty if failure_reward is None else failure_reward),
            task == "continuing",
            cuts,
            strides,
        )
        super().__init__(
            rules,
            np.zeros(4 if cuts is None else 5),
            space,
            ("left", "right"),
            gamma=discount if gamma is None else gamma,
            continuing=rules.is_continuing,
            **options,
        )

    def _state_vector(self, state: Any) -> Sequence[float]:
        """The state is the four variables, with boxes too."""
        vector = [0.0] * (len(self._state) - 4) + list(point_in(self._bounds, state))
        _number_box(self.rules.cuts, self.rules.strides, vector)
        return vector


def _make_boxes(boxes: Any) -> tuple[Discrete, Buffer, Buffer]:
    def points(name: str, row: Any) -> tuple[float, ...]:
        is_whole = isinstance(row, Sequence) and not row
        return () if is_whole else checks.each(checks.number, name, row)

    rows = CLASSIC_CUTS if boxes is True else checks.each(points, "boxes", boxes, 4)
    sizes = [len(row) + 1 for row in rows]
    if max(sizes) > MAX_CUTS + 1:
        raise ValueError(f"boxes may have at most {MAX_CUTS} cut points for a variable")
    cuts = np.array([[*row, *[math.inf] * (max(sizes) - 1 - len(row))] for row in rows])
    return Discrete(math.prod(sizes)), cuts, np.cumprod([1, *sizes[:-1]])
