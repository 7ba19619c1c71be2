"""Whatever an env is given, it works or says what is wrong. It never crashes or hangs."""

import inspect
import itertools
import math
import random

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.envs.registration import load_env_creator

from rl_envs import CATALOG, FiniteEnv, vectorize

NUMBERS = [0, 1, -1, 2, 0.5, 1e-300, -1e300, math.nan, math.inf, 10**12, 2**63, 10**400]
OTHERS = [None, True, "", "1", b"1", 1j, np.array(1), np.int8(3), np.float32(1), {}, {0: 1}, {1}]
LISTS = [[], [0], [1, 1], [1, 1, 1], [math.nan] * 2, [10**400] * 2, [[]], [[1, 1]], [None] * 2]
ODD = [*NUMBERS, *OTHERS, *LISTS, np.ones((2, 2)), np.zeros(0), [np.array(1)]]
ODD += [itertools.repeat(1)]

CLASSES = {load_env_creator(gym.spec(i).entry_point): i for i in reversed(CATALOG)}
IDS = sorted(CLASSES.values())
KINDS = ["Gambler-v0", "PoleBalancing-v0", "TenArmedBandit-v0"]  # masks, a Box, and info


def attempt(call, *arguments, naming=(), **keywords):
    """The result, or None after an error that has one of these words."""
    try:
        return call(*arguments, **keywords)
    except (TypeError, ValueError) as error:
        assert any(word in str(error) for word in naming), (arguments, keywords, error)  # noqa: PT017
        return None


def assert_works(env, n_steps=12):
    """Both plain and compiled, where a wrong index would go unnoticed."""
    envs = vectorize(env, 1)
    observation = env.reset(seed=0)[0]
    assert np.array_equal(envs.reset(seed=0)[0][0], observation)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=n_steps):
        observation, reward, terminated, *_ = env.step(action)
        assert observation in env.observation_space
        assert math.isfinite(reward)
        observations, rewards, *_ = envs.step([action])
        assert np.array_equal(observations[0], observation)
        assert rewards[0] == reward
        if terminated:
            break


@pytest.mark.parametrize("problem", CLASSES, ids=lambda problem: problem.__name__)
def test_any_value_of_any_keyword(problem):
    names = [name for name in inspect.signature(problem).parameters if name != "options"]
    for name, value in itertools.product(names, ODD):
        # An argument may be refused for not fitting another, whose name is then given.
        if env := attempt(problem, naming=[*names, "limit"], **{name: value}):
            assert_works(env)
    for name, value in itertools.product(names, (math.nan, [math.nan] * 2)):
        with pytest.raises((TypeError, ValueError), match=name):
            problem(**{name: value})


def spoiled(value, rng):
    """A copy of nested lists, with one part swapped for something odd."""
    if not isinstance(value, list | tuple) or rng.random() < 0.2:
        return rng.choice(ODD)
    i = rng.randrange(len(value))
    return type(value)([*value[:i], spoiled(value[i], rng), *value[i + 1 :]])


@pytest.mark.parametrize(
    ("env_id", "name", "value"),
    [
        ("GridWorld-v0", "layout", [["S", "."], ["C", "G"]]),
        ("GridWorld-v0", "rewards", [((0, 1), 2.0)]),
        ("GridWorld-v0", "teleports", [((0, 1), ((0, 3), 2.0))]),
        ("GridWorld-v0", "passages", [(((0, 1), 2), (0, 3))]),
        ("GridWalker-v0", "walls", [(1, 1), (2, 2)]),
        ("AssociativeBandit-v0", "values", [[0.1, 0.2], [0.3, 0.4]]),
        ("PoleBalancing-v0", "boxes", [[0.0], [0.0], [-0.1, 0.1], [0.0]]),
        ("PuddleWorld-v0", "puddles", [(0.1, 0.2, 0.3, 0.4)]),
        ("RodManeuvering-v0", "obstacles", [[(0.9, 0.9), (1, 1), (0.9, 1)]]),
        ("TrialConditioning-v0", "protocol", [(2, ["tone"], 1.0)]),
        ("RealTimeConditioning-v0", "protocol", [(2, {"A": (0, 3)}, 1.0, 3)]),
    ],
)
def test_any_part_of_a_nested_keyword(env_id, name, value):
    problem, rng = load_env_creator(gym.spec(env_id).entry_point), random.Random(0)
    for _ in range(80):
        given = spoiled(value, rng)
        if name in ("rewards", "teleports", "passages"):
            given = attempt(lambda pairs: dict((key, x) for key, x in pairs), given, naming=[""])  # noqa: C402
        if env := attempt(problem, naming=[name], **{name: given}):
            assert_works(env)


