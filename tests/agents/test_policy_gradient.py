import math

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script
from gymnasium.spaces import Box, Discrete

from rl_agents import (
    ActorCritic,
    AllActionsGradient,
    DivergenceError,
    Episode,
    GradientBandit,
    Identity,
    QLearning,
    Reinforce,
    SampleAverage,
    policy_average_reward,
    policy_value,
    solve,
    solve_average_reward,
)

TWO = Discrete(2)
# 0 -> 1 -> end by the actions 0 and 1, for rewards of 1 and 4.
WALK = Episode([0, 1, 2], [0, 1], [1, 4])


def two_actions():
    return Script(action_space=TWO)


def test_reinforce_by_hand():
    agent = Reinforce(two_actions(), 0.1, gamma=0.5).learn_from(WALK)
    # G_0 = 3. G_1 = 4, and counts gamma times.
    np.testing.assert_allclose(agent.weights, [[0.15, -0.15], [-0.1, 0.1], [0, 0]])


def test_reinforce_takes_each_gradient_at_the_latest_weights():
    agent = Reinforce(two_actions(), 0.1, gamma=1).learn_from(Episode([0, 0, 2], [0, 0], [0, 5]))
    second = 0.5 * (1 - 1 / (1 + math.exp(-0.5)))
    np.testing.assert_allclose(agent.weights[0], [0.25 + second, -0.25 - second])


def test_reinforce_with_a_baseline_by_hand():
    options = {"gamma": 0.5, "baseline": True, "value_rate": 0.25, "initial_values": 2}
    agent = Reinforce(two_actions(), 0.1, **options).learn_from(WALK)
    np.testing.assert_allclose(agent.weights, [[0.05, -0.05], [-0.05, 0.05], [0, 0]])
    assert agent.state_values([0, 1]).tolist() == [2.25, 2.5]


def test_one_step_actor_critic_by_hand():
    agent = ActorCritic(two_actions(), 0.1, value_rate=0.25, gamma=0.5, initial_values=[1, 2, 9])
    agent.learn_from(WALK)  # the errors are 1 and 2
    np.testing.assert_allclose(agent.weights, [[0.05, -0.05], [-0.05, 0.05], [0, 0]])
    assert agent.value_weights.tolist() == [1.25, 2.5, 9]


def test_actor_critic_bootstraps_through_a_truncation_and_forgets_its_traces():
    agent = ActorCritic(two_actions(), value_rate=1, gamma=0.9, trace_decay=1, initial_values=10)
    agent.learn_from([Episode([0, 2], [0], [-1], False), Episode([1, 2], [0], [-1])])
    assert agent.value_weights.tolist() == [8, -1, 10]
    np.testing.assert_allclose(agent.weights[:, 0], [-0.01, -0.055, 0])


def test_actor_critic_with_traces_by_hand():
    options = {"value_rate": 0.25, "trace_decay": 0.8, "value_trace_decay": 0.4, "gamma": 0.5}
    agent = ActorCritic(two_actions(), 0.1, **options).learn_from(WALK)  # the errors are 1 and 4
    np.testing.assert_allclose(agent.weights[:, 0], [0.05 + 0.4 * 0.4 * 0.5, -0.1, 0])
    np.testing.assert_allclose(agent.value_weights, [0.25 + 0.2, 1, 0])


def test_continuing_actor_critic_by_hand():
    options = {"value_rate": 0.25, "trace_decay": 0.5, "average_reward_rate": 0.5}
    agent = ActorCritic(two_actions(), 0.1, **options)
    agent.learn_from(Episode([0, 1, 0], [0, 1], [1, 4], False))  # the errors are 1 and 3.75
    assert agent.average_reward == 0.5 + 1.875
    np.testing.assert_allclose(agent.weights[:, 0], [0.05 + 0.375 * 0.25, -0.1875, 0])
    np.testing.assert_allclose(agent.value_weights, [0.25 + 0.9375 / 2, 0.9375, 0])


def test_all_actions_by_hand():
    q = [[1, 3], [8, 0], [0, 0]]
    agent = AllActionsGradient(two_actions(), 0.1, value_rate=0.5, gamma=0.5, initial_values=q)
    agent.learn_from(WALK)
    np.testing.assert_allclose(agent.weights, [[-0.05, 0.05], [0.1, -0.1], [0, 0]])
    assert agent.action_values([0, 1]).tolist() == [[2, 3], [8, 2]]


def test_bernoulli_unit_by_hand():
    agent = Reinforce(two_actions(), 0.1, gamma=1, policy="bernoulli", initial_preferences=1)
    chance = 1 / (1 + math.exp(-1))
    np.testing.assert_allclose(agent.policy_probabilities(0), [1 - chance, chance])
    agent.learn_from(WALK)
    np.testing.assert_allclose(agent.weights[:, 0], [1 - 0.5 * chance, 1 + 0.4 * (1 - chance), 1])


@pytest.mark.parametrize("kind", [Reinforce, ActorCritic])
def test_gamma_to_the_t_is_left_out_on_a_continuing_task(kind, tmp_path):
    env = two_actions()
    env.continuing = True
    kind(env, 0.1, gamma=0.5).save(tmp_path / "agent.npz")
    asked = kind(two_actions(), 0.1, gamma=0.5, discount_updates=False)
    for agent in (kind.load(tmp_path / "agent.npz"), asked):
        np.testing.assert_allclose(agent.learn_from(WALK).weights[1], [-0.2, 0.2])


