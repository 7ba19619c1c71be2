"""Any input to a solver, a feature, a setting, a study or a check: a result or a clear error."""

import inspect

import gymnasium as gym
import numpy as np
import pytest
from agents.released import GAMBLER
from robustness.odd import HUGE, ODD, result_or_clear_error, some_inputs

import rl_agents as rl
from rl_agents import experiments

ENV, BOX = GAMBLER(), gym.spaces.Box(0, 1, (2,))
STUDY = {"env": "Golf-v0", "agents": rl.Sarsa, "seeds": 2, "steps": 3, "n_jobs": 1}
SWEEPS = {"in_place": False, "order": None, "initial_values": 0, "min_sweeps": 0, "history": False}
SOLVERS = {
    **{each: {} for each in (rl.solve, rl.solve_average_reward)},
    **dict.fromkeys((rl.value_iteration, rl.policy_iteration, rl.policy_evaluation), SWEEPS),
    **{each: {} for each in (rl.policy_value, rl.policy_q_values, rl.policy_loss)},
    **{each: {} for each in (rl.policy_average_reward, rl.visit_distribution, rl.episode_length)},
    rl.solve_finite_horizon: {"horizon": 2},
    rl.option_model: {"option": 1},
    rl.LinearAnalysis: {"features": np.eye(9)},
    rl.check_answer: {"answer": np.ones(9)},
}
FEATURES = {
    **{each: {"space": BOX} for each in (rl.TileCoding, rl.Fourier, rl.Polynomial, rl.RadialBasis)},
    **{each: {"space": BOX} for each in (rl.CoarseCoding, rl.StateAggregation, rl.Identity)},
    rl.FeatureMatrix: {"matrix": np.eye(9)},
}
SETTINGS = {
    **{each: {"start": 1, "end": 0.5, "steps": 2} for each in (rl.Linear, rl.Exponential)},
    **{each: {} for each in (rl.SampleAverage, rl.UCB)},
    rl.Unbiased: {"rate": 0.5},
    rl.Uniform: {"low": 0, "high": 1},
    rl.EpsilonGreedy: {"epsilon": 0.5},
    rl.Every: {"function": print, "steps": 2},
    rl.Episode: {"observations": [1, 2], "actions": [1], "rewards": [0]},
}


def cases(table):
    return pytest.mark.parametrize("function", table, ids=lambda function: function.__name__)


def results(function, sound, count, values=ODD + HUGE):
    """What the function returns for each odd input that it does not refuse."""
    function(**sound)
    named = [p.name for p in inspect.signature(function).parameters.values() if str(p)[0] != "*"]
    # These two would write files or start workers wherever and however often a value says.
    names = sorted({*named, *sound} - {"checkpoint", "n_jobs"})
    for name, value in some_inputs(names, count, values):
        with result_or_clear_error(name, value):
            yield function(**sound | {name: value})


@cases(SOLVERS)
def test_solvers(function):
    for result in results(function, {"env": ENV} | SOLVERS[function], 60):
        values = getattr(result, "values", result)
        assert not (isinstance(values, np.ndarray) and np.isnan(values).any())


@cases(FEATURES)
@pytest.mark.usefixtures("in_python")
def test_features(function):
    for features in results(function, FEATURES[function], 60):
        features.space.seed(0)
        assert np.isfinite(features(features.space.sample())).all()


@cases(SETTINGS)
def test_settings(function):
    assert all(type(made) is function for made in results(function, SETTINGS[function], 60))


@pytest.mark.usefixtures("in_python")
def test_studies():
    assert all(map(len, results(experiments.run_study, STUDY, 150)))
