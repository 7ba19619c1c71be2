"""The known answers of the book's small MDPs and reward processes."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from envs.processes import best_fit, chain, stationary, td_fixed_point, visits
from envs.support import assert_mean, make, step_from
from numpy.testing import assert_allclose

from rl_agents import policy_value, solve
from rl_envs import CATALOG


def values(env):
    return solve(env).values


def test_the_recycling_robot_follows_the_books_table():
    env = make("RecyclingRobot-v0", alpha=0.75, beta=0.25, search_reward=5, wait_reward=1)
    assert env.action_names == ("search", "wait", "recharge")
    assert env.model.legal.tolist() == [[True, True, False], [True] * 3]
    assert env.P[0][0] == [(0.75, 0, 5, False), (0.25, 1, 5, False)]
    assert env.P[1][0] == [(0.25, 1, 5, False), (0.75, 0, -3, False)]
    assert [env.P[0][1], env.P[1][1]] == [[(1, 0, 1, False)], [(1, 1, 1, False)]]
    assert env.P[1][2] == [(1, 0, 0, False)]


def test_the_robot_searches_when_high_and_recharges_when_low():
    best = solve(make("RecyclingRobot-v0"))
    high = 2 / (1 - 0.9 * (0.8 + 0.2 * 0.9))
    assert best.policy.tolist() == [0, 2]
    assert_allclose(best.values, [high, 0.9 * high])


def test_golf_has_the_values_of_figure_3_3():
    env = make("Golf-v0")
    putting = policy_value(env, np.zeros(14, int))
    assert putting.tolist() == [0, -1, -1, -2, -2, -3, -3, -4, -4, -5, -5, -6, -6, -np.inf]
    driver = solve(env).q_values[:, 1]
    assert driver[1:].tolist() == [-1, *[-2] * 6, *[-3] * 5, -2]
    assert env.reset()[0] == 12


@pytest.mark.parametrize(("gamma", "best"), [(0, [1, 0]), (0.5, [1, 1]), (0.9, [0, 1])])
def test_the_better_loop_depends_on_gamma(gamma, best):
    env = make("TwoLoop-v0", gamma=gamma)
    assert solve(env).optimal_actions[0].tolist() == best
    left, right = (policy_value(env, [action] * 3)[0] for action in (0, 1))
    assert [left, right] == pytest.approx(np.array([1, 2 * gamma]) / (1 - gamma**2))


@pytest.mark.parametrize(
    ("p_heads", "known"),
    [
        (0.4, [0.002066, 0.043463, 0.16, 0.4, 0.403098, 0.64, 0.964333]),
        (0.25, [0.000073, 0.007085, 0.0625, 0.25, 0.250219, 0.4375, 0.837972]),
        (0.55, [0.181818, 0.865569, 0.993374, 0.999956, 0.999964, 1, 1]),
    ],
)
def test_the_gamblers_chances(p_heads, known):
    found = values(make("Gambler-v0", p_heads=p_heads))
    assert_allclose(found[[1, 10, 25, 50, 51, 75, 99]], known, atol=6e-7)
    assert found[0] == found[100] == 0


def test_the_gamblers_policy_is_figure_4_3():
    best = solve(make("Gambler-v0"))
    stakes = [min(s % 25, -s % 25) or min(s, 100 - s) for s in range(1, 100)]
    assert best.policy[1:100].tolist() == stakes
    for capital, ties in {50: [50], 51: [1, 49], 64: [11, 14, 36]}.items():
        assert np.flatnonzero(best.optimal_actions[capital]).tolist() == ties


def test_a_stake_of_zero_always_ties_but_the_policy_ends_the_game():
    env = make("Gambler-v0", zero_stake=True)
    best = solve(env)
    assert best.optimal_actions[1:100, 0].all()
    assert best.policy[1:100].all()
    assert_allclose(policy_value(env, best.policy), values(make("Gambler-v0")))


def test_a_favoured_gambler_stakes_one():
    best = solve(make("Gambler-v0", p_heads=0.55))
    ratio = 0.45 / 0.55
    assert (best.policy[1:100] == 1).all()
    assert_allclose(best.values[:100], (1 - ratio ** np.arange(100)) / (1 - ratio**100))


@pytest.mark.parametrize("p_stay", [0, 0.5, 0.9])
def test_the_loop_is_worth_its_mean_length(p_stay):
    assert values(make("OneStateLoop-v0", p_stay=p_stay))[0] == pytest.approx(1 / (1 - p_stay))


def test_importance_sampling_has_infinite_variance():
    env = make("InfiniteVariance-v0")
    assert policy_value(env, env.target_policy)[0] == pytest.approx(1)
    (p_stay, *_), (p_end, _, reward, _) = env.P[0][0]
    # A further step multiplies the mean squared weighted return by this, so the series diverges.
    growth = p_stay * env.target_policy[0, 0] ** 2 / env.behaviour_policy[0, 0]
    assert [growth, p_end, reward] == pytest.approx([1.8, 0.1, 1])
    assert env.P[0][1] == [(1, 1, 0, True)]


def test_driving_home_has_the_targets_of_figure_6_1():
    env = make("DrivingHome-v0")
    assert values(env).tolist() == [43, 38, 23, 13, 3, 0]
    assert (env.model.rewards[:5, 0] + env.predictions[1:]).tolist() == [40, 30, 20, 13, 3]


def test_the_predictors_process_fits_its_episodes():
    env = make("YouAreThePredictor-v0")
    assert_allclose(values(env), [0.75, 0.75, 0])
    assert np.mean([episode[-1][1] for episode in env.episodes]) == 0.75
    assert np.mean([episode[0][0] == "A" for episode in env.episodes]) == 1 / 8
    assert env.initial_state_distrib[0] == 1 / 8


def test_maximization_bias_has_two_actions_in_a_and_noisy_ones_in_b():
    env = make("MaximizationBias-v0")
    assert env.model.legal[:2].sum(axis=1).tolist() == [2, 10]
    assert solve(env).q_values[0, :2] == pytest.approx([-0.1, 0])
    env.reset(seed=0)
    rewards = np.array([step_from(env, "B", i % 10)[1] for i in range(8000)])
    assert_mean(rewards, -0.1)
    assert_mean((rewards + 0.1) ** 2, 1)


def test_the_short_walks_have_values_in_a_line():
    five, nineteen = make("RandomWalk5-v0"), make("RandomWalk19-v0")
    assert_allclose(values(five)[1:-1], np.arange(1, 6) / 6)
    assert_allclose(values(nineteen)[1:-1], np.arange(-9, 10) / 10, atol=1e-12)
    first_errors = values(five)[1:-1] - 0.5, values(nineteen)[1:-1]
    assert_allclose([np.mean(e**2) ** 0.5 for e in first_errors], [0.2357, 0.5477], atol=5e-5)
    assert (five.states[five.reset()[0]], nineteen.reset()[0]) == ("C", 10)


def test_a_walk_steered_by_a_coin_is_the_walk():
    plain, steered = (make("RandomWalk19-v0", max_jump=3, steered=flag) for flag in (False, True))
    assert_allclose(chain(steered, steered.behaviour_policy)[0], chain(plain)[0])
    assert [outcome[1] for outcome in steered.P[10][1]] == [11, 12, 13]


def test_the_long_walk_has_the_numbers_of_example_9_1():
    env = make("RandomWalk1000-v0")
    truth, time = values(env), visits(env)
    transitions = env.model.to_dense()[0][0]
    assert [transitions[1, 0], transitions[950, 1001]] == pytest.approx([0.5, 0.25])
    known = [-0.9220, -0.7542, -0.4727, -0.0009, 0.9220]
    assert_allclose(truth[[1, 100, 250, 500, 1000]], known, atol=6e-5)
    assert time.sum() == pytest.approx(83.15, abs=0.006)
    share = time / time.sum()
    assert_allclose(share[[500, 499, 1, 1000]], [0.01369, 0.00173, 0.000147, 0.000147], rtol=0.01)
    errors = np.sqrt([share @ truth**2, np.mean(truth[1:-1] ** 2)])
    assert_allclose(errors, [0.4054, 0.5435], atol=6e-5)

    groups = 1.0 * ((np.arange(1002)[:, None] - 1) // 100 == np.arange(10))
    fit = [-0.830, -0.652, -0.466, -0.279, -0.087, 0.093, 0.279, 0.466, 0.652, 0.830]
    fixed = [-0.693, -0.481, -0.303, -0.146, -0.001, 0.122, 0.250, 0.388, 0.544, 0.731]
    assert_allclose(best_fit(groups, truth, share), fit, atol=6e-4)
    assert_allclose(td_fixed_point(env, groups, share), fixed, atol=6e-4)


@pytest.mark.parametrize("b", [2, 10, 100])
def test_the_error_of_sample_updates_follows_figure_8_7(b):
    """Of t updates the squared error is the variance of one successor's value, over t."""
    variances = []
    for task_seed in range(150):
        env = make("BranchingState-v0", branching=b, task_seed=task_seed)
        chances, successors, *_ = map(np.array, zip(*env.P[0][0], strict=True))
        worth = env.model.rewards[successors, 0]
        assert np.array_equal(worth, env.successor_values)
        variances.append(chances @ (worth - chances @ worth) ** 2)
    assert_mean(variances, (b - 1) / b)


