"""The layer that lets one method body run in Python and compiled."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from numba.core.codegen import JITCodeLibrary

from rl_agents import CompileError, QLearning, compiled
from rl_agents.core.compiling.structs import Struct
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.running.world import World


class Tally(Struct):
    total: float
    calls: int = 5
    seen: np.ndarray

    def __init__(self):
        self.seen = np.zeros((2, 3))

    @compiled
    def note(self, column):
        self.seen[-1, column] += 1
        self.total += self.seen.sum()
        self.calls += 1

    @compiled
    def halve(self):
        self.calls = self.calls / 2


def test_python_and_compiled_code_share_the_attributes():
    tally = Tally()
    tally.call("note", 2)
    twin = copy.deepcopy(tally)
    tally.note(2)
    tally.call("note", 0)
    assert (tally.total, tally.calls, tally.seen[1].tolist()) == (6, 8, [1, 0, 2])
    assert (twin.total, twin.calls) == (1, 6)
    with pytest.raises(IndexError):
        tally.call("note", 3)
    with pytest.raises(TypeError, match="keep its type"):
        tally.seen = np.zeros(3)


def test_a_float_is_never_silently_stored_as_an_int():
    with pytest.raises(CompileError, match="cannot hold a float"):
        Tally().call("halve")


def test_the_generator_gives_splitmix64s_published_numbers():
    rng = Rng()
    rng.state = 1234567
    assert [rng.bits(), rng.call("bits")] == [6457827717110365317, 3203168211198807973]


def test_a_redefined_rule_never_runs_its_old_code():
    def value_after_a_step(change):
        class Mine(QLearning):
            @compiled
            def _update(self, state, action, reward, next_state, terminated):
                self.q.add(state, action, change)

        agent = Mine("rl_envs:WindyGrid-v0").learn(1)
        assert agent.ran_compiled
        return agent.q_values.sum()

    assert [value_after_a_step(1.0), value_after_a_step(2.0)] == [1, 2]


def test_numba_still_has_the_steps_that_inlined_methods_leave_out():
    steps = "_finalize_final_module", "_finalize_dynamic_globals"
    assert all(hasattr(JITCodeLibrary, step) for step in steps)


@pytest.mark.parametrize("table", [np.zeros((2, 4)), np.zeros((70, 4), int), np.zeros((4, 70)).T])
def test_an_array_that_kernels_index_cannot_be_resized_or_swapped_for_a_misfit(table):
    agent = QLearning("rl_envs:WindyGrid-v0")
    with pytest.raises(ValueError, match=r"weights must stay .* \(70, 4\)"):
        agent.q.weights = table
    with pytest.raises(ValueError, match="cannot resize"):
        agent.q_values.resize((2, 4))
    agent.q.weights = np.ones((70, 4))
    assert agent.q_values.sum() == 280


def test_an_env_whose_action_space_was_edited_offers_no_compiled_step():
    env = gym.make("rl_envs:WindyGrid-v0")
    env.reset()
    env.action_space.n = 40
    assert env.unwrapped.compiled_step() is None


@pytest.mark.parametrize(
    "other", ["WindyGridKings-v0", "BookMountainCar-v0", "BookCliffWalking-v0"]
)
def test_a_compiled_step_never_writes_into_the_arrays_of_other_spaces(other):
    agent, env = QLearning("rl_envs:WindyGrid-v0"), gym.make(other)
    env.reset()
    world = World(env, agent._incoming, may_go_direct=True)
    world.attach()
    assert not world.is_direct
