"""The n-step rules: by hand, against the book's equations, and in the limit."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles
from numpy.testing import assert_allclose

from rl_agents import (
    UCB,
    Episode,
    EpsilonGreedy,
    ExpectedSarsa,
    Exponential,
    FeatureMatrix,
    Linear,
    QLearning,
    QSigma,
    Sarsa,
    TDPrediction,
    TreeBackup,
    policy_value,
    solve,
)

VALUES = [[2.0, 0, 0], [10, 4, 1], [3, 5, 7]]
PI, B = np.array([[0.5, 0.25, 0.25]] * 3), np.array([[0.2, 0.5, 0.3]] * 3)
OFF = {"target_policy": PI, "behaviour_policy": B}
# Under PI the states are worth 1, 6.25 and 4.5. Actions 1 and 2 have the ratios 1/2 and 5/6.
EXPECTED = 2 + 0.5 * 4.5


@pytest.mark.parametrize(
    ("agent", "options", "error"),
    [
        (Sarsa, OFF, 1 / 2 * 5 / 6 * (1 + 0.5 * (2 + 0.5 * 7) - 2)),
        (ExpectedSarsa, OFF, 1 / 2 * (1 + 0.5 * EXPECTED - 2)),
        (TreeBackup, OFF, 1 + 0.5 * (0.5 * 10 + 0.25 * EXPECTED + 0.25 * 1) - 2),
        (QSigma, OFF | {"sigma": 1}, 1 + 0.5 * (6.25 + 1 / 2 * (EXPECTED - 4)) - 2),
        (QSigma, OFF | {"sigma": [0, 0.2, 0]}, 1 + 0.5 * (6.25 + 0.3 * (EXPECTED - 4)) - 2),
        (QLearning, {}, 1 + 0.5 * 10 - 2),
    ],
)
@pytest.mark.usefixtures("in_python")
def test_a_two_step_update_by_hand(agent, options, error):
    agent = agent(Script(), 0.1, n_steps=2, gamma=0.5, initial_values=VALUES, **options)
    agent.update(0, 0, 1, 1, False, next_action=1)
    assert agent.q_values.tolist() == VALUES
    agent.update(1, 1, 2, 2, False, next_action=2)
    assert_allclose(agent.q_values, [[2 + 0.1 * error, 0, 0], *VALUES[1:]])


@pytest.mark.usefixtures("in_python")
def test_q_learning_looks_further_along_greedy_actions():
    agent = QLearning(Script(), 1.0, n_steps=2, gamma=0.5, initial_values=VALUES)
    agent.update(0, 0, 1, 1, False)
    agent.update(1, 0, 2, 2, False)
    assert agent.q_values[0, 0] == 1 + 0.5 * (2 + 0.5 * 7)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({}, 1 + 0.5 * (2 + 0.5 * 8) - 2),
        (OFF, 5 / 2 * 1 / 2 * 2),
        (OFF | {"control_variates": True}, 5 / 2 * (1 + 0.5 * (1 / 2 * 6 + 1 / 2 * 10) - 2)),
        ({"summed_errors": True}, (1 + 0.5 * 10 - 2) + 0.5 * (2 + 0.5 * 8 - 10)),
        ({"interest": [3, 0, 0]}, 3 * 2),
    ],
)
@pytest.mark.usefixtures("in_python")
def test_a_two_step_prediction_by_hand(options, error):
    agent = TDPrediction(Script(), 0.1, n_steps=2, gamma=0.5, initial_values=[2, 10, 8], **options)
    agent.update(0, 0, 1, 1, False)
    agent.update(1, 1, 2, 2, False)
    assert_allclose(agent.values, [2 + 0.1 * error, 10, 8])


@pytest.mark.parametrize(("terminated", "last"), [(True, 0), (False, 8)])
@pytest.mark.usefixtures("in_python")
def test_the_end_of_an_episode_flushes_and_only_truncation_bootstraps(terminated, last):
    agent = TDPrediction(Script(), 1.0, n_steps=5, gamma=0.5, initial_values=[0, 0, 8])
    agent.update(0, 0, 1, 1, False)
    agent.update(1, 0, 2, 2, terminated, not terminated)
    first_episode = [1 + 0.5 * 2 + 0.25 * last, 2 + 0.5 * last]
    assert agent.values.tolist() == [*first_episode, 8]
    agent.update(2, 0, 100, 0, True)
    assert agent.values.tolist() == [*first_episode, 100]


@pytest.mark.usefixtures("in_python")
def test_b_is_what_it_was_when_the_action_was_chosen():
    agent = Sarsa(Script(), 1.0, 0.3, target_policy=PI, gamma=1, initial_values=VALUES, n_steps=2)
    agent.update(0, 0, 0, 1, False, next_action=1)
    agent.update(1, 1, 0, 0, False, next_action=0)  # this action is greedy, until the update
    agent.q_values[:] = 0
    agent.q_values[0, 2] = 1
    agent.update(0, 0, 5, 2, True)
    assert agent.q_values[1, 1] == pytest.approx(0.5 / 0.8 * 5)


def test_a_refused_step_joins_nothing_across_the_gap():
    agent = TDPrediction(Script(), 1.0, n_steps=2, target_policy=[0] * 3, behaviour_policy=[0] * 3)
    agent.update(0, 0, 0, 1, False)
    with pytest.raises(ValueError, match="never takes"):
        agent.update(1, 1, 0, 2, False)
    agent.update(2, 0, 5, 0, True)
    assert agent.values.tolist() == [0, 0, 5]


@pytest.mark.usefixtures("in_python")
def test_interest_and_sigma_may_be_functions_over_a_box():
    def weights(agent, **options):
        env = gym.Wrapper(gym.make("BookMountainCar-v0"))
        return (
            agent(env, features=car_tiles(), n_steps=3, seed=0, **options)
            .learn(200)
            .weights.tolist()
        )

    assert weights(QSigma, sigma=lambda x: 0.3) == weights(QSigma, sigma=0.3)
    assert weights(TDPrediction, interest=lambda x: 0.1) == weights(TDPrediction, interest=0.1)


def random_episodes(rng):
    for _ in range(8):
        n = rng.integers(1, 12)
        steps = rng.integers(3, size=n + 1), rng.integers(3, size=n), rng.normal(size=n)
        yield Episode(*steps, terminated=True)


def by_the_equations(rule, episodes, n, weights, alpha=0.05, gamma=0.9, sigma=0.3):
    """Each return in the form that Chapter 7 gives it: forwards, from sums and products."""
    for episode in episodes:
        s, a, r, end = episode.observations, episode.actions, episode.rewards, len(episode)
        pi, errors, emphasis = PI[s[:-1], a], {}, np.zeros(end)
        rho = pi / B[s[:-1], a]
        for tau in range(end):
            h = min(tau + n, end)
            is_v = weights.ndim == 1
            ahead = np.append((weights if is_v else (PI * weights).sum(axis=1))[s[:-1]], 0)
            own = np.append(weights[s[:-1]] if is_v else weights[s[:-1], a], 0)
            span, discounts = np.arange(tau, h), gamma ** np.arange(h - tau)
            deltas = r[span] + gamma * ahead[span + 1] - own[span]
            for k in span:
                errors.setdefault(k, deltas[k - tau])
            last = (own if rule == "sarsa" else ahead)[h]
            plain = discounts @ r[span] + gamma**n * last - own[tau]
            emphasis[tau] = 1 + s[tau] + (gamma**n * emphasis[tau - n] if tau >= n else 0)
            shares = sigma * rho + (1 - sigma) * pi if rule == "sigma" else pi
            branching = discounts * np.cumprod([1, *shares[tau + 1 : h]]) @ deltas
            error = {
                "td": rho[tau:h].prod() * plain,
                "variates": discounts * rho[span].cumprod() @ deltas,
                "summed": discounts @ [errors[k] for k in span],
                "interest": emphasis[tau] * plain,
                "sarsa": rho[tau + 1 : h + 1].prod() * plain,
                "expected": rho[tau + 1 : h].prod() * plain,
            }.get(rule, branching)
            weights[s[tau] if is_v else (s[tau], a[tau])] += alpha * error
    return weights


@pytest.mark.parametrize("n", [2, 3, 4, 20])
@pytest.mark.parametrize(
    ("rule", "agent", "options"),
    [
        ("td", TDPrediction, OFF),
        ("variates", TDPrediction, OFF | {"control_variates": True}),
        ("summed", TDPrediction, {"summed_errors": True}),
        ("interest", TDPrediction, {"interest": lambda state: 1 + state}),
        ("sarsa", Sarsa, OFF),
        ("expected", ExpectedSarsa, OFF),
        ("tree", TreeBackup, OFF),
        ("sigma", QSigma, OFF | {"sigma": 0.3}),
    ],
)
@pytest.mark.usefixtures("in_python")
def test_random_episodes_against_the_equations(rule, agent, options, n):
    rng = np.random.default_rng(n)
    episodes = list(random_episodes(rng))
    initial = rng.normal(size=3 if agent is TDPrediction else (3, 3))
    agent = agent(Script(), 0.05, n_steps=n, gamma=0.9, initial_values=initial, **options)
    feed(agent, episodes)
    assert_allclose(agent.weights, by_the_equations(rule, episodes, n, initial))


def feed(agent, episodes):
    for episode in episodes:
        s, a, r = episode.observations, [*episode.actions, None], episode.rewards
        for t in range(len(episode)):
            agent.update(s[t], a[t], r[t], s[t + 1], a[t + 1] is None, next_action=a[t + 1])
    return agent.weights


SAME = {"target_policy": PI, "behaviour_policy": PI}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ((TreeBackup, OFF | {"n_steps": 1}), (ExpectedSarsa, OFF)),
        ((QSigma, OFF | {"sigma": 0}), (TreeBackup, OFF)),
        ((Sarsa, SAME), (Sarsa, {})),
        ((TDPrediction, SAME | {"n_steps": 3}), (TDPrediction, {"n_steps": 3})),
        (
            (TDPrediction, SAME | {"n_steps": 3, "control_variates": True}),
            (TDPrediction, {"n_steps": 3}),
        ),
        ((TDPrediction, {"summed_errors": True}), (TDPrediction, {})),
        (
            (TDPrediction, {"n_steps": 3, "features": FeatureMatrix(np.eye(3))}),
            (TDPrediction, {"n_steps": 3}),
        ),
    ],
)
@pytest.mark.usefixtures("in_python")
def test_identities(one, other):
    episodes = list(random_episodes(np.random.default_rng(0)))
    weights = [feed(agent(Script(), 0.2, **options), episodes) for agent, options in (one, other)]
    assert_allclose(*weights)
    assert weights[0].all()


@pytest.mark.usefixtures("in_python")
def test_more_steps_than_the_episode_has_is_constant_alpha_monte_carlo():
    episodes, values = list(random_episodes(np.random.default_rng(0))), np.zeros(3)
    for episode in episodes:
        for t, state in enumerate(episode.observations[:-1]):
            values[state] += 0.2 * (episode.rewards[t:].sum() - values[state])
    assert_allclose(feed(TDPrediction(Script(), 0.2, n_steps=11, gamma=1), episodes), values)


def test_figure_7_2_puts_four_steps_first():
    truth = np.linspace(-0.9, 0.9, 19)

    def error(n, rate):
        agent = TDPrediction("RandomWalk19-v0", rate, n_steps=n)
        values = [agent.learn_seeds(range(300), total_episodes=k + 1).weights for k in range(10)]
        return np.sqrt(np.square(np.array(values)[..., 1:-1] - truth).mean(axis=-1)).mean()

    errors = [error(1, 0.8), error(4, 0.37), error(32, 0.08)]
    assert_allclose(errors, [0.347, 0.267, 0.36], atol=0.02)


@pytest.mark.parametrize("variates", [False, True])
@pytest.mark.slow
def test_off_policy_prediction_approaches_the_exact_values(variates):
    env, target = gym.make("RandomWalk5-v0", steered=True), [[0.3, 0.7]] * 7
    policies = {"target_policy": target, "behaviour_policy": [[0.5, 0.5]] * 7}
    rate = Exponential(0.05, 0.0002, 300_000)
    agent = TDPrediction(env, rate, n_steps=3, control_variates=variates, **policies)
    for values in agent.learn_seeds(range(4), 300_000).weights:
        assert_allclose(values, policy_value(env, target), atol=0.02)


def rental():
    return gym.make("CarRental-v0", max_cars=2, max_move=1, gamma=0.7)


@pytest.mark.parametrize("agent", [Sarsa, ExpectedSarsa, TreeBackup, QSigma, QLearning])
@pytest.mark.slow
def test_a_greedy_target_approaches_the_optimal_action_values(agent):
    env, steps = rental(), 500_000
    options = {} if agent is QLearning else {"target_policy": EpsilonGreedy(0)}
    agent = agent(env, Exponential(0.05, 0.0002, steps), 0.7, n_steps=3, **options)
    legal = env.unwrapped.model.legal
    for values in agent.learn_seeds(range(3), steps).weights:
        assert_allclose(values[legal], solve(env).q_values[legal], rtol=0.03)


@pytest.mark.usefixtures("in_python")
def test_sigma_follows_its_schedule():
    episodes = list(random_episodes(np.random.default_rng(0)))
    falling, none = (QSigma(Script(), sigma=sigma, **OFF) for sigma in (Linear(1, 0, 1), 0))
    assert_allclose(feed(falling, episodes), feed(none, episodes))


def test_eight_steps_beat_one_on_mountain_car_as_in_figure_10_3():
    agent = Sarsa("BookMountainCar-v0", 0.3 / 8, 0.0, n_steps=8, features=car_tiles())
    lengths = np.mean(agent.learn_seeds(range(20), total_episodes=110).episode_lengths, axis=0)
    assert 110 < lengths[90:].mean() < 130  # one step needs 142


@pytest.mark.parametrize(("has_interest", "limit"), [(False, [3.5, 1.5]), (True, [4, 2])])
def test_interest_and_emphasis_of_example_9_4(has_interest, limit):
    chain = gym.make("InterestChain-v0").unwrapped
    interest = chain.interest if has_interest else None
    features = FeatureMatrix(chain.features)
    agent = TDPrediction(chain, 0.002, n_steps=2, interest=interest, features=features)
    assert_allclose(agent.learn(total_episodes=20_000).weights, limit, atol=0.005)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Sarsa(Script(), n_steps=0), "n_steps"),
        (lambda: TDPrediction(Script(), n_steps=10**9), "n_steps"),
        (lambda: QSigma(Script(), sigma=2), "sigma"),
        (lambda: Sarsa(Script(), epsilon=0, target_policy=PI), "epsilon above 0"),
        (lambda: QSigma(Script(), behaviour_policy=UCB(), target_policy=PI), "every action"),
        (lambda: Sarsa(Script(), target_policy=PI, behaviour_policy=[0] * 3), "never tries"),
        (lambda: TDPrediction(Script(), interest=[1] * 3, **OFF), "EmphaticTD"),
        (lambda: TDPrediction(Script(), interest=[1, -1, 1]), "interest in state 1"),
        (lambda: TDPrediction(Script(), control_variates=True, summed_errors=True), "not both"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(make, message):
    with pytest.raises(ValueError, match=message):
        make()
