"""The algorithms of Sutton and Barto's book, for any Gymnasium environment."""

from rl_agents.core.agent import Agent
from rl_agents.core.callbacks import Every
from rl_agents.core.control import ActionValueAgent
from rl_agents.core.evaluation import evaluate_policy, play_episode
from rl_agents.core.learner import DivergenceError
from rl_agents.core.policies import UCB, EpsilonGreedy
from rl_agents.core.prediction import StateValueAgent
from rl_agents.core.recording import record_episodes
from rl_agents.core.replay import Episode
from rl_agents.core.schedules import Exponential, Linear
from rl_agents.core.seeds import Runs
from rl_agents.core.step_sizes import SampleAverage, Unbiased
from rl_agents.core.structs import compiled
from rl_agents.core.values import Uniform
from rl_agents.exact import Solution, policy_iteration, policy_value, solve, value_iteration
from rl_agents.features import FeatureMatrix, TileCoding
from rl_agents.td import ExpectedSarsa, QLearning, Sarsa, TDPrediction

__all__ = [
    "UCB",
    "ActionValueAgent",
    "Agent",
    "DivergenceError",
    "Episode",
    "EpsilonGreedy",
    "Every",
    "ExpectedSarsa",
    "Exponential",
    "FeatureMatrix",
    "Linear",
    "QLearning",
    "Runs",
    "SampleAverage",
    "Sarsa",
    "Solution",
    "StateValueAgent",
    "TDPrediction",
    "TileCoding",
    "Unbiased",
    "Uniform",
    "compiled",
    "evaluate_policy",
    "play_episode",
    "policy_iteration",
    "policy_value",
    "record_episodes",
    "solve",
    "value_iteration",
]
