"""Each kind of feature, small and large, and the rules with tiles and with dense vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import rl_agents
from benchmarks.agents import LINEAR
from benchmarks.rates import (
    Problem,
    Timed,
    against_q_learning,
    cost_row,
    problem,
    q_learning,
    standard_way,
)
from benchmarks.timing import Row, best_seconds, rate_row

_CAR = problem("mountain car", "BookMountainCar-v0")
_WALK = problem("1000-state walk", "RandomWalk1000-v0")


def _with(kind: str, on: Problem = _CAR, **options: Any) -> Problem:
    def features(env: Any) -> Any:
        return getattr(rl_agents, kind)(env.observation_space, **options)

    shown = ", ".join(f"{name}={value}" for name, value in options.items())
    return Problem(f"{on.name}, `{kind}({shown})`", on.make, features)


_TILES, _COSINES = _with("TileCoding"), _with("Fourier", _WALK, order=19)
_KINDS = (  # the second of a pair has ten times the features
    *(_with("StateAggregation"), _with("StateAggregation", n_groups=32)),
    *(_with("Polynomial"), _with("Polynomial", order=12)),
    *(_with("Fourier", order=5), _with("Fourier", order=18)),
    *(_with("RadialBasis"), _with("RadialBasis", centres=25)),
    *(_with("CoarseCoding"), _with("TileCoding", n_tilings=80), _with("Identity", bias=True)),
    Problem("mountain car, a Python function", _CAR.make, lambda env: np.tanh),
    standard_way(_TILES),
)
_WITH_COSINES = (
    *map(Timed, ("TDC", "ResidualGradient", "TruncatedTDLambda")),
    *(Timed(name, target=None) for name in ("TrueOnlineTDLambda", "LSTD")),
)
# As many features are active in each pair, and the second has 100 times the weights.
_HASHED = _with("TileCoding", hash_size=4096), _with("TileCoding", hash_size=409_600)
_COARSE = _with("CoarseCoding", n_fields=10), _with("CoarseCoding", n_fields=136)
_SPARSE = (
    (Timed("QLearning"), _HASHED),
    (Timed("Sarsa"), _COARSE),
    (Timed("SarsaLambda"), _HASHED),
    (Timed("ActorCritic", {"trace_decay": 0.9}), _HASHED),
)


def rows() -> Iterator[Row]:
    for on in _KINDS:
        yield cost_row(f"`QLearning()`, {on.name}", q_learning(on), "8 tilings", q_learning(_TILES))
    yield from (against_q_learning(timed, _TILES) for timed in LINEAR)
    yield from (against_q_learning(timed, _COSINES) for timed in _WITH_COSINES)
    for timed, (few, many) in _SPARSE:
        ours, theirs = _settled_rate(timed, many), _settled_rate(timed, few)
        yield rate_row(f"{timed}, {many.name}", ours, "a hundredth of the weights", theirs, 0.8)


def _settled_rate(timed: Timed, on: Problem) -> float:
    """One agent's, so that the first touch of a large array's memory is no part of a step."""
    agent = timed.maker(on)()
    return 300_000 / best_seconds(lambda: agent.learn(300_000), 3)
