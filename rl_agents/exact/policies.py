"""Reads a policy in any of the forms that users hold one."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from rl_agents.exact.mdp import EPSILON, Floats, Mdp, name_states
from rl_agents.exact.problem import Problem
from rl_agents.exact.reading import TOLERANCE


def read_policy(problem: Problem, policy: Any) -> Floats:
    """pi(a | s) for each state of the MDP. What is given for a terminal state is ignored."""
    mdp, n_states = problem.mdp, problem.n_states
    n_actions = mdp.rows.shape[1]
    answers = _ask(problem, policy)
    try:
        given = np.array(answers, float)
    except (TypeError, ValueError):
        raise TypeError(
            "a policy must be actions or probabilities per state, a function that returns one of "
            f"these, or have predict(): cannot read this {type(policy).__name__}"
        ) from None
    if given.shape == (n_states,):
        given = 1.0 * (given[:, None] == problem.first_action + np.arange(n_actions))
        last = problem.first_action + n_actions - 1
        fault = f"action is not a whole number from {problem.first_action} to {last}"
    elif given.shape == (n_states, n_actions):
        fault = "probabilities are negative or do not sum to 1"
    else:
        raise ValueError(
            f"a policy must give actions of shape {(n_states,)} or probabilities of shape "
            f"{(n_states, n_actions)}, not {given.shape}"
        )
    chances = np.pad(given, ((0, mdp.n_states - n_states), (0, 0)))
    chances[mdp.terminal] = 1 / n_actions
    totals = chances.sum(axis=1)
    if (bad := ~((chances >= 0).all(axis=1) & (abs(totals - 1) <= TOLERANCE))).any():
        raise ValueError(f"in {name_states(bad)} the policy's {fault}")
    return chances / totals[:, None]


def policy_chain(problem: Problem, chances: Floats) -> Mdp:
    """The Markov reward process of following pi(a | s), as an MDP with one action."""
    mdp = problem.mdp
    taken = np.nonzero(chances)
    shape = mdp.n_states, mdp.matrix.shape[0]
    weights = sparse.csr_array((chances[taken], (taken[0], mdp.rows[taken])), shape)
    shares = chances * problem.rewards
    rewards = shares.sum(axis=1)
    rewards[abs(rewards) < 4 * EPSILON * abs(shares).sum(axis=1)] = 0  # they cancel
    return mdp.chain(weights @ mdp.matrix, rewards)


def _ask(problem: Problem, policy: Any) -> Any:
    observations, masks = problem.observations.copy(), problem.masks.copy()
    if hasattr(policy, "policy_probabilities"):
        return policy.policy_probabilities(observations, masks)
    if hasattr(policy, "predict"):
        takes_masks = "action_masks" in inspect.signature(policy.predict).parameters
        options = {"action_masks": masks} if takes_masks else {}
        answer = policy.predict(observations, deterministic=True, **options)
        return answer[0] if isinstance(answer, tuple) else answer
    if isinstance(policy, Mapping):
        policy = policy.get
    if callable(policy):
        live = ~problem.mdp.terminal[: problem.n_states]
        answers = [policy(observation) for observation in observations[live].tolist()] or [0]
        return [answers[place] for place in live.cumsum() - 1]
    return policy
