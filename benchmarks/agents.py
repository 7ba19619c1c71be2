"""Every agent's updates per second, against Q-learning on the same problem and features."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import gymnasium as gym

import rl_agents
import rl_envs
from benchmarks.timing import Row, best_seconds, rate_row

gym.register_envs(rl_envs)


class Problem(NamedTuple):
    name: str
    make: Callable[[], Any]
    features: Callable[[Any], Any] = lambda env: None


def _cliff(size: int) -> Any:
    layout = ["." * size] * (size - 1) + ["S" + "C" * (size - 2) + "G"]
    return gym.make("BookCliffWalking-v0", layout=layout, max_episode_steps=2000)


SMALL = Problem("cliff", lambda: gym.make("BookCliffWalking-v0", max_episode_steps=2000))
LARGE = Problem("200 x 200 cliff", lambda: _cliff(200))
TILES = Problem(
    "mountain car, tiles",
    lambda: gym.make("BookMountainCar-v0", max_episode_steps=2000),
    lambda env: rl_agents.TileCoding(env.observation_space),
)


class Timed(NamedTuple):
    agent: str
    options: Mapping[str, Any] = {}
    problems: tuple[Problem, ...] = (SMALL, LARGE)
    updates_per_step: float = 1
    target: float | None = 1 / 4


# Bandits and Monte Carlo
ARMS = Problem("10 arms", lambda: gym.make("TenArmedBandit-v0"))
MANY_ARMS = Problem("1000 arms", lambda: gym.make("TenArmedBandit-v0", n_arms=1000))
TIMED = [
    Timed("Bandit", {}, (ARMS, MANY_ARMS)),
    Timed("Bandit", {"behaviour_policy": rl_agents.UCB(2)}, (ARMS, MANY_ARMS)),
    Timed("GradientBandit", {}, (ARMS, MANY_ARMS)),  # a step takes an exp per arm
    Timed("MonteCarloPrediction", {}, (SMALL, LARGE, TILES)),
    Timed("MonteCarloControl", {}, (SMALL, LARGE, TILES)),
    Timed("MonteCarloControl", {"exploring_starts": True}),
    Timed("MonteCarloControl", {"target_policy": rl_agents.EpsilonGreedy(0)}),
    # Every reward goes to every live trace, and here all are -1 and none fades.
    Timed("DutchMonteCarlo", {}, (SMALL, LARGE, TILES), target=None),
]

# Temporal-difference learning
TIMED += [Timed(name, {}, (SMALL, LARGE, TILES)) for name in ("Sarsa", "ExpectedSarsa")]
_GREEDY = {"target_policy": rl_agents.EpsilonGreedy(0)}
QUEUE = Problem("access control", lambda: gym.make("AccessControl-v0", gamma=1))
RENTAL = Problem("car rental", lambda: gym.make("CarRental-v0"))
TIMED += [
    Timed(name, options, (SMALL, LARGE, TILES))
    for name, options in [
        ("TDPrediction", {}),
        ("TDPrediction", {"n_steps": 8}),
        ("Sarsa", {"n_steps": 8}),
        ("Sarsa", {"n_steps": 4} | _GREEDY),
        ("DoubleQLearning", {}),
        ("DoubleSarsa", {}),
        ("DoubleExpectedSarsa", {}),
        ("TreeBackup", _GREEDY),
        ("QSigma", _GREEDY),
    ]
]
TIMED += [
    Timed("BatchTD"),
    Timed("Sarsa", {"average_reward_rate": 0.01}, (QUEUE,)),
    Timed("QLearning", {"afterstates": True}, (RENTAL,)),
]

# Planning is timed per update, in planning.py

# Traces and gradient methods
COSINES = Problem(
    "1000-state walk, 20 cosines",
    lambda: gym.make("RandomWalk1000-v0"),
    lambda env: rl_agents.Fourier(env.observation_space, 19),
)
_ANY = SMALL, LARGE, TILES, COSINES
TIMED += [
    Timed(name, {}, _ANY)
    for name in ("TDC", "GTD2", "EmphaticTD", "TruncatedTDLambda", "ForwardSarsaLambda")
]
TIMED += [
    Timed("ResidualGradient", {}, (SMALL, LARGE, COSINES)),
    Timed("ResidualGradient", {"naive": True}, (TILES,)),
    Timed("LSTD", {}, (SMALL, TILES, COSINES), target=None),  # quadratic in the features
]
# At lambda 0.9, a step updates the states of the last 200 steps; the online return, all of them.
TIMED += [
    Timed(name, {}, _ANY, target=None)
    for name in (
        *("TDLambda", "TrueOnlineTDLambda", "OfflineLambdaReturn", "OnlineLambdaReturn"),
        *("SarsaLambda", "TrueOnlineSarsaLambda", "ExpectedSarsaLambda", "WatkinsQLambda"),
        *("TreeBackupLambda", "GTDLambda", "HTDLambda", "GQLambda"),
    )
]

# Features and policy gradients. REINFORCE takes each softmax twice: to act, and at the episode's
# end. A trace costs in proportion to the states that are still eligible.
TIMED += [
    Timed(name, options, (SMALL, LARGE, TILES))
    for name, options in (
        ("Reinforce", {}),
        ("Reinforce", {"baseline": True}),
        ("ActorCritic", {}),
        ("ActorCritic", {"trace_decay": 0.9}),
        ("AllActionsGradient", {}),
    )
]


def _car_with(kind: str, **options: Any) -> Problem:
    def features(env: Any) -> Any:
        return getattr(rl_agents, kind)(env.observation_space, **options)

    shown = ", ".join(f"{name}={value}" for name, value in options.items())
    return Problem(f"mountain car, `{kind}({shown})`", TILES.make, features)


FEATURES = (
    _car_with("StateAggregation"),
    _car_with("Polynomial"),
    _car_with("Fourier", order=5),
    _car_with("CoarseCoding"),
    _car_with("TileCoding", hash_size=4096),
    _car_with("RadialBasis"),
)
# As many features are active in each pair, and the second has 100 times the weights.
_HASHED = _car_with("TileCoding", hash_size=4096), _car_with("TileCoding", hash_size=409_600)
_COARSE = _car_with("CoarseCoding", n_fields=10), _car_with("CoarseCoding", n_fields=136)
_SPARSE = (
    *(("Sarsa", {}, pair) for pair in (_HASHED, _COARSE)),
    ("SarsaLambda", {}, _HASHED),
    ("Reinforce", {}, _HASHED),
    ("ActorCritic", {"trace_decay": 0.9}, _HASHED),
)


def rows() -> Iterator[Row]:
    yield from timed_rows(TIMED)
    for problem in FEATURES:
        rate, tiles = _q_learning_rate(problem), _q_learning_rate(TILES)
        yield rate_row(f"`QLearning()`, {problem.name}", rate, "8 tilings", tiles)
    for agent, options, (few, many) in _SPARSE:
        rates = [_settled_rate(agent, options, problem) for problem in (many, few)]
        work = f"`{agent}`, {many.name}"
        yield rate_row(work, rates[0], "a hundredth of the weights", rates[1], 0.8)


def timed_rows(entries: list[Timed]) -> Iterator[Row]:
    for timed in entries:
        options = ", ".join(f"{name}={value}" for name, value in timed.options.items())
        for problem in timed.problems:
            rate = step_rate(timed.agent, timed.options, problem) * timed.updates_per_step
            work = f"`{timed.agent}({options})`, {problem.name}"
            yield rate_row(work, rate, "`QLearning`", _q_learning_rate(problem), timed.target)


def _settled_rate(agent: str, options: Mapping[str, Any], problem: Problem) -> float:
    """One agent's, so that the first touch of a large array's memory is no part of a step."""
    env = problem.make()
    learner = getattr(rl_agents, agent)(env, seed=0, features=problem.features(env), **options)
    return 300_000 / best_seconds(lambda: learner.learn(300_000))


@cache
def _q_learning_rate(problem: Problem) -> float:
    return step_rate("QLearning", {}, problem)


def step_rate(agent: str, options: Mapping[str, Any], problem: Problem) -> float:
    """Steps per second from a new agent, over a run of about a twentieth of a second."""
    env = problem.make()
    if (features := problem.features(env)) is not None:
        options = {**options, "features": features}

    def seconds(n_steps: int, repeats: int) -> float:
        agents = [getattr(rl_agents, agent)(env, seed=0, **options) for _ in range(repeats + 1)]
        return best_seconds(lambda: agents.pop().learn(n_steps), repeats)

    n_steps = 100
    while seconds(n_steps, 1) < 0.01:
        n_steps *= 4
    return 4 * n_steps / seconds(4 * n_steps, 3)
