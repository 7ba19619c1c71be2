"""Dynamic programming as the boxes of chapter 4 have it.

Each checks where its sweeps ended. If they cannot show that they have converged, at gamma 1 or
very near it, policy iteration with exact evaluation finishes from their greedy policy.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from rl_agents.core import checks
from rl_agents.exact.bounds import Bounds
from rl_agents.exact.conclusion import conclude
from rl_agents.exact.history import Recorder
from rl_agents.exact.mdp import Actions, Floats, Mdp, near_best
from rl_agents.exact.optimum import Method, optimum
from rl_agents.exact.option_models import with_options
from rl_agents.exact.options import Option
from rl_agents.exact.policies import epsilon_greedy, policy_chain, read_policy
from rl_agents.exact.problem import Problem, read_problem
from rl_agents.exact.softening import softened
from rl_agents.exact.solution import Estimate, Evaluation, Solution
from rl_agents.exact.solvers import soft_solution
from rl_agents.exact.sweeps import MAX_SWEEPS, check_values
from rl_agents.exact.table import Sweeping, Table
from rl_agents.exact.undiscounted import trapped_states

_LONGEST_EVALUATION = MAX_SWEEPS // 10  # so that one slow policy cannot use up all the sweeps


def policy_evaluation(
    env: Any,
    policy: Any = None,
    gamma: float | None = None,
    tol: float = 0.0,
    *,
    history: bool = False,
    **sweeping: Unpack[Sweeping],
) -> Evaluation:
    """As `policy_value`, by iterative policy evaluation (section 4.1).

    `tol`, `history` and `sweeping` are those of `value_iteration`.
    """
    problem = read_problem(env)
    gamma, tol = problem.discount(gamma), checks.number("tol", tol, 0)
    chances = read_policy(problem, policy)
    table = Table(problem, gamma, Recorder(problem, gamma, history), **sweeping)
    goal = _Goal(policy_chain(problem, chances), table, tol)
    goal.sweep_to(chances)

    found = optimum(goal.mdp, gamma, tol, goal.check(table.sweeps))
    done = conclude(replace(problem, mdp=goal.mdp), gamma, found)
    return Evaluation(
        values=done.values,
        q_values=problem.mdp.q_values(found.values, gamma)[: problem.n_states],
        gamma=gamma,
        start_value=done.start_value,
        iterations=table.sweeps,
        error_bound=done.error_bound,
        residual=done.residual,
        history=table.recorder.history(),
    )


def value_iteration(
    env: Any,
    gamma: float | None = None,
    tol: float = 0.0,
    *,
    options: Sequence[Option | int] | None = None,
    history: bool = False,
    **sweeping: Unpack[Sweeping],
) -> Solution:
    """As `solve`, by value iteration (sections 4.4 and 4.5; with `options`, 17.2).

    Args:
        history: Whether to keep the values after every sweep, in the result's `history`.
        **sweeping: `in_place`, `order`, `seed`, `action_values`, `initial_values` and `min_sweeps`.
    """
    problem = read_problem(env)
    gamma, tol = problem.discount(gamma), checks.number("tol", tol, 0)
    problem = with_options(problem, options, gamma)
    table = Table(problem, gamma, Recorder(problem, gamma, history), **sweeping)
    goal = _Goal(problem.mdp, table, tol)
    goal.sweep_to(chances=None)

    done = conclude(problem, gamma, optimum(problem.mdp, gamma, tol, goal.check(table.sweeps)))
    return replace(done, history=table.recorder.history())


def policy_iteration(
    env: Any,
    gamma: float | None = None,
    tol: float = 0.0,
    *,
    initial_policy: Any = None,
    epsilon: float = 0.0,
    theta: float | None = None,
    evaluation_sweeps: int | None = None,
    history: bool = False,
    **sweeping: Unpack[Sweeping],
) -> Solution:
    """As `solve`, by policy iteration (section 4.3).

    Evaluation is exact, whatever `tol` is, unless `theta`, `evaluation_sweeps` or any of
    `sweeping` asks for sweeps.

    Args:
        initial_policy: Anything that `policy_value` takes; we start from its likeliest actions.
            For exact evaluation at gamma 1, it is first turned towards the end in the states
            where it would never get there.
        epsilon: Keep the policy epsilon-greedy (Exercise 4.6).
        theta: End an evaluation when a sweep changes no value by this much.
        evaluation_sweeps: End an evaluation after this many sweeps: truncated policy iteration.
        history: Whether to keep each policy and its values, or those after every sweep.
        **sweeping: As for `value_iteration`.
    """
    problem = read_problem(env)
    gamma, tol = problem.discount(gamma), checks.number("tol", tol, 0)
    epsilon = checks.number("epsilon", epsilon, 0, 1)
    mdp, recorder = softened(problem, epsilon), Recorder(problem, gamma, history)
    policy = _first_policy(problem, initial_policy)

    if sweeping or theta is not None or evaluation_sweeps is not None:
        table = Table(problem, gamma, recorder, policy, **sweeping)
        goal = _Goal(mdp, table, tol, checks.number("theta", 0 if theta is None else theta, 0))
        most = _LONGEST_EVALUATION if evaluation_sweeps is None else evaluation_sweeps
        rounds = _iterate_policies(
            goal, policy, epsilon, checks.count("evaluation_sweeps", most, 1)
        )
        found = optimum(mdp, gamma, tol, goal.check(rounds))
    else:
        start = None if initial_policy is None else _starting_from(policy)
        found = optimum(mdp, gamma, tol, start, recorder.add)
    done = soft_solution(problem, mdp, gamma, epsilon, found)
    return replace(done, history=recorder.history())


class _Goal:
    """Sweeps a table until it holds the optimal values of `mdp`, which may be a policy's chain."""

    def __init__(self, mdp: Mdp, table: Table, tol: float, theta: float = 0.0) -> None:
        self.mdp, self.table, self.tol, self.theta = mdp, table, tol, theta
        self._bounds = Bounds(mdp, table.gamma, tol)
        # The values of trapped states fall for ever, so we do not wait for them.
        self.watched = ~trapped_states(mdp) if table.gamma == 1 else np.ones(mdp.n_states, bool)

    def sweep_to(
        self, chances: Floats | None, policy: Actions | None = None, most: int = MAX_SWEEPS
    ) -> bool:
        """Sweep under pi(a | s), or greedily. Return whether the values settled."""
        table = self.table
        for _ in range(min(most, MAX_SWEEPS - table.sweeps)):
            change = table.sweep(chances, self.watched, policy)
            residual, size = change.largest, change.size
            if not (table.in_place or table.recorder.wanted):  # a history should end at the answer
                _, residual, size = self._bounds.remaining(change)
            settled = change.largest < self.theta or self._bounds.settled(residual, size)
            if settled and (policy is not None or table.sweeps >= table.min_sweeps):
                return True
        return False

    def check(self, iterations: int) -> Method:
        def method(mdp: Mdp, gamma: float, tol: float) -> Estimate:
            values = np.zeros(mdp.n_states)  # at gamma 1 it has one more state
            values[: self.mdp.n_states] = self.table.values * self.watched
            return check_values(mdp, gamma, tol, values)._replace(iterations=iterations)

        return method


