"""`FiniteEnv.from_arrays`: the user's own MDP."""

import numpy as np
import pytest
from envs.support import assert_fits, step_from
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from rl_envs import FiniteEnv

TRANSITIONS = np.array([[[0.5, 0.5, 0], [0, 0.25, 0.75], [0, 0, 1]], np.eye(3)[[1, 0, 2]]])
REWARDS = np.array([[1.0, 2], [3, 4], [0, 0]])
FORMS = [np.array, np.ndarray.tolist, sparse.csr_array, sparse.csc_matrix, sparse.coo_array]


def build(transitions=TRANSITIONS, rewards=REWARDS, gamma=0.9, **options):
    return FiniteEnv.from_arrays(transitions, rewards, gamma, **options)


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@st.composite
def mdps(draw):
    n_states, n_actions = draw(st.integers(1, 14)), draw(st.integers(1, 3))
    weights = draw(arrays(float, (n_actions, n_states, n_states), elements=st.integers(0, 3)))
    weights[..., 0] += weights.sum(axis=2) == 0
    rewards = draw(arrays(float, (n_states, n_actions), elements=st.integers(-2, 2)))
    return weights / weights.sum(axis=2, keepdims=True), rewards


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(mdps(), st.sampled_from(FORMS))
def test_any_mdp_comes_back_out_and_is_followed(mdp, form):
    transitions, rewards = mdp
    env = build(list(map(form, transitions)), rewards)
    for exported, original in zip(env.model.to_dense(), mdp, strict=True):
        np.testing.assert_allclose(exported, original)
    env.reset(seed=0)
    for state, action in np.ndindex(rewards.shape):
        landing, reward, terminated, _, _ = step_from(env, state, action)
        assert transitions[action, state, landing] > 0
        assert reward == rewards[state, action]
        absorbs = (transitions[:, landing, landing] == 1).all() and not rewards[landing].any()
        assert terminated == absorbs


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(mdps(), st.data())
def test_any_mdp_with_any_labels_is_drawn(mdp, data):
    n_states = len(mdp[1])
    labels = data.draw(st.lists(st.text(), min_size=n_states, max_size=n_states, unique=True))
    env = build(*mdp, states=labels, render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(0)
    assert not np.array_equal(env.render(), first)
    env.render_mode = "ansi"
    assert env.render().replace("\n", "").isprintable()


def test_gymnasium_finds_no_fault():
    check_env(build(), skip_render_check=True, skip_close_check=True)


def test_steps_fit_the_matrix():
    env = build()
    env.reset(seed=0)
    assert_fits([step_from(env, 1, 0)[0] for _ in range(4000)], {1: 0.25, 2: 0.75})


def test_the_statistical_check_notices_a_wrong_distribution():
    with pytest.raises(AssertionError):
        assert_fits([1] * 1200 + [2] * 2800, {1: 0.25, 2: 0.75})


def test_by_default_idle_states_are_terminal_and_the_others_are_starts():
    env = build()
    assert env.model.terminal.tolist() == [False, False, True]
    assert env.initial_state_distrib.tolist() == [0.5, 0.5, 0]
    assert build(terminal=[False] * 3).continuing


def test_what_is_given_for_illegal_actions_and_terminal_states_is_ignored():
    transitions = changed(changed(TRANSITIONS, (1, 0), 0), (0, 2), np.nan)
    legal = changed(np.ones((3, 2), bool), (0, 1), False)
    env = build(transitions, changed(REWARDS, (0, 1), -np.inf), legal=legal, terminal=[0, 0, 1])
    assert env.P[0][1] == env.P[0][0] == [(0.5, 0, 1.0, False), (0.5, 1, 1.0, False)]
    assert env.P[2][0] == [(1.0, 2, 0.0, True)]


def test_the_users_arrays_stay_theirs():
    matrices, rewards = list(map(sparse.csr_array, TRANSITIONS)), REWARDS.copy()
    initial = np.array([1.0, 0, 0])
    env = build(matrices, rewards, initial=initial)
    matrices[0].data[:], rewards[:], initial[:] = 0, 0, 0
    assert env.reset(seed=0)[0] == 0
    assert env.P == build().P


def test_float32_probabilities_are_rescaled():
    env = build(np.full((1, 7, 7), 1 / 7, np.float32), np.ones((7, 1)))
    np.testing.assert_allclose(env.model.to_dense()[0], 1 / 7, rtol=1e-14)


def test_a_large_sparse_problem_is_never_made_dense():
    env = build([sparse.eye_array(100_000)], np.ones((100_000, 1)))
    assert step_from(env, 99_999, 0)[:2] == (99_999, 1)
    with pytest.raises(ValueError, match="to_scipy"):
        env.model.to_dense()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"transitions": changed(TRANSITIONS, (0, 1, 1), 0.2)}, "state 1, action 0: .* 0.95"),
        ({"transitions": changed(TRANSITIONS, (1, 0), 0)}, "state 0, action 1: .* sum to 0"),
        ({"transitions": changed(TRANSITIONS, (0, 0), (-1, 2, 0))}, "negative"),
        ({"transitions": changed(TRANSITIONS, (0, 0, 0), np.nan)}, "NaN"),
        ({"transitions": changed(TRANSITIONS, (0, 0, 0), np.inf)}, "sum to inf"),
        ({"transitions": TRANSITIONS.swapaxes(0, 1)}, r"2 matrices of shape \(3, 3\)"),
        ({"transitions": sparse.csr_array(TRANSITIONS[0])}, "2 matrices"),
        ({"transitions": None}, "2 matrices"),
        ({"transitions": [[[1], [0, 1]]]}, "transitions must be an array of numbers"),
        ({"rewards": changed(REWARDS, (1, 1), np.nan)}, "state 1, action 1: the reward is NaN"),
        ({"rewards": REWARDS.T}, "rewards has 2 states and 3 actions"),
        ({"rewards": REWARDS[0]}, r"shape \(states, actions\)"),
        ({"rewards": "high"}, "rewards must be an array of numbers"),
        ({"gamma": -0.1}, "gamma"),
        ({"initial": [1, 1, 0]}, "initial sum to 2"),
        ({"initial": [2, -1, 0]}, "negative"),
        ({"initial": 0}, "one probability for each"),
        ({"terminal": [2]}, "terminal must be a boolean array"),
        ({"legal": [[0, 0], [1, 1], [1, 1]]}, "state 0 has no legal action"),
        ({"states": "aab"}, "two states have the label 'a'"),
        ({"states": "ab"}, "states must have 3 entries"),
        ({"action_names": ["go"]}, "action_names must have 2 entries"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        build(**arguments)


@pytest.mark.parametrize("labels", [{"states": {*"abc"}}, {"action_names": {*"ab"}}])
def test_labels_without_an_order_are_refused(labels):
    with pytest.raises(TypeError, match="a set, which has no order"):
        build(**labels)


def test_action_names_may_be_numbers():
    env = build(action_names=[-1, 1], render_mode="ansi")
    env.reset(seed=0)
    env.step(0)
    assert "action -1" in env.render()
