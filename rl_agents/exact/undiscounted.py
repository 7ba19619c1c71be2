"""Optimal values at gamma 1, where an episode need not end.

A policy that never ends stays in a loop. One that pays nothing is as good as an exit. One that
costs is worth minus infinity. One that pays, or whose rewards cancel, has no total: an error.
"""

from collections.abc import Callable

import numpy as np

from rl_agents.exact.graph import Graph, recurrent_classes
from rl_agents.exact.improvement import Watcher, improve_until_stable
from rl_agents.exact.mdp import Actions, Flags, Floats, Mdp, name_states, near_best, states_of
from rl_agents.exact.solution import Estimate
from rl_agents.exact.termination import ending_policy


def solve_undiscounted(
    mdp: Mdp, start: Callable[[Mdp], Estimate | None], watch: Watcher | None = None
) -> Estimate:
    """Give free loops an exit and let `start` have a go. Policy iteration finishes the job."""
    graph = Graph(mdp)
    idle, safe = _idle_and_safe(graph)
    can_idle, trapped = states_of(idle), ~states_of(safe)

    def without_exits(values: Floats, policy: Actions) -> tuple[Floats, Actions]:
        policy = np.where(policy[:-1] == mdp.rows.shape[1], idle.argmax(axis=1), policy[:-1])
        policy = np.where(trapped, mdp.allowed.argmax(axis=1), policy)
        return np.where(trapped, -np.inf, values[:-1]), policy

    # Trapped states get an exit too, only so that a loop among them that pays comes to light.
    exits = mdp.only(safe | trapped[:, None]).with_exit((can_idle & ~mdp.terminal) | trapped)
    found = start(exits)
    if found is None or np.isinf(found.error):
        watch_exits = watch and (lambda *evaluated: watch(*without_exits(*evaluated)))
        found = _improve_with_exits(exits, found, watch_exits)

    if trapped.any():
        even = mdp.q_values(found.values[:-1], 1) >= found.values[:-1, None] - 2 * found.error
        paying = graph.lasting(even & trapped[:, None]) & (mdp.rewards > 0)
        if paying.any():
            raise ValueError(
                f"at gamma 1 the return from {name_states(states_of(paying))} has no limit: "
                "rewards and costs cancel in a loop that never ends. Pass a gamma below 1"
            )
    values, policy = without_exits(found.values, found.policy)
    policy = np.where(can_idle & (values <= 2 * found.error), idle.argmax(axis=1), policy)
    return Estimate(values, policy, found.error, found.iterations)


def trapped_states(mdp: Mdp) -> Flags:
    """The states from which no policy surely comes to an end or to a loop that pays nothing."""
    return ~states_of(_idle_and_safe(Graph(mdp))[1])


def _idle_and_safe(graph: Graph) -> tuple[Flags, Flags]:
    """The pairs that can go on for ever at no reward, and those that can surely lead to such."""
    idle = graph.lasting(graph.mdp.rewards == 0)
    return idle, graph.surely_reaching(graph.mdp.allowed, states_of(idle))


def _improve_with_exits(mdp: Mdp, guess: Estimate | None, watch: Watcher | None) -> Estimate:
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
        drift = 1e-9 * abs(guess.values).max()  # rounding adds up over thousands of sweeps
        # The nearest end is often an exit, from which a prize would be won back a step at a time.
        greedy = near_best(mdp.q_values(guess.values, 1), drift)
        policy = ending_policy(graph, mdp.allowed, guess.policy, 1, preferred=greedy)
    found = improve_until_stable(mdp, 1, policy, watch, refuse_loops)
    return found if guess is None else found.after(guess)
