import itertools
import math

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import snapshot
from gymnasium.spaces import Box, Discrete, MultiDiscrete

from rl_agents import (
    CoarseCoding,
    FeatureFunction,
    Fourier,
    Identity,
    LinearAnalysis,
    Polynomial,
    QLearning,
    RadialBasis,
    Sarsa,
    StateAggregation,
    TDPrediction,
    TileCoding,
)

LINE, SQUARE = Box(0, 1, (1,), np.float64), Box(0, 1, (2,), np.float64)
PLANE = Box(np.array([-1.0, 2.0]), np.array([3.0, 4.0]), dtype=np.float64)
POINTS = np.random.default_rng(0).uniform([-2, 1.5], [4, 4.5], (200, 2))
SCALED = ((POINTS - [-1, 2]) / [4, 2]).clip(0, 1)
STATES = np.arange(1, 1001)
CAR = gym.make("BookMountainCar-v0").observation_space


def test_polynomials_and_cosines_are_the_books():
    c = np.array(list(itertools.product(range(5), range(8))))
    powers = (SCALED[:, None] ** c).prod(axis=2)
    np.testing.assert_allclose(Polynomial(PLANE, (4, 7)).dense(POINTS), powers, atol=1e-14)
    cosines = np.cos(np.pi * SCALED @ c.T)
    np.testing.assert_allclose(Fourier(PLANE, (4, 7)).dense(POINTS), cosines, atol=1e-12)


def test_the_highest_order_stays_accurate():
    x = np.linspace(0, 1, 1999)[:, None]
    expected = np.cos(np.pi * x * np.arange(1001))
    np.testing.assert_allclose(Fourier(LINE, 1000).dense(x), expected, atol=1e-9)


@pytest.mark.usefixtures("in_python")
def test_scaled_steps_divide_alpha_by_the_length_of_c():
    agent = TDPrediction("SquareWave-v0", 0.1, features=Fourier(LINE, 3, scaled_steps=True))
    weights, c = np.zeros(4), np.arange(4)
    for x, y in [(0.2, 1.0), (0.9, -2.0), (0.5, 0.5)]:
        agent.update([x], 0, y, [x], True)
        vector = np.cos(np.pi * c * x)
        weights += 0.1 / c.clip(1) * (y - weights @ vector) * vector
    assert agent.state_values([0.7]) == pytest.approx(weights @ np.cos(np.pi * c * 0.7))


def test_radial_bases_on_a_grid_and_at_given_centres():
    def bumps(centres, sigma):
        return np.exp(-np.square(SCALED[:, None] - centres).sum(axis=2) / (2 * sigma**2))

    grid = list(itertools.product([0, 0.5, 1], [0, 1]))
    np.testing.assert_allclose(RadialBasis(PLANE, (3, 2), 0.3).dense(POINTS), bumps(grid, 0.3))
    given = RadialBasis(PLANE, [[0, 3], [3, 2.5]], [0.1, 0.4])
    expected = bumps([[0.25, 0.5], [1, 0.25]], np.array([0.1, 0.4]))
    np.testing.assert_allclose(given.dense(POINTS), expected)


def test_coarse_fields_are_ellipses_around_the_cells():
    coding = CoarseCoding(PLANE, (5, 8), (0.7, 0.3))
    centres = list(itertools.product((np.arange(-2, 7) + 0.5) / 5, (np.arange(-1, 9) + 0.5) / 8))
    inside = np.square((SCALED[:, None] - centres) / [0.35, 0.15]).sum(axis=2) < 1
    assert coding.dense(POINTS).tolist() == inside.tolist()
    assert coding(POINTS[0]).tolist() == np.flatnonzero(inside[0]).tolist()


@pytest.mark.parametrize("n_active", [1, 4, 5, 10, 28, 29])
@pytest.mark.slow
def test_the_square_waves_step_is_shared_by_as_many_features_everywhere(n_active):
    coding = CoarseCoding(LINE, 50, n_active / 50)
    assert set(coding.dense(np.linspace(0, 1, 1001)[:, None]).sum(axis=1)) == {n_active}
    agent = TDPrediction("SquareWave-v0", 0.2 / n_active, features=coding)
    agent.update([0.5], 0, 1.0, [0.5], True)
    assert agent.state_values([0.5]) == pytest.approx(0.2)
    agent.learn(10_240)
    assert agent.state_values([[0.1], [0.5], [0.9]]) == pytest.approx([0, 1, 0], abs=0.25)


