"""Chapter 9's and chapter 11's fixed points, errors and expected updates."""

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import ToyText, random_env, small_grid

from rl_agents import LinearAnalysis, TileCoding, policy_q_values, visit_distribution
from rl_agents.features import FeatureMatrix

TEN_GROUPS = np.eye(10)[(np.arange(1002) - 1).clip(0, 999) // 100]


@pytest.mark.parametrize("features", [TEN_GROUPS, FeatureMatrix(TEN_GROUPS)])
def test_state_aggregation_on_the_1000_state_walk(features):
    walk = LinearAnalysis("RandomWalk1000-v0", features)
    best, fixed = walk.best_fit(), walk.td_fixed_point()
    assert best[[0, 1, 4, 5, 9]] == pytest.approx([-0.83, -0.652, -0.087, 0.093, 0.83], abs=5e-4)
    assert fixed[[0, 1, 4, 5, 9]] == pytest.approx([-0.693, -0.481, -0.001, 0.122, 0.731], abs=5e-4)
    errors = walk.value_error([0 * best, best, fixed]) ** 0.5
    assert errors == pytest.approx([0.4054, 0.0544, 0.1167], abs=5e-5)
    assert walk.projected_bellman_error(fixed) < 1e-25
    assert walk.td_fixed_point(trace_decay=1) == pytest.approx(best, abs=1e-10)
    assert walk.is_stable()


def test_tiles_and_ill_conditioned_polynomials():
    env = gym.make("RandomWalk1000-v0")
    tiles = TileCoding(env.observation_space, n_tilings=4, n_tiles=5)
    tiled = LinearAnalysis(env, tiles)
    assert np.flatnonzero(tiled.features[300]).tolist() == tiles(300).tolist()
    powers = LinearAnalysis(env, (np.arange(1002) / 1000)[:, None] ** np.arange(21))
    for analysis in tiled, powers:
        least, fixed = analysis.value_error([analysis.best_fit(), analysis.td_fixed_point()])
        assert least <= fixed < 0.0544**2  # both can do better than ten groups
        assert analysis.projected_bellman_error(analysis.td_fixed_point()) < 1e-6 * fixed
        assert analysis.is_stable()


def test_interest_and_emphasis():
    chain = LinearAnalysis("InterestChain-v0")
    assert chain.best_fit() == pytest.approx([3.5, 1.5])
    assert chain.td_fixed_point(n_steps=2) == pytest.approx([3.5, 1.5])
    assert chain.td_fixed_point(n_steps=2, emphatic=True) == pytest.approx([4, 2])
    assert chain.td_fixed_point(trace_decay=1, emphatic=True) == pytest.approx([4, 0])


@pytest.mark.parametrize("gamma", [0.4, 0.5, 0.6])
def test_w_to_2w(gamma):
    analysis = LinearAnalysis("WTo2W-v0", gamma=gamma)
    assert analysis.is_stable() == (gamma < 0.5)
    growth = 1 + 0.1 * (2 * gamma - 1)
    assert analysis.semi_gradient_dp(0.1, 2)[:, 0] == pytest.approx(10 * growth ** np.arange(3))


def test_baird_diverges_off_policy_only():
    env = gym.make("Baird-v0")
    baird = LinearAnalysis(env)
    assert not baird.is_stable()
    last = baird.semi_gradient_dp(0.01, 1000)[-1]
    assert last == pytest.approx([*[114.434] * 6, 6.850, 335.001], abs=5e-4)
    assert LinearAnalysis(env, target_policy=env.unwrapped.target_policy).is_stable()
    assert baird.is_stable(emphatic=True)


def test_baird_under_expected_tdc_and_emphatic_td():
    baird = LinearAnalysis("Baird-v0")
    weights = baird.expected_tdc(0.005, 0.05, 1000)
    assert weights[-1] == pytest.approx([*[2.135] * 6, 6.628, -2.338], abs=5e-4)
    assert baird.value_error(weights[[0, -1]]) ** 0.5 == pytest.approx([5.318, 1.935], abs=5e-4)
    projected = baird.projected_bellman_error(weights[[0, -1]]) ** 0.5
    assert projected == pytest.approx([8.221, 0.007], abs=5e-4)
    end = pytest.approx([*[1.692] * 6, 6.769, -3.385], abs=5e-4)
    assert baird.expected_emphatic_td(0.03, 1000)[-1] == end
    assert baird.td_fixed_point() == end


def test_tsitsiklis_and_van_roy():
    weights = LinearAnalysis("TsitsiklisVanRoy-v0", weighting="uniform").fitted_dp(3)
    assert weights[:, 0] == pytest.approx((0.99 * (6 - 4 * 0.01) / 5) ** np.arange(4))


def test_the_a_split_and_presplit():
    split, presplit = LinearAnalysis("ASplit-v0"), LinearAnalysis("APresplit-v0")
    true, naive = [1 / 2, 1, 0], [1 / 2, 3 / 4, 1 / 4]
    assert split.least_td_error() == pytest.approx(naive)
    assert split.td_error([true, naive]) == pytest.approx([1 / 8, 1 / 16])
    assert split.least_bellman_error() == pytest.approx(true)
    assert presplit.td_fixed_point() == pytest.approx(true)
    assert presplit.least_bellman_error() == pytest.approx(naive)


def test_errors_that_cannot_be_learned():
    def both(name, **options):
        return [LinearAnalysis(gym.make(name, process=n), **options) for n in (1, 2)]

    pair = both("UnlearnableValueError-v0")
    assert [each.best_fit()[0] for each in pair] == pytest.approx([1, 1])
    assert [each.value_error([1]) for each in pair] == pytest.approx([0, 1])
    assert [each.td_error([1]) for each in pair] == pytest.approx([1, 1])
    pair = both("UnlearnableBellmanError-v0", gamma=0.9999)
    assert [each.bellman_error([0, 0]) for each in pair] == pytest.approx([0, 2 / 3])
    assert np.diff(pair[1].least_bellman_error()) == pytest.approx(0.5, abs=1e-3)


def test_noisy_rewards_count_in_the_td_error():
    env = gym.make("MaximizationBias-v0")
    analysis = LinearAnalysis(env, np.eye(env.unwrapped.model.n_states))
    # Two thirds of the steps are from A and miss by 0.05; the rest have noise of variance 1.
    assert analysis.td_error(analysis.best_fit()) == pytest.approx(2 / 3 * 0.05**2 + 1 / 3)


@pytest.mark.parametrize("decay", [0, 0.7])
@pytest.mark.parametrize("seed", range(12))
def test_against_the_textbook_matrices(seed, decay):
    rng = np.random.default_rng(seed)
    env = random_env(rng, 7, 2, 3, rng.normal(size=(7, 2)), ending=0.02)
    target, behaviour = rng.dirichlet([0.2, 0.2], 7), rng.dirichlet([1, 1], 7)
    x, w = rng.normal(size=(7, 3)) * ~env.model.terminal[:, None], rng.normal(size=3)
    transitions, rewards = env.model.to_dense()
    p, r = 0.99 * np.einsum("sa,ast->st", target, transitions), (target * rewards).sum(axis=1)
    d = np.diag(visit_distribution(env, behaviour))
    traced = x.T @ d @ np.linalg.inv(np.eye(7) - decay * p)
    a, errors = traced @ (x - p @ x), x.T @ d @ (r + p @ x @ w - x @ w)
    for view in env, ToyText.of(env):
        found = LinearAnalysis(
            view, x, target_policy=target, behaviour_policy=behaviour, gamma=0.99
        )
        assert found.td_fixed_point(trace_decay=decay) == pytest.approx(
            np.linalg.solve(a, traced @ r)
        )
        assert found.is_stable(trace_decay=decay) == (np.linalg.eigvals(a).real > 0).all()
        assert found.is_stable(trace_decay=decay, emphatic=True)
        projected = errors @ np.linalg.solve(x.T @ d @ x, errors)
        assert found.projected_bellman_error(w) == pytest.approx(projected)
        assert projected <= found.bellman_error(w) <= found.td_error(w)


def test_action_features():
    env = small_grid()
    table = LinearAnalysis(env, np.eye(64).reshape(16, 4, 64))
    truth = policy_q_values(env)
    assert table.values == pytest.approx(truth)
    for weights in table.td_fixed_point(), table.least_td_error(), table.best_fit():
        assert table.features @ weights == pytest.approx(truth)
    baird = gym.make("Baird-v0")
    assert not LinearAnalysis(baird, baird.unwrapped.action_features).is_stable()


def test_no_fixed_point_is_made_up():
    with pytest.raises(ValueError, match="no fixed point"):
        LinearAnalysis(gym.make("WTo2W-v0", reward_shift=1), gamma=0.5).td_fixed_point()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": None}, "carries no features"),
        ({"features": np.ones((15, 2))}, r"shape \(16, features\)"),
        ({"features": np.full((16, 2), np.nan)}, "features must be finite"),
        ({"features": FeatureMatrix(np.eye(3))}, "feature matrix is for"),
        ({"weighting": "even"}, "'uniform' or an array"),
        ({"weighting": -np.ones(16)}, "not be negative"),
        ({"initial_weights": [1]}, "initial_weights"),
        ({"target_policy": np.zeros(16)}, "minus infinity in state 1"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        LinearAnalysis(small_grid(), **{"features": np.eye(16)} | options).best_fit()
