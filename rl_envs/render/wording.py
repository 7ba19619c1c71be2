"""How the scenes of finite problems write chances, rewards, features and recent states."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.model_rules import INDEX
from rl_envs.core.trail import Trail
from rl_envs.render.scene import short


def visited(trail: Trail, count: int = 2) -> list[int]:
    """Up to `count` states of the episode, the current one last."""
    return trail.states[-count:, INDEX].astype(int).tolist()


def history(env: FiniteEnv, trail: Trail) -> str:
    names = (short(env.states[state]) for state in visited(trail, 6))
    return "... " * (trail.steps > 5) + " -> ".join(names)


def chance(probability: float) -> str:
    """A decimal, or a small fraction where only that is exact."""
    decimal, fraction = f"{probability:.3g}", Fraction(probability).limit_denominator(20)
    if abs(float(decimal) - probability) > 1e-9 > abs(fraction - probability):
        return str(fraction)
    return decimal


def signed(reward: float) -> str:
    return f"{reward:+.3g}" if reward else "0"


def estimate(features: NDArray[Any]) -> str:
    """A state's linear value, such as 2w1+w8."""
    terms = [
        ("" if features[i] == 1 else f"{features[i]:.3g}") + "w" + str(i + 1) * (len(features) > 1)
        for i in np.flatnonzero(features)
    ]
    return "+".join(terms) or "0"


def task(env: FiniteEnv) -> str:
    if env.gamma is None:
        return "average reward"
    discount = "undiscounted" if env.gamma == 1 else f"discount {env.gamma:g}"
    return f"{'continuing' if env.continuing else 'episodic'}, {discount}"
