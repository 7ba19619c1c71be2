"""Small problems that the solvers' tests share."""

import gymnasium as gym
from gymnasium.spaces import Discrete

from rl_agents.exact import policy_iteration, solve, value_iteration
from rl_envs import FiniteEnv

SOLVERS = [solve, value_iteration, policy_iteration]


class ToyText(gym.Env):
    """Someone else's env, which has a `P` and no model."""

    def __init__(self, table, initial=None):
        self.P = table
        self.initial_state_distrib = initial
        self.observation_space = Discrete(len(table), start=min(table))
        self.action_space = Discrete(len(table[min(table)]), start=min(table[min(table)]))

    @classmethod
    def of(cls, env):
        return cls(env.unwrapped.P, env.unwrapped.initial_state_distrib)


def gambler(p_heads, least_stake=1, goal=100):
    return FiniteEnv.from_rules(
        lambda s, stake: [(p_heads, s + stake, s + stake == goal), (1 - p_heads, s - stake, 0)],
        goal // 2 + 1,
        start=goal // 2,
        gamma=1,
        states=range(goal + 1),
        terminal=[0, goal],
        legal=lambda s, stake: least_stake <= stake <= min(s, goal - s),
    )


def grid(size, terminal, slip=0.0, step_reward=-1, goal_reward=0):
    """Actions are up, right, down and left. With chance `slip`, a move goes any way at all."""

    def outcomes(state, action):
        row, column = divmod(state, size)
        for way, (down, right) in enumerate([(-1, 0), (0, 1), (1, 0), (0, -1)]):
            inside = 0 <= row + down < size and 0 <= column + right < size
            landing = state + inside * (down * size + right)
            reward = step_reward + goal_reward * (landing in terminal)
            yield slip / 4 + (1 - slip) * (way == action), landing, reward

    return FiniteEnv.from_rules(outcomes, 4, 1, gamma=1, terminal=terminal, states=range(size**2))


def small_grid():
    return grid(4, [0, 15])
