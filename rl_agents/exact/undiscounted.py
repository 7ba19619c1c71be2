"""Optimal values at gamma 1, where an episode need not end.

A policy that never ends stays in a loop. One that pays nothing is as good as an exit. One that
costs is worth minus infinity. One that pays, or whose rewards cancel, has no total: an error.
"""

from collections.abc import Callable

import numpy as np

from rl_agents.exact.graph import Graph, recurrent_classes
from rl_agents.exact.improvement import improve_until_stable
from rl_agents.exact.mdp import Actions, Mdp, name_states, states_of
from rl_agents.exact.solution import Estimate
from rl_agents.exact.termination import ending_policy


def solve_undiscounted(mdp: Mdp, start: Callable[[Mdp], Estimate | None]) -> Estimate:
    """Give free loops an exit and let `start` have a go. Policy iteration finishes the job."""
    graph = Graph(mdp)
    idle = graph.lasting(mdp.rewards == 0)
    can_idle = states_of(idle)
    safe = graph.surely_reaching(mdp.allowed, can_idle)
    trapped = ~states_of(safe)

    # Trapped states get an exit too, only so that a loop among them that pays comes to light.
    exits = mdp.only(safe | trapped[:, None]).with_exit((can_idle & ~mdp.terminal) | trapped)
    found = start(exits)
    if found is None or np.isinf(found.error):
        found = _improve_with_exits(exits, found)
    values, policy = found.values[:-1], found.policy[:-1]

    if trapped.any():
        even = mdp.q_values(values, 1) >= values[:, None] - 2 * found.error
        paying = graph.lasting(even & trapped[:, None]) & (mdp.rewards > 0)
        if paying.any():
            raise ValueError(
                f"at gamma 1 the return from {name_states(states_of(paying))} has no limit: "
                "rewards and costs cancel in a loop that never ends. Pass a gamma below 1"
            )
    resting = can_idle & (values <= 2 * found.error)
    policy = np.where(resting, idle.argmax(axis=1), policy)
    policy = np.where(trapped, mdp.allowed.argmax(axis=1), policy)
    return Estimate(np.where(trapped, -np.inf, values), policy, found.error, found.iterations)


def _improve_with_exits(mdp: Mdp, guess: Estimate | None) -> Estimate:
    graph = Graph(mdp)

    def refuse_loops(policy: Actions) -> None:
        """Improving a policy that ends gives another, unless it has found a loop that pays."""
        pairs = mdp.pairs(policy)
        if (endless := ~graph.reaching(pairs, mdp.terminal)).any():
            loop = endless & (recurrent_classes(mdp.following(policy)) >= 0)
            raise ValueError(
                "at gamma 1 the values are unbounded: a rewarding loop through "
                f"{name_states(loop)} can go on for ever. "
                "Pass a gamma below 1"
            )

    if guess is None:
        policy = graph.heading_for(mdp.allowed, mdp.terminal)
    else:
        policy = ending_policy(graph, mdp.allowed, guess.policy, gamma=1)
    found = improve_until_stable(mdp, 1, policy, refuse_loops)
    return found if guess is None else found.after(guess)
