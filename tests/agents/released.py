"""The agents in tests/fixtures/v1-agents, which the release of commit 66266f8 saved mid-episode.

Beside them, `expected.json` holds what that release did with each after loading it. Never write
either again. For a new class or option, add a row and run `PYTHONPATH=tests python -m
agents.released`, which makes only what is missing.
"""

import inspect
import json
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from agents.heap import Heap
from gymnasium.spaces import Box, Discrete

import rl_agents as rl
import rl_envs

gym.register_envs(rl_envs)

FOLDER = Path(__file__).parents[1] / "fixtures" / "v1-agents"
EXPECTED = FOLDER / "expected.json"
STEPS_BEFORE, STEPS_AFTER = 47, 30


class Row(NamedTuple):
    agent: type
    make_env: Any
    options: dict

    def trained(self):
        agent = self.agent(self.make_env(), seed=1, **self.options)
        agent.learn(STEPS_BEFORE)
        while agent.episode_lengths.sum() == agent.num_timesteps:  # stop mid-episode
            agent.learn(1)
        return agent

    def load(self, name, env):
        """No file holds a function, so that is passed again."""
        again = {key: value for key, value in self.options.items() if inspect.isfunction(value)}
        return self.agent.load(FOLDER / name, env, **again)


def outcome(agent, observations):
    """What a user sees of a loaded agent: now, and after it has learned on."""

    def look():
        weights = np.ravel(agent.weights)
        mixtures = np.cos(np.outer([0, 1, 2**0.5], np.arange(len(weights)))) @ weights
        return {
            "weights": [len(weights), *mixtures],
            "counts": [agent.num_timesteps, agent.num_episodes, *agent.episode_lengths],
            "returns": agent.episode_returns,
            "greedy": agent.predict(observations, deterministic=True)[0],
            "drawn": agent.predict(observations)[0],
        }

    loaded = {f"loaded {name}": np.ravel(value).tolist() for name, value in look().items()}
    can_tell = hasattr(agent.env.unwrapped, "bookmark") or hasattr(agent, "game")
    agent.learn(STEPS_AFTER, continue_episode=not can_tell)
    return loaded | {f"later {name}": np.ravel(value).tolist() for name, value in look().items()}


class OwnRule(rl.Agent):
    def __init__(self, env, rate=0.5, **options):
        super().__init__(env, **options)
        self.rate, self.weights, self.visits = rate, np.zeros(16), {}

    def act(self, observation):
        return (self.random_action(observation) + self.visits.get((observation, 0), 0)) % 4

    def update(self, observation, action, reward, next_observation, terminated, truncated):
        self.visits[observation, action] = self.visits.get((observation, action), 0) + 1
        self.weights[observation] += self.rate * (reward + self.weights[next_observation] / 2)


def env(name, limit=20, **keywords):
    return lambda: gym.make(name, max_episode_steps=limit, **keywords)


def momentum(observation):
    return [1.0, observation[0], observation[1] / 0.07]


GRID, WALK = env("SmallGrid-v0"), env("RandomWalk19-v0", reward_shift=0.1)
STEERED = env("RandomWalk19-v0", steered=True, reward_shift=0.1)
GAMBLER = env("Gambler-v0", goal=8)
RENTAL = env("CarRental-v0", max_cars=2, max_move=1)
CAR, PENDULUM, LAKE = env("BookMountainCar-v0"), env("Pendulum-v1"), env("FrozenLake-v1")
ARMS, QUEUE = env("TenArmedBandit-v0", None), env("AccessControl-v0", None, n_servers=2)
BAIRD = env("Baird-v0")

_VALLEY = Box(np.float32([-1.2, -0.07]), np.float32([0.5, 0.07]))
_TILES = {"features": rl.TileCoding(_VALLEY, 2, 3)}
_SPREAD = {"initial_values": rl.Uniform(-1, 1)}
_CHANGING = _SPREAD | {
    "learning_rate": rl.Linear(0.5, 0.1, 70),
    "epsilon": rl.Exponential(0.5, 0.05, episodes=8),
}
_GREEDY = _SPREAD | {"target_policy": rl.EpsilonGreedy(0), "epsilon": 0.3}
_OFF = _SPREAD | {"target_policy": [[0.4, 0.6]] * 21, "behaviour_policy": [[0.5, 0.5]] * 21}
_CURVES = _SPREAD | {"features": np.vander(np.linspace(-1, 1, 21), 3)}
_BY_STATE = _CURVES | {"gamma": np.linspace(0.9, 1, 21), "trace_decay": np.linspace(0.9, 0.5, 21)}
_BAIRD = _SPREAD | {"features": "env"}
_SWING = {"features": rl.TileCoding(Box(np.float32([-1, -1, -8]), np.float32([1, 1, 8])), 2, 2)}
_SEARCH = _SPREAD | {"n_simulations": 5, "max_depth": 3}
_OPTIONS = _CHANGING | {"options": [0, 1, 2, 3, rl.Option(1, 0.8), rl.Option(None, 0.5)]}

