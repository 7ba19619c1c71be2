"""Learning steps per second, through each interface, against C and against a plain loop."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

import rl_envs
from benchmarks.limit import limits
from benchmarks.rates import cliff_layout
from benchmarks.stepping import step_rate
from benchmarks.timing import Row, best_seconds, rate_row
from rl_agents import Agent, QLearning, Sarsa, SarsaLambda, TileCoding

gym.register_envs(rl_envs)


def rows() -> Iterator[Row]:
    cliff, car = gym.make("BookCliffWalking-v0"), gym.make("BookMountainCar-v0")
    foreign = gym.make("CliffWalking-v1")
    tiles = TileCoding(car.observation_space)
    c_cliff, c_car = limits()["cliff_q_learning"], limits()["car_sarsa"]
    loop = 30_000 / best_seconds(lambda: numpy_loop(foreign, 30_000))
    tuned = 30_000 / best_seconds(lambda: numpy_loop(foreign, 30_000, tuned=True))

    def q_learning(env: Any = cliff) -> QLearning:
        return QLearning(env, learning_rate=0.5, epsilon=0.1, seed=0)

    def sarsa() -> Sarsa:
        return Sarsa(car, features=tiles, learning_rate=0.5 / 8, epsilon=0.0, seed=0)

    long_run = rate(lambda: q_learning().learn(5_000_000))
    yield rate_row("Cliff, Q-learning, one long run", long_run, "C", c_cliff, 1 / 3)
    yield rate_row("The same", long_run, "NumPy loop", loop, 500)
    many = seeds_rate(q_learning(), 1000, total_episodes=500)
    yield rate_row("Cliff, 1000 seeds of 500 episodes, as in C", many, "C", c_cliff, 1 / 3)
    short = seeds_rate(q_learning(), 3000, total_timesteps=1000)
    yield rate_row("Cliff, 3000 seeds of 1000 steps", short, "one long run", long_run)
    many = seeds_rate(sarsa(), 40, total_episodes=500)
    yield rate_row("Mountain car, Sarsa, 40 seeds of 500 episodes", many, "C", c_car, 1 / 2)
    yield from trace_rows(car)

    theirs = rate(lambda: q_learning(foreign).learn(60_000))
    yield rate_row("Q-learning on Gymnasium's CliffWalking-v1", theirs, "NumPy loop", loop, 2)
    yield rate_row("The same", theirs, "tuned NumPy loop", tuned)
    yield rate_row("The same", theirs, "that env alone", step_rate("CliffWalking-v1"))
    wrapped = rate(lambda: q_learning(gym.Wrapper(cliff)).learn(200_000))
    yield rate_row("Cliff behind a wrapper", wrapped, "NumPy loop", loop)
    watched = rate(lambda: q_learning().learn(30_000, callback=lambda agent: None))
    yield rate_row("Cliff, a callback at every step", watched, "NumPy loop", loop)
    by_hand = rate(lambda: own_loop(q_learning(), 50_000))
    yield rate_row("Cliff, your own loop of `act` and `update`", by_hand, "NumPy loop", loop)
    by_hand = rate(lambda: own_loop(q_learning(), 30_000, predicts=True))
    yield rate_row("The same with `predict` for `act`", by_hand, "NumPy loop", loop)

    large = gym.make("BookCliffWalking-v0", layout=cliff_layout(300))
    yield rate_row(
        "A 300 x 300 cliff", rate(lambda: q_learning(large).learn(5_000_000)), "4 x 12", long_run
    )


def trace_rows(car: Any) -> Iterator[Row]:
    def sarsa(tiles: TileCoding) -> SarsaLambda:
        options = {"trace_decay": 0.9, "trace": "replacing", "seed": 0}
        return SarsaLambda(car, learning_rate=0.5 / 8, epsilon=0.0, features=tiles, **options)

    space = car.observation_space
    usual = seeds_rate(sarsa(TileCoding(space)), 10, total_episodes=500)
    c_traces = limits()["car_sarsa_lambda"]
    yield rate_row(
        "Mountain car, Sarsa(0.9), 10 seeds of 500 episodes", usual, "C", c_traces, 2 / 3
    )
    # Tiles of the same width over a wider box leave as many traces alive.
    wide = gym.spaces.Box(space.low, space.low + (space.high - space.low) * 89 / 8, dtype=float)
    large = seeds_rate(sarsa(TileCoding(wide, n_tiles=89)), 10, total_episodes=500)
    yield rate_row("The same with 100 times the weights", large, "the usual number", usual, 1 / 2)


def rate(train: Callable[[], Agent]) -> float:
    return train().num_timesteps / best_seconds(train)


def seeds_rate(agent: Agent, n_seeds: int, **length: Any) -> float:
    def train() -> int:
        return agent.learn_seeds(range(n_seeds), log_episodes=False, **length).num_timesteps.sum()

    return train() / best_seconds(train)


def own_loop(agent: Agent, n_steps: int, predicts: bool = False) -> Agent:
    env = agent.env
    state, _ = env.reset(seed=0)
    for _ in range(n_steps):
        action = agent.predict(state)[0] if predicts else agent.act(state)
        next_state, reward, terminated, truncated, _ = env.step(action)
        agent.update(state, action, reward, next_state, terminated, truncated)
        state = env.reset()[0] if terminated or truncated else next_state
    return agent


def numpy_loop(env: Any, n_steps: int, tuned: bool = False) -> None:
    """Q-learning as it is usually written, with random ties. `tuned` draws only if there is one."""
    rng = np.random.default_rng(0)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=0)
    for _ in range(n_steps):
        if rng.random() < 0.1:
            action = rng.integers(q.shape[1])
        else:
            best = np.flatnonzero(q[state] == q[state].max())
            action = best[0] if tuned and len(best) == 1 else rng.choice(best)
        next_state, reward, terminated, truncated, _ = env.step(action)
        target = reward + (0 if terminated else q[next_state].max())
        q[state, action] += 0.5 * (target - q[state, action])
        state = env.reset()[0] if terminated or truncated else next_state
