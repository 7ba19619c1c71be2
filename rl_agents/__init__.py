"""The algorithms of Sutton and Barto's book, for any Gymnasium environment."""

from rl_agents.bandits import Bandit, GradientBandit
from rl_agents.core.agent import Agent
from rl_agents.core.callbacks import Every
from rl_agents.core.control import ActionValueAgent
from rl_agents.core.diagnosis import CompileError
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
from rl_agents.exact import (
    AverageReward,
    AverageRewardSolution,
    Evaluation,
    FiniteHorizonSolution,
    History,
    LinearAnalysis,
    Option,
    OptionModel,
    Solution,
    episode_length,
    option_model,
    policy_average_reward,
    policy_evaluation,
    policy_iteration,
    policy_loss,
    policy_q_values,
    policy_value,
    solve,
    solve_average_reward,
    solve_finite_horizon,
    value_iteration,
    visit_distribution,
)
from rl_agents.features import (
    CoarseCoding,
    FeatureFunction,
    FeatureMatrix,
    Fourier,
    Identity,
    Polynomial,
    RadialBasis,
    StateAggregation,
    TileCoding,
)
from rl_agents.gradient_td import (
    GTD2,
    LSTD,
    TDC,
    EmphaticTD,
    GQLambda,
    GTDLambda,
    HTDLambda,
    ResidualGradient,
)
from rl_agents.monte_carlo import DutchMonteCarlo, MonteCarloControl, MonteCarloPrediction
from rl_agents.planning import DynaQ, PrioritizedSweeping
from rl_agents.td import ExpectedSarsa, QLearning, Sarsa, TDPrediction
from rl_agents.traces import (
    ExpectedSarsaLambda,
    ForwardSarsaLambda,
    OfflineLambdaReturn,
    OnlineLambdaReturn,
    SarsaLambda,
    TDLambda,
    TreeBackupLambda,
    TrueOnlineSarsaLambda,
    TrueOnlineTDLambda,
    TruncatedTDLambda,
    WatkinsQLambda,
)

__all__ = [
    "GTD2",
    "LSTD",
    "TDC",
    "UCB",
    "ActionValueAgent",
    "Agent",
    "AverageReward",
    "AverageRewardSolution",
    "Bandit",
    "CoarseCoding",
    "CompileError",
    "DivergenceError",
    "DutchMonteCarlo",
    "DynaQ",
    "EmphaticTD",
    "Episode",
    "EpsilonGreedy",
    "Evaluation",
    "Every",
    "ExpectedSarsa",
    "ExpectedSarsaLambda",
    "Exponential",
    "FeatureFunction",
    "FeatureMatrix",
    "FiniteHorizonSolution",
    "ForwardSarsaLambda",
    "Fourier",
    "GQLambda",
    "GTDLambda",
    "GradientBandit",
    "HTDLambda",
    "History",
    "Identity",
    "Linear",
    "LinearAnalysis",
    "MonteCarloControl",
    "MonteCarloPrediction",
    "OfflineLambdaReturn",
    "OnlineLambdaReturn",
    "Option",
    "OptionModel",
    "Polynomial",
    "PrioritizedSweeping",
    "QLearning",
    "RadialBasis",
    "ResidualGradient",
    "Runs",
    "SampleAverage",
    "Sarsa",
    "SarsaLambda",
    "Solution",
    "StateAggregation",
    "StateValueAgent",
    "TDLambda",
    "TDPrediction",
    "TileCoding",
    "TreeBackupLambda",
    "TrueOnlineSarsaLambda",
    "TrueOnlineTDLambda",
    "TruncatedTDLambda",
    "Unbiased",
    "Uniform",
    "WatkinsQLambda",
    "compiled",
    "episode_length",
    "evaluate_policy",
    "option_model",
    "play_episode",
    "policy_average_reward",
    "policy_evaluation",
    "policy_iteration",
    "policy_loss",
    "policy_q_values",
    "policy_value",
    "record_episodes",
    "solve",
    "solve_average_reward",
    "solve_finite_horizon",
    "value_iteration",
    "visit_distribution",
]