def _iterate_policies(goal: _Goal, policy: Actions, epsilon: float, most_sweeps: int) -> int:
    """Evaluate and improve in turn until the policy is stable. Return how many times."""
    table, states, rounds, stable = goal.table, np.arange(len(policy)), 0, False
    while table.sweeps < MAX_SWEEPS:
        if not stable:
            chances = epsilon_greedy(table.problem, policy, epsilon)
            evaluation = _Goal(policy_chain(table.problem, chances), table, goal.tol, goal.theta)
        settled = evaluation.sweep_to(chances, policy, most_sweeps)
        rounds += 1
        # An action that ties for best stays, or equals could take turns for ever (Exercise 4.4).
        q_values = table.q_values()
        kept = near_best(q_values, 1e-12 * abs(table.values).max())[states, policy]
        policy, stable = np.where(kept, policy, q_values.argmax(axis=1)), bool(kept.all())
        escaped = (evaluation.watched >= goal.watched).all()
        if stable and settled and escaped and table.sweeps >= table.min_sweeps:
            break
    return rounds


def _first_policy(problem: Problem, given: Any) -> Actions:
    if given is None:
        return problem.mdp.rewards.argmax(axis=1)
    return np.where(problem.mdp.allowed, read_policy(problem, given), -1).argmax(axis=1)


def _starting_from(policy: Actions) -> Method:
    def method(mdp: Mdp, gamma: float, tol: float) -> Estimate:
        weights = np.zeros(mdp.rows.shape)  # at gamma 1 it has one more state and action
        weights[np.arange(len(policy)), policy] = 1
        allowed = np.where(mdp.allowed, weights, -1).argmax(axis=1)
        return Estimate(np.zeros(mdp.n_states), allowed, np.inf, 0)

    return method
