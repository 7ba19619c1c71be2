"""Times any agent on a problem, and weighs it, beside Q-learning."""

import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import gymnasium as gym

import rl_agents
import rl_envs
from benchmarks.timing import Row, per_second, with_peak

gym.register_envs(rl_envs)

_RUN_SECONDS = 0.04
_LONGEST_EPISODE = 2000


class Problem(NamedTuple):
    name: str
    make: Callable[[], Any]
    features: Callable[[Any], Any] = lambda env: None


def problem(name: str, env_id: str, **keywords: Any) -> Problem:
    """All its agents share one env."""
    limited = partial(gym.make, env_id, max_episode_steps=_LONGEST_EPISODE, **keywords)
    return Problem(name, cache(limited))


def standard_way(plain: Problem) -> Problem:
    return Problem(f"{plain.name}, wrapped", lambda: gym.Wrapper(plain.make()), plain.features)


def cliff_layout(size: int) -> list[str]:
    return ["." * size] * (size - 1) + ["S" + "C" * (size - 2) + "G"]


SMALL = problem("cliff", "BookCliffWalking-v0")
LARGE = problem("200 x 200 cliff", "BookCliffWalking-v0", layout=cliff_layout(200))


class Timed(NamedTuple):
    agent: str
    options: Mapping[str, Any] = {}
    target: float | None = 1 / 4

    def __str__(self) -> str:
        shown = (f"{name}={value!r:.30}" for name, value in self.options.items())
        return f"`{self.agent}({', '.join(shown)})`"

    def maker(self, on: Problem) -> Callable[[], Any]:
        env, options = on.make(), dict(self.options)
        if (features := on.features(env)) is not None:
            options["features"] = features
        return partial(getattr(rl_agents, self.agent), env, seed=0, **options)


class Cost(NamedTuple):
    rate: float  # steps per second
    peak: int  # bytes

    def __str__(self) -> str:
        return f"{per_second(self.rate)}, {self.peak / 1e6:.2f} MB"


def cost(timed: Timed, on: Problem) -> Cost:
    """Of a new agent, over a run of about `_RUN_SECONDS`."""
    make = timed.maker(on)

    def seconds(n_steps: int) -> float:
        agent, start = make(), time.process_time()
        agent.learn(n_steps)
        return time.process_time() - start

    n_steps = _LONGEST_EPISODE if make().learn(1).needs_episodes else 10
    while (taken := seconds(n_steps)) < _RUN_SECONDS / 8:
        n_steps *= 4
    n_steps *= max(1, round(_RUN_SECONDS / taken))
    rate = n_steps / min(seconds(n_steps), seconds(n_steps))
    _, peak = with_peak(lambda: make().learn(max(1, n_steps // 8)))
    return Cost(rate, peak)


@cache
def q_learning(on: Problem) -> Cost:
    return cost(Timed("QLearning"), on)


def cost_row(work: str, ours: Cost, other: str, theirs: Cost, target: float | None = None) -> Row:
    return Row(work, str(ours), f"{other}, {theirs}", ours.rate / theirs.rate, target)


def against_q_learning(timed: Timed, on: Problem) -> Row:
    work = f"{timed}, {on.name}"
    return cost_row(work, cost(timed, on), "`QLearning`", q_learning(on), timed.target)
