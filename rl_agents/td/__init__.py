"""Temporal-difference methods."""

from rl_agents.td.batch import BatchTD
from rl_agents.td.double import DoubleExpectedSarsa, DoubleQLearning, DoubleSarsa
from rl_agents.td.expected_sarsa import ExpectedSarsa
from rl_agents.td.prediction import TDPrediction
from rl_agents.td.q_learning import QLearning
from rl_agents.td.sarsa import Sarsa
from rl_agents.td.tree_backup import QSigma, TreeBackup

__all__ = [
    "BatchTD",
    "DoubleExpectedSarsa",
    "DoubleQLearning",
    "DoubleSarsa",
    "ExpectedSarsa",
    "QLearning",
    "QSigma",
    "Sarsa",
    "TDPrediction",
    "TreeBackup",
]
