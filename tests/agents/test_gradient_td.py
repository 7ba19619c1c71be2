"""The gradient-TD rules, Emphatic TD, the residual gradient and LSTD, update by update."""

import gymnasium as gym
import numpy as np
import pytest
from agents.traced import (
    LOOP,
    OFF_POLICY,
    ONE_STEP,
    TWO_STEPS,
    by_hand,
    on_script,
    random_episodes,
    steps,
)
from numpy.testing import assert_allclose

from rl_agents import (
    GTD2,
    LSTD,
    TDC,
    DivergenceError,
    EmphaticTD,
    Episode,
    ExpectedSarsaLambda,
    FeatureMatrix,
    GQLambda,
    GTDLambda,
    HTDLambda,
    Linear,
    ResidualGradient,
    TDLambda,
    TileCoding,
)

RNG = np.random.default_rng(0)
X = RNG.normal(size=(6, 4)) / 2
GAMMAS, LAMBDAS, INTERESTS = RNG.uniform(0.5, 1, (3, 6))
TARGET, BEHAVIOUR = RNG.dirichlet([6, 6], (2, 6))
TASK = {
    "features": FeatureMatrix(X),
    "gamma": GAMMAS,
    "target_policy": TARGET,
    "behaviour_policy": BEHAVIOUR,
}
ALPHA, BETA = 0.1, 0.2


def trained(agent, **options):
    return on_script(agent, 6, **TASK | options).learn_from(random_episodes(0))


@pytest.mark.parametrize(
    ("agent", "episode", "values", "secondary"),
    [
        (TDC, ONE_STEP, [1.25, 1.75], [1.875, 4]),
        (GTD2, ONE_STEP, [1.5, 1.75], [1.875, 4]),
        (GTDLambda, ONE_STEP, [1.25, 1.875], [1.625, 4]),
        (GTDLambda, TWO_STEPS, [0.5322265625, 2.4375], [1.66015625, 3.28125]),
        (HTDLambda, ONE_STEP, [0.75, 2.25], [1.625, 4.25]),
        (GQLambda, ONE_STEP, [[1.375, 0], [-0.0625, 1.8125]], [[1.6875, 4], [2, 4]]),
    ],
)
def test_both_vectors_by_hand(agent, episode, values, secondary):
    options = {"trace_decay": 0.5} if hasattr(agent, "trace_decay") else {}
    learner = by_hand(agent, secondary_rate=0.25, **options, **OFF_POLICY)
    learner.secondary_weights[:2] = 2, 4
    learner.learn_from(episode)
    assert_allclose(learner.weights[:2], values)
    assert_allclose(learner.secondary_weights[:2], secondary)


def test_emphasis_by_hand():
    agent = by_hand(EmphaticTD, trace_decay=0.5, **OFF_POLICY).learn_from(TWO_STEPS)
    assert_allclose(agent.values[:2], [1.30859375, 2.52734375])


def test_the_residual_gradients_by_hand():
    naive = by_hand(ResidualGradient, naive=True, **OFF_POLICY).learn_from(ONE_STEP)
    assert_allclose(naive.values, [1.25, 1.875, 0])
    agent = by_hand(ResidualGradient, **OFF_POLICY).learn_from(ONE_STEP)
    assert agent.values.tolist() == [1, 2, 0]
    agent.update(0, 1, 3.0, 2, True)  # this step's error, and the first one's gradient
    assert_allclose(agent.values, [2.5, 1.625, 0])


def test_lstd_by_hand():
    agent = on_script(LSTD, gamma=0.5, regularization=1).learn_from(LOOP)
    assert_allclose(agent.values, [11 / 5.75, 8.5 / 5.75, 0])


def test_lstd_solves_the_books_equations():
    a, b = 0.3 * np.eye(4), np.zeros(4)
    for episode in random_episodes(0):
        for s, action, r, following, ends in steps(episode):
            x = TARGET[s, action] / BEHAVIOUR[s, action] * X[s]
            a += np.outer(x, X[s] - (not ends) * GAMMAS[following] * X[following])
            b += r * x
    assert_allclose(trained(LSTD, regularization=0.3).weights, np.linalg.solve(a, b))


def test_lstd_on_a_table_gives_the_certainty_equivalence_estimate():
    example_6_4 = [Episode([0, 1, 2], [0, 0], [0, 0]), Episode([1, 2], [0], [0])]
    example_6_4 += [Episode([1, 2], [0], [1])] * 6
    agent = on_script(LSTD, gamma=1, regularization=1e-9).learn_from(example_6_4)
    assert_allclose(agent.values, [0.75, 0.75, 0], atol=1e-6)


