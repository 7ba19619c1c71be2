"""What an option earns and where it ends, and the problem of choosing among options (17.2)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from rl_agents.core import checks
from rl_agents.exact.equations import Equations
from rl_agents.exact.graph import Graph
from rl_agents.exact.mdp import MAX_NUMBERS, Flags, Floats, Mdp, name_states, states_of
from rl_agents.exact.optimum import chain_values
from rl_agents.exact.options import Option, check_list
from rl_agents.exact.policies import policy_chain, read_policy
from rl_agents.exact.problem import Problem, read_problem


@dataclass(frozen=True, eq=False)
class OptionModel:
    """The two parts of an option's model. Both are 0 where it may not start.

    Attributes:
        rewards: The expected discounted reward until the option ends, per state.
        transitions: A sparse (states, states) array of the chance to end in each state, times
            gamma for each step taken. The end of the episode is left out.
        available: Where the option may start.
    """

    rewards: Floats
    transitions: sparse.csr_array
    available: Flags


def option_model(env: Any, option: Option | int, gamma: float | None = None) -> OptionModel:
    """The exact model of an option, or of an action as an option (equations 17.2 and 17.3)."""
    problem = read_problem(env)
    gamma, shown = problem.discount(gamma), slice(problem.n_states)
    rewards, endings, available = _model(problem, option, gamma)
    return OptionModel(rewards[shown], gamma * endings[shown, shown], available[shown])


def with_options(problem: Problem, options: Sequence[Option | int] | None, gamma: float) -> Problem:
    """The problem whose actions are these options. It holds for this gamma only.

    Discounting past an option's first step becomes a chance to enter a new terminal state.
    """
    if options is None:
        return problem
    check_list(options)
    n, terminal = problem.mdp.n_states, np.append(problem.mdp.terminal, True)
    earned, endings, available = zip(*(_model(problem, o, gamma) for o in options), strict=True)
    rewards, allowed = (np.pad(np.column_stack(x), ((0, 1), (0, 0))) for x in (earned, available))
    allowed = (allowed & (rewards > -np.inf)) | terminal[:, None]
    if (stuck := ~states_of(allowed)).any():
        raise ValueError(f"no option, or none of finite value, may start in {name_states(stuck)}")

    matrix = sparse.vstack([*endings, sparse.csr_array((1, n))], format="csr")
    missing = 1 - matrix.sum(axis=1)
    missing[missing < 1e-12] = 0  # a leak by rounding would make an endless loop seem to end
    matrix = sparse.hstack([matrix, sparse.csr_array(missing[:, None])], format="csr")
    matrix.data /= matrix.sum(axis=1).repeat(np.diff(matrix.indptr))
    rows = np.arange(n + 1)[:, None] + n * np.arange(len(options))
    rows[terminal], rewards[~allowed] = n * len(options), 0
    mdp = Mdp.of(rows.astype(np.uint32), rewards, matrix, terminal).only(allowed)
    masks = allowed[: problem.n_states]
    return replace(problem, mdp=mdp, rewards=rewards, masks=masks, first_action=0)


def _model(
    problem: Problem, option: Option | int, gamma: float
) -> tuple[Floats, sparse.csr_array, Flags]:
    """As `OptionModel`, over the MDP's states and without the first step's discount."""
    live = ~problem.mdp.terminal
    option = _as_option(problem, option)
    available = problem.padded(option.starts(problem.observations)) & live
    going_on = problem.padded(option.continues(problem.observations)) * live
    step = policy_chain(problem, read_policy(problem, option.policy, available | (going_on > 0)))
    first = sparse.diags_array(1.0 * available) @ step.transitions
    stops = sparse.diags_array((1 - going_on) * live, format="csr")
    rewards = step.rewards[:, 0] * available
    if not going_on.any():
        return rewards, first @ stops, available

    # From the moment of arriving in a state, the option is a chain that may stop before it steps.
    onward = sparse.diags_array(going_on) @ step.transitions
    stopped = sparse.csr_array((1 - going_on)[:, None])
    matrix = sparse.block_array([[onward, stopped], [None, sparse.eye_array(1)]], format="csr")
    rows = np.arange(len(live) + 1, dtype=np.uint32)[:, None]
    later = np.append(going_on * step.rewards[:, 0], 0)[:, None]
    running = Mdp.of(rows, later, matrix, rows[:, 0] == len(live))
    running = running.stopped_at(~_reachable(matrix, np.append(available @ first > 0, True)))
    if gamma:
        rewards = rewards + gamma * (first @ chain_values(running, gamma)[:-1])
    return rewards, first @ _endings(running, stops, gamma), available


def _endings(running: Mdp, stops: sparse.csr_array, gamma: float) -> sparse.csr_array:
    """The discounted chance of stopping in each state, from the moment of arriving in each."""
    can_stop = np.append(stops.diagonal() > 0, False) & ~running.terminal
    if (size := int(can_stop.sum()) * running.n_states) > MAX_NUMBERS:
        raise ValueError(
            f"the option may end in {can_stop.sum():,} states, so its model needs {size:,} "
            f"numbers, which is past the limit of {MAX_NUMBERS:,}"
        )
    may_stop = Graph(running).reaching(running.allowed, can_stop)
    equations = Equations(running.stopped_at(~may_stop), gamma, factor=True)
    n, (states,) = stops.shape[0], np.nonzero(can_stop)
    columns = [sparse.csc_array((n, 0))]
    for state, chance in zip(states, stops.diagonal()[states], strict=True):
        found = equations.values(chance * (np.arange(n + 1) == state))[0]
        columns.append(sparse.csc_array(found[:-1, None].clip(min=0)))
    return sparse.hstack(columns, format="csr") @ sparse.eye_array(n, format="csr")[states]


def _reachable(matrix: sparse.csr_array, sources: Flags) -> Flags:
    steps = csgraph.dijkstra(matrix > 0, indices=np.flatnonzero(sources), min_only=True)
    return np.isfinite(steps)


def _as_option(problem: Problem, option: Any) -> Option:
    """Spell out a single action. Listed alone, it may start only where it is legal."""
    n_states, n_actions = problem.masks.shape
    if isinstance(option, Integral):
        first = problem.first_action
        index = checks.count("an action in options", option, first, first + n_actions - 1) - first
        option = Option(option, initiation=problem.mdp.allowed[:n_states, index])
    if not isinstance(option, Option):
        raise TypeError(f"an option must be an Option or an action, not {option!r:.80}")
    if isinstance(option.policy, Integral):
        return replace(option, policy=np.full(n_states, option.policy))
    return option
