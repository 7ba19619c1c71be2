"""TD prediction, its batch form and its divergence; double learning; afterstates."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles
from numpy.testing import assert_allclose

from rl_agents import (
    LSTD,
    BatchTD,
    DivergenceError,
    DoubleExpectedSarsa,
    DoubleQLearning,
    DoubleSarsa,
    Episode,
    EpsilonGreedy,
    Every,
    Exponential,
    FeatureMatrix,
    QLearning,
    SampleAverage,
    Sarsa,
    TDPrediction,
    Uniform,
    policy_value,
    solve,
)


def test_td_0_by_hand_on_the_drive_home():
    agent = TDPrediction("DrivingHome-v0", 1.0, initial_values=[30, 35, 15, 10, 3, 0])
    assert agent.learn(total_episodes=1).values.tolist() == [40, 30, 20, 13, 3, 0]


def walk_error(values):
    return np.sqrt(np.square(values[:, 1:-1] - np.arange(1, 6) / 6).mean(axis=1)).mean()


def test_td_0_matches_example_6_2():
    agent = TDPrediction("RandomWalk5-v0", 0.05, initial_values=0.5)
    error = walk_error(agent.learn_seeds(range(300), total_episodes=100).weights)
    assert error == pytest.approx(0.035, abs=0.005)


@pytest.mark.slow
def test_semi_gradient_td_reaches_its_fixed_point_on_the_long_walk():
    groups = FeatureMatrix(np.eye(10)[np.clip((np.arange(1002) - 1) // 100, 0, 9)])
    agent = TDPrediction("RandomWalk1000-v0", Exponential(0.01, 2e-5, 10**7), features=groups)
    fixed_point = [-0.693, -0.481, -0.303, -0.146, -0.001, 0.122, 0.25, 0.388, 0.544, 0.731]
    for weights in agent.learn_seeds(range(2), 10**7).weights:
        assert_allclose(weights, fixed_point, atol=0.02)


def counterexample(env_id, rate):
    env = gym.make(env_id)
    features, weights = FeatureMatrix(env.unwrapped.features), env.unwrapped.initial_weights
    return TDPrediction(env, rate, features=features, initial_values=weights, seed=0)


def test_w_to_2w_can_be_recorded_for_long_and_stops_before_overflow():
    agent, record = counterexample("WTo2W-v0", 0.1), []
    with pytest.raises(DivergenceError, match=r"Section 11\.3"):
        agent.learn(10**6, lambda agent: record.append(agent.weights[0]))
    assert len(record) > 2000
    assert_allclose(record, 10 * 1.098 ** np.arange(1, len(record) + 1))
    assert np.isfinite(np.square(agent.weights)).all()


@pytest.mark.slow
def test_bairds_weights_grow_as_in_figure_11_2_and_far_beyond():
    agent, record = counterexample("Baird-v0", 0.01), []
    assert 250 < np.median(agent.learn_seeds(range(50), 1000).weights[:, -1]) < 420
    with pytest.raises(DivergenceError):
        agent.learn(10**6, Every(lambda agent: record.append(agent.values.max()), steps=1000))
    assert len(record) > 50
    assert (np.diff(record) > 0).all()


def test_q_learning_diverges_on_bairds_example():
    baird = gym.make("Baird-v0").unwrapped
    weights = np.column_stack([np.ones(8), baird.initial_weights])
    options = {"features": FeatureMatrix(baird.features), "initial_values": weights}
    agent = QLearning(baird, 0.01, behaviour_policy=baird.behaviour_policy, **options)
    norms = np.linalg.norm(agent.learn_seeds(range(5), 5000).weights, axis=(1, 2))
    assert (norms > 10 * np.linalg.norm(weights)).all()


@pytest.mark.usefixtures("in_python")
def test_batch_td_predicts_as_in_example_6_4():
    agent = BatchTD(Script(), gamma=1, initial_values=0.5)
    agent.update(0, 0, 0, 1, False)
    for reward in [0, 1, 1, 1, 1, 1, 1, 0]:
        agent.update(1, 0, reward, 2, True)
    assert_allclose([agent.state_values(0), *agent.values], [0.75, 0.75, 0.75, 0.5])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usefixtures("in_python")
def test_batch_td_is_where_the_summed_updates_settle(seed):
    rng, size = np.random.default_rng(seed), 30
    steps = rng.integers(2, size=size), rng.integers(3, size=size), rng.normal(size=size)
    states, actions, rewards = steps
    following, ends = rng.integers(3, size=size), rng.random(size) < 0.2
    target = np.array([0.6, 0.4, 0])
    policies = {"target_policy": [target] * 3, "behaviour_policy": [[1 / 3] * 3] * 3}
    agent, values = BatchTD(Script(), gamma=0.9, initial_values=2, **policies), np.full(3, 2.0)
    for step in zip(*steps, following, ends, strict=True):
        agent.update(*step)
    for _ in range(3000):
        errors = rewards + 0.9 * values[following] * ~ends - values[states]
        values += 0.02 * np.bincount(states, 3 * target[actions] * errors, 3)
    assert_allclose(agent.values, values)


@pytest.mark.usefixtures("in_python")
def test_batch_td_leaves_a_loop_with_no_way_out_alone_until_it_finds_one():
    agent = BatchTD(Script(), gamma=1, initial_values=7)
    agent.learn_from(Episode([0, 1, 0], [0, 0], [-1, -1], terminated=False))
    assert agent.values.tolist() == [7, 7, 7]
    agent.update(0, 0, -1, 2, True)
    assert_allclose(agent.values, [-3, -4, 7])


def test_batch_td_equals_lstd_on_a_table():
    batch = BatchTD("RandomWalk19-v0", seed=0).learn(total_episodes=30)
    lstd = LSTD("RandomWalk19-v0", seed=0).learn(total_episodes=30)
    assert_allclose(batch.values, lstd.values, atol=0.01)
    assert abs(batch.values).max() > 0.5


def test_batch_td_matches_figure_6_2():
    agent = BatchTD("RandomWalk5-v0", initial_values=0.5)
    error = walk_error(agent.learn_seeds(range(200), total_episodes=100).weights)
    assert error == pytest.approx(0.035, abs=0.005)


Q1, Q2 = [[2.0, 0, 0], [10, 4, 1], [0, 0, 0]], [[6.0, 0, 0], [3, 8, 5], [0, 0, 0]]


@pytest.mark.parametrize(
    ("agent", "mask", "for_q1", "for_q2"),
    [
        (DoubleQLearning, None, 3, 4),
        (DoubleQLearning, [1, 0, 1], 3, 1),
        (DoubleSarsa, None, 5, 1),
        (DoubleExpectedSarsa, None, 0.8 * 3 + 0.1 * (8 + 5), 0.8 * 4 + 0.1 * (10 + 1)),
    ],
)
@pytest.mark.usefixtures("in_python")
def test_a_double_update_by_hand_falls_to_either_by_a_fair_coin(agent, mask, for_q1, for_q2):
    initial, firsts = np.stack([Q1, Q2], axis=1), 0
    for seed in range(200):
        learner = agent(Script(), 0.5, 0.3, gamma=0.9, initial_values=initial, seed=seed)
        learner.update(0, 0, -1, 1, False, next_action_mask=mask, next_action=2)
        which, expected = int(learner.weights[0, 0, 0] == 2), initial.copy()
        next_value = (for_q1, for_q2)[which]
        expected[0, which, 0] += 0.5 * (-1 + 0.9 * next_value - expected[0, which, 0])
        assert_allclose(learner.weights, expected)
        firsts += which
    assert 70 < firsts < 130
    assert_allclose([learner.q_values, learner.action_values([0, 1, 2])], [expected.mean(1)] * 2)


@pytest.mark.usefixtures("in_python")
def test_a_double_table_is_set_whole_and_acts_on_the_sum():
    agent = DoubleQLearning(Script(), epsilon=0, initial_values=Q1)
    assert agent.weights[:, 1].tolist() == Q1
    agent.q_values = Q2
    assert agent.weights[:, 0].tolist() == Q2
    agent.weights[2] = [[5, 4, 0], [0, 4, 5]]
    assert agent.act(2) == agent.predict(2, deterministic=True)[0] == 1
    with pytest.raises(ValueError, match="read-only"):
        agent.q_values[0, 0] = 1


def test_double_q_learning_escapes_the_maximization_bias_of_figure_6_5():
    def share_going_left(agent):
        runs = agent("MaximizationBias-v0", 0.1).learn_seeds(range(2000), total_episodes=300)
        return np.mean(runs.episode_lengths, axis=0) - 1

    single, double = share_going_left(QLearning), share_going_left(DoubleQLearning)
    assert single.max() > 0.9
    assert double.max() < 0.56
    assert_allclose([single[-20:].mean(), double[-20:].mean()], [0.12, 0.07], atol=0.015)


def rental():
    return gym.make("CarRental-v0", max_cars=2, max_move=1, gamma=0.7)


@pytest.mark.parametrize("agent", [DoubleQLearning, DoubleSarsa, DoubleExpectedSarsa])
@pytest.mark.slow
def test_the_double_rules_approach_the_exact_action_values(agent):
    env, steps = rental(), 10**6
    legal = env.unwrapped.model.legal
    if agent is DoubleQLearning:
        exact = solve(env).q_values
    else:  # at epsilon 1 they learn about the equiprobable policy
        transitions, rewards = env.unwrapped.model.to_dense()
        values = policy_value(env, legal / legal.sum(axis=1, keepdims=True))
        exact = rewards + 0.7 * (transitions @ values).T
    runs = agent(env, Exponential(0.05, 0.0003, steps), 1.0).learn_seeds(range(3), steps)
    for both in runs.weights:
        assert_allclose(both.mean(axis=1)[legal], exact[legal], rtol=0.02)


@pytest.mark.usefixtures("in_python")
def test_an_afterstate_update_by_hand_reaches_every_pair_that_shares_it():
    afterstates, known = [[1, 2, 0], [0, 1, 2], [1, 1, 1]], [[-1, 0, 0], [0, 0, -3], [0, -1, -2]]
    options = {"afterstates": afterstates, "known_rewards": known, "initial_values": [1, 2, 8]}
    agent = QLearning(Script(), SampleAverage(), gamma=0.5, **options)
    agent.update(0, 0, 9, 1, False)
    assert agent.weights.tolist() == [1, 9 + 1 + 0.5 * (8 - 3), 8]
    agent.update(2, 2, 5.5, 0, True)
    assert agent.q_values[2].tolist() == agent.action_values(2).tolist() == [10, 9, 8]


def test_afterstates_solve_car_rental_and_are_saved_with_the_agent(tmp_path):
    env, steps = rental(), 300_000
    legal, best = env.unwrapped.model.legal, solve(env)
    for seed in range(3):
        rate = Exponential(0.05, 0.0002, steps)
        QLearning(env, rate, 1.0, afterstates=True, seed=seed).learn(steps).save(tmp_path / "a")
        assert_allclose(QLearning.load(tmp_path / "a").q_values[legal], best.q_values[legal], 0.02)


def test_afterstates_learn_tic_tac_toe_sooner():
    env = gym.make("TicTacToe-v0")

    def chance_of_winning(seed, afterstates):
        agent = QLearning(env, 0.2, 0.3, afterstates=afterstates, seed=seed)
        return policy_value(env, agent.learn(total_episodes=10_000))[0]

    without, shared = (
        [chance_of_winning(seed, flag) for seed in range(5)] for flag in (False, True)
    )
    assert np.mean(shared) > max(np.mean(without), 0.97)


@pytest.mark.usefixtures("in_python")
def test_an_update_by_hand_with_action_features_reaches_every_pair_that_shares_a_weight(tmp_path):
    x = np.array([[[1, 0], [0, 1], [1, 1]], [[2, 0], [0, 0], [0, 3]], [[1, 2]] * 3])
    agent = QLearning(Script(), 0.25, gamma=0.5, action_features=x, initial_values=[1, 2])
    agent.update(0, 2, 4, 1, False)  # the error is 4 + 0.5 * 6 - 3
    agent.save(tmp_path / "a")
    agent = QLearning.load(tmp_path / "a")
    assert agent.weights.tolist() == [2, 3]
    assert (
        agent.q_values.tolist() == agent.action_values([0, 1, 2]).tolist() == (x @ [2, 3]).tolist()
    )


def test_q_learning_diverges_on_bairds_counterexample_as_exercise_11_3_asks():
    envs = gym.make("Baird-v0"), gym.Wrapper(gym.make("Baird-v0"))
    baird = envs[0].unwrapped
    first = baird.initial_action_weights
    options = {"behaviour_policy": baird.behaviour_policy, "initial_values": first, "seed": 0}
    fast, standard = (QLearning(e, 0.01, action_features=True, **options).learn(5000) for e in envs)
    assert (fast.ran_compiled, fast.weights.tolist()) == (True, standard.weights.tolist())
    assert np.linalg.norm(fast.weights) > 5 * np.linalg.norm(first)


@pytest.mark.usefixtures("in_python")
def test_shared_weights_can_start_at_random():
    agent = Sarsa("ShortCorridor-v0", action_features=True, initial_values=Uniform(1, 2), n_steps=2)
    assert 1 <= agent.weights.min() < agent.weights.max() <= 2
    assert agent.learn(50).q_values.tolist() == [agent.weights[::-1].tolist()]


def doubled_rewards():
    return gym.wrappers.TransformReward(rental(), lambda reward: 2 * reward)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: QLearning("WindyGrid-v0", afterstates=True), "names no afterstates"),
        (lambda: QLearning(doubled_rewards(), afterstates=True), "TransformReward"),
        (lambda: QLearning(Script(), afterstates=[[0, 1, 3]] * 3), "from 0 to 2"),
        (lambda: QLearning(Script(), afterstates=[0, 1, 2]), "shape"),
        (lambda: QLearning(Script(), known_rewards=np.eye(3)), "needs afterstates"),
        (lambda: QLearning("BookMountainCar-v0", features=car_tiles(), afterstates=True), "finite"),
        (lambda: QLearning("WindyGrid-v0", action_features=True), "carries no action_features"),
        (lambda: QLearning(Script(), action_features=np.eye(3)), r"shape \(3, 3, features"),
        (lambda: QLearning("Baird-v0", features="env", action_features=True), "not both"),
        (lambda: QLearning("Baird-v0", SampleAverage(), action_features=True), "needs a table"),
        (lambda: DoubleQLearning(Script(), n_steps=2), "no n_steps"),
        (lambda: DoubleSarsa(Script(), target_policy=EpsilonGreedy(0)), "no target_policy"),
        (lambda: BatchTD(Script(), learning_rate=0.1), "no learning_rate"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
