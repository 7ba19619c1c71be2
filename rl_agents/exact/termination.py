"""Mends a policy so that its episodes end."""

import numpy as np

from rl_agents.exact.equations import Equations
from rl_agents.exact.graph import Graph
from rl_agents.exact.mdp import Actions, Flags, states_of

_PATIENCE = 1e6  # steps


def ending_policy(graph: Graph, pairs: Flags, policy: Actions, gamma: float) -> Actions:
    """Keep `policy` where it leads to the end, and head there by `pairs` where it does not.

    `pairs` must come from `Graph.surely_reaching`. States that have none keep their action.
    """
    mdp = graph.mdp
    can_end = states_of(pairs)
    policy = np.where(can_end & ~states_of(pairs & mdp.pairs(policy)), pairs.argmax(axis=1), policy)
    keep = graph.reaching(mdp.pairs(policy), mdp.terminal)
    if gamma == 1 and pairs[~mdp.terminal].sum(axis=1).max(initial=0) > 1:
        # Drifting away from the goal also ends, in theory, but too late for anyone to evaluate.
        keep &= Equations(mdp.following(policy), 1 - 0.01 / _PATIENCE).steps < _PATIENCE
    if (keep | ~can_end).all():
        return policy
    return np.where(keep | ~can_end, policy, graph.heading_for(pairs, mdp.terminal))
