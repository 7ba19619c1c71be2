"""What the solvers take as a problem, and what they refuse."""

from dataclasses import fields
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import ToyText, small_grid
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, TaxiEnv

from rl_agents.exact import policy_value, solve
from rl_envs import FiniteEnv


class Labelled(gym.Wrapper):
    label = "changes nothing"


class Bonus(wrappers.TimeLimit):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward + 1, *rest


def test_wrappers_that_only_watch_pass():
    env = gym.make("CliffWalking-v1", render_mode="rgb_array_list", max_episode_steps=5)
    assert solve(Labelled(wrappers.RecordEpisodeStatistics(env)), 1).start_value == -13


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("TransformReward", lambda env: wrappers.TransformReward(env, abs)),
        ("StickyAction", lambda env: wrappers.StickyAction(env, 0.5)),
        ("FlattenObservation", wrappers.FlattenObservation),
        ("Bonus", lambda env: Bonus(env, 10)),
    ],
)
def test_wrappers_that_change_the_problem_are_named(name, wrap):
    env = wrappers.TimeLimit(wrap(gym.make("WindyGrid-v0")), 100)
    with pytest.raises(ValueError, match=name):
        solve(env)
    with pytest.raises(ValueError, match=name):
        policy_value(env, np.zeros(70))
    assert solve(env.unwrapped).start_value == pytest.approx(-15)


def test_a_step_that_the_model_does_not_show_is_refused():
    class Icy(CliffWalkingEnv):
        def step(self, action):
            return super().step(0)

    class Stuck(FiniteEnv):
        def step(self, action):
            return super().step(0)

    patched = small_grid()
    patched.step = print
    for env, cause in [
        (Icy(), "Icy.step"),
        (Stuck(small_grid().model, gamma=1), "Stuck.step"),
        (patched, "step that was set"),
        (TaxiEnv(fickle_passenger=True), "fickle_passenger"),
    ]:
        with pytest.raises(ValueError, match=cause):
            solve(env, 1)
    assert solve(Icy().P, 1).values[36] == -13
    assert solve(patched.model, 1).start_value == -1


def test_an_overridden_reset_leaves_the_start_unknown():
    class Elsewhere(CliffWalkingEnv):
        def reset(self, **options):
            return 0, {}

    best = solve(Elsewhere(), 1)
    assert (best.start_value, best.values[0]) == (None, -14)


def test_an_edited_p_is_read_again():
    env = ToyText({0: {0: [(1, 0, 1, False)]}})
    assert solve(env, 0.5).values == pytest.approx([2])
    env.P[0][0] = [(0.5, 0, 1, False), (0.5, 0, 1, True), (0, 0, 9, False)]
    assert solve(env, 0.5).values == pytest.approx([4 / 3])


def test_probabilities_rounded_to_float32_are_rescaled():
    third = float(np.float32(1 / 3))
    assert solve([[[(third, 0, 1, False)] * 3]], 0.999).values == pytest.approx([1000], rel=1e-10)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("FrozenLake-v1",), ValueError, "pass gamma="),
        (("CartPole-v1", 0.9), TypeError, "neither a finite model nor"),
        (("WindyGrid-v0", 1.1), ValueError, "gamma must be"),
        (("WindyGrid-v0", 1, -1), ValueError, "tol must be"),
        (("WindyGrid-v0", 1, np.nan), ValueError, "tol must be"),
        (("CarRental-v0", 1), ValueError, "rewarding loop"),
        ((3, 0.9), TypeError, "Gymnasium env"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        solve(*arguments)


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        ([(0.9, 0, 0, False)], "state 1, action 0: the probabilities sum to 0.9"),
        ([], "state 1, action 0: the probabilities sum to 0"),
        ([(2, 0, 0, False), (-1, 1, 0, False)], "state 1, action 0: a probability is negative"),
        ([(np.nan, 0, 0, False)], "negative or NaN"),
        ([(1, 2, 0, False)], "state 1, action 0: a next state does not exist"),
        ([(1, -1, 0, False)], "does not exist"),
        ([(1, 0.5, 0, False)], "does not exist"),
        ([(1, 0, np.nan, False)], "state 1, action 0: a reward is NaN"),
        ([(1, 0, -np.inf, False)], "a reward is NaN or past"),
        ([(1, 0, 0)], "four numbers"),
        (None, r"P\[1\]\[0\] is missing"),
    ],
)
def test_a_bad_p(outcomes, message):
    with pytest.raises(ValueError, match=message):
        solve(
            ToyText({0: {0: [(1, 0, 0, True)]}, 1: {0: outcomes} if outcomes is not None else {}}),
            1,
        )


@pytest.mark.parametrize("form", [list, lambda items: dict(enumerate(items))])
def test_an_action_that_the_first_state_lacks_is_not_left_out(form):
    table = form([form([[(1, 1, 0, False)]]), form([[(1, 1, 0, True)], [(1, 1, 5, True)]])])
    with pytest.raises(ValueError, match=r"P\[0\]\[1\] is missing"):
        solve(table, 1)


@pytest.mark.parametrize(
    "name", ["rows", "starts", "next_states", "probabilities", "pair_rewards", "terminal", "legal"]
)
def test_no_damaged_model_reaches_a_kernel(name):
    model = small_grid().model
    arrays = {field.name: getattr(model, field.name) for field in fields(model)}
    good = arrays[name]
    damaged = [good[:-1], good[:0], good[None]]
    damaged += [~good] if good.dtype == bool else [good - 1, good + np.int64(2**32)]
    for array in damaged:
        with pytest.raises(ValueError, match=r"shape|fit|state"):
            solve(SimpleNamespace(**arrays | {name: array}), 0.9)
