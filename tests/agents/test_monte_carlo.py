"""Monte Carlo prediction and control."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles

from rl_agents import (
    UCB,
    DutchMonteCarlo,
    Episode,
    EpsilonGreedy,
    FeatureMatrix,
    MonteCarloControl,
    MonteCarloPrediction,
    policy_value,
    record_episodes,
    solve,
)

GREEDY = EpsilonGreedy(0)
TARGET = np.array([[0.7, 0.3, 0], [0, 0.5, 0.5], [0.1, 0.1, 0.8]])
BEHAVIOUR = np.array([[0.3, 0.4, 0.3], [0.2, 0.2, 0.6], [0.5, 0.25, 0.25]])
OFF_POLICY = {"target_policy": TARGET, "behaviour_policy": BEHAVIOUR}
SAMPLINGS = [
    {"importance_sampling": "weighted"},
    {"importance_sampling": "ordinary"},
    {"importance_sampling": "per-decision"},
    {"importance_sampling": "weighted", "discounting_aware": True},
    {"importance_sampling": "ordinary", "discounting_aware": True},
]


def random_episodes(n):
    rng = np.random.default_rng(0)
    return [
        Episode(
            rng.integers(3, size=t + 1), rng.integers(3, size=t), rng.normal(size=t), t % 2 == 0
        )
        for t in rng.integers(1, 8, n).tolist()
    ]


@pytest.mark.parametrize(
    ("options", "value"), [({}, 2), ({"visits": "every"}, 1.5), ({"learning_rate": 0.5}, 1)]
)
@pytest.mark.parametrize("agent", [MonteCarloPrediction, MonteCarloControl])
@pytest.mark.parametrize("terminated", [True, False])
@pytest.mark.usefixtures("in_python")
def test_which_visits_count_and_that_nothing_bootstraps(agent, options, value, terminated):
    agent = agent(Script(), gamma=1, **options)
    agent.weights[1] = 100
    agent.learn_from(Episode([0, 0, 1], [0, 0], [1, 1], terminated))
    assert agent.weights.flat[0] == value


@pytest.mark.parametrize(("visits", "value"), [("first", 10), ("every", 5.5)])
def test_the_ten_steps_of_exercise_5_5(visits, value):
    agent = MonteCarloPrediction(Script(), gamma=1, visits=visits)
    agent.learn_from(Episode([0] * 10 + [1], [0] * 10, [1] * 10, True))
    assert agent.weights[0] == pytest.approx(value)


def by_the_equations(episodes, of_actions, visits, importance_sampling, discounting_aware=False):
    """Equations 5.5, 5.6, 5.9, 5.10 and 5.15 as sums, at gamma 0.8."""
    sums, weights = np.zeros((2, 3, 3 if of_actions else 1))
    for episode in episodes:
        states, end = episode.observations[:-1], len(episode)
        cells = list(zip(states, episode.actions * of_actions, strict=True))
        for t, cell in enumerate(cells):
            if visits == "first" and cell in cells[:t]:
                continue
            ratios = (TARGET / BEHAVIOUR)[states[t:], episode.actions[t:]]
            ratios[0] = 1 if of_actions else ratios[0]
            rho, rewards, discounts = (
                ratios.cumprod(),
                episode.rewards[t:],
                0.8 ** np.arange(end - t),
            )
            weight, total = rho[-1], rho[-1] * discounts @ rewards
            if discounting_aware:
                shares = discounts * rho * np.append([0.2] * (end - t - 1), 1)
                weight, total = shares.sum(), shares @ rewards.cumsum()
            if importance_sampling == "per-decision":
                total = (rho * discounts) @ rewards
            sums[cell] += total
            weights[cell] += weight if importance_sampling == "weighted" else 1
    return (sums / np.where(weights, weights, 1)).squeeze()


@pytest.mark.parametrize("sampling", SAMPLINGS, ids=str)
@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("agent", [MonteCarloPrediction, MonteCarloControl])
def test_importance_sampling_equals_the_books_sums(agent, visits, sampling):
    episodes = random_episodes(40)
    learned = agent(Script(), gamma=0.8, visits=visits, **OFF_POLICY, **sampling)
    expected = by_the_equations(episodes, agent is MonteCarloControl, visits, **sampling)
    np.testing.assert_allclose(learned.learn_from(episodes).weights, expected, atol=1e-12)


def test_off_policy_control_learns_from_greedy_tails_as_they_stand_after_each_update():
    uniform = np.full((3, 3), 1 / 3)
    agent = MonteCarloControl(Script(), gamma=1, target_policy=GREEDY, behaviour_policy=uniform)
    agent.learn_from(Episode([0, 1, 2], [0, 1], [0, -1]))
    assert agent.q_values[:2].tolist() == [[0, 0, 0], [0, -1, 0]]
    agent.learn_from([Episode([0, 1, 2], [0, 2], [0, 8]), Episode([0, 2], [0], [4])])
    assert agent.q_values[:2].tolist() == [[(3 * 8 + 4) / 4, 0, 0], [0, -1, 8]]


@pytest.mark.usefixtures("in_python")
def test_gradient_monte_carlo_by_hand():
    features = FeatureMatrix([[1, 0], [1, 2], [0, 0]])
    for agent in (MonteCarloPrediction, DutchMonteCarlo):
        agent = agent(Script(), 0.25, gamma=0.5, features=features)
        agent.learn_from(Episode([0, 1, 2], [0, 0], [2, 4]))
        np.testing.assert_allclose(agent.weights, [1 + 0.75, 1.5])


@pytest.mark.parametrize("gamma", [0, 0.7, 1])
@pytest.mark.parametrize("features", [None, FeatureMatrix([[1, -0.5], [0.3, 1], [0.6, 0.6]])])
def test_dutch_traces_equal_gradient_monte_carlo(features, gamma):
    options = {"gamma": gamma, "features": features, "initial_values": 2}
    dutch = DutchMonteCarlo(Script(), 0.3, trace_cutoff=0, **options)
    plain = MonteCarloPrediction(Script(), 0.3, **options)
    weights = (agent.learn_from(random_episodes(30)).weights for agent in (dutch, plain))
    np.testing.assert_allclose(*weights, atol=1e-12)


@pytest.mark.parametrize("options", [{}, OFF_POLICY, {"target_policy": GREEDY}])
def test_one_hot_features_equal_the_table(options):
    table, linear = (
        MonteCarloControl(Script(), 0.01, features=features, **options).learn_from(
            random_episodes(20)
        )
        for features in (None, FeatureMatrix(np.eye(3)))
    )
    assert table.weights.tolist() == linear.weights.tolist()


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        (MonteCarloPrediction, {}),
        (MonteCarloPrediction, {"visits": "every", "exploring_starts": True}),
        (DutchMonteCarlo, {"learning_rate": 0.0002}),
    ],
)
@pytest.mark.slow
def test_prediction_approaches_the_exact_values(agent, options):
    runs = agent("RandomWalk5-v0", **options).learn_seeds(range(5), total_episodes=50_000)
    np.testing.assert_allclose(runs.weights[:, 1:6], [np.arange(1, 6) / 6] * 5, atol=0.03)


@pytest.mark.parametrize("sampling", SAMPLINGS, ids=str)
def test_every_sampling_approaches_the_value_of_example_5_4(sampling):
    env = gym.make("BookBlackjackFixedStart-v0", gamma=0.9)
    start, exact = env.reset()[0], policy_value(env, env.unwrapped.target_policy)
    runs = MonteCarloPrediction(env, **sampling).learn_seeds(range(4), total_episodes=200_000)
    np.testing.assert_allclose(runs.weights[:, start], exact[start], atol=0.02)


def test_weighted_sampling_is_exact_where_the_ordinary_has_infinite_variance():
    runs = MonteCarloPrediction("InfiniteVariance-v0").learn_seeds(range(5), total_episodes=1000)
    assert runs.weights[:, 0].tolist() == [1] * 5


@pytest.mark.parametrize(
    "options", [{"exploring_starts": True}, {}, {"target_policy": GREEDY, "epsilon": 0.5}], ids=str
)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_control_plays_blackjack_almost_perfectly(options, seed):
    env = gym.make("BookBlackjack-v0")
    agent = MonteCarloControl(env, seed=seed, **options).learn(total_episodes=2 * 10**6)
    assert agent.ran_compiled
    assert (solve(env).values - policy_value(env, agent)) @ env.unwrapped.model.initial < 0.003


def test_exploring_starts_try_every_legal_pair_and_are_then_greedy():
    env = gym.make("Gambler-v0", goal=8, max_episode_steps=1)
    agent = MonteCarloControl(env, exploring_starts=True, initial_values=-1, seed=0).learn(500)
    model = env.unwrapped.model
    assert ((agent.q_values > -1) == model.legal & ~model.terminal[:, None]).all()
    assert agent.epsilon == 0


@pytest.mark.parametrize("wrap", [lambda env: env, gym.Wrapper])
def test_exploring_starts_give_up_on_a_policy_that_loops(wrap):
    env = gym.make("DynaMaze-v0")
    with pytest.warns(UserWarning, match="max_episode_steps=1,000"):
        agent = MonteCarloControl(wrap(env), exploring_starts=True, seed=0).learn(100_000)
    assert agent.episode_lengths.max() == 1000


def test_a_copy_leaves_out_the_unused_memory():
    agent = MonteCarloControl(Script((1, 1, False, False))).learn(10)
    assert len(pickle.dumps(agent)) < 20_000


@pytest.mark.slow
def test_gradient_monte_carlo_learns_the_time_to_go_under_a_function():
    def with_the_motion(observation):
        return 2 * (observation[1] >= 0)

    episodes = record_episodes(with_the_motion, "BookMountainCar-v0", 60, seed=0)
    agent = MonteCarloPrediction("BookMountainCar-v0", 0.01, features=car_tiles())
    values = agent.learn_from(episodes).state_values(episodes[0].observations[:-1])
    assert np.mean(abs(values + np.arange(len(episodes[0]), 0, -1))) < 10


def test_an_episode_that_never_ends_is_learned_from_in_parts():
    agent = MonteCarloPrediction(Script((0, 1, False, False)), gamma=1, max_episode_steps=50)
    with pytest.warns(UserWarning, match="max_episode_steps=50"):
        assert agent.learn(1000).values[0] == 50


@pytest.mark.parametrize(
    ("env", "options", "cause"),
    [
        ("CarRental-v0", {}, "continuing"),
        ("FrozenLake-v1", {"exploring_starts": True}, "start in any state"),
        ("BookMountainCar-v0", {"features": car_tiles(), "visits": "first"}, "finite states"),
        (Script(), {"visits": "last"}, "visits must be one of"),
        (Script(), {"importance_sampling": "ordinary"}, "importance_sampling= needs"),
        (Script(), {"discounting_aware": True}, "discounting_aware= needs"),
        (Script(), OFF_POLICY | SAMPLINGS[2] | {"discounting_aware": True}, "weighted or ordinary"),
        (Script(), {"target_policy": TARGET, "epsilon": 0}, "epsilon above 0"),
        (Script(), {"target_policy": GREEDY, "behaviour_policy": UCB()}, "UCB"),
        (Script(), {"target_policy": GREEDY, "behaviour_policy": TARGET}, "action 2"),
    ],
)
def test_what_cannot_work_is_refused_before_it_starts(env, options, cause):
    with pytest.raises(ValueError, match=cause):
        MonteCarloControl(env, **options).learn(1)