def test_any_part_of_your_own_arrays():
    rng = random.Random(0)
    sound = {
        "transitions": [[[0.5, 0.5], [0, 1]], [[1, 0], [0, 1]]],
        "rewards": [[1, 2], [0, 0]],
        "gamma": 0.9,
        "initial": [1, 0],
        "terminal": [False, True],
        "legal": [[True, False], [True, True]],
        "states": ["a", "b"],
        "action_names": ["x", "y"],
    }
    for name in list(sound) * 50:
        given = sound | {name: spoiled(sound[name], rng)}
        if env := attempt(FiniteEnv.from_arrays, naming=[name, "state 0"], **given):
            assert_works(env)


def test_any_part_of_your_own_rules():
    rng, ways = random.Random(0), [(0.5, 0, 1.0), (0.5, 1, 0.0, 1.0)]
    sound = {"outcomes": lambda *_: ways, "actions": 2, "start": 0, "gamma": 1, "max_states": 9}
    changes = [{"outcomes": lambda *_, w=spoiled(ways, rng): w} for _ in range(100)]  # noqa: B008
    for name in (*sound, "terminal", "legal", "states", "observe"):
        changes += [{name: value} for value in ODD]
    for change in changes:
        if env := attempt(FiniteEnv.from_rules, naming=[*change, "state"], **sound | change):
            assert_works(env)


def test_any_text_as_a_map():
    rng, made = random.Random(0), 0
    for _ in range(600):
        letters = list("S..#\n.C..\n#..G")
        for _ in range(rng.randrange(1, 4)):
            letters.insert(rng.randrange(len(letters)), rng.choice(' \t\r\n\0,;|"`ßx.#sgİ\u2028'))
        text = "".join(letters)
        if env := attempt(
            load_env_creator("rl_envs.problems.gridworld:GridWorld"), text, naming=["layout"]
        ):
            assert "".join(env.cells.ravel()) == "".join(c for c in text.upper() if c in "SGC.#")
            made += 1
    assert made > 20


@pytest.mark.parametrize("env_id", IDS)
def test_any_seed_option_or_action(env_id):
    env = gym.make(env_id)
    env.reset(seed=0)
    for value in ODD:
        for call, given, naming in (
            (env.reset, {"seed": value}, ["seed"]),
            (env.reset, {"options": value}, ["options"]),
            (env.reset, {"options": {"anywhere": value}}, ["anywhere"]),
            (env.reset, {"options": {"state": value}}, ["state", "State"]),
            (env.step, {"action": value}, ["action"]),
        ):
            before = env.unwrapped.bookmark()
            if attempt(call, naming=naming, **given) is None:
                assert env.unwrapped.bookmark() == before
            assert env.step(0)[0] in env.observation_space


@pytest.mark.parametrize("env_id", KINDS)
def test_anything_given_to_a_vector_env(env_id):
    envs = gym.make_vec(env_id, 2)
    envs.reset(seed=0)
    for value in ODD:
        for name in ("num_envs", "max_episode_steps", "autoreset_mode"):
            if other := attempt(vectorize, gym.make(env_id), naming=[name], **{name: value}):
                assert other.reset()[0] in other.observation_space
        attempt(envs.reset, naming=["seed"], seed=value)
        attempt(envs.reset, naming=["options"], options=value)
        for name in ("state", "anywhere", "reset_mask"):
            attempt(envs.reset, naming=[name, "State"], options={name: value})
        attempt(envs.step, value, naming=["action"])
        attempt(envs.step, [0, value], naming=["action"])
        assert envs.step([0, 0])[0] in envs.observation_space


def test_anything_given_to_the_two_player_game():
    game = pettingzoo.make("aec", "TicTacToe-v0")
    names = list(inspect.signature(type(game)).parameters)
    for value in ODD:
        for name in names:
            attempt(type(game), naming=[name], **{name: value})
        game.reset()
        attempt(game.reset, naming=["options"], options=value)
        attempt(game.reset, naming=["state", "State"], options={"state": value})
        attempt(game.step, value, naming=["action"])
        for _ in game.agent_iter(12):
            position, _, terminated, *_ = game.last()
            assert position in game.observation_space("player_0")
            game.step(None if terminated else 4)
        assert not game.agents