def test_successors_can_be_skewed():
    env = make("BranchingState-v0", branching=2, weights=(3, 1))
    assert values(env)[0] == pytest.approx(env.successor_values @ [0.75, 0.25])


def test_random_tasks_are_worth_less_the_more_they_branch():
    means = [
        np.mean([solve(make("RandomMDP-v0", branching=b, task_seed=i)).values for i in range(3)])
        for b in (1, 3, 10)
    ]
    assert means == pytest.approx([7.75, 3.3, 1.7], rel=0.1)


def test_only_the_task_seed_changes_a_random_task():
    first, again, other = (make("RandomMDP-v0", n_states=30, task_seed=i) for i in (1, 1, 2))
    assert again.reset(seed=5)[0] == 0
    assert first.P == again.P != other.P
    assert [way[0] for way in first.P[7][1]] == pytest.approx([0.3, 0.3, 0.3, 0.1])
    assert first.P[7][1][-1][1:] == (30, 0, True)


def test_interest_changes_the_limits_of_example_9_4():
    env = make("InterestChain-v0")
    truth, time = values(env), visits(env)
    assert truth.tolist() == [4, 3, 2, 1, 0]
    assert_allclose(best_fit(env.features, truth, time), [3.5, 1.5])
    assert_allclose(td_fixed_point(env, env.features, time, n_steps=2), [3.5, 1.5])
    assert_allclose(best_fit(env.features, truth, env.interest), [4, 0], atol=1e-12)
    emphasis = env.interest + np.roll(env.interest, 2)
    assert_allclose(td_fixed_point(env, env.features, emphasis, n_steps=2), [4, 2])


