"""The looks at an agent that compiled code can take: its weights, and their exact error."""

import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import checks, envs
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.bases.prediction import StateValueAgent
from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled
from rl_agents.core.parts.encoders import Rows, Table
from rl_agents.core.parts.given import GivenPolicy
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.values import StateValues, Weights
from rl_agents.exact import policy_q_values, policy_value, solve, visit_distribution
from rl_agents.exact.problem import read_problem
from rl_agents.experiments.measures import RmsError

NO_COLUMN = -1


class Truth(NamedTuple):
    """The entries of a value function that count towards an error."""

    places: Integers  # rows of (the observation's row, the action or 0)
    numbers: Floats  # rows of (the true value, its share of the error)
    is_squared: bool

    def error(self, agent: Any) -> float:
        """For an agent whose values only Python can read."""
        rows = np.arange(agent.observation_space.n) + agent.observation_space.start
        is_control = isinstance(agent, ActionValueAgent)
        values = agent.action_values(rows) if is_control else agent.state_values(rows)[:, None]
        gaps = values[tuple(self.places.T)] - self.numbers[:, 0]
        squared = float((self.numbers[:, 1] * gaps * gaps).sum())
        return squared if self.is_squared else math.sqrt(squared)


def truth_key(measure: RmsError, agent: Any) -> tuple[Any, ...]:
    """All of an agent that `find_truth` depends on."""
    if not isinstance(agent, StateValueAgent | ActionValueAgent):
        raise TypeError(
            f"RmsError needs an agent that learns values, not {type(agent).__name__}: record "
            "PolicyValue(), or a function of the agent"
        )
    if not (isinstance(agent.observation_space, Discrete) and isinstance(agent.encoder, Rows)):
        raise ValueError(f"RmsError needs Discrete observations, not {agent.observation_space}")
    fixed = map(_probabilities, (agent.target_policy, agent.policy))
    policies = [None if chances is None else chances.tobytes() for chances in fixed]
    kinds = isinstance(agent, ActionValueAgent), type(agent.target_policy), type(agent.policy)
    return measure, agent.gamma, agent.target_policy is agent.policy, *kinds, *policies


def find_truth(measure: RmsError, agent: Any, env: envs.Env) -> Truth:
    is_control, n_rows = isinstance(agent, ActionValueAgent), int(agent.observation_space.n)
    rows, live = np.arange(n_rows), np.ones(n_rows, bool)
    legal = np.ones((n_rows, agent.action_space.n if is_control else 1), bool)
    inner: Any = env.unwrapped
    if hasattr(inner, "model") or hasattr(inner, "P"):
        problem = read_problem(inner)
        rows = problem.observations - agent.observation_space.start
        live = ~problem.mdp.terminal[: problem.n_states]
        legal = problem.masks if is_control else np.ones((len(rows), 1), bool)

    if measure.true_values is not None:
        shape = legal.shape if is_control else legal.shape[:1]
        given = np.asarray(measure.true_values)
        if is_control and given.shape == shape:
            given = np.where(legal, given, 0)  # solvers give illegal actions minus infinity
        values = checks.array("true_values", given, shape)
    elif is_control and not isinstance(agent.target_policy, GivenPolicy):
        values = solve(env, agent.gamma).q_values
    elif is_control and agent.target_policy is agent.policy:
        raise ValueError(
            "under a fixed behaviour policy some rules learn its action values, and others the "
            "optimal ones: pass true_values="
        )
    elif is_control:
        values = policy_q_values(env, _probabilities(agent.target_policy), agent.gamma)
    else:
        values = policy_value(env, _probabilities(agent.target_policy), agent.gamma)

    if not isinstance(measure.weighting, str):
        weights = checks.array("weighting", measure.weighting, live.shape)
    elif measure.weighting == "uniform":
        weights = live * 1.0
    elif measure.weighting == "start":
        weights = read_problem(env).first_states()[: len(rows)]
    elif isinstance(agent.policy, GivenPolicy):
        weights = visit_distribution(env, _probabilities(agent.policy))
    else:
        raise ValueError('weighting="visits" needs a fixed behaviour policy: pass the weights')
    if weights.min() < 0 or not weights.any():
        raise ValueError("weighting must not be negative, nor 0 everywhere")

    shares = legal * (weights / weights.sum() / legal.sum(axis=1))[:, None]
    states, columns = np.nonzero(shares)
    numbers = np.column_stack([values.reshape(legal.shape)[states, columns], shares[shares > 0]])
    if not np.isfinite(numbers).all():
        raise ValueError("some true values are infinite: give those states no weight")
    return Truth(np.column_stack([rows[states], columns]), numbers, measure.squared)


def _probabilities(policy: Any) -> Floats | None:
    """None for the equiprobable policy, and for one that follows the agent's values."""
    is_listed = isinstance(policy, GivenPolicy) and policy.probabilities.size
    return policy.probabilities if is_listed else None


def has_live_weights(agent: Any) -> bool:
    """Whether `weights` is the very memory that the agent learns in."""
    weights = agent.weights
    return (
        agent.weights_are_live
        and isinstance(weights, np.ndarray)
        and (weights.dtype, weights.flags.c_contiguous) == (float, True)
        and np.may_share_memory(weights, agent.weights)
    )


def has_plain_values(agent: Any) -> bool:
    """Whether each value is the dot product of the live weights and the state's features."""
    methods = ("_fill_estimates", "_estimates")
    return has_live_weights(agent) and all(
        getattr(type(agent), name) is getattr(StateValueAgent, name) for name in methods
    )


class Gauges(Struct):
    """Its layout depends on the agent's alone, so what is measured costs no compilation."""

    learned: Weights
    places: Integers
    numbers: Floats
    errors: Integers  # rows of (first entry, end of the entries, column, whether squared)
    weights: Floats
    weights_column: int

    def __init__(self, agent: Any, truths: dict[int, Truth], weights_column: int) -> None:
        learned = getattr(agent, "_learned", None)
        is_listed = learned is not None and isinstance(learned.encoder, Rows)
        self.learned = learned if is_listed else StateValues(Table(Discrete(1), 1), 0, Rng())  # type: ignore[assignment]
        self.places = np.concatenate([np.empty((0, 2), int), *(t.places for t in truths.values())])
        self.numbers = np.concatenate([np.empty((0, 2)), *(t.numbers for t in truths.values())])
        self.errors, end = np.empty((len(truths), 4), np.int64), 0
        for row, (column, truth) in zip(self.errors, truths.items(), strict=True):
            row[:] = end, end + len(truth.places), column, truth.is_squared
            end += len(truth.places)
        self.weights_column = weights_column
        self.weights = np.empty(0) if weights_column == NO_COLUMN else agent.weights.reshape(-1)

    @compiled
    def add_to(self, sums: Floats) -> None:
        learned = self.learned
        for k in range(len(self.errors)):
            total = 0.0
            for i in range(self.errors[k, 0], self.errors[k, 1]):
                value = learned.estimate(self.places[i, 0], self.places[i, 1])
                gap = value - self.numbers[i, 0]
                total += self.numbers[i, 1] * gap * gap
            sums[self.errors[k, 2]] += total if self.errors[k, 3] else math.sqrt(total)
        for i in range(len(self.weights)):
            sums[self.weights_column + i] += self.weights[i]
