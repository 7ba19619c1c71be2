"""Mends a policy so that its episodes end."""

import numpy as np

from rl_agents.exact.equations import Equations
from rl_agents.exact.graph import Graph
from rl_agents.exact.mdp import Actions, Flags, states_of

_PATIENCE = 1e6  # steps


def ending_policy(
    graph: Graph, pairs: Flags, policy: Actions, gamma: float, preferred: Flags | None = None
) -> Actions:
    """Keep `policy` where it leads to the end, and head there by `pairs` where it does not.

    `pairs` must come from `Graph.surely_reaching`. States that have none keep their action. Those
    that can end by the `preferred` ones among `pairs` take that way.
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
    onward = graph.heading_for(pairs, mdp.terminal)
    if preferred is not None:
        preferred = graph.surely_reaching(preferred, mdp.terminal)
        onward = np.where(states_of(preferred), graph.heading_for(preferred, mdp.terminal), onward)
    return np.where(keep | ~can_end, policy, onward)
