"""What `BookEnv` offers a problem: lasting entries, info fields and rules that stay in Python."""

from typing import Any, NamedTuple

import numpy as np
import pytest
from gymnasium.spaces import Discrete

from rl_agents import QLearning
from rl_envs.core.env import BookEnv


class CounterRules(NamedTuple):
    opponent: Any = None

    def reset(self, state, rng):
        state[0] = 0

    def step(self, state, action, rng):
        state[0] += 1
        state[1] += 1
        state[2] = rng.standard_normal()
        return state[2], state[0] == 3


class Counter(BookEnv):
    info_fields = {"age": (1, int), "noise": (2, float)}

    def __init__(self, opponent=None, **options):
        super().__init__(CounterRules(opponent), np.zeros(3), Discrete(4), "ab", gamma=1, **options)


def test_what_reset_leaves_alone_lasts_until_a_seed():
    env = Counter()
    env.reset()
    observation, reward, *_, info = env.step(0)
    assert (type(observation), type(info["age"])) == (int, int)
    assert (observation, info) == (1, {"age": 1, "noise": reward})
    assert env.reset()[1]["age"] == 1
    assert env.reset(seed=0) == (0, {"age": 0, "noise": 0})


def test_the_compiled_step_shows_the_same_info():
    fast, slow = Counter(), Counter()
    slow.step = slow.step  # no longer the class's own, so never compiled
    learned = [QLearning(env, seed=0).learn(50).q_values for env in (fast, slow)]
    assert np.array_equal(*learned)
    assert fast.bookmark() == slow.bookmark()
    info = fast.compiled_step().info
    assert info["age"].tolist() == [50]
    assert fast.step(0)[1] == info["noise"][0]


@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.Philox, np.random.SFC64])
def test_compiled_rules_draw_from_any_generator_that_is_assigned(bits):
    env = Counter()
    agent = QLearning(env, seed=0).learn(1)
    env.np_random = np.random.Generator(bits(5))
    agent.learn(9)
    assert env.bookmark()[-1] == np.random.Generator(bits(5)).standard_normal(9)[-1]


def test_a_problem_without_a_scene_shows_its_state_vector():
    env = Counter(render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(0)
    assert not np.array_equal(env.render(), first)
    env.render_mode = "ansi"
    assert env.render().startswith("state[0] = 1\nstate[1] = 1\n")


def test_rules_that_hold_a_callable_offer_no_compiled_step():
    env = Counter(opponent=print)
    env.reset()
    assert env.compiled_step() is None
