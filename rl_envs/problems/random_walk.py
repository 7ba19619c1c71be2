"""The random walks (Examples 6.2, 7.1 and 9.1)."""

from typing import Any

import numpy as np

from rl_envs.core import building, checks
from rl_envs.core.finite import FiniteEnv, read_only
from rl_envs.core.states import States


class RandomWalk(FiniteEnv):
    """Drift left or right along a line until you leave it. Only leaving pays.

    The states are 1 to `n_states`, and 0 and `n_states + 1` are the terminal ends. Each step jumps
    to any of the `max_jump` neighbours on either side with equal probability, and a jump past an
    end lands on it. There is one dummy action. The five-state walk names its states A to E.

    Args:
        n_states: How many states lie between the ends.
        max_jump: The longest jump.
        left_reward: The reward of leaving on the left.
        right_reward: The reward of leaving on the right.
        start: The first state, or None for the middle one.
        steered: Whether the actions left and right choose the side, for off-policy studies such
            as Exercise 7.10. The walk is then what `behaviour_policy` does.
    """

    scene = "walk:WalkScene"

    def __init__(
        self,
        n_states: int = 5,
        max_jump: int = 1,
        left_reward: float = 0.0,
        right_reward: float = 1.0,
        start: int | None = None,
        steered: bool = False,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        self.n_states = n = checks.integer("n_states", n_states, 1, 10_000_000)
        self.max_jump = checks.integer("max_jump", max_jump, 1, 25_000_000 // (n + 2))
        self.left_reward = checks.number("left_reward", left_reward)
        self.right_reward = checks.number("right_reward", right_reward)
        self.start = (n + 1) // 2 if start is None else checks.integer("start", start, 1, n)
        actions = ["left", "right"] if checks.flag("steered", steered) else ["go"]

        line = np.arange(n + 2, dtype=np.int32)
        lengths = np.arange(1, self.max_jump + 1, dtype=np.int32)
        landings = (line[:, None] + np.append(-lengths[::-1], lengths)).clip(0, n + 1).ravel()
        rewards = np.zeros(n + 2)
        rewards[[0, -1]] = self.left_reward, self.right_reward
        # Steering splits each state's jumps into the left half and the right half.
        n_jumps = 2 * self.max_jump // len(actions)
        model = building.from_rows(
            np.arange((n + 2) * len(actions)).reshape(n + 2, -1),
            np.arange(0, len(landings) + 1, n_jumps),
            landings,
            np.full(len(landings), 1 / n_jumps),
            outcome_rewards=rewards[landings],
            terminal=(line == 0) | (line == n + 1),
            initial=line == self.start,
        )
        states = States(["left end", *"ABCDE", "right end"] if n == 5 else range(n + 2))
        super().__init__(model, states, actions, gamma=gamma, **options)
        if steered:
            self.behaviour_policy = read_only(np.full((n + 2, 2), 0.5))
