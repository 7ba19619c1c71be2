"""The average-reward criterion (section 10.3), by policy iteration for any chain structure."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.exact.long_run import LongRun
from rl_agents.exact.mdp import Actions, Flags, Floats, Mdp, name_states, near_best
from rl_agents.exact.policies import epsilon_greedy, policy_chain, read_policy
from rl_agents.exact.problem import Problem, read_problem
from rl_agents.exact.softening import softened
from rl_agents.exact.sweeps import iterate_truncated


@dataclass(frozen=True, eq=False)
class AverageReward:
    """What a policy earns in the long run.

    Attributes:
        gain: The average reward per step, from the first state. NaN if it depends on that state
            and the env states no distribution.
        gains: The average reward from each state. They differ only if some states never meet.
        values: The differential values, per state. Their long-run mean is 0 (equation 10.13).
        q_values: The differential action values, as (states, actions). Minus infinity for an
            action that is illegal or lowers the gain, and infinity for one that raises it.
    """

    gain: float
    gains: Floats = field(repr=False)
    values: Floats = field(repr=False)
    q_values: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class AverageRewardSolution(AverageReward):
    """The best average reward. Of the policies that earn it, ours has the highest `values`.

    Attributes:
        policy: An optimal action per state.
        optimal_actions: A (states, actions) mask of the actions whose `q_values` tie for best.
        probabilities: With `epsilon`, pi(a | s) of the policy that favours `policy`.
        iterations: How many times the policy was made greedy.
        error_bound: No gain is further than this from the best. None if the gains differ.
        residual: The most by which `values` miss their Bellman optimality equation.
    """

    policy: Actions = field(repr=False)
    optimal_actions: Flags = field(repr=False)
    probabilities: Floats | None = field(repr=False)
    iterations: int
    error_bound: float | None
    residual: float


def solve_average_reward(env: Any, *, epsilon: float = 0.0) -> AverageRewardSolution:
    """The best average reward of a finite problem, with its differential values and policy.

    Args:
        env: An env with a finite model or a toy-text `P`, its id, or that model or `P`.
        epsilon: Find the best epsilon-greedy policy. `policy` is then its favoured actions.
    """
    problem = read_problem(env)
    epsilon = checks.number("epsilon", epsilon, 0, 1)
    mdp, shown = softened(problem, epsilon), slice(problem.n_states)
    size = abs(problem.rewards).max()
    guess = iterate_truncated(mdp, 1 - min(0.01, 1 / mdp.n_states), 1e-3 * size)
    policy, tried = guess.policy, set()
    while True:
        tried.add(hash(policy.tobytes()))
        evaluation = _Evaluation(mdp.following(policy))
        optimal, improved = evaluation.improve(mdp, policy)
        if hash(improved.tobytes()) in tried:
            break
        policy = improved

    best = evaluation.q_values(mdp).max(axis=1)
    misses = abs(best - evaluation.values)
    if (unsettled := ~(misses <= 1e-8 * evaluation.size)).any():
        raise ValueError(f"rounding errors hide the best action in {name_states(unsettled)}")
    residual, spread = float(misses.max()), float(np.ptp(evaluation.gains))
    bound = residual + spread + mdp.precision * evaluation.size
    return AverageRewardSolution(
        **vars(evaluation.shown(problem)),
        policy=policy[shown] + problem.first_action,
        optimal_actions=optimal[shown],
        probabilities=epsilon_greedy(problem, policy, epsilon)[shown] if epsilon else None,
        iterations=guess.iterations + len(tried),
        error_bound=float(bound) if spread <= evaluation.gain_tie else None,
        residual=residual,
    )


def policy_average_reward(env: Any, policy: Any = None) -> AverageReward:
    """The average reward and differential values of a policy, given as for `policy_value`."""
    problem = read_problem(env)
    return _Evaluation(policy_chain(problem, read_policy(problem, policy))).shown(problem)


class _Evaluation:
    """The gains and differential values of one policy."""

    def __init__(self, chain: Mdp) -> None:
        self._run, rewards = LongRun(chain), chain.rewards[:, 0]
        self.gains = self._run.mean(rewards)
        self.values, error = self._run.differential(rewards - self.gains)
        self.size = float(abs(self.values).max() + abs(rewards).max())
        missed = chain.q_values(self.values, 1)[:, 0] - self.gains - self.values
        self._error = error + abs(missed).max()
        self.gain_tie = 1e-12 * abs(rewards).max()

    def q_values(self, mdp: Mdp) -> Floats:
        q_values = mdp.q_values(self.values, 1) - self.gains[:, None]
        if np.ptp(self.gains) > self.gain_tie:
            rise = mdp.expected(self.gains)[mdp.rows] - self.gains[:, None]
            q_values[mdp.allowed & (rise > self.gain_tie)] = np.inf
            q_values[rise < -self.gain_tie] = -np.inf
        return q_values

    def improve(self, mdp: Mdp, policy: Actions) -> tuple[Flags, Actions]:
        """The best actions, and a policy that changes only where it takes none of them."""
        states, q_values = np.arange(len(policy)), self.q_values(mdp)
        optimal = near_best(q_values, 2 * (self._error + mdp.precision * self.size))
        if optimal[states, policy].all() and optimal.sum() > len(policy):
            # Ties lead to the same gain, but maybe to other differential values. The next term
            # of the discounted value's series in 1 - gamma tells them apart (Veinott, 1966).
            delays, error = self._run.differential(-self.values)
            q_values = np.where(optimal, mdp.expected(delays)[mdp.rows], -np.inf)
            kept = near_best(q_values, 2 * error + 1e-9 * (abs(delays).max() + self.size))
        else:
            kept = optimal
        return optimal, np.where(kept[states, policy], policy, q_values.argmax(axis=1))

    def shown(self, problem: Problem) -> AverageReward:
        shown = slice(problem.n_states)
        gains = self.gains[shown]
        gain = gains[0] if np.ptp(gains) <= self.gain_tie else problem.start_value(gains)
        gain = np.nan if gain is None else float(gain)
        return AverageReward(gain, gains, self.values[shown], self.q_values(problem.mdp)[shown])