@pytest.mark.parametrize("n_groups", [10, 20, 1000])
def test_the_walk_falls_into_equal_groups(n_groups):
    groups = StateAggregation(Discrete(1000, start=1), n_groups).dense(STATES).argmax(axis=1)
    assert groups.tolist() == ((STATES - 1) // (1000 // n_groups)).tolist()


def test_groups_of_several_dimensions():
    assert StateAggregation(PLANE, (4, 2)).dense([[0.5, 3.5], [9, 9]]).argmax(1).tolist() == [3, 7]
    assert StateAggregation(MultiDiscrete([4, 6]), (2, 3))([2, 3]).tolist() == [4]


@pytest.mark.parametrize("n_tilings", [1, 50])
def test_the_walks_tiles_are_200_states_wide_and_offset_by_4(n_tilings):
    tiles = TileCoding(Box(1, 1001, (1,)), n_tilings, 5)
    tilings = np.arange(n_tilings)
    for state in STATES:
        assert (tiles([state]) == 6 * tilings + (state - 1 + 4 * tilings) // 200).all()


@pytest.mark.slow
def test_aggregated_td_nears_the_fixed_point_of_figure_9_2():
    groups = StateAggregation(Discrete(1000, start=1), 10)
    runs = TDPrediction("RandomWalk1000-v0", 0.002, features=groups).learn_seeds(range(8), 10**6)
    book = [-0.693, -0.481, -0.303, -0.146, -0.001, 0.122, 0.250, 0.388, 0.544, 0.731]
    np.testing.assert_allclose(runs.weights.mean(axis=0), book, atol=0.03)


def test_the_exact_analysis_reads_padded_features():
    coding = CoarseCoding(Box(1, 19, (1,)), 4, 0.6)
    as_matrix = coding.dense(np.arange(21)[:, None])
    fits = [LinearAnalysis("RandomWalk19-v0", x).td_fixed_point() for x in (coding, as_matrix)]
    np.testing.assert_allclose(*fits)


def test_hashing_keeps_what_is_shared_and_spreads_the_rest_evenly():
    space, rng = Box(0, 1, (4,)), np.random.default_rng(0)
    plain, hashed = TileCoding(space), TileCoding(space, hash_size=8 * 512)
    points = rng.random((3000, 4))
    tiles, buckets = plain.vectors(points), hashed.vectors(points)
    assert (buckets // 512 == np.arange(8)).all()
    pairs = np.unique(np.column_stack([tiles.ravel(), buckets.ravel()]), axis=0)
    assert len(pairs) == len(np.unique(tiles))
    loads = np.bincount(pairs[:, 1], minlength=4096)
    assert loads.var() == pytest.approx(loads.mean(), rel=0.1)  # as Poisson counts do


def test_the_hash_never_changes_since_saved_weights_depend_on_it():
    tiles = TileCoding(Box(0, 1, (40,)), 4, hash_size=2**20)
    assert tiles(np.linspace(0, 1, 40)).tolist() == [136657, 319404, 568160, 904615]


def test_identity_takes_unbounded_observations():
    space = gym.make("CartPole-v1").observation_space
    assert Identity(space, bias=True)([1, -50, 0, 2]).tolist() == [1, -50, 0, 2, 1]
    assert Identity(space)([1, -50, 0, 2]).tolist() == [1, -50, 0, 2]


@pytest.mark.parametrize("features", [np.eye(48), lambda s: np.eye(48)[s]], ids=["matrix", "def"])
def test_one_hot_features_equal_the_table(features):
    linear = QLearning("BookCliffWalking-v0", features=features, seed=0).learn(3000)
    table = QLearning("BookCliffWalking-v0", seed=0).learn(3000)
    assert linear.ran_compiled
    assert linear.weights.tolist() == table.q_values.tolist()


def test_the_envs_own_features_are_saved_with_the_agent(tmp_path):
    agent = TDPrediction("InterestChain-v0", features="env", seed=0).learn(100)
    agent.save(tmp_path / "agent.npz")
    loaded = TDPrediction.load(tmp_path / "agent.npz")
    assert loaded.features.matrix.tolist() == agent.env.unwrapped.features.tolist()
    assert loaded.values.tolist() == agent.values.tolist()


@pytest.mark.parametrize("features", [Fourier(CAR, 2), TileCoding(CAR)], ids=["vector", "indices"])
def test_a_function_learns_as_the_features_that_it_copies_and_is_passed_again(features, tmp_path):
    own = features.__call__
    if features.n_active:
        own = FeatureFunction(CAR, own, features.n_features)
    agent = Sarsa("BookMountainCar-v0", 0.01, features=own, seed=0).learn(150)
    agent.save(path := tmp_path / "agent.npz")
    with pytest.raises(ValueError, match=r"function.*load\(path, features="):
        Sarsa.load(path)
    with pytest.raises(ValueError, match="does not fit"):
        Sarsa.load(path, features=lambda observation: [1.0])
    resumed = Sarsa.load(path, agent.env, features=own).learn(150)
    ours = Sarsa("BookMountainCar-v0", 0.01, features=features, seed=0).learn(300)
    np.testing.assert_allclose(resumed.weights, ours.weights)


def test_an_index_that_comes_twice_counts_twice():
    twice = FeatureFunction(LINE, lambda observation: [1, 1], 2)
    agent = TDPrediction("SquareWave-v0", 0.1, features=twice)
    agent.update([0.5], 0, 1.0, [0.5], True)
    assert agent.weights.tolist() == [0, 0.2]
    assert twice.dense([0.5]).tolist() == [0, 2]


@pytest.mark.parametrize(
    ("answer", "n_features"),
    [
        *[(bad, None) for bad in ([1], [1, math.nan], [1, math.inf], None, ["a", "b"], [[1, 2]])],
        *[(bad, 5) for bad in ([0, 5], [-1, 0], [0.0, 1.0], [0])],
    ],
)
def test_a_functions_bad_answer_is_refused_and_teaches_nothing(answer, n_features):
    features = FeatureFunction(LINE, lambda x: answer if x[0] > 0.9 else [0, 1], n_features)
    agent = TDPrediction("SquareWave-v0", features=features, seed=0)
    with pytest.raises(ValueError, match=r"feature function must return 2 .* at \[0.9"):
        agent.learn(1000)
    shorter = TDPrediction("SquareWave-v0", features=features, seed=0).learn(agent.num_timesteps)
    assert snapshot(agent)["v.weights"] == snapshot(shorter)["v.weights"]


@pytest.mark.parametrize(
    "features",
    [
        StateAggregation(CAR, (3, 4)),
        Polynomial(CAR, (1, 2)),
        Fourier(CAR, 2, scaled_steps=True),
        CoarseCoding(CAR, 7, (0.56, 0.3)),
        RadialBasis(CAR, 3),
        RadialBasis(CAR, [[0, 0], [-1, 0.01]], [0.2, 0.3]),
        TileCoding(CAR, hash_size=100),
        Identity(CAR, bias=True),
    ],
    ids=lambda features: type(features).__name__,
)
def test_features_are_saved_and_give_the_same_bits_in_python(features, tmp_path):
    QLearning("BookMountainCar-v0", features=features).save(tmp_path / "agent.npz")
    loaded = QLearning.load(tmp_path / "agent.npz").features
    points = np.random.default_rng(0).uniform([-1.3, -0.08], [0.6, 0.08], (50, 2))
    plain = loaded.blank_vectors(len(points))
    loaded._fill_all(points, plain)
    assert plain.tolist() == features.vectors(points).tolist()


@pytest.mark.parametrize(
    "kind", [StateAggregation, Polynomial, Fourier, CoarseCoding, RadialBasis, TileCoding]
)
def test_unbounded_and_huge_spaces_are_refused(kind):
    with pytest.raises(ValueError, match=rf"dimensions \[1, 3\].*unbounded.*{kind.__name__}"):
        kind(gym.make("CartPole-v1").observation_space)
    with pytest.raises(ValueError, match="past the limit"):
        kind(Box(0, 1, (30,)))
    assert np.isfinite(kind(Box(1, 1, (2,), np.int64)).dense([[1, 1], [np.inf, -np.inf]])).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Fourier(SQUARE, -1), "order"),
        (lambda: Fourier(SQUARE, 3, "yes"), "scaled_steps"),
        (lambda: Polynomial(SQUARE, (1, 2, 3)), "order needs one number, or 2"),
        (lambda: StateAggregation(SQUARE, 0), "n_groups"),
        (lambda: CoarseCoding(SQUARE, 10, 0.1), "gaps"),
        (lambda: CoarseCoding(SQUARE, 2000, 1), "limit"),
        (lambda: RadialBasis(SQUARE, 3, 0), "width"),
        (lambda: RadialBasis(SQUARE, [[0, 0, 0]]), "centres"),
        (lambda: TileCoding(SQUARE, 8, hash_size=7), "hash_size"),
        (lambda: Fourier(10), "not supported"),
        (lambda: QLearning("WindyGrid-v0", features="env"), "carries no features"),
        (lambda: QLearning("WindyGrid-v0", features="tiles"), "TileCoding"),
        (lambda: QLearning("WindyGrid-v0", features=Fourier), "TileCoding"),
        (lambda: QLearning("WindyGrid-v0", features=np.eye(3)), "matrix is for"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()
