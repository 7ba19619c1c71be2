"""Temporal-difference methods."""

from rl_agents.td.expected_sarsa import ExpectedSarsa
from rl_agents.td.prediction import TDPrediction
from rl_agents.td.q_learning import QLearning
from rl_agents.td.sarsa import Sarsa

__all__ = ["ExpectedSarsa", "QLearning", "Sarsa", "TDPrediction"]
