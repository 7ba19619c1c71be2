"""Planning against its boxes as they are usually written in Python, and against Q-learning."""

import heapq
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pettingzoo

import rl_envs
from benchmarks.rates import LARGE, SMALL, Problem, Timed, cliff_layout, cost
from benchmarks.stepping import move_rate
from benchmarks.timing import Row, best_seconds, rate_row
from rl_agents import (
    RTDP,
    AfterstatePlayer,
    DynaQ,
    MCTSPlayer,
    Option,
    PrioritizedSweeping,
    QPlanning,
)

gym.register_envs(rl_envs)

ALPHA, EPSILON, GAMMA, THETA = 0.1, 0.1, 0.95, 1e-10
N_UPDATES = 300_000


def rows() -> Iterator[Row]:
    yield from _against_plain_python()
    yield from _against_q_learning()
    yield from _players()


def _against_plain_python() -> Iterator[Row]:
    problems = {
        "maze": gym.make("DynaMaze-v0"),
        "100 x 100 cliff": gym.make("BookCliffWalking-v0", layout=cliff_layout(100)),
    }
    for cls, plain, n in ((DynaQ, plain_dyna, 50), (PrioritizedSweeping, plain_sweeping, 5)):
        for name, env in problems.items():
            theirs = _rate(partial(plain, env, n, N_UPDATES // n), 1)
            for model in ("last", "counts"):
                make = partial(cls, env, ALPHA, gamma=GAMMA, planning_steps=n, model=model)
                ours = _update_rate(make, N_UPDATES // n)
                work = f"`{cls.__name__}(model={model!r})`, updates, {name}"
                yield rate_row(work, ours, "NumPy loop", theirs, 100)


def _against_q_learning() -> Iterator[Row]:
    """An expected update reads every successor, and RTDP's does for every action, twice."""
    for problem in (SMALL, LARGE):
        env, theirs = problem.make(), _step_rate("QLearning", {}, problem)
        rates = {
            f"`QPlanning(order={order!r})`, updates": _update_rate(
                partial(QPlanning, env, order=order, planning_steps=100), 10_000
            )
            for order in ("random", "cycle", "trajectory")
        }
        rates["`RTDP`, updates"] = _update_rate(partial(RTDP, env), 1_000_000)
        # No simulation is long enough to reach a goal.
        rollouts, tree = (
            {"n_simulations": 25, "max_depth": 10},
            {"n_simulations": 100, "max_depth": 10},
        )
        rates["`Rollout`, simulated steps"] = 1000 * _step_rate("Rollout", rollouts, problem)
        rates["`MCTS`, simulated steps"] = 1000 * _step_rate("MCTS", tree, problem)
        rates["`HeuristicSearch(depth=3)`, decisions"] = _step_rate("HeuristicSearch", {}, problem)
        options = {"options": [*range(4), *(Option(action, 0.75) for action in range(4))]}
        rates["`OptionLearning`, 8 options, steps"] = _step_rate("OptionLearning", options, problem)
        for work, ours in rates.items():
            yield rate_row(f"{work}, {problem.name}", ours, "`QLearning`", theirs)


def _players() -> Iterator[Row]:
    game = pettingzoo.make("aec", "TicTacToe-v0")
    env_alone = move_rate(game)
    learning = _rate(lambda: AfterstatePlayer(game, seed=0).learn(50_000).num_timesteps)
    yield rate_row("`AfterstatePlayer`, moves in self-play", learning, "the env alone", env_alone)
    searching = _rate(lambda: 1000 * MCTSPlayer(game, seed=0).learn(200).num_timesteps)
    yield rate_row("`MCTSPlayer`, simulations", searching, "the env's moves", env_alone)


def _step_rate(agent: str, options: dict[str, Any], on: Problem) -> float:
    return cost(Timed(agent, options), on).rate


def _update_rate(make: Callable[..., Any], n_steps: int) -> float:
    agents = [make(seed=0) for _ in range(7)]
    return _rate(lambda: agents.pop().learn(n_steps).num_updates, 5)


def _rate(run: Callable[[], int], repeats: int = 2) -> float:
    return run() / best_seconds(run, repeats)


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
