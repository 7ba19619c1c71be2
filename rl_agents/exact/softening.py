"""Moves exploration into the problem, whose optimum is then the best epsilon-soft policy (5.4)."""

import numpy as np
from scipy import sparse

from rl_agents.exact.mdp import Mdp
from rl_agents.exact.policies import policy_chain, read_policy
from rl_agents.exact.problem import Problem


def softened(problem: Problem, epsilon: float) -> Mdp:
    """With chance `epsilon`, any legal action replaces the chosen one."""
    if not epsilon:
        return problem.mdp
    mdp = problem.mdp
    explored = policy_chain(problem, read_policy(problem, None))
    states, actions = np.nonzero(mdp.allowed)
    chosen = mdp.matrix[mdp.rows[states, actions]]
    matrix = sparse.csr_array((1 - epsilon) * chosen + epsilon * explored.transitions[states])
    rows = np.zeros(mdp.rows.shape, np.uint32)
    rows[states, actions] = np.arange(len(states))
    rewards = (1 - epsilon) * problem.rewards + epsilon * explored.rewards
    return Mdp.of(rows, rewards, matrix, mdp.terminal).only(mdp.allowed)
