"""Reads a policy in any of the forms that users hold one, and gives its Markov chain."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from scipy import sparse

from rl_agents.core.parts.given import as_probabilities, ask
from rl_agents.exact.mdp import EPSILON, Actions, Flags, Floats, Mdp, name_states
from rl_agents.exact.problem import Problem


def read_policy(problem: Problem, policy: Any, used: Flags | None = None) -> Floats:
    """pi(a | s) for each state of the MDP. None makes the legal actions equally likely.

    What is given for a terminal state, or for one that is not `used`, is ignored.
    """
    masks, first = problem.masks, problem.first_action
    live = ~problem.mdp.terminal if used is None else used & ~problem.mdp.terminal
    live = live[: problem.n_states]
    if policy is None:
        policy = masks / masks.sum(axis=1, keepdims=True)
    answers = ask(policy, Discrete(problem.n_states), problem.observations[:, None], masks, live)
    chances, bad = as_probabilities(problem.by_state(answers), (len(masks), masks.shape[1]), first)
    if (bad & live).any():
        fault = "probabilities are negative or do not sum to 1"
        if np.ndim(answers) == 1:
            fault = f"action is not a whole number from {first} to {first + masks.shape[1] - 1}"
        raise ValueError(f"in {name_states(bad & live)} the policy's {fault}")
    chances[~live] = np.arange(masks.shape[1]) == masks[~live].argmax(axis=1)[:, None]
    return np.pad(chances, ((0, problem.mdp.n_states - problem.n_states), (0, 0)), "edge")


def epsilon_greedy(problem: Problem, favoured: Actions, epsilon: float) -> Floats:
    """pi(a | s) if, with chance `epsilon`, any legal action replaces the favoured one."""
    return (1 - epsilon) * problem.mdp.pairs(favoured) + epsilon * read_policy(problem, None)


def policy_chain(problem: Problem, chances: Floats) -> Mdp:
    """The Markov reward process of following pi(a | s), as an MDP with one action."""
    mdp = problem.mdp
    if mdp.shares_long_rows and np.count_nonzero(chances) == len(chances):
        return mdp.with_rewards(problem.rewards).following(chances.argmax(axis=1))
    shares = chances * problem.rewards
    rewards = shares.sum(axis=1)
    rewards[abs(rewards) < 4 * EPSILON * abs(shares).sum(axis=1)] = 0  # they cancel
    return mdp.chain(row_weights(mdp, chances) @ mdp.matrix, rewards)


def row_weights(mdp: Mdp, chances: Floats) -> sparse.csr_array:
    """How likely each state is to use each of the MDP's rows, as (states, rows)."""
    taken = np.nonzero(chances)
    shape = mdp.n_states, mdp.matrix.shape[0]
    return sparse.csr_array((chances[taken], (taken[0], mdp.rows[taken])), shape)