def reward_rate(env, least_free, epsilon=0.0):
    """Of accepting each priority when at least so many servers are free."""
    accepts = np.array([free >= least_free[priority] for free, priority in env.states])
    accepts = accepts * (1 - epsilon) + epsilon / 2
    matrix, rewards = chain(env, np.column_stack([1 - accepts, accepts]))
    return stationary(matrix) @ rewards


def test_the_queues_reward_rates():
    env = make("AccessControl-v0")
    assert (env.gamma, env.continuing, env.states[4 * 3 + 2]) == (None, True, (3, 4))
    assert reward_rate(env, {8: 1, 4: 2, 2: 4, 1: 6}) == pytest.approx(2.7439, abs=6e-5)
    assert reward_rate(env, {8: 1, 4: 1, 2: 1, 1: 1}) == pytest.approx(2.1814, abs=6e-5)
    assert reward_rate(env, {8: 1, 4: 1, 2: 4, 1: 99}) == pytest.approx(2.7476, abs=6e-5)
    assert step_from(env, (0, 8), 1)[1] == 0


@pytest.mark.parametrize(
    ("frees_at_once", "epsilon", "rate"),
    [(True, 0, 2.7476), (False, 0, 2.6732), (True, 0.1, 2.647)],
)
def test_the_queues_best_reward_rate(frees_at_once, epsilon, rate):
    transitions, rewards = make("AccessControl-v0", frees_at_once=frees_at_once).model.to_dense()
    worth = np.zeros(44)
    for _ in range(500):
        q = rewards + (transitions @ (worth - worth[0])).T
        worth = (1 - epsilon) * q.max(axis=1) + epsilon * q.mean(axis=1)
    assert worth[0] == pytest.approx(rate, abs=6e-4 if epsilon else 6e-5)


