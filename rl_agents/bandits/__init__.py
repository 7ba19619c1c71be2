"""Bandit methods. Each observation is a context, with a learner of its own (Section 2.9)."""

from rl_agents.bandits.action_values import Bandit
from rl_agents.bandits.gradient import GradientBandit

__all__ = ["Bandit", "GradientBandit"]