_ROWS = [
    # A row per class, and then a named one for each option that brings state of its own.
    (rl.Agent, GAMBLER, {}),
    (OwnRule, GRID, {"rate": 0.25}),
    (rl.ActionValueAgent, GRID, _CHANGING),
    (rl.StateValueAgent, WALK, _SPREAD),
    (rl.Bandit, ARMS, {}),
    (rl.Bandit, ARMS, {"behaviour_policy": rl.UCB(1), "learning_rate": rl.Unbiased(0.2)}, "ucb"),
    (rl.GradientBandit, ARMS, {}),
    (rl.GradientBandit, GAMBLER, {"average_reward_rate": 0.1}, "forgetting"),
    (rl.MonteCarloPrediction, WALK, _SPREAD),
    (rl.MonteCarloPrediction, STEERED, _OFF | {"importance_sampling": "ordinary"}, "off-policy"),
    (rl.MonteCarloControl, GRID, {}),
    (rl.MonteCarloControl, GRID, {"exploring_starts": True}, "exploring-starts"),
    (rl.MonteCarloControl, GRID, _GREEDY | {"discounting_aware": True, "gamma": 0.9}, "off-policy"),
    (rl.MonteCarloControl, CAR, _TILES, "tiles"),
    (rl.DutchMonteCarlo, WALK, _CURVES),
    (rl.TDPrediction, WALK, _SPREAD),
    (rl.TDPrediction, WALK, _SPREAD | {"n_steps": 4, "interest": [0.1] * 21}, "interest"),
    (rl.TDPrediction, STEERED, _OFF | {"n_steps": 3, "summed_errors": True}, "summed"),
    (rl.TDPrediction, STEERED, _OFF | {"n_steps": 3, "control_variates": True}, "variates"),
    (rl.BatchTD, WALK, _SPREAD | {"gamma": 0.9}),
    (rl.Sarsa, GRID, _CHANGING),
    (rl.Sarsa, GRID, _GREEDY | {"n_steps": 3}, "n-step"),
    (rl.Sarsa, CAR, _TILES | {"n_steps": 4}, "n-step-tiles"),
    (rl.Sarsa, QUEUE, {"average_reward_rate": rl.Unbiased(0.1)}, "differential"),
    (rl.QLearning, GAMBLER, _SPREAD | {"learning_rate": rl.SampleAverage(0.8)}),
    (rl.QLearning, RENTAL, {"afterstates": True}, "afterstates"),
    (rl.QLearning, env("Blackjack-v1"), {}, "tuple"),
    (rl.ExpectedSarsa, LAKE, _CHANGING),
    (rl.TreeBackup, GRID, _GREEDY),
    (rl.QSigma, GRID, _GREEDY | {"sigma": rl.Linear(1, 0, 70)}),
    (rl.DoubleQLearning, GRID, _CHANGING),
    (rl.DoubleSarsa, GAMBLER, _SPREAD),
    (rl.DoubleExpectedSarsa, CAR, _TILES),
    (rl.DynaQ, LAKE, _SPREAD | {"planning_steps": 2}),
    (rl.DynaQ, GRID, {"planning_steps": 2, "bonus": 0.1, "model": "last"}, "plus"),
    (rl.DynaQ, GAMBLER, {"forgetting": 0.1, "expected_updates": False} | _SPREAD, "sampled"),
    (rl.DynaQ, GRID, {"planning_steps": 2, "bonus": 0.1, "bonus_in": "actions"}, "action-bonus"),
    (rl.PrioritizedSweeping, LAKE, _SPREAD | {"planning_steps": 1}),
    (rl.PrioritizedSweeping, GRID, {"planning_steps": 1, "model": "last"}, "last"),
    (rl.QPlanning, GAMBLER, _SPREAD | {"order": "cycle"}),
    (rl.QPlanning, LAKE, _SPREAD | {"order": "trajectory", "expected_updates": False}, "sampled"),
    (rl.RTDP, GRID, {}),
    (rl.HeuristicSearch, GAMBLER, _SPREAD | {"depth": 2}),
    (rl.Rollout, GRID, _SEARCH | {"n_simulations": 1, "rollout_policy": [1] * 16}),
    (rl.MCTS, GAMBLER, _SEARCH),
    (rl.OptionLearning, GRID, _OPTIONS),
    (rl.OptionLearning, GRID, _OPTIONS | {"intra_option": False}, "smdp"),
    (rl.AfterstatePlayer, Heap, {}),
    (rl.MCTSPlayer, Heap, {"n_simulations": 5, "opponent": "random"}),
    (rl.TDLambda, WALK, _BY_STATE),
    (rl.TDLambda, STEERED, _OFF | {"trace": "replacing", "cumulant": np.arange(21.0)}, "general"),
    (rl.TrueOnlineTDLambda, WALK, _CURVES),
    (rl.TruncatedTDLambda, WALK, _CURVES | {"n_steps": 4}),
    (rl.OfflineLambdaReturn, WALK, _BY_STATE),
    (rl.OnlineLambdaReturn, WALK, _CURVES),
    (rl.SarsaLambda, GRID, _CHANGING),
    (rl.SarsaLambda, CAR, _TILES | {"trace": "clearing"}, "tiles"),
    (rl.SarsaLambda, CAR, {"features": rl.Fourier(_VALLEY, 1), "trace": "dutch"}, "dense"),
    (rl.TrueOnlineSarsaLambda, CAR, _TILES),
    (rl.ForwardSarsaLambda, CAR, _TILES | {"n_steps": 4}),
    (rl.ExpectedSarsaLambda, GRID, _GREEDY),
    (rl.TreeBackupLambda, GAMBLER, _SPREAD),
    (rl.WatkinsQLambda, GRID, _CHANGING),
    (rl.LSTD, WALK, _CURVES),
    (rl.ResidualGradient, BAIRD, _BAIRD),
    (rl.TDC, BAIRD, _BAIRD),
    (rl.GTD2, BAIRD, _BAIRD),
    (rl.GTDLambda, STEERED, _OFF | _CURVES),
    (rl.HTDLambda, STEERED, _OFF | _CURVES),
    (rl.EmphaticTD, STEERED, _OFF | _BY_STATE),
    (rl.GQLambda, GRID, _SPREAD | {"secondary_rate": rl.Linear(0.1, 0.01, 70)}),
    (rl.Reinforce, GRID, {}),
    (rl.Reinforce, GAMBLER, _SPREAD | {"baseline": True, "gamma": 0.9}, "baseline"),
    (rl.Reinforce, PENDULUM, _SWING, "gaussian"),
    (rl.ActorCritic, GRID, {"gamma": 0.9}),
    (rl.ActorCritic, CAR, _TILES | {"trace_decay": 0.8}, "traces"),
    (rl.ActorCritic, PENDULUM, _SWING | {"trace_decay": 0.5}, "gaussian"),
    (rl.ActorCritic, QUEUE, {"average_reward_rate": 0.1}, "differential"),
    (rl.AllActionsGradient, QUEUE, {"policy": "bernoulli", "average_reward_rate": 0.1}),
    *(
        (rl.Sarsa, CAR, {"features": features}, name)
        for name, features in {
            "aggregation": rl.StateAggregation(_VALLEY, (20, 2)),
            "polynomial": rl.Polynomial(_VALLEY, 2),
            "fourier": rl.Fourier(_VALLEY, 2, scaled_steps=True),
            "coarse": rl.CoarseCoding(_VALLEY, 4),
            "hashed-tiles": rl.TileCoding(_VALLEY, 4, 8, hash_size=32),
            "radial": rl.RadialBasis(_VALLEY, 3),
            "identity": rl.Identity(_VALLEY, bias=True),
            "function": momentum,
        }.items()
    ),
    (rl.TDPrediction, WALK, _SPREAD | {"features": rl.StateAggregation(Discrete(21), 5)}, "groups"),
    (rl.TDPrediction, WALK, _SPREAD | {"features": rl.FeatureMatrix(np.eye(21, 4) + 1)}, "matrix"),
]
ROWS = {"-".join([row[0].__name__, *row[3:]]): Row(*row[:3]) for row in _ROWS}


def add_missing():
    expected = json.loads(EXPECTED.read_text()) if EXPECTED.exists() else {}
    for name, row in ROWS.items():
        if name not in expected:
            agent = row.trained()
            agent.save(FOLDER / name)
            space = Discrete(8, start=2) if hasattr(agent, "game") else agent.observation_space
            space.seed(0)
            observations = np.array([space.sample() for _ in range(6)]).tolist()
            loaded = row.load(name, agent.env)
            expected[name] = {"observations": observations} | outcome(loaded, observations)
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in expected.items()]
    EXPECTED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    add_missing()
