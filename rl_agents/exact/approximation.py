"""Reads what a linear analysis is about: a chain, a feature vector per state, and their weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from rl_agents.core import checks
from rl_agents.core.parts.features import Features
from rl_agents.exact.mdp import MAX_NUMBERS, Floats, Mdp
from rl_agents.exact.policies import policy_chain, read_policy
from rl_agents.exact.problem import Problem
from rl_agents.exact.visits import on_policy


@dataclass(frozen=True, eq=False)
class Approximation:
    """With action features, the chain's states are the problem's pairs, in row-major order."""

    problem: Problem
    chances: Floats  # pi(a | s)
    chain: Mdp
    features: Floats  # (chain's states, features), zero where terminal
    weighting: Floats  # mu, over the chain's states
    shape: tuple[int, ...]  # of the MDP's states, or of its pairs

    def shown(self, table: Floats) -> Floats:
        """A row per state of the chain, indexed by the env's states, and by actions if need be."""
        return table.reshape(self.shape + table.shape[1:])[: self.problem.n_states]

    def steps(self) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Each possible step's weight, x, expected x', mean reward and reward variance."""
        problem, mdp = self.problem, self.problem.mdp
        by_pair = self.features.reshape(mdp.n_states, -1, self.features.shape[1])
        weights = self.weighting.reshape(by_pair.shape[:2])
        if len(self.shape) == 1:
            weights = weights * self.chances
        by_pair = np.broadcast_to(by_pair, (*mdp.rows.shape, by_pair.shape[2]))
        states, actions = np.nonzero(weights)
        rows = mdp.rows[states, actions]
        counts = np.diff(mdp.starts)[rows].astype(np.intp)
        _refuse_large(int(counts.sum()), by_pair.shape[2], "transitions")
        outcomes = np.arange(counts.sum()) + (mdp.starts[rows] - counts.cumsum() + counts).repeat(
            counts
        )
        means = np.add.reduceat(mdp.probabilities * problem.outcome_rewards, mdp.starts[:-1])
        pairs = states.repeat(counts), actions.repeat(counts)
        stds = np.asarray(problem.reward_stds)[outcomes] if len(problem.reward_stds) else 0
        return (
            weights[pairs] * mdp.probabilities[outcomes],
            by_pair[pairs],
            np.einsum("sa,saf->sf", self.chances, by_pair)[mdp.next_states[outcomes]],
            problem.rewards[pairs] - means[mdp.rows[pairs]] + problem.outcome_rewards[outcomes],
            np.square(stds),
        )


def read_approximation(
    problem: Problem, features: Any, policy: Any, behaviour_policy: Any, weighting: Any
) -> Approximation:
    mdp, vectors = problem.mdp, _vectors(problem, features)
    shape = vectors.shape[:-1]
    chances = read_policy(problem, policy)
    if weighting is None:
        taken = chances if behaviour_policy is None else read_policy(problem, behaviour_policy)
        weights = on_policy(problem, taken)
        weights = weights if len(shape) == 1 else weights[:, None] * taken
    else:
        weights = _given_weighting(problem, weighting, shape)
    chain = policy_chain(problem, chances) if len(shape) == 1 else _pair_chain(problem, chances)
    vectors[mdp.terminal] = 0
    flat = vectors.reshape(chain.n_states, -1)
    return Approximation(problem, chances, chain, flat, weights.ravel(), shape)


def _vectors(problem: Problem, features: Any) -> Floats:
    if features is None:
        raise ValueError("the env carries no features: pass features=")
    n_states, n_actions = problem.masks.shape
    if isinstance(features, Features):
        if problem.env is not None:
            features.check_space(problem.env.observation_space)
        elif features.n_inputs != 1:
            raise ValueError(f"the features take {features.n_inputs} numbers, but a state is one")
        _refuse_large(n_states, features.n_features, "states")
        vectors = features.whole_vectors(problem.observations[:, None])
    else:
        vectors = problem.by_state(checks.as_array("features", features))
        if vectors.shape[:-1] not in [(n_states,), (n_states, n_actions)] or not vectors.size:
            raise ValueError(
                f"features must be such as TileCoding(...), or an array of shape ({n_states}, "
                f"features) or ({n_states}, {n_actions}, features), not of shape {vectors.shape}"
            )
    return problem.padded(checks.array("features", vectors, vectors.shape))


def _given_weighting(problem: Problem, weighting: Any, shape: tuple[int, ...]) -> Floats:
    if not isinstance(weighting, str):
        given = checks.array("weighting", weighting, (problem.n_states, *shape[1:]))
    elif weighting == "uniform":
        given = np.ones(problem.n_states) if len(shape) == 1 else problem.masks.astype(float)
    else:
        raise ValueError(f"weighting must be 'uniform' or an array, not {weighting!r}")
    weights = problem.padded(given)
    weights[problem.mdp.terminal] = 0
    if not (weights.min() >= 0 and weights.any()):
        raise ValueError(
            "weighting must not be negative, nor 0 in all states that are not terminal"
        )
    return weights / weights.sum()


def _pair_chain(problem: Problem, chances: Floats) -> Mdp:
    mdp, (n_states, n_actions) = problem.mdp, chances.shape
    parts = chances.ravel(), np.arange(chances.size), np.arange(n_states + 1) * n_actions
    onward = mdp.matrix @ sparse.csr_array(parts)
    terminal = mdp.terminal.repeat(n_actions)
    return Mdp.of(mdp.rows.reshape(-1, 1), problem.rewards.reshape(-1, 1), onward, terminal)


def _refuse_large(n_rows: int, n_features: int, rows: str) -> None:
    if n_rows * n_features > MAX_NUMBERS:
        raise ValueError(
            f"{n_rows:,} {rows} with {n_features:,} features each are past the limit of "
            f"{MAX_NUMBERS:,} numbers"
        )
