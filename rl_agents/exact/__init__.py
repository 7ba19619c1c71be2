"""Exact answers for finite problems, worked out from their models."""

from rl_agents.exact.average_reward import (
    AverageReward,
    AverageRewardSolution,
    policy_average_reward,
    solve_average_reward,
)
from rl_agents.exact.boxes import policy_evaluation, policy_iteration, value_iteration
from rl_agents.exact.evaluation import policy_loss, policy_q_values, policy_value
from rl_agents.exact.finite_horizon import FiniteHorizonSolution, solve_finite_horizon
from rl_agents.exact.history import History
from rl_agents.exact.linear import LinearAnalysis
from rl_agents.exact.option_models import OptionModel, option_model
from rl_agents.exact.options import Option
from rl_agents.exact.solution import Evaluation, Solution
from rl_agents.exact.solvers import solve
from rl_agents.exact.visits import episode_length, visit_distribution

__all__ = [
    "AverageReward",
    "AverageRewardSolution",
    "Evaluation",
    "FiniteHorizonSolution",
    "History",
    "LinearAnalysis",
    "Option",
    "OptionModel",
    "Solution",
    "episode_length",
    "option_model",
    "policy_average_reward",
    "policy_evaluation",
    "policy_iteration",
    "policy_loss",
    "policy_q_values",
    "policy_value",
    "solve",
    "solve_average_reward",
    "solve_finite_horizon",
    "value_iteration",
    "visit_distribution",
]