def test_lstd_reports_a_singular_matrix():
    agent = on_script(LSTD, gamma=1, regularization=1, features=FeatureMatrix([[1], [2], [0]]))
    with pytest.raises(DivergenceError):
        agent.learn_from(ONE_STEP)


@pytest.mark.parametrize("agent", [TDLambda, GTDLambda, HTDLambda, EmphaticTD])
def test_state_value_rules_follow_sections_12_9_and_12_11(agent):
    w, y = np.zeros((2, 4))
    for episode in random_episodes(0):
        z, z_b, followon, rho = np.zeros(4), np.zeros(4), 0.0, 0.0
        for s, action, r, following, ends in steps(episode):
            followon = rho * GAMMAS[s] * followon + INTERESTS[s]
            emphasis = LAMBDAS[s] * INTERESTS[s] + (1 - LAMBDAS[s]) * followon
            rho = TARGET[s, action] / BEHAVIOUR[s, action]
            x, discounted = X[s], (not ends) * GAMMAS[following] * X[following]
            z = rho * (GAMMAS[s] * LAMBDAS[s] * z + (emphasis if agent is EmphaticTD else 1) * x)
            z_b = GAMMAS[s] * LAMBDAS[s] * z_b + x
            delta, to_w, to_y = r + w @ discounted - w @ x, 0, 0
            if agent is GTDLambda:
                to_w, to_y = -(1 - LAMBDAS[following]) * (z @ y) * discounted, -(y @ x) * x
            elif agent is HTDLambda:
                to_w, to_y = ((z - z_b) @ y) * (x - discounted), -(z_b @ y) * (x - discounted)
            w, y = w + ALPHA * (delta * z + to_w), y + BETA * (delta * z + to_y)
    options = {TDLambda: {}, EmphaticTD: {"interest": INTERESTS}}.get(
        agent, {"secondary_rate": BETA}
    )
    learner = trained(agent, learning_rate=ALPHA, trace_decay=LAMBDAS, trace_cutoff=0, **options)
    assert_allclose(learner.weights, w)


@pytest.mark.parametrize(("agent", "beta"), [(GQLambda, BETA), (ExpectedSarsaLambda, 0)])
def test_action_value_rules_follow_them_too(agent, beta):
    w, y = np.zeros((2, 4, 2))
    for episode in random_episodes(0):
        z = np.zeros((4, 2))
        for s, action, r, following, ends in steps(episode):
            x = np.outer(X[s], np.eye(2)[action])
            mean = (not ends) * GAMMAS[following] * np.outer(X[following], TARGET[following])
            z = GAMMAS[s] * LAMBDAS[s] * TARGET[s, action] / BEHAVIOUR[s, action] * z + x
            delta = r + np.vdot(w, mean - x)
            w += ALPHA * (delta * z - (1 - LAMBDAS[following]) * np.vdot(z, y) * mean)
            y += beta * (delta * z - np.vdot(y, x) * x)
    options = {"secondary_rate": beta} if beta else {}
    learner = trained(agent, learning_rate=ALPHA, trace_decay=LAMBDAS, trace_cutoff=0, **options)
    assert_allclose(learner.weights, w)


def test_on_policy_htd_is_td_and_gtd_at_zero_is_tdc():
    options = {"behaviour_policy": None, "learning_rate": ALPHA}
    assert_allclose(trained(HTDLambda, **options).weights, trained(TDLambda, **options).weights)
    gtd = trained(GTDLambda, trace_decay=0, **options)
    assert_allclose(gtd.weights, trained(TDC, **options).weights)


def test_the_secondary_rate_follows_its_schedule():
    agent = by_hand(TDC, secondary_rate=Linear(0.5, 0, 1)).learn_from(LOOP)
    assert agent.secondary_weights.tolist() == [0.5, 0, 0]


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        (TDC, {"trace_decay": 0.5}, "trace_decay"),
        (TDC, {"secondary_rate": 2}, "secondary_rate must be between"),
        (GTDLambda, {"trace": "replacing"}, "must be 'accumulating'"),
        (EmphaticTD, {"interest": -1}, "interest must be"),
        (EmphaticTD, {"secondary_rate": 0.1}, "secondary_rate"),
        (LSTD, {"learning_rate": 0.1}, "LSTD takes no learning_rate"),
        (LSTD, {"regularization": 0}, "regularization"),
        (LSTD, {"n_states": 10_001}, "number of features"),
        (ResidualGradient, {"naive": "no"}, "naive"),
    ],
)
def test_options_that_make_no_sense_are_refused_by_name(agent, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        on_script(agent, **options)


def test_the_true_residual_gradient_needs_states_that_recur():
    car = gym.make("BookMountainCar-v0")
    with pytest.raises(ValueError, match="naive=True"):
        ResidualGradient(car, features=TileCoding(car.observation_space))
