"""A state's outcomes as a diagram shows them, and which of them the last step took."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.trail import Trail
from rl_envs.render import wording
from rl_envs.render.scene import short


class Way(NamedTuple):
    """One outcome of the actions that do the same in a state."""

    source: int
    actions: list[int]
    target: int
    chance: float
    reward: float
    label: str


def ways_from(env: FiniteEnv, state: int) -> list[Way]:
    model = env.model
    alike = defaultdict(list)
    for action in np.flatnonzero(model.legal[state] & ~model.terminal[state]).tolist():
        row = model.rows[state, action]
        chances: dict[tuple[int, float, float], float] = defaultdict(float)
        for i in range(model.starts[row], model.starts[row + 1]):
            reward = model.pair_rewards[state, action] + model.outcome_rewards[i]
            std = model.reward_stds[i] if len(model.reward_stds) else 0
            chances[int(model.next_states[i]), reward, std] += model.probabilities[i]
        alike[tuple(chances.items())].append(action)
    ways = []
    for outcomes, actions in alike.items():
        name = short("/".join(env.action_names[action] for action in actions[:9]), 16) + ": "
        if len(actions) == model.n_actions:
            name = f"{len(actions)} actions: " * (len(actions) > 2)
        for (target, reward, std), chance in outcomes:
            odds = f"p {wording.chance(chance)}, " * (len(outcomes) > 1)
            pay = f"r ~ N({reward:.3g}, {std**2:.3g})" if std else f"r {wording.signed(reward)}"
            ways.append(Way(state, actions, target, chance, reward, name + odds + pay))
    return ways


def way_taken(ways: list[Way], trail: Trail) -> Way | None:
    """None before the first step, or if the user has moved the state since the last."""
    if not trail.steps:
        return None
    (source, target), action = wording.visited(trail), trail.actions[-1]
    fitting = [way for way in ways if (way.source, way.target) == (source, target)]

    def misfit(way: Way) -> tuple[int, float]:
        # An illegal action acts as the nearest legal one.
        return min(abs(a - action) for a in way.actions), abs(way.reward - trail.reward)

    return min(fitting, key=misfit, default=None)


def listed(env: FiniteEnv, ways: list[Way], limit: int) -> list[str]:
    """A line for each way, but no more lines than `limit`."""
    lines = [f"{way.label} to {short(env.states[way.target])}" for way in ways[:limit]]
    if len(ways) > limit:
        lines[-1] = f"and {len(ways) - limit + 1:,} more"
    return lines