@pytest.mark.parametrize(
    ("env_id", "rate", "differential"),
    [("TwoStateRing-v0", 1 / 2, [1 / 4, -1 / 4]), ("ThreeStateRing-v0", 1 / 3, [-1 / 3, 0, 1 / 3])],
)
def test_a_rings_differential_values(env_id, rate, differential):
    env = make(env_id)
    matrix, rewards = chain(env)
    assert (env.gamma, stationary(matrix) @ rewards) == (None, pytest.approx(rate))
    assert_allclose(rewards - rate + matrix @ differential, differential, atol=1e-12)
    assert_allclose(solve(env, gamma=1 - 1e-6).values - rate * 1e6, differential, atol=1e-3)


@pytest.mark.parametrize(
    ("p", "known"), [(2 - 2**0.5, -11.657), (0.95, -44.21), (0.05, -82.11), (0.5, -12)]
)
def test_the_corridors_value_for_each_chance_of_right(p, known):
    value = policy_value(make("ShortCorridor-v0"), lambda observation: [1 - p, p])[0]
    assert value == pytest.approx(-2 * (2 - p) / (p * (1 - p)))
    assert value == pytest.approx(known, abs=0.006)


@pytest.mark.parametrize("action", [0, 1])
def test_a_fixed_action_never_leaves_the_corridor(action):
    env = gym.make("ShortCorridor-v0")
    env.reset(seed=0)
    steps = [env.step(action)[:4] for _ in range(1000)]
    assert steps == [(0, -1, False, False)] * 999 + [(0, -1, False, True)]
    assert policy_value(env, lambda observation: action)[0] == -np.inf


def test_the_corridor_hides_cells_that_its_model_shows():
    hidden, seen = make("ShortCorridor-v0"), make("ShortCorridor-v0", observe_cell=True)
    assert (hidden.observation_space.n, seen.observation_space.n) == (1, 4)
    assert hidden.P == seen.P
    assert hidden.initial_state_distrib.tolist() == [1, 0, 0, 0]
    assert (solve(hidden).start_value, solve(hidden).policy[:3].tolist()) == (-3, [1, 0, 1])
    assert hidden.action_features.tolist() == [[[0, 1], [1, 0]]]


def test_devaluing_the_best_box_turns_the_rat_round():
    assert solve(make("RatMaze-v0")).q_values[0].tolist() == [4, 3]
    devalued = solve(make("RatMaze-v0", rewards=(0, 1, 2, 3)))
    assert (devalued.start_value, devalued.policy[[0, 2]].tolist()) == (3, [1, 1])


def test_the_td_error_moves_from_the_reward_to_the_cue():
    def errors(estimates, **kwargs):
        matrix, rewards = chain(make("CueReward-v0", delay=3, **kwargs))
        return [estimates[0], *(rewards + matrix @ estimates - estimates)[:3]]

    learned = values(make("CueReward-v0", delay=3))
    assert errors(np.zeros(4)) == [0, 0, 0, 1]
    assert errors(learned) == [1, 0, 0, 0]
    assert errors(learned, p_omit=1) == [1, 0, 0, -1]


@pytest.mark.parametrize(
    "env_id", [i for i, entry in CATALOG.items() if entry.entry_point.startswith("counterex")]
)
def test_features_are_read_only_even_in_a_copy_and_zero_at_the_end(env_id):
    env = make(env_id)
    for each in (env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert len(each.features) == env.observation_space.n
        assert not each.features.flags.writeable
        assert not each.features[env.model.terminal].any()
