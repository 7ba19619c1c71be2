"""The TD rules in the average-reward setting."""

import gymnasium as gym
import pytest
from agents.cases import Script
from gymnasium.spaces import Discrete
from numpy.testing import assert_allclose

from rl_agents import (
    Exponential,
    QLearning,
    Sarsa,
    TDPrediction,
    Unbiased,
    solve_average_reward,
)

VALUES = [[2.0, 0, 0], [10, 4, 1], [3, 5, 7]]


@pytest.mark.parametrize(("agent", "next_value"), [(Sarsa, 4), (QLearning, 10)])
@pytest.mark.usefixtures("in_python")
def test_differential_updates_by_hand(agent, next_value):
    agent = agent(Script(), 0.5, average_reward_rate=0.1, initial_values=VALUES)
    agent.update(0, 0, 3, 1, False, next_action=1)
    first = 3 + next_value - 2
    assert (agent.average_reward, agent.q_values[0, 0]) == pytest.approx(
        (first / 10, 2 + first / 2)
    )
    agent.update(2, 0, 1, 1, False, next_action=1)
    second = 1 - first / 10 + next_value - 3
    assert agent.average_reward == pytest.approx((first + second) / 10)
    assert agent.q_values[2, 0] == pytest.approx(3 + second / 2)


@pytest.mark.usefixtures("in_python")
def test_a_differential_two_step_update_by_hand_with_the_unbiased_beta():
    agent = Sarsa(Script(), 0.5, n_steps=2, average_reward_rate=Unbiased(0.1))
    agent.update(0, 0, 1, 1, False, next_action=0)
    agent.update(1, 0, 2, 2, False, next_action=0)
    assert (agent.average_reward, agent.q_values[0, 0]) == (3, 1.5)
    agent.update(2, 0, 7, 0, False, next_action=0)
    error = (2 - 3) + (7 - 3) + 1.5
    assert agent.average_reward == pytest.approx(3 + error / 1.9)
    assert agent.q_values[1, 0] == error / 2


@pytest.mark.parametrize("n", [1, 2])
def test_differential_td_finds_the_values_of_the_ring(n):
    agent = TDPrediction("ThreeStateRing-v0", n_steps=n, average_reward_rate=0.1).learn(5000)
    assert agent.average_reward == pytest.approx(1 / 3)
    assert_allclose(agent.values - agent.values.mean(), [-1 / 3, 0, 1 / 3], atol=1e-9)


@pytest.mark.usefixtures("in_python")
def test_differential_td_finds_the_target_policys_rate_off_policy():
    env = Script(observation_space=Discrete(1), action_space=Discrete(2))
    policies = {"target_policy": [[0.1, 0.9]], "behaviour_policy": [[0.5, 0.5]]}
    agent = TDPrediction(env, average_reward_rate=0.002, **policies)
    for action in [0, 1] * 3000:
        agent.update(0, action, action, 0, False)
    assert agent.average_reward == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_differential_control_nears_the_best_rate_of_access_control(seed):
    env, steps = gym.make("AccessControl-v0"), 3_000_000
    rates = {"learning_rate": Exponential(0.05, 0.001, steps), "seed": seed}
    rates["average_reward_rate"] = Exponential(0.01, 0.00001, steps)
    best = solve_average_reward(env).gain
    assert QLearning(env, **rates).learn(steps).average_reward == pytest.approx(best, abs=0.04)
    # Sarsa's estimate is of the policy that explores, of which the best earns 2.647.
    assert Sarsa(env, **rates).learn(steps).average_reward == pytest.approx(2.647, abs=0.04)


@pytest.mark.usefixtures("in_python")
def test_a_differential_rule_warns_if_someone_elses_env_terminates():
    with pytest.warns(UserWarning, match="continuing"):
        QLearning(Script((1, 0, True, False)), average_reward_rate=0.1).learn(2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Sarsa("AccessControl-v0", n_steps=2), "average-reward task"),
        (lambda: TDPrediction("ThreeStateRing-v0"), "average-reward task"),
        (lambda: Sarsa(Script(), average_reward_rate=0), "average_reward_rate"),
        (lambda: Sarsa(Script(), average_reward_rate=0.1, gamma=0.9), "gamma cannot be 0.9"),
        (lambda: Sarsa("WindyGrid-v0", average_reward_rate=0.1).learn(1), "continuing"),
        (lambda: TDPrediction(Script(), interest=1, average_reward_rate=0.1), "interest"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(make, message):
    with pytest.raises(ValueError, match=message):
        make()
