"""A user's own problem, from a function over readable labels."""

import itertools
import pickle

import numpy as np
import pytest
from envs.support import make, play
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_agents import QLearning, solve
from rl_envs import FiniteEnv


def flip(capital, stake):
    yield 0.4, capital + stake, capital + stake == 100
    yield 0.6, capital - stake, 0


def gambler(**kwargs):
    def legal(capital, stake):
        return 0 < stake <= min(capital, 100 - capital)

    return FiniteEnv.from_rules(flip, 51, 50, 1, terminal=[0, 100], legal=legal, **kwargs)


def home(outcomes, **kwargs):
    arguments = {"actions": ["rest", "work"], "start": "home", "gamma": 0.9} | kwargs
    return FiniteEnv.from_rules(outcomes, **arguments)


def stay(state, action):
    return [(1, state, 0)]


def test_found_numbers_are_sorted_so_the_gambler_is_the_books():
    env = gambler()
    assert list(env.states) == list(range(101))
    assert env.P == make("Gambler-v0").P
    assert env.reset()[0] == 50


def test_tuples_are_sorted_and_other_labels_follow_as_found():
    def walk(state, action):
        return [(1, {(1, 1): (0, 5), (0, 5): "b", "b": "a"}[state], 1)]

    env = FiniteEnv.from_rules(walk, 1, (1, 1), 1, terminal="a")
    assert list(env.states) == [(0, 5), (1, 1), "b", "a"]
    assert solve(env).values.tolist() == [2, 3, 1, 0]


def test_listed_states_keep_their_order_even_if_unreachable():
    assert list(home(stay, states=["work", "home"]).states) == ["work", "home"]


@pytest.mark.parametrize(
    ("start", "chances"),
    [(1, [1]), ([0, 1], [0.5] * 2), ({0, 1}, [0.5] * 2), ({1: 0.25, 0: 0.75}, [0.75, 0.25])],
)
def test_forms_of_start(start, chances):
    assert home(stay, start=start).initial_state_distrib.tolist() == chances


@pytest.mark.parametrize("terminal", [3, [3], {3}, range(3, 4), lambda state: state > 2])
def test_forms_of_terminal(terminal):
    env = FiniteEnv.from_rules(lambda s, a: [(1, s + 1, 1)], 1, 0, 1, terminal=terminal)
    assert env.model.terminal.tolist() == [False, False, False, True]


def test_a_frozenset_is_one_state():
    full = frozenset({0, 1})
    env = FiniteEnv.from_rules(lambda s, a: [(1, s - {a}, -1)], 2, full, 1, terminal=frozenset())
    assert env.states[env.reset()[0]] == full
    assert solve(env).start_value == -2


def test_what_cannot_happen_finds_no_state():
    assert list(home(lambda s, a: [(1, s, 0), (0, s + "!", 0)]).states) == ["home"]


@given(st.integers(1, 6), st.integers(1, 3), st.integers(0, 10**6))
@settings(max_examples=25, deadline=None, derandomize=True)
def test_rules_and_arrays_give_one_model(n_states, n_actions, seed):
    rng = np.random.default_rng(seed)
    transitions = rng.dirichlet(np.ones(n_states), (n_actions, n_states))
    rewards = rng.normal(size=(n_states, n_actions))

    def outcomes(state, action):
        return [
            (transitions[action, state, to], to, rewards[state, action])
            for to in rng.permutation(n_states)
        ]

    env = FiniteEnv.from_rules(outcomes, n_actions, n_states - 1, 0.9)
    for found, truth in zip(env.model.to_dense(), (transitions, rewards), strict=True):
        np.testing.assert_allclose(found, truth)


@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_it_is_an_env_like_any_other():
    env = gambler(render_mode="rgb_array")
    check_env(env)
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    assert [said[0] for said in play(twin, 50)] == [said[0] for said in play(env, 50)]
    assert env.compiled_step() is not None
    agent = QLearning(home(lambda s, a: [(1, s, a == "work")]), seed=0).learn(2000)
    assert agent.predict(0, deterministic=True)[0] == 1


def test_states_that_look_the_same_share_their_mask_but_not_with_the_end():
    def corridor(legal):
        def step(state, action):
            return [(1, state + 1, 0)]

        return FiniteEnv.from_rules(step, 2, 0, 1, terminal=2, legal=legal, observe=lambda s: 0)

    assert corridor(lambda state, action: action).reset()[1]["action_mask"].tolist() == [0, 1]
    with pytest.raises(ValueError, match="observation of another state"):
        corridor(lambda state, action: action == state)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ([(0.5, "home", 0)], "sum to 0.5"),
        ([], "sum to 0"),
        ([(-1, "home", 0), (2, "home", 0)], "negative"),
        ([(1, "home", np.nan)], "NaN"),
        ([(1, "home", 0, -1)], "deviation"),
        ([(1, "home", 0, True)], "terminal="),
        ([(1, "home")], "list of"),
        ((1, "home", 0), "list of"),
        (None, "list of"),
        ([("home", 1, 0)], "a number"),
        ([(1, "home", "much")], "a number"),
        ([(None, "home", 0), (1, "home", 0)], "a number"),
        ([(1, ["home"], 0)], "hashable"),
        (itertools.repeat((0, "home", 0)), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_refused_with_its_state_and_action(answer, fault):
    with pytest.raises((TypeError, ValueError), match=f"state 'home', action 'work': .*{fault}"):
        home(lambda state, action: answer if action == "work" else stay(state, action))


def test_an_error_inside_the_rules_keeps_its_type_and_gains_the_place():
    with pytest.raises(KeyError, match="state 'home', action 'rest'"):
        home(lambda state, action: {}[state])


@pytest.mark.parametrize(
    ("kwargs", "fault"),
    [
        ({"actions": 0}, "actions"),
        ({"actions": []}, "actions"),
        ({"actions": "ab"}, "actions"),
        ({"actions": {"a", "b"}}, "actions"),
        ({"actions": itertools.count()}, "actions"),
        ({"start": []}, "start"),
        ({"start": {"home": 0.5}}, "start sum to 0.5"),
        ({"start": {"home": 2, "away": -1}}, "start"),
        ({"start": np.zeros(2)}, "hashable"),
        ({"states": ["away"]}, "start 'home' is not one of"),
        ({"states": ["home", "home"]}, "two states"),
        ({"states": [["home"]]}, "hashable"),
        ({"states": {"home", "away"}}, "states must be"),
        ({"states": 5}, "states must be"),
        ({"states": itertools.count(), "max_states": 99}, "max_states"),
        ({"terminal": "hom"}, "'hom' is never reached"),
        ({"legal": lambda state, action: False}, "'home' has no legal action"),
        ({"legal": [True, True]}, "legal must be a function"),
        ({"observe": lambda state: "x"}, r"observe\('home'\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_are_named(kwargs, fault):
    with pytest.raises((TypeError, ValueError), match=fault):
        home(stay, **kwargs)


def test_an_unlisted_state_and_endless_states_are_refused():
    with pytest.raises(ValueError, match="state 50, action 1: the next state 51 is not one"):
        gambler(states=[50])
    with pytest.raises(ValueError, match="state 99, action 0: more than max_states=100"):
        FiniteEnv.from_rules(lambda s, a: [(1, s + 1, 0)], 1, 0, 0.9, max_states=100)
