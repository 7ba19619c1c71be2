"""The conditioning experiments, run with the book's TD model written out here."""

import numpy as np
import pytest
from envs.support import make


def td_model(env, n_trials, alpha=0.05, decay=0.95):
    """The weights after each trial of linear TD(lambda)."""
    weights, history = np.zeros(env.observation_space.shape), []
    for _ in range(n_trials):
        features, trace, ended = env.reset()[0], 0, False
        while not ended:
            following, us, ended, *_ = env.step(0)
            trace = env.gamma * decay * trace + features
            weights = weights + alpha * (us + weights @ (env.gamma * following - features)) * trace
            features = following
        history.append(weights)
    return np.array(history)


def strengths(protocol, n_trials=200):
    env = make("RealTimeConditioning-v0", protocol=protocol)
    return dict(zip(env.stimuli, td_model(env, n_trials).T, strict=True))


def trial(env):
    """The observation before each step, and the rewards."""
    steps = [(env.reset()[0], None, False)]
    while not steps[-1][2]:
        steps.append(env.step(0))
    return np.array([step[0] for step in steps[:-1]]), [step[1] for step in steps[1:]]


def test_blocking_by_the_rescorla_wagner_rule():
    env = make("TrialConditioning-v0", protocol=[(3, "A", 1), (1, "AX", 1)])
    assert td_model(env, 4, 0.5)[2:].tolist() == [[0.875, 0], [0.9375, 0.0625]]
    control = td_model(make("TrialConditioning-v0", protocol="blocking_control"), 40, 0.5)
    assert control[0, 1] == control[-1, 1] == 0.5
    assert td_model(make("TrialConditioning-v0"), 40, 0.5)[-1] == pytest.approx([1, 0], abs=1e-5)


@pytest.mark.parametrize(("cycle", "sizes"), [(False, [1, 1, 2, 2, 2]), (True, [1, 1, 2, 1, 1])])
def test_only_a_finished_trial_moves_the_experiment_on(cycle, sizes):
    protocol = [(2, ["tone"], 1), (1, ["light", "tone"], 2)]
    env = make("TrialConditioning-v0", protocol=protocol, cycle=cycle)
    for number, size in enumerate(sizes):
        env.reset()
        observation, info = env.reset()
        assert observation.tolist() == [size - 1, 1]
        assert info == {"trials": number, "phase": size - 1}
        assert [env.step(0)[1:3] for _ in range(2)] == [(size, True), (0, True)]
    assert env.reset(seed=0)[1] == {"trials": 0, "phase": 0}
    assert env.reset(options={"state": 2})[1] == {"trials": 2, "phase": 1}


def test_the_three_representations():
    kwargs = {"protocol": [(1, {"A": (1, 3)}, 2, 4)], "rest": 1}
    features, rewards = trial(make("RealTimeConditioning-v0", **kwargs))
    assert (features.T.tolist(), rewards) == ([[0, 1, 1, 0, 0]], [0, 0, 0, 2, 0])
    env = make("RealTimeConditioning-v0", representation="serial_compound", **kwargs)
    assert trial(env)[0].T.tolist() == [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0]]
    assert env.reset(options={"state": (0, 2)})[0].tolist() == [0, 1]
    bumps, _ = trial(make("RealTimeConditioning-v0", representation="microstimuli", rest=300))
    assert bumps[0, -1] == pytest.approx((2 * np.pi) ** -0.5)
    assert (np.diff(bumps.argmax(axis=0)) < 0).all()  # the later ones are lower and wider
    assert (np.diff(bumps.max(axis=0)) > 0).all()
    assert (np.diff((bumps > bumps.max(axis=0) / 2).sum(axis=0)) < 0).all()


@pytest.mark.parametrize(
    ("representation", "expected", "tolerance"),
    [
        ("serial_compound", [0.48, 0.69, 1], 0.01),
        ("presence", [0.84] * 3, 0.01),
        ("microstimuli", [0.48, 0.69, 1], 0.15),
    ],
)
def test_figure_14_4(representation, expected, tolerance):
    env = make("RealTimeConditioning-v0", representation=representation)
    prediction = trial(env)[0] @ td_model(env, 200)[-1]
    assert prediction[[0, 12, 24]] == pytest.approx(expected, abs=tolerance)


def test_learning_peaks_at_a_short_positive_interval():
    learned = [strengths([(1, {"A": (9, 13)}, 1, 9 + gap)])["A"][-1] for gap in (-3, 0, 4, 20, 40)]
    assert learned[0] == learned[1] == 0
    assert learned[2] > learned[3] > learned[4] > 0


def test_filling_the_gap_helps_a_remote_association():
    assert (strengths("remote_association")["A"] > strengths("trace")["A"])[5:].all()


def test_an_earlier_stimulus_takes_strength_from_a_later_one():
    alone = strengths([(1, {"B": (10, 15)}, 1, 15)])["B"][-1]
    assert strengths("egger_miller")["B"][-1] < alone / 2
    primacy = strengths("temporal_primacy", 400)
    assert (primacy["A"][199], primacy["B"][199]) == (0, alone)
    assert primacy["A"][-1] > alone / 2 > primacy["B"][-1]
    assert abs(strengths("blocking", 400)["B"]).max() < 0.01


def test_second_order_strength_rises_and_falls():
    weights = strengths("second_order", 400)
    assert weights["B"][199] == pytest.approx(1.65, abs=0.005)
    assert weights["A"][199] == 0
    peak = weights["A"].argmax()
    assert peak > 200
    assert (np.diff(weights["A"][199 : peak + 1]) > 0).all()
    assert (np.diff(weights["A"][peak:250]) < 0).all()
    assert max(abs(weights["A"][-1]), abs(weights["B"][-1])) < 0.05
