"""Small problems that the solvers' tests share."""

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete
from scipy import optimize, sparse

from rl_agents.exact import policy_iteration, solve, value_iteration
from rl_envs import FiniteEnv

SOLVERS = [solve, value_iteration, policy_iteration]
END = None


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


def moves(*states):
    """A deterministic problem: per state, a (next state, reward) per action."""
    return ToyText(
        {
            state: {
                a: [(1.0, to or 0, reward, to is END)] for a, (to, reward) in enumerate(options)
            }
            for state, options in enumerate(states)
        }
    )


def random_env(rng, n_states, n_actions, successors, rewards, ending=0.0):
    """State 0 is terminal if any step may end there."""
    transitions = np.zeros((n_actions, n_states, n_states))
    for row in transitions.reshape(-1, n_states):
        np.add.at(row, rng.integers(n_states, size=successors), rng.dirichlet([1] * successors))
    transitions *= 1 - ending
    transitions[:, :, 0] += ending
    legal = rng.random((n_states, n_actions)) < 0.8
    legal[np.arange(n_states), rng.integers(n_actions, size=n_states)] = True
    terminal = np.arange(n_states) < (ending > 0 or rng.random() < 0.5)
    return FiniteEnv.from_arrays(transitions, rewards, 1, terminal=terminal, legal=legal)


def sparse_env(n_states, n_actions=3):
    """Each pair has three random successors, so the states mix fast."""
    rng, starts = np.random.default_rng(0), np.arange(n_states + 1) * 3
    matrices = [
        sparse.csr_array(
            (np.full(starts[-1], 1 / 3), rng.integers(n_states, size=starts[-1]), starts),
            (n_states, n_states),
        )
        for _ in range(n_actions)
    ]
    return FiniteEnv.from_arrays(matrices, rng.normal(size=(n_states, n_actions)), None)


def linear_program(env, gamma):
    """The least v with v >= r + gamma P v."""
    transitions, rewards = env.model.to_dense()
    rows = (gamma * transitions - np.eye(len(rewards))).reshape(-1, len(rewards))
    bounds = [(0, 0) if ends else (None, None) for ends in env.model.terminal]
    return optimize.linprog(np.ones(len(rewards)), rows, -rewards.T.ravel(), bounds=bounds).x
