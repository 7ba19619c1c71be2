"""Says what an agent has learned: exactly if the problem has a model, else by playing."""

import math
import warnings
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import Agent, evaluate_policy, policy_value, solve
from rl_book import problems
from rl_book.solving import figure

_N_EPISODES = 100
_MOST_STEPS = 2000


def judge(agent: Agent, env: gym.Env[Any, Any], seed: int | None) -> None:
    inner: Any = env.unwrapped
    if not hasattr(inner, "initial_state_distrib"):
        _by_steps(agent, env) if getattr(inner, "continuing", False) else _by_play(agent, env, seed)
    elif problems.has_one_action(env):
        _predictions(agent, inner)
    else:
        _exactly(agent, env)


def _exactly(agent: Agent, env: gym.Env[Any, Any]) -> None:
    inner: Any = env.unwrapped
    best = solve(env, gamma=agent.gamma).start_value
    assert best is not None
    starts = inner.initial_state_distrib > 0
    values = policy_value(env, agent, gamma=agent.gamma)
    value = float(values[starts] @ inner.initial_state_distrib[starts])
    is_aliased = problems.hides_states(env)
    optimal = "optimal if the state were seen" if is_aliased else "optimal"
    print(f"Greedy policy's exact value: {figure(value)} ({optimal}: {figure(best)})")
    if is_aliased:
        print("Some states look alike, so the best policy may be random, which no greedy one is.")
    elif value == -math.inf:
        print("It may never reach the goal. Try --decay, more steps or a smaller learning rate.")
    elif agent.gamma == 1 and _every_step_costs_one(inner):
        print(f"Path length: {figure(-value)} steps (optimal: {figure(-best)})")


def _predictions(agent: Any, env: Any) -> None:
    model = env.model
    errors = agent.q_values[model.observations, 0] - solve(env, gamma=agent.gamma).values
    error = np.sqrt(np.mean(errors[~model.terminal] ** 2))
    print(f"With one action there are only values to learn. Their RMS error: {error:.3g}")


def _by_play(agent: Agent, env: gym.Env[Any, Any], seed: int | None) -> None:
    with warnings.catch_warnings(record=True) as cut_off:
        warnings.simplefilter("always")
        mean, std = evaluate_policy(
            agent, env, _N_EPISODES, max_episode_steps=_MOST_STEPS, seed=seed
        )
    print(f"Greedy policy's return in {_N_EPISODES} episodes: {mean:.5g} +- {std:.3g}")
    for warning in cut_off:
        print(str(warning.message).partition(";")[0])


def _by_steps(agent: Agent, env: gym.Env[Any, Any]) -> None:
    observation, _ = env.reset()
    rewards, infos = [], []
    for _ in range(_MOST_STEPS):
        action, _ = agent.predict(observation, deterministic=True)
        observation, reward, _, _, info = env.step(action)
        rewards.append(float(reward))
        infos.append(info)
    print(f"Greedy policy's mean reward in {_MOST_STEPS:,} more steps: {np.mean(rewards):.3g}")
    if "is_optimal" in info:
        print(
            f"It chose an optimal action in {np.mean([i['is_optimal'] for i in infos]):.0%} of them"
        )


def _every_step_costs_one(env: Any) -> bool:
    model = getattr(env, "model", None)
    return model is not None and bool((abs(model.rewards[~model.terminal] + 1) < 1e-12).all())
