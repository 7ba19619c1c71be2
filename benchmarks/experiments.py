"""Whole studies against plain loops of the same experiments, and against their own best pace."""

import math
import time
from collections.abc import Iterator
from itertools import product
from typing import Any

import gymnasium as gym
import numpy as np

import rl_envs
from benchmarks.timing import Row, best_seconds, rate_row
from rl_agents import Bandit, QLearning, Sarsa, TDPrediction, TileCoding
from rl_agents.experiments import Info, Make, RmsError, Vary, run_study

gym.register_envs(rl_envs)

EPSILONS = [0, 0.01, 0.1]
N_STEPS, RATES = [2**k for k in range(10)], np.linspace(0.05, 1, 20)
CAR_RATES = [0.1 / 8, 0.2 / 8, 0.5 / 8]


def rows() -> Iterator[Row]:
    bandits = Make(Bandit, epsilon=Vary(EPSILONS))
    options = {"steps": 1000, "record": ["reward", Info("is_optimal")]}
    ours = runs_per_second("TenArmedBandit-v0", bandits, 2000, **options)
    plain = 30 / best_seconds(lambda: [plain_bandit(e, s) for e in EPSILONS for s in range(10)], 3)
    yield rate_row("Figure 2.2, runs", ours, "plain loop", plain, 100)

    walkers = Make(TDPrediction, n_steps=Vary(N_STEPS), learning_rate=Vary(RATES))
    options = {"episodes": 10, "average": True, "record": RmsError()}
    ours = runs_per_second("RandomWalk19-v0", walkers, 100, **options)
    # Every setting once, each on a seed of its own, since walks differ much in length.
    settings = list(enumerate(product(N_STEPS, RATES.tolist())))
    plain = len(settings) / best_seconds(lambda: [plain_walk(*each, s) for s, each in settings], 3)
    yield rate_row("Figure 7.2, runs", ours, "plain loop", plain, 100)

    tiles = TileCoding(gym.make("BookMountainCar-v0").observation_space)
    drivers = Make(Sarsa, learning_rate=Vary(CAR_RATES), epsilon=0, features=tiles)
    car = Make("BookMountainCar-v0", max_episode_steps=10_000)  # a rare run settles in the valley
    ours = runs_per_second(car, drivers, 100, episodes=500, record="length")
    plain = 3 / best_seconds(lambda: [plain_car(rate, 0) for rate in CAR_RATES], 1)
    yield Row("Figure 10.2, runs", f"{ours:.3g}/s", f"plain loop, {plain:.3g}/s", ours / plain, 100)

    for name, env, agent in (
        ("Cliff", "BookCliffWalking-v0", Make(QLearning, learning_rate=0.5)),
        ("Bandit", "TenArmedBandit-v0", Bandit),
    ):
        short = 1000 * runs_per_second(env, agent, 5000, steps=1000)
        long = 5e6 * runs_per_second(env, agent, 1, steps=5e6, at=range(5000, 5_000_001, 5000))
        yield rate_row(f"{name}, a study of 1000-step runs", short, "of one long run", long, 1 / 2)
    learn = 5e6 / best_seconds(lambda: Bandit("TenArmedBandit-v0", seed=0).learn(5e6))
    yield rate_row("Bandit, a study of one long run", long, "`learn`", learn)

    rules = Make(Vary([Sarsa, QLearning]), learning_rate=Vary([0.2, 0.5, 0.8]))
    one, two = (wall_seconds(rules, n_jobs) for n_jobs in (1, 2))
    yield Row(
        "Part of Figure 6.3, two workers", f"{two:.3g} s", f"one, {one:.3g} s", one / two, 1.7
    )


def runs_per_second(env: Any, agents: Any, seeds: int, **options: Any) -> float:
    def study() -> Any:
        return run_study(env, agents, seeds=seeds, n_jobs=1, progress_bar=False, **options)

    return len(study()) * seeds / best_seconds(study, 3)


def wall_seconds(agents: Any, n_jobs: int) -> float:
    """The best of three, so the workers have started."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        options = {"average": True, "n_jobs": n_jobs, "progress_bar": False}
        run_study("BookCliffWalking-v0", agents, seeds=10_000, episodes=100, **options)
        times.append(time.perf_counter() - start)
    return min(times)


# The plain loops are written as usual, with NumPy and the problem's rules in line.


def _greedy(values: Any, rng: np.random.Generator) -> int:
    return rng.choice(np.flatnonzero(values == values.max()))


def plain_bandit(epsilon: float, seed: int) -> Any:
    rng = np.random.default_rng(seed)
    arms, q, pulls, record = rng.normal(size=10), np.zeros(10), np.zeros(10), np.zeros((1000, 2))
    best = arms.argmax()
    for step in range(1000):
        action = rng.integers(10) if rng.random() < epsilon else _greedy(q, rng)
        reward = rng.normal(arms[action])
        pulls[action] += 1
        q[action] += (reward - q[action]) / pulls[action]
        record[step] = reward, action == best
    return record


def plain_walk(n: int, rate: float, seed: int) -> float:
    rng = np.random.default_rng(seed)
    values, truth, error = np.zeros(21), np.arange(-9, 10) / 10, 0.0
    for _ in range(10):
        states, rewards, end, t = [10], [0], math.inf, 0
        while t - n + 1 < end:
            if t < end:
                states.append(state := states[-1] + (1 if rng.integers(2) else -1))
                rewards.append((state == 20) - (state == 0))
                end = t + 1 if state in (0, 20) else end
            if (tau := t - n + 1) >= 0:
                target = sum(rewards[i] for i in range(tau + 1, min(tau + n, end) + 1))
                target += values[states[tau + n]] if tau + n < end else 0
                values[states[tau]] += rate * (target - values[states[tau]])
            t += 1
        error += np.sqrt(np.mean((values[1:20] - truth) ** 2)) / 10
    return error


def plain_car(rate: float, seed: int) -> list[int]:
    rng = np.random.default_rng(seed)
    weights, tilings, lengths = np.zeros((8 * 100, 3)), np.arange(8), []

    def tiles(position: float, velocity: float) -> Any:
        rows = ((position + 1.2) / 1.7 * 8 + tilings / 8).astype(int)
        columns = ((velocity + 0.07) / 0.14 * 8 + 3 * tilings % 8 / 8).astype(int)
        return tilings * 100 + rows * 10 + columns

    for _ in range(500):
        position, velocity, length = rng.uniform(-0.6, -0.4), 0.0, 0
        active = tiles(position, velocity)
        action = _greedy(weights[active].sum(axis=0), rng)
        while position < 0.5:
            velocity += 0.001 * (action - 1) - 0.0025 * math.cos(3 * position)
            velocity = min(max(velocity, -0.07), 0.07)
            position = min(max(position + velocity, -1.2), 0.5)
            velocity = 0.0 if position == -1.2 else velocity
            following = tiles(position, velocity)
            q = weights[following].sum(axis=0)
            next_action = _greedy(q, rng)
            target = -1 + (q[next_action] if position < 0.5 else 0)
            weights[active, action] += rate * (target - weights[active, action].sum())
            active, action, length = following, next_action, length + 1
        lengths.append(length)
    return lengths
