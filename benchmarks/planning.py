"""Planning against the same boxes as they are usually written, in Python with NumPy."""

import heapq
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

import rl_envs
from benchmarks.timing import Row, best_seconds, rate_row
from rl_agents import DynaQ, PrioritizedSweeping

gym.register_envs(rl_envs)

ALPHA, EPSILON, GAMMA, THETA = 0.1, 0.1, 0.95, 1e-10


def rows() -> Iterator[Row]:
    cliff = ["." * 100] * 99 + ["S" + "C" * 98 + "G"]
    problems = {
        "maze": gym.make("DynaMaze-v0"),
        "100 x 100 cliff": gym.make("BookCliffWalking-v0", layout=cliff),
    }
    for cls, plain, n in ((DynaQ, plain_dyna, 50), (PrioritizedSweeping, plain_sweeping, 5)):
        for name, env in problems.items():
            theirs = update_rate(partial(plain, env, n, 100_000 // n))
            for model in ("last", "counts"):
                make = partial(cls, env, ALPHA, gamma=GAMMA, planning_steps=n, model=model)
                ours = update_rate(partial(_updates, make, 100_000 // n))
                work = f"`{cls.__name__}(model={model!r})`, updates, {name}"
                yield rate_row(work, ours, "NumPy loop", theirs, 100)


def _updates(make: Callable[..., Any], n_steps: int) -> int:
    return make(seed=0).learn(n_steps).num_updates


def update_rate(run: Callable[[], int]) -> float:
    return run() / best_seconds(run, 2)


def real_steps(env: Any, q: Any, n_steps: int) -> Iterator[tuple[int, int, Any]]:
    """Epsilon-greedy steps, as (state, action, (reward, next state, terminated))."""
    random.seed(0)
    state, _ = env.reset(seed=0)
    for _ in range(n_steps):
        best = np.flatnonzero(q[state] == q[state].max())
        action = random.randrange(q.shape[1]) if random.random() < EPSILON else random.choice(best)
        next_state, reward, terminated, _, _ = env.step(action)
        yield state, action, (reward, next_state, terminated)
        state = env.reset()[0] if terminated else next_state


def error(q: Any, state: int, action: int, outcome: Any) -> float:
    reward, next_state, terminated = outcome
    return reward + (0 if terminated else GAMMA * q[next_state].max()) - q[state, action]


def plain_dyna(env: Any, n: int, n_steps: int) -> int:
    q = np.zeros((env.observation_space.n, env.action_space.n))
    model, seen = defaultdict(dict), []
    for state, action, outcome in real_steps(env, q, n_steps):
        q[state, action] += ALPHA * error(q, state, action, outcome)
        if state not in model:
            seen.append(state)
        model[state][action] = outcome
        for _ in range(n):
            s = random.choice(seen)
            a = random.choice(list(model[s]))
            q[s, a] += ALPHA * error(q, s, a, model[s][a])
    return n_steps * (1 + n)


def plain_sweeping(env: Any, n: int, n_steps: int) -> int:
    q = np.zeros((env.observation_space.n, env.action_space.n))
    model, predecessors, heap, queued, n_updates = {}, defaultdict(set), [], {}, 0

    def consider(pair: tuple[int, int]) -> None:
        priority = abs(error(q, *pair, model[pair]))
        if priority > queued.get(pair, THETA):
            queued[pair] = priority
            heapq.heappush(heap, (-priority, pair))

    for state, action, outcome in real_steps(env, q, n_steps):
        model[state, action] = outcome
        predecessors[outcome[1]].add((state, action))
        consider((state, action))
        last = n_updates + n
        while heap and n_updates < last:
            priority, pair = heapq.heappop(heap)
            if queued.get(pair) == -priority:
                del queued[pair]
                q[pair] += ALPHA * error(q, *pair, model[pair])
                n_updates += 1
                for predecessor in predecessors[pair[0]]:
                    consider(predecessor)
    return n_updates