@pytest.mark.parametrize("kind", [Reinforce, ActorCritic])
def test_masks_bind_the_gradient_with_features(kind):
    line = Box(0, 1, (1,))
    agent = kind(Script(observation_space=line), 0.1, gamma=0, features=Identity(line))
    masks = [[1, 0, 1], [1, 1, 1], [1, 1, 1]]
    agent.learn_from(Episode([[1.0], [0.0], [0.0]], [0, 1], [1, 0], action_masks=masks))
    np.testing.assert_allclose(agent.weights, [[0.05, 0, -0.05]])
    assert agent.policy_probabilities([0.0], [0, 1, 1]).tolist() == [0, 0.5, 0.5]


def test_traces_that_vanish_give_the_one_step_method():
    one_step, traced = (
        ActorCritic("WindyGrid-v0", gamma=0.99, trace_decay=decay, seed=0).learn(3000)
        for decay in (0, 1e-300)
    )
    np.testing.assert_allclose(traced.weights, one_step.weights, atol=1e-12)
    np.testing.assert_allclose(traced.value_weights, one_step.value_weights, atol=1e-12)


def test_at_gamma_0_reinforce_is_the_gradient_bandit():
    env = gym.make("TenArmedBandit-v0", max_episode_steps=1)
    bandit = GradientBandit(env, 0.1, baseline=False, seed=0).learn(500)
    env = gym.make("TenArmedBandit-v0", max_episode_steps=1)
    np.testing.assert_allclose(Reinforce(env, 0.1, seed=0).learn(500).weights, bandit.weights)


def test_actions_are_drawn_by_the_probabilities():
    agent = Reinforce(Script(), initial_preferences=np.log([1, 2, 7]) + 1000, seed=0)
    np.testing.assert_allclose(agent.policy_probabilities(0), [0.1, 0.2, 0.7])
    shares = np.bincount(agent.predict(np.zeros(20_000, int))[0]) / 20_000
    np.testing.assert_allclose(shares, [0.1, 0.2, 0.7], atol=0.015)
    assert agent.predict(0, deterministic=True)[0] == 2


@pytest.mark.parametrize("options", [{}, {"baseline": True}, {"policy": "bernoulli"}], ids=str)
@pytest.mark.slow
def test_reinforce_nears_the_best_chance_of_right_on_the_short_corridor(options):
    start = [-2.94] if "policy" in options else [1.47, -1.47]
    agent = Reinforce("ShortCorridor-v0", initial_preferences=start, **options)
    assert policy_value(agent.env, agent)[0] == pytest.approx(-82, abs=0.5)
    weights = agent.learn_seeds(range(20), total_episodes=10_000).weights[:, 0]
    lead = weights[:, 0] if "policy" in options else weights[:, 1] - weights[:, 0]
    chances = 1 / (1 + np.exp(-lead))
    assert chances.mean() == pytest.approx(2 - math.sqrt(2), abs=0.025)
    assert chances.std() < 0.05


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kind", "options"),
    [(ActorCritic, {}), (ActorCritic, {"trace_decay": 0.8}), (AllActionsGradient, {})],
)
@pytest.mark.slow
def test_the_critics_near_the_optimum_by_default(kind, options, seed):
    env = gym.make("SmallGrid-v0")
    agent = kind(env, seed=seed, **options).learn(3_000_000)
    np.testing.assert_allclose(policy_value(env, agent), solve(env).values, atol=0.05)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [ActorCritic, AllActionsGradient])
@pytest.mark.slow
def test_the_continuing_forms_near_the_best_average_reward(kind, seed):
    env = gym.make("AccessControl-v0")
    options = {"trace_decay": 0.5} if kind is ActorCritic else {}
    agent = kind(env, average_reward_rate=1e-4, seed=seed, **options).learn(2_000_000)
    gain = policy_average_reward(env, agent).gain
    assert gain == pytest.approx(solve_average_reward(env).gain, rel=0.03)
    assert agent.average_reward == pytest.approx(gain, rel=0.05)


@pytest.mark.parametrize("baseline", [False, True])
@pytest.mark.slow
def test_a_long_first_episode_does_not_trap_reinforce_by_default(baseline):
    runs = Reinforce("BookCliffWalking-v0", baseline=baseline).learn_seeds(range(5), 1_000_000)
    assert runs.num_episodes.min() > 50


def test_divergence_is_reported():
    with pytest.raises(DivergenceError):
        ActorCritic("RandomWalk5-v0", features=np.full((7, 1), 9.0), value_rate=1).learn(10_000)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Reinforce(Script(), value_rate=0.1), "baseline=True"),
        (lambda: Reinforce(Script(), policy="bernoulli"), "2 actions"),
        (lambda: Reinforce(Script(), policy="gaussian"), "does not fit"),
        (lambda: Reinforce(Script(), policy="greedy"), "one of"),
        (lambda: Reinforce(Script(), initial_std=1), "initial_std"),
        (lambda: Reinforce(Script(), initial_preferences=[1, 2]), "initial_preferences"),
        (lambda: Reinforce(Script(), SampleAverage()), "learning_rate"),
        (lambda: Reinforce(Script()).mean_and_std(0), "Gaussian"),
        (lambda: Reinforce("AccessControl-v0", gamma=0.9).learn(10), "continuing"),
        (lambda: ActorCritic("AccessControl-v0"), "average-reward"),
        (lambda: ActorCritic(Script(), trace_decay=2), "trace_decay"),
        (lambda: ActorCritic(Script(), trace_decay=1, value_rate=SampleAverage()), "no trace"),
        (lambda: ActorCritic(Script(), epsilon=0.1), "epsilon"),
        (lambda: AllActionsGradient("Pendulum-v1"), "Discrete actions"),
        (lambda: QLearning("Pendulum-v1"), "ActorCritic take a Box"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()
