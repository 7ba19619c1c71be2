"""Where the trace and gradient-TD rules end up, against the exact answers."""

import gymnasium as gym
import numpy as np
import pytest
from agents.traced import in_python
from numpy.testing import assert_allclose

import rl_agents
import rl_envs
from rl_agents import (
    TDC,
    DivergenceError,
    EmphaticTD,
    Exponential,
    FeatureMatrix,
    LinearAnalysis,
    ResidualGradient,
    TDLambda,
    solve,
)

pytestmark = pytest.mark.slow

SEEDS, STEPS = range(4), 2_000_000
FALLING = Exponential(0.02, 0.00001, STEPS)

# A continuing task that mixes slowly, with features too few for its values: each limit differs.
RNG = np.random.default_rng(3)
MOVES, REWARDS = RNG.dirichlet([0.25] * 5, (2, 5)), RNG.normal(size=(5, 2))
GAMMA, X = 0.8, FeatureMatrix(np.column_stack([np.ones(5), np.linspace(-1.5, 1.5, 5)]))
TARGET = np.array([[0.3, 0.7], [0.7, 0.3]] * 3)[:5]
ON_POLICY = {"target_policy": TARGET}
OFF_POLICY = ON_POLICY | {"behaviour_policy": np.full((5, 2), 0.5)}


def task():
    return rl_envs.FiniteEnv.from_arrays(MOVES, REWARDS, gamma=GAMMA)


def assert_reaches(agent, expected, tolerance, steps=STEPS):
    """The mean over seeds is within the tolerance, and each run within three times that."""
    if hasattr(agent, "secondary_rate"):  # a constant one leaves a bias of its own size
        agent.secondary_rate = Exponential(0.05, 0.0001, STEPS)
    weights = agent.learn_seeds(SEEDS, steps, log_episodes=False).weights
    assert_allclose(weights.mean(axis=0), expected, atol=tolerance)
    assert abs(weights - expected).max() < 3 * tolerance


@pytest.mark.parametrize(
    ("name", "policies", "options"),
    [
        *((name, OFF_POLICY, {}) for name in ("TDC", "GTD2")),
        *(
            (name, OFF_POLICY, {"trace_decay": 0.7})
            for name in ("TDLambda", "GTDLambda", "HTDLambda")
        ),
        *(("EmphaticTD", OFF_POLICY, {"trace_decay": decay}) for decay in (0, 0.7)),
        *(
            (name, ON_POLICY, {"trace_decay": 0.7})
            for name in ("TrueOnlineTDLambda", "TruncatedTDLambda")
        ),
    ],
)
def test_linear_rules_reach_their_fixed_points(name, policies, options):
    limit = LinearAnalysis(task(), X, **policies).td_fixed_point(
        emphatic=name == "EmphaticTD", **options
    )
    agent = getattr(rl_agents, name)(task(), FALLING, features=X, **policies, **options)
    assert_reaches(agent, limit, 0.02)


def test_lstd_reaches_the_td_fixed_point():
    limit = LinearAnalysis(task(), X, **OFF_POLICY).td_fixed_point()
    assert_reaches(rl_agents.LSTD(task(), features=X, **OFF_POLICY), limit, 0.02)


