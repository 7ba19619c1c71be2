"""Chapter 12's rules: updates by hand, identities, and options."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from agents.traced import (
    LOOP,
    OFF_POLICY,
    TWO_STEPS,
    by_hand,
    in_python,
    on_script,
    random_episodes,
    steps,
)
from numpy.testing import assert_allclose

from rl_agents import (
    Episode,
    EpsilonGreedy,
    ExpectedSarsa,
    ExpectedSarsaLambda,
    FeatureMatrix,
    ForwardSarsaLambda,
    Identity,
    OfflineLambdaReturn,
    OnlineLambdaReturn,
    QLearning,
    SampleAverage,
    Sarsa,
    SarsaLambda,
    TDLambda,
    TileCoding,
    TreeBackupLambda,
    TrueOnlineSarsaLambda,
    TrueOnlineTDLambda,
    TruncatedTDLambda,
    WatkinsQLambda,
    gradient_td,
    traces,
)

FAMILY = [getattr(module, name) for module in (traces, gradient_td) for name in module.__all__]
RNG = np.random.default_rng(0)
REAL = FeatureMatrix(RNG.normal(size=(6, 4)) / 2)
GAMMAS, LAMBDAS = RNG.uniform(0.5, 1, (2, 6))


def weights_after(agent, seed=0, ended=False, **options):
    options = {"learning_rate": 0.2, "gamma": 0.9, "features": REAL, "seed": 0} | options
    episodes = [each for each in random_episodes(seed) if each.terminated or not ended]
    return on_script(agent, 6, **options).learn_from(episodes).weights


@pytest.mark.parametrize(
    ("prediction", "control", "options", "expected"),
    [
        (TDLambda, SarsaLambda, {}, [2.8720703125, 2.67578125]),
        (TDLambda, SarsaLambda, {"trace": "replacing"}, [2.796875, 2.67578125]),
        (TDLambda, SarsaLambda, {"trace": "dutch"}, [2.83447265625, 2.67578125]),
        (TrueOnlineTDLambda, TrueOnlineSarsaLambda, {}, [2.8359375, 2.6875]),
        (TruncatedTDLambda, ForwardSarsaLambda, {"n_steps": 2}, [2.78125, 2.625]),
        (OnlineLambdaReturn, None, {}, [2.8359375, 2.6875]),
        (OfflineLambdaReturn, None, {}, [2.828125, 2.70703125]),
    ],
)
def test_an_episode_by_hand(prediction, control, options, expected):
    options = options | {"trace_decay": 0.5}
    assert_allclose(by_hand(prediction, **options).learn_from(LOOP).values[:2], expected)
    if control:
        assert_allclose(
            by_hand(control, **options).learn_from(LOOP).q_values[:2], np.diag(expected)
        )


@pytest.mark.parametrize(("kind", "other"), [("replacing", 0.0625), ("clearing", 0)])
def test_clearing_zeroes_the_other_actions_traces(kind, other):
    agent = by_hand(SarsaLambda, trace=kind, trace_decay=0.5)
    agent.update(0, 0, 0.0, 0, False)
    agent.update(0, 1, 0.0, 1, False)
    assert agent.traces[0].tolist() == [other, 0.25]


def test_off_policy_traces_by_hand():
    def learned(agent):
        return by_hand(agent, trace_decay=0.5, **OFF_POLICY).learn_from(TWO_STEPS).weights

    assert_allclose(learned(TDLambda)[:2], [1.25 + 0.3125 * 0.1875, 2 + 0.3125 * 1.5])
    for agent, trace in ((ExpectedSarsaLambda, 0.25 * 1.5), (TreeBackupLambda, 0.25 * 0.75)):
        assert_allclose(np.diag(learned(agent)), [1.375 + 0.0859375 * trace, 2.0859375])


@pytest.mark.parametrize(
    ("rival", "expected"), [(0, [1.59375, 2.375]), (2, [1.59375, 2.375]), (3, [1.75, 2.4375])]
)
def test_watkins_cuts_the_trace_unless_the_action_is_greedy_or_tied(rival, expected):
    agent = by_hand(WatkinsQLambda, trace_decay=0.5)
    agent.q_values[1, 0] = rival
    assert_allclose(np.diag(agent.learn_from(TWO_STEPS).q_values), expected)


def test_a_path_is_credited_by_distance_from_the_goal():
    path = Episode(range(18), [1] * 17, [0] * 16 + [1])
    agent = on_script(SarsaLambda, 18, learning_rate=0.5, gamma=0.95).learn_from(path)
    assert_allclose(agent.q_values[:17, 1], 0.5 * (0.9 * 0.95) ** np.arange(17)[::-1])


@pytest.mark.parametrize("agent", FAMILY)
def test_traces_do_not_leak_between_episodes(agent):
    options = {"trace_decay": 1} if hasattr(agent, "trace_decay") else {}
    learner = on_script(agent, gamma=1, **options)
    learner.learn_from([Episode([0, 0], [0], [0], False)] + [Episode([1, 2], [0], [5])] * 3)
    assert learner.weights[1].any()
    assert not learner.weights[0].any()


@pytest.mark.parametrize("agent", FAMILY)
def test_one_hot_features_equal_the_table(agent):
    rate = {"learning_rate": None} if agent is gradient_td.LSTD else {}
    table = weights_after(agent, features=None, **rate)
    assert table.any()
    assert_allclose(weights_after(agent, features=FeatureMatrix(np.eye(6)), **rate), table)


@pytest.mark.parametrize("agent", FAMILY)
def test_a_cumulant_takes_the_place_of_the_reward(agent):
    signal = np.arange(6.0)
    relabelled = [
        Episode(each.observations, each.actions, signal[each.observations[1:]], each.terminated)
        for each in random_episodes(0)
    ]
    options = {"gamma": GAMMAS, "seed": 0}
    general = on_script(agent, 6, cumulant=float, **options).learn_from(random_episodes(0))
    assert_allclose(general.weights, on_script(agent, 6, **options).learn_from(relabelled).weights)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"gamma": GAMMAS, "trace_decay": LAMBDAS}])
def test_true_online_td_equals_the_online_lambda_return(seed, options):
    assert_allclose(
        weights_after(TrueOnlineTDLambda, seed, trace_cutoff=0, **options),
        weights_after(OnlineLambdaReturn, seed, **options),
        atol=1e-12,
    )


@pytest.mark.parametrize(
    "agent", [TDLambda, TrueOnlineTDLambda, OnlineLambdaReturn, OfflineLambdaReturn]
)
def test_lambda_zero_is_one_step_td(agent):
    w, x = np.zeros(4), REAL.matrix
    for episode in random_episodes(0):
        for s, _, r, following, ends in steps(episode):
            w += 0.2 * (r + 0.9 * (not ends) * w @ x[following] - w @ x[s]) * x[s]
    assert_allclose(weights_after(agent, trace_decay=0), w)
    assert_allclose(weights_after(TruncatedTDLambda, n_steps=1), w)


@pytest.mark.parametrize(
    ("traced", "one_step"),
    [
        (SarsaLambda, Sarsa),
        (TrueOnlineSarsaLambda, Sarsa),
        (ExpectedSarsaLambda, ExpectedSarsa),
        (TreeBackupLambda, ExpectedSarsa),
        (WatkinsQLambda, QLearning),
    ],
)
def test_lambda_zero_is_the_one_step_control_rule(traced, one_step):
    assert_allclose(weights_after(traced, trace_decay=0), weights_after(one_step))


def test_tree_backup_with_a_greedy_target_is_watkins_if_nothing_ties():
    options = {"initial_values": RNG.normal(size=(4, 2)), "trace_cutoff": 0}
    tree = weights_after(TreeBackupLambda, target_policy=EpsilonGreedy(0), **options)
    assert_allclose(tree, weights_after(WatkinsQLambda, **options))


def test_off_policy_td_with_equal_policies_is_on_policy_td():
    policy = [[0.3, 0.7]] * 6
    both = weights_after(TDLambda, target_policy=policy, behaviour_policy=policy)
    assert both.tolist() == weights_after(TDLambda).tolist()


@pytest.mark.parametrize("n_steps", [2, 5, 30])
def test_truncated_returns_follow_equation_12_10(n_steps):
    w, x = np.zeros(4), REAL.matrix
    for episode in random_episodes(1):
        listed, seen = steps(episode), [0.0]  # v(S_t), by the weights of the step that reached it
        for now in range(len(listed) + n_steps - 1):
            if now < len(listed):
                seen.append(w @ x[listed[now][3]] * (not listed[now][4]))
            if (t := now - n_steps + 1) >= 0:
                span = range(t, min(now + 1, len(listed)))
                errors = [listed[i][2] + 0.9 * seen[i + 1] - seen[i] for i in span]
                target = seen[t] + (0.9 * 0.8) ** np.arange(len(span)) @ errors
                w += 0.2 * (target - w @ x[listed[t][0]]) * x[listed[t][0]]
    assert_allclose(weights_after(TruncatedTDLambda, 1, n_steps=n_steps, trace_decay=0.8), w)


def test_the_offline_return_at_lambda_one_is_monte_carlo():
    w, x = np.zeros(4), REAL.matrix
    for episode in (each for each in random_episodes(0) if each.terminated):
        for t, s in enumerate(episode.observations[:-1]):
            actual = 0.9 ** np.arange(len(episode) - t) @ episode.rewards[t:]
            w += 0.2 * (actual - w @ x[s]) * x[s]
    assert_allclose(weights_after(OfflineLambdaReturn, ended=True, trace_decay=1), w)


@pytest.mark.parametrize("ends", [True, False])
@pytest.mark.parametrize("length", [40, 71])
def test_each_offline_return_of_a_long_episode_uses_the_weights_as_they_then_stand(length, ends):
    rng, w, x = np.random.default_rng(length), np.zeros(4), REAL.matrix
    states, rewards, decays = (
        rng.integers(6, size=length + 1),
        rng.normal(size=length),
        rng.random(6),
    )
    for t in range(length):
        g = rewards[-1] + 0.9 * (not ends) * x[states[-1]] @ w
        for k in range(length - 1, t, -1):
            decay = decays[states[k]]
            g = rewards[k - 1] + 0.9 * ((1 - decay) * x[states[k]] @ w + decay * g)
        w += 0.2 * (g - x[states[t]] @ w) * x[states[t]]
    options = {"features": REAL, "learning_rate": 0.2, "gamma": 0.9, "trace_decay": decays}
    agent = on_script(OfflineLambdaReturn, 6, **options)
    assert_allclose(agent.learn_from(Episode(states, [0] * length, rewards, ends)).weights, w)


@pytest.mark.parametrize("agent", [OfflineLambdaReturn, OnlineLambdaReturn])
def test_an_overlong_episode_is_learned_from_in_parts(agent):
    with pytest.warns(UserWarning, match="max_episode_steps=2"):
        cut = by_hand(agent, max_episode_steps=2).learn_from(LOOP)
    parts = by_hand(agent).learn_from([TWO_STEPS, Episode([0, 2], [0], [4])])
    assert_allclose(cut.values, parts.values)


def test_functions_over_a_box_are_asked_about_the_state_reached():
    car = gym.make("BookMountainCar-v0")
    options = {"features": TileCoding(car.observation_space), "seed": 0}
    asked = SarsaLambda(car, gamma=lambda s: s[1] > 0, trace_decay=lambda s: 0.5, **options)
    for velocity, trace in ((0.01, 0.5), (-0.01, 0)):
        asked.update((-0.5, 0.0), 0, -1.0, (-0.5, velocity), False)
        assert asked.traces.max() == trace
    with pytest.raises(ValueError, match="trace_decay must be between"):
        SarsaLambda(car, trace_decay=lambda s: 2, **options).learn(1)
    with pytest.raises(TypeError, match=r"gamma over .* a number or a function"):
        SarsaLambda(car, gamma=[0.5, 0.5], **options)


def test_a_function_over_a_box_is_passed_again_at_load(tmp_path):
    car, path = gym.make("BookMountainCar-v0"), tmp_path / "agent.npz"
    options = {"gamma": lambda s: 0.9 * (s[1] > 0)}
    agent = SarsaLambda(car, features=TileCoding(car.observation_space), seed=0, **options)
    agent.learn(30).save(path)
    with pytest.raises(ValueError, match=r"load\(path, gamma=...\)"):
        SarsaLambda.load(path)
    loaded = SarsaLambda.load(path, env=copy.deepcopy(car), **options)
    assert loaded.learn(30).weights.tolist() == agent.learn(30).weights.tolist()


def test_functions_over_finite_states_and_a_changed_lambda_are_saved(tmp_path):
    agent = by_hand(TDLambda, gamma=lambda s: 0.5 + s / 4, cumulant=lambda s: s == 1)
    agent.trace_decay = lambda s: s / 2
    agent.save(tmp_path / "agent.npz")
    loaded = in_python(TDLambda).load(tmp_path / "agent.npz")
    assert loaded.trace_decay.tolist() == [0, 0.5, 1]
    assert loaded.learn_from(LOOP).values.tolist() == agent.learn_from(LOOP).values.tolist()


@pytest.mark.parametrize("agent", FAMILY)
def test_a_file_opens_without_its_env(agent, tmp_path):
    saved = in_python(agent)(gym.make("RandomWalk5-v0"), seed=0).learn(50)
    saved.save(tmp_path / "agent.npz")
    assert type(saved).load(tmp_path / "agent.npz").weights.tolist() == saved.weights.tolist()


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        (SarsaLambda, {"trace": "replace"}, "'replacing'"),
        (SarsaLambda, {"trace": "replacing", "features": REAL}, "binary features"),
        (SarsaLambda, {"trace_decay": 1.5}, "trace_decay must be between 0 and 1"),
        (SarsaLambda, {"trace_decay": [0.5] * 5}, r"trace_decay must be numbers of shape \(6,\)"),
        (SarsaLambda, {"trace_cutoff": -1}, "trace_cutoff"),
        (SarsaLambda, {"learning_rate": SampleAverage()}, "learning_rate must be a number"),
        (SarsaLambda, {"target_policy": EpsilonGreedy(0)}, "target_policy"),
        (SarsaLambda, {"n_steps": 3}, "n_steps"),
        (WatkinsQLambda, {"target_policy": EpsilonGreedy(0)}, "target_policy"),
        (TDLambda, {"trace": "clearing"}, "not 'clearing'"),
        (TDLambda, {"gamma": [1, 1, 1, 2, 1, 1]}, "gamma in state 3"),
        (TDLambda, {"cumulant": [np.nan] * 6}, "cumulant must be finite"),
        (TrueOnlineSarsaLambda, {"trace": "replacing"}, "must be 'dutch'"),
        (TrueOnlineTDLambda, {"behaviour_policy": [0] * 6}, "behaviour_policy"),
        (OfflineLambdaReturn, {"trace": "dutch"}, "trace"),
        (TruncatedTDLambda, {"n_steps": 0}, "n_steps"),
    ],
)
def test_options_that_make_no_sense_are_refused_by_name(agent, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        on_script(agent, 6, **options)


def test_rescorla_wagner_shows_blocking():
    env = gym.make("TrialConditioning-v0", protocol=[(3, "A", 1.0), (1, "AX", 1.0)])
    agent = in_python(TDLambda)(env, 0.5, gamma=0, features=Identity(env.observation_space)).learn(
        4
    )
    assert agent.weights.tolist() == [0.9375, 0.0625]


def test_the_td_model_gives_figure_14_4():
    def learned(representation):
        env = gym.make("RealTimeConditioning-v0", representation=representation)
        agent = in_python(TDLambda)(
            env, 0.05, trace_decay=0.95, features=Identity(env.observation_space)
        )
        return agent.learn(total_episodes=200).weights

    assert_allclose(learned("serial_compound")[[0, 12, 24]], [0.48, 0.69, 1], atol=0.006)
    assert_allclose(learned("presence"), [0.84], atol=0.006)
