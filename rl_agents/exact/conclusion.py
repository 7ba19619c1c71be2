"""From converged values to a `Solution`: ties, a policy that ends, and the error bound."""

import numpy as np

from rl_agents.core.compiling.caching import kernel
from rl_agents.exact.bounds import Bounds
from rl_agents.exact.graph import Graph
from rl_agents.exact.mdp import Actions, Flags, Floats, Mdp
from rl_agents.exact.problem import Problem
from rl_agents.exact.solution import Estimate, Solution
from rl_agents.exact.termination import ending_policy

_NEAR = 10  # steps from the end


def conclude(problem: Problem, gamma: float, estimate: Estimate) -> Solution:
    mdp, values = problem.mdp, estimate.values
    trapped = np.isneginf(values)
    finite = np.where(trapped, 0, values)
    q_values = mdp.q_values(values, gamma, estimate.means)

    # Under a loose `tol` a tie may be a real loss at every step, so the policy is choosier.
    size, tie = float(abs(finite).max()), 2 * estimate.error
    close_tie = min(tie, 1e-11 * size)
    best, optimal, policy = rank(q_values, tie, close_tie)
    optimal &= mdp.allowed
    policy[trapped] = estimate.policy[trapped]
    residual = float(abs(np.where(trapped, 0, best) - finite).max())
    bounds = Bounds(mdp, gamma)
    error_bound = float(bounds.error(residual, size))
    # Undiscounted, there is a bound only if every step costs, and then greedy policies end.
    if gamma < 1 or np.isinf(bounds.error(residual + close_tie, size)):
        policy = _ending(mdp, gamma, optimal, policy, estimate.policy, trapped, tie == close_tie)

    shown = slice(problem.n_states)
    return Solution(
        values=values[shown],
        q_values=q_values[shown],
        policy=policy[shown] + problem.first_action,
        optimal_actions=optimal[shown],
        gamma=gamma,
        start_value=problem.start_value(values),
        iterations=estimate.iterations,
        error_bound=error_bound if error_bound < np.inf else None,
        residual=residual,
    )


def _ending(
    mdp: Mdp,
    gamma: float,
    optimal: Flags,
    smallest: Actions,
    found: Actions,
    trapped: Flags,
    ties_are_close: bool,
) -> Actions:
    """Undiscounted, a greedy policy may circle and never collect. The one we found does not."""
    policy = found if gamma == 1 else smallest
    live = ~mdp.terminal
    if live.all() or np.count_nonzero(optimal[live]) == np.count_nonzero(live):
        return policy  # there is no end, or no choice
    graph = Graph(mdp)
    useful = optimal & ~trapped[:, None] & ~(mdp.staying() & live[:, None])
    pairs = graph.surely_reaching(useful, mdp.terminal)
    can_end = pairs.any(axis=1)
    if gamma < 1 and ties_are_close and _end_is_out_of_sight(graph, optimal):
        return np.where(can_end, graph.heading_for(pairs, mdp.terminal), policy)
    return ending_policy(graph, pairs, np.where(can_end, smallest, policy), gamma)


def _end_is_out_of_sight(graph: Graph, optimal: Flags) -> bool:
    """Far enough away, discounting ties all actions, and the smallest may drift off for ages."""
    mdp = graph.mdp
    blind = (optimal == mdp.allowed).all(axis=1) & (optimal.sum(axis=1) > 1) & ~mdp.terminal
    return bool(blind.any()) and graph.depth(blind) > _NEAR


def rank(q_values: Floats, tie: float, close_tie: float) -> tuple[Floats, Flags, Actions]:
    """Per state: the best value, the actions within `tie`, and the first within `close_tie`."""
    bests, policy = np.empty(len(q_values)), np.empty(len(q_values), np.intp)
    tied = np.empty(q_values.shape, np.bool_)
    _rank(q_values, tie, close_tie, bests, tied, policy)
    return bests, tied, policy


@kernel
def _rank(
    q_values: Floats, tie: float, close_tie: float, bests: Floats, tied: Flags, policy: Actions
) -> None:
    """A kernel that returned several arrays would turn Ctrl-C into a SystemError."""
    n_states, n_actions = q_values.shape
    for state in range(n_states):
        best, first = -np.inf, 0
        for action in range(n_actions):
            best = max(best, q_values[state, action])
        for action in range(n_actions - 1, -1, -1):
            tied[state, action] = q_values[state, action] >= best - tie
            first = action if q_values[state, action] >= best - close_tie else first
        bests[state], policy[state] = best, first