@pytest.mark.parametrize("name", ["OfflineLambdaReturn", "OnlineLambdaReturn"])
def test_the_lambda_returns_reach_the_fixed_point_of_td_lambda(name):
    walk, pairs = gym.make("RandomWalk5-v0"), FeatureMatrix(np.eye(4)[np.arange(7) // 2])
    limit = LinearAnalysis(walk, pairs).td_fixed_point(trace_decay=0.7)
    falling = Exponential(0.02, 0.00001, STEPS // 4)
    agent = getattr(rl_agents, name)(walk, falling, features=pairs, trace_decay=0.7)
    assert_reaches(agent, limit, 0.01, STEPS // 4)


@pytest.mark.parametrize("naive", [False, True])
def test_residual_gradients_reach_the_least_errors(naive):
    exact = LinearAnalysis(task(), X, **OFF_POLICY)
    limit = exact.least_td_error() if naive else exact.least_bellman_error()
    assert_reaches(
        ResidualGradient(task(), FALLING, features=X, naive=naive, **OFF_POLICY), limit, 0.02
    )


@pytest.mark.parametrize(
    ("env_id", "naive", "expected"),
    [
        ("ASplit-v0", True, [0.5, 0.75, 0.25]),
        ("ASplit-v0", False, [0.5, 1, 0]),
        ("APresplit-v0", True, [0.5, 0.75, 0.25]),
        ("APresplit-v0", False, [0.5, 0.75, 0.25]),
    ],
)
def test_examples_11_2_and_11_3(env_id, naive, expected):
    env = gym.make(env_id)
    features = FeatureMatrix(env.unwrapped.features)
    assert_reaches(ResidualGradient(env, FALLING, features=features, naive=naive), expected, 0.01)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("SarsaLambda", "TrueOnlineSarsaLambda", "ForwardSarsaLambda")),
        *(("SarsaLambda", {"trace": kind}) for kind in ("replacing", "clearing", "dutch")),
        *((name, OFF_POLICY) for name in ("ExpectedSarsaLambda", "TreeBackupLambda", "GQLambda")),
    ],
)
def test_control_rules_find_a_fixed_policys_action_values(name, options):
    moves = np.einsum("sa,ast->st", TARGET, MOVES)
    values = np.linalg.solve(np.eye(5) - GAMMA * moves, (TARGET * REWARDS).sum(axis=1))
    options = {"behaviour_policy": TARGET} | options
    agent = getattr(rl_agents, name)(task(), FALLING, trace_decay=0.7, **options)
    assert_reaches(agent, REWARDS + GAMMA * (MOVES @ values).T, 0.03)


def test_watkins_finds_the_optimal_action_values():
    agent = rl_agents.WatkinsQLambda(task(), FALLING, epsilon=0.7)
    assert_reaches(agent, solve(task()).q_values, 0.03)


def test_a_general_value_function_counts_the_steps_to_a_state():
    gammas = np.arange(5) != 2
    moves = np.einsum("sa,ast->st", TARGET, MOVES) * gammas
    options = {"features": FeatureMatrix(np.eye(5)), "trace_decay": 0.5} | OFF_POLICY
    agent = TDLambda(task(), FALLING, gamma=gammas, cumulant=1, **options)
    expected = np.linalg.solve(np.eye(5) - moves, np.ones(5))
    assert_reaches(agent, expected, 0.02 * expected.max())


def baird(agent, learning_rate, **options):
    env = gym.make("Baird-v0")
    features, first = FeatureMatrix(env.unwrapped.features), env.unwrapped.initial_weights
    return agent(env, learning_rate, features=features, initial_values=first, **options)


def test_on_bairds_example_td_diverges_and_tdc_does_not():
    td = baird(TDLambda, 0.01, trace_decay=0, seed=0)
    assert (td.learn_seeds(SEEDS, 1000).weights[:, 7] > 150).all()
    assert td.learn_seeds(SEEDS, STEPS).diverged.all()
    weights = baird(TDC, 0.005, secondary_rate=0.05).learn_seeds(SEEDS, 20_000).weights
    exact = LinearAnalysis("Baird-v0")
    assert np.sqrt(exact.projected_bellman_error(weights)).max() < 0.02
    assert_allclose(np.sqrt(exact.value_error(weights)), 1.93, atol=0.05)


def test_accumulating_traces_that_blow_up_are_reported():
    agent = in_python(TDLambda)(gym.make("RandomWalk19-v0"), 1.0, trace_decay=1, seed=0)
    with pytest.raises(DivergenceError):
        agent.learn(10_000)


@pytest.mark.parametrize("agent", [EmphaticTD, ResidualGradient])
def test_default_rates_are_stable_on_long_undiscounted_episodes(agent):
    cliff = gym.make("BookCliffWalking-v0", max_episode_steps=2000)
    runs = agent(cliff).learn_seeds(SEEDS, STEPS, log_episodes=False)
    assert not runs.diverged.any()
    start = LinearAnalysis(cliff, np.eye(48)).values[36]
    assert (abs(runs.weights[:, 36] - start) < abs(start)).all()  # nearer than at first


def test_the_default_rates_suit_both_baird_and_the_cliff():
    weights = baird(TDC, None).learn_seeds(SEEDS, 50_000).weights
    assert LinearAnalysis("Baird-v0").projected_bellman_error(weights).max() < 1e-3
    runs = rl_agents.GQLambda("BookCliffWalking-v0").learn_seeds(SEEDS, 200_000)
    assert min(returns[-100:].mean() for returns in runs.episode_returns) > -50


def test_emphasis_follows_the_envs_interest():
    env = gym.make("InterestChain-v0")
    agent = EmphaticTD(env, FALLING, features=FeatureMatrix(env.unwrapped.features), trace_decay=1)
    assert_reaches(agent, [4, 0], 1e-3)
