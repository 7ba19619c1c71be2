"""`policy_value` takes a policy in every form, and says what is wrong with a bad one."""

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import ToyText, gambler, grid, small_grid

from rl_agents.exact import policy_value, solve
from rl_envs import FiniteEnv


class Predictor:
    def __init__(self, actions):
        self.actions = actions

    def predict(self, observation, deterministic=False):
        assert deterministic
        return self.actions[observation], None


class Bold:
    def predict(self, observation, deterministic=False, action_masks=None):
        return (action_masks * np.arange(action_masks.shape[1])).argmax(axis=1), None


class Equiprobable(Bold):
    def policy_probabilities(self, observations, action_masks):
        return action_masks / action_masks.sum(axis=1, keepdims=True)


def test_every_form_gives_the_solution_of_the_bellman_equation():
    env = gym.make("WindyGridKingsStochastic-v0")
    transitions, rewards = env.unwrapped.model.to_dense()
    actions, states = np.random.default_rng(0).integers(8, size=70), np.arange(70)
    system = np.eye(70) - 0.9 * transitions[actions, states]
    truth = np.linalg.solve(system, rewards[states, actions])
    for policy in [
        actions,
        actions.tolist(),
        dict(enumerate(actions)),
        np.eye(8, dtype=np.float32)[actions],
        lambda state: actions[state],
        lambda state: np.eye(8)[actions[state]],
        Predictor(actions),
    ]:
        assert policy_value(env, policy, gamma=0.9) == pytest.approx(truth, abs=1e-12)


def test_predict_gets_the_masks_and_probabilities_come_first():
    env = gambler(0.4)
    assert policy_value(env, Bold()) == pytest.approx(solve(env).values)
    chances = env.model.legal / env.model.legal.sum(axis=1, keepdims=True)
    assert policy_value(env, Equiprobable()) == pytest.approx(policy_value(env, chances))
    assert policy_value(env, Equiprobable())[50] < 0.39


def test_an_illegal_action_acts_as_the_nearest_legal_one():
    env = gambler(0.4)
    assert policy_value(env, np.full(101, 50)) == pytest.approx(policy_value(env, Bold()))


def test_a_function_sees_observations_not_states():
    model = small_grid().model
    blind = type(model)(**vars(model) | {"observations": np.zeros(16, np.int32)})
    values = policy_value(FiniteEnv(blind, gamma=1), lambda seen: [[0.25] * 4][seen])
    assert values[1] == pytest.approx(-14)


def test_spaces_that_do_not_start_at_zero():
    table = {
        5: {-1: [(1, 5, 1, True)], 0: [(1, 6, 0, False)]},
        6: {-1: [(1, 5, 3, True)], 0: [(1, 5, 2, True)]},
    }
    env = ToyText(table, [1, 0])
    best = solve(env, gamma=0.5)
    assert (best.policy.tolist(), best.values.tolist()) == ([0, -1], [1.5, 3])
    assert policy_value(env, best.policy, 0.5).tolist() == [1.5, 3]
    assert policy_value(env, {5: -1, 6: 0}.get, 0.5).tolist() == [1, 2]


def test_a_fair_bet_repeated_for_ever_is_worth_nothing():
    env = FiniteEnv.from_arrays(np.ones((2, 1, 1)), [[9, -1]], gamma=1)
    assert policy_value(env, [[0.1, 0.9]]).tolist() == [0]


def test_very_long_episodes_keep_their_digits():
    stay = 1 - 2.0**-40
    env = FiniteEnv.from_arrays([[[0, stay, 1 - stay], [1, 0, 0], [0, 0, 1]]], [[-1], [0], [0]], 1)
    assert policy_value(env, [0, 0, 0])[0] == pytest.approx(-(2.0**40), rel=1e-12)


@pytest.mark.parametrize("rewards", [(-1, 0), (0, 1)])
def test_episodes_too_long_for_rounding_are_refused(rewards):
    with pytest.raises(ValueError, match="episodes last so long"):
        policy_value(grid(40, [1599], 0.2, *rewards), np.zeros(1600))


@pytest.mark.parametrize(
    ("policy", "error", "message"),
    [
        (np.zeros(15), ValueError, r"shape \(16,\)"),
        (np.full(16, 4), ValueError, "states 1, 2, .* from 0 to 3"),
        (np.full(16, -1), ValueError, "from 0 to 3"),
        (np.full(16, 0.5), ValueError, "whole number"),
        (np.full((16, 4), 0.3), ValueError, "sum to 1"),
        (np.full((16, 4), np.nan), ValueError, "sum to 1"),
        (np.tile([2, -1, 0, 0], (16, 1)), ValueError, "negative"),
        ("up", TypeError, "predict"),
    ],
)
def test_bad_policies(policy, error, message):
    with pytest.raises(error, match=message):
        policy_value(small_grid(), policy)
