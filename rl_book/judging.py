"""Says what an agent has learned: exactly if the problem has a model, else by playing."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import (
    ActionValueAgent,
    Agent,
    StateValueAgent,
    evaluate_policy,
    policy_average_reward,
    policy_value,
    solve,
    solve_average_reward,
)
from rl_book import problems
from rl_book.wording import rounded

_N_EPISODES = 100
_MOST_STEPS = 2000


def judge(agent: Agent, env: gym.Env[Any, Any], seed: int | None) -> None:
    inner: Any = env.unwrapped
    if not problems.has_model(env):
        _by_steps(agent, env) if getattr(inner, "continuing", False) else _by_play(agent, env, seed)
    elif seeks_gain(agent, env):
        _gain(agent, env)
    elif only_predicts(agent, env):
        print(f"There are only values to learn. Their RMS error: {error_gauge(agent, env)():.3g}")
    else:
        _exactly(agent, env)


def seeks_gain(agent: Agent, env: gym.Env[Any, Any]) -> bool:
    return problems.is_average_reward(env) and agent.gamma == 1


def only_predicts(agent: Agent, env: gym.Env[Any, Any]) -> bool:
    has_no_choice = problems.has_one_action(env) and isinstance(agent, ActionValueAgent)
    return has_no_choice or isinstance(agent, StateValueAgent)


def error_gauge(agent: Any, env: gym.Env[Any, Any]) -> Callable[[], float]:
    """A function that gives the RMS error of a predicting agent's values, as they then stand."""
    model = getattr(env.unwrapped, "model", None)
    truth = policy_value(env.unwrapped, agent, gamma=agent.gamma)
    seen = np.arange(len(truth))
    if model is not None:
        seen, truth = model.observations[~model.terminal], truth[~model.terminal]

    def error() -> float:
        if isinstance(agent, StateValueAgent):
            learned = agent.state_values(seen)
        else:
            learned = agent.action_values(seen)[:, 0]
        return float(np.sqrt(np.mean((learned - truth) ** 2)))

    return error


def _exactly(agent: Agent, env: gym.Env[Any, Any]) -> None:
    inner: Any = env.unwrapped
    best = solve(env, gamma=agent.gamma).start_value
    assert best is not None
    starts = inner.initial_state_distrib > 0
    values = policy_value(env, agent, gamma=agent.gamma)
    value = float(values[starts] @ inner.initial_state_distrib[starts])
    is_aliased = problems.hides_states(env)
    optimal = "optimal if the state were seen" if is_aliased else "optimal"
    print(f"{_policy(agent)} exact value: {rounded(value)} ({optimal}: {rounded(best)})")
    if is_aliased and not hasattr(agent, "policy_probabilities"):
        print("Some states look alike, so the best policy may be random, which no greedy one is.")
    elif value == -math.inf:
        print("It may never reach the goal. Try --decay, more steps or a smaller learning rate.")
    elif agent.gamma == 1 and _every_step_costs_one(inner):
        print(f"Path length: {rounded(-value)} steps (optimal: {rounded(-best)})")


def _gain(agent: Agent, env: gym.Env[Any, Any]) -> None:
    gain, best = policy_average_reward(env, agent).gain, solve_average_reward(env).gain
    print(f"{_policy(agent)} exact reward per step: {rounded(gain)} (optimal: {rounded(best)})")


def _policy(agent: Agent) -> str:
    return "The policy's" if hasattr(agent, "policy_probabilities") else "Greedy policy's"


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
