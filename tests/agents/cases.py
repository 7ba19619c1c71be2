"""The agents and problems of the contract suite, and small envs for hand-computed tests."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Discrete

import rl_agents
import rl_envs
from rl_agents import (
    MCTS,
    RTDP,
    DynaQ,
    ExpectedSarsa,
    HeuristicSearch,
    Linear,
    Option,
    OptionLearning,
    PrioritizedSweeping,
    QLearning,
    QPlanning,
    Rollout,
    Sarsa,
    TileCoding,
    Uniform,
)
from rl_agents.core.parts.features import Slots

gym.register_envs(rl_envs)


class Case(NamedTuple):
    """An agent with its options, on a problem with its keywords."""

    agent: type
    env_id: str
    options: Any = None
    keywords: Any = None
    refuses_recordings: str = ""  # the reason that it gives, if they cannot teach it

    def env(self, **keywords):
        return gym.make(self.env_id, **(self.keywords or {}) | keywords)

    def make(self, env=None, seed=0):
        return self.agent(env or self.env(), seed=seed, **self.options or {})


def car_tiles():
    return TileCoding(gym.make("BookMountainCar-v0").observation_space)


_CHANGING = {
    "learning_rate": Linear(0.5, 0.1, 1500),
    "epsilon": Linear(0.5, 0.05, episodes=8),
    "initial_values": Uniform(-1, 1),
}

# Bandits and Monte Carlo
_LIMITED = {"max_episode_steps": 40}
CASES = [
    Case(rl_agents.Bandit, "NonstationaryBandit-v0", {"behaviour_policy": rl_agents.UCB(1)}),
    Case(rl_agents.Bandit, "Gambler-v0", _CHANGING),
    Case(rl_agents.GradientBandit, "AssociativeBandit-v0", {"learning_rate": Linear(2, 0.1, 900)}),
    Case(rl_agents.GradientBandit, "Gambler-v0", {"initial_values": Uniform(-1, 1)}),
    Case(rl_agents.MonteCarloPrediction, "BookBlackjackFixedStart-v0"),
    Case(rl_agents.MonteCarloControl, "Gambler-v0", {"exploring_starts": True}),
    Case(
        rl_agents.MonteCarloControl,
        "SmallGrid-v0",
        {"target_policy": rl_agents.EpsilonGreedy(0), "discounting_aware": True, "gamma": 0.9},
    ),
    Case(rl_agents.MonteCarloControl, "BookMountainCar-v0", {"features": car_tiles()}, _LIMITED),
    Case(rl_agents.DutchMonteCarlo, "RandomWalk19-v0", {"learning_rate": 0.1, "gamma": 0.9}),
]

# Temporal-difference learning
CASES += [
    case
    for agent in (QLearning, Sarsa, ExpectedSarsa)
    for case in (
        Case(agent, "WindyGridKingsStochastic-v0", _CHANGING, {"max_episode_steps": 170}),
        Case(agent, "CarRental-v0", {"epsilon": 0.3}),
        Case(agent, "BookMountainCar-v0", {"features": car_tiles(), "learning_rate": 0.06}),
    )
]
_STOCHASTIC_WIND = "WindyGridKingsStochastic-v0", {"max_episode_steps": 170}
_RENTAL = gym.make("CarRental-v0").unwrapped.model
_GREEDY = {"target_policy": rl_agents.EpsilonGreedy(0), "n_steps": 3}
_STEERED = {"target_policy": [[0.4, 0.6]] * 21, "behaviour_policy": [[0.5, 0.5]] * 21}
_AFTERSTATES = {"afterstates": _RENTAL.afterstates, "known_rewards": _RENTAL.pair_rewards}
CASES += [
    Case(Sarsa, _STOCHASTIC_WIND[0], _CHANGING | _GREEDY, _STOCHASTIC_WIND[1]),
    Case(Sarsa, "BookMountainCar-v0", {"features": car_tiles(), "n_steps": 8}),
    Case(Sarsa, "AccessControl-v0", {"average_reward_rate": Linear(0.1, 0.01, 1500)}),
    Case(QLearning, "CarRental-v0", _AFTERSTATES | {"initial_values": Uniform(0, 1)}),
    Case(rl_agents.TreeBackup, "CarRental-v0", _GREEDY),
    Case(rl_agents.QSigma, "CarRental-v0", _GREEDY | {"sigma": Linear(1, 0, 2000)}),
    Case(rl_agents.DoubleQLearning, _STOCHASTIC_WIND[0], _CHANGING, _STOCHASTIC_WIND[1]),
    Case(rl_agents.DoubleSarsa, "CarRental-v0"),
    Case(rl_agents.DoubleExpectedSarsa, "CarRental-v0"),
    Case(rl_agents.TDPrediction, "RandomWalk19-v0", {"n_steps": 4, "interest": [0.1] * 21}),
    Case(
        rl_agents.TDPrediction,
        "RandomWalk19-v0",
        _STEERED | {"n_steps": 3, "summed_errors": True},
        {"steered": True},
    ),
    Case(rl_agents.BatchTD, "RandomWalk19-v0", {"initial_values": Uniform(0, 1)}),
]

# Planning
_SLIPPERY = "WindyGridKingsStochastic-v0"
_SHORT = {"max_episode_steps": 170}
CASES += [
    Case(
        DynaQ,
        _SLIPPERY,
        _CHANGING | {"bonus": 0.01, "forgetting": 0.1, "expected_updates": False},
        _SHORT,
    ),
    Case(DynaQ, "CarRental-v0", {"planning_steps": 2, "bonus": 0.1, "bonus_in": "actions"}),
    Case(PrioritizedSweeping, _SLIPPERY, _CHANGING | {"model": "last"}, _SHORT),
    Case(PrioritizedSweeping, "CarRental-v0", {"planning_steps": 2}),
]
# The suite wraps envs in ways that hide their models.
_MODEL = {"model": gym.make(_SLIPPERY)}
_RENTAL = {"model": gym.make("CarRental-v0", max_cars=4)}
CASES += [
    Case(QPlanning, _SLIPPERY, _MODEL | _CHANGING | {"order": "trajectory"}, _SHORT),
    Case(QPlanning, "CarRental-v0", _RENTAL | {"expected_updates": False}, {"max_cars": 4}),
    Case(RTDP, _SLIPPERY, _MODEL | {"initial_values": Uniform(0, 1)}, _SHORT),
    Case(HeuristicSearch, _SLIPPERY, _MODEL | {"depth": 2}, _SHORT),
    Case(Rollout, _SLIPPERY, _MODEL | {"n_simulations": 1, "max_depth": 3}, _SHORT),
    Case(MCTS, "CarRental-v0", _RENTAL | {"n_simulations": 12, "max_depth": 2}, {"max_cars": 4}),
]
_MOVES = [*range(8), Option(2, 0.8), Option(5, 0.5)]
_TRANSFERS = {"options": [5, 6, Option(7, 0.9), Option(None, 0.5)], "intra_option": False}
CASES += [
    Case(OptionLearning, _SLIPPERY, _CHANGING | {"options": _MOVES}, _SHORT),
    Case(OptionLearning, "CarRental-v0", _TRANSFERS, refuses_recordings="which options ran"),
]

# Traces and gradient methods
_WINDY = "WindyGridKingsStochastic-v0", _CHANGING, {"max_episode_steps": 170}
_WALK = {"features": rl_agents.FeatureMatrix(np.vander(np.linspace(-1, 1, 21), 3))}
_BY_STATE = _WALK | {"gamma": np.linspace(0.9, 1, 21), "trace_decay": np.linspace(0.9, 0.5, 21)}
_BAIRD = {
    "features": rl_agents.FeatureMatrix(gym.make("Baird-v0").unwrapped.features),
    "cumulant": float,
}
CASES += [
    Case(
        rl_agents.SarsaLambda, "BookMountainCar-v0", {"features": car_tiles(), "trace": "clearing"}
    ),
    Case(rl_agents.ForwardSarsaLambda, "BookMountainCar-v0", {"features": car_tiles()}),
    Case(rl_agents.TrueOnlineSarsaLambda, *_WINDY),
    Case(rl_agents.ExpectedSarsaLambda, *_WINDY),
    Case(rl_agents.TreeBackupLambda, "Gambler-v0"),
    Case(rl_agents.WatkinsQLambda, "Gambler-v0"),
    Case(rl_agents.GQLambda, "Gambler-v0", {"secondary_rate": Linear(0.1, 0.01, 1500)}),
    Case(rl_agents.LSTD, "RandomWalk19-v0", _WALK),
]
CASES += [
    Case(getattr(rl_agents, name), "RandomWalk19-v0", _BY_STATE)
    for name in (
        *("TDLambda", "TrueOnlineTDLambda", "TruncatedTDLambda", "EmphaticTD"),
        *("OfflineLambdaReturn", "OnlineLambdaReturn"),
    )
]
CASES += [
    Case(getattr(rl_agents, name), "Baird-v0", _BAIRD | options, {"max_episode_steps": 170})
    for name, options in (
        *((name, {}) for name in ("TDC", "GTD2", "ResidualGradient")),
        *((name, {"trace_decay": 0.1}) for name in ("GTDLambda", "HTDLambda")),
    )
]

# Features and policy gradients
_CAR = car_tiles().space
_RATES = {"learning_rate": Linear(0.01, 0.001, 1500), "initial_preferences": Uniform(-1, 1)}
_CRITIC = {"value_rate": Linear(0.1, 0.01, episodes=8), "initial_values": Uniform(-1, 1)}
CASES += [
    Case(rl_agents.Reinforce, "Gambler-v0", _RATES | _CRITIC | {"baseline": True, "gamma": 0.9}),
    Case(
        rl_agents.Reinforce, "BookMountainCar-v0", {"features": rl_agents.Fourier(_CAR)}, _LIMITED
    ),
    Case(rl_agents.ActorCritic, "Gambler-v0", _RATES | _CRITIC),
    Case(
        rl_agents.ActorCritic,
        "BookMountainCar-v0",
        {"features": rl_agents.CoarseCoding(_CAR), "trace_decay": 0.8, "gamma": 0.99},
        _SHORT,
    ),
    Case(
        rl_agents.AllActionsGradient,
        "AccessControl-v0",
        {"policy": "bernoulli", "average_reward_rate": Linear(0.1, 0.01, 1500)},
    ),
]

every_case = pytest.mark.parametrize(
    "case", CASES, ids=lambda case: f"{case.agent.__name__}-{case.env_id}"
)


def snapshot(agent):
    """All that an agent has learned and counted, for exact comparison."""
    parts = {}
    for path, struct, name in agent.saved_parts():
        value = np.asarray(struct.saved_value(name))
        has_scratch_slot = isinstance(struct, Slots) and value.ndim
        parts[path] = (value[1:] if has_scratch_slot else value).tobytes()
    del parts["predict_rng.state"]  # like the scratch slot, it serves only to look
    return parts | {"log": (agent.episode_returns.tolist(), agent.episode_lengths.tolist())}


class Script(gym.Env):
    """Someone else's env: starts in `first`, then gives the listed step results in turn."""

    def __init__(self, *steps, first=0, info=None, observation_space=None, action_space=None):
        self.observation_space = Discrete(3) if observation_space is None else observation_space
        self.action_space = action_space or Discrete(3)
        self.steps, self.first, self.info = steps, first, info or {}
        self.actions, self.seeds = [], []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seeds.append(seed)
        return self.first, dict(self.info)

    def step(self, action):
        result = self.steps[len(self.actions) % len(self.steps)]
        self.actions.append(action)
        return (*result, dict(self.info))[:5]
