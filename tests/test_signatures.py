"""Annotations are evaluated when they are read, which fails on a name for type checkers alone."""

import inspect
from typing import TYPE_CHECKING

import pytest

import rl_agents
import rl_envs
from rl_agents import QLearning, compiled, evaluate_policy, experiments

if TYPE_CHECKING:
    from numbers import Real


@pytest.mark.parametrize("package", [rl_envs, rl_agents, experiments], ids=lambda p: p.__name__)
def test_every_public_signature_can_be_inspected(package):
    public = [getattr(package, name) for name in package.__all__]
    methods = [
        method
        for cls in filter(inspect.isclass, public)
        for name, method in inspect.getmembers(cls, inspect.isfunction)
        if name == "__init__" or not name.startswith("_")
    ]
    unreadable = set()
    for function in [*filter(inspect.isfunction, public), *methods]:
        try:
            inspect.signature(function)
        except NameError:
            unreadable.add(function.__qualname__)
    assert not unreadable


def test_a_users_annotations_may_name_what_is_not_imported():
    class Halving(QLearning):
        scale: Real

        @compiled
        def _update(self, state, action, reward: Real, next_state, terminated):
            self.q.add(state, action, reward / 2)

    class Rightwards:
        def predict(self, observation: Real, deterministic=True):
            return 1, None

    def look(agent: Real):
        seen.append(agent.q_values.sum())

    seen = []
    agent = Halving("WindyGrid-v0").learn(2, look)
    assert (agent.ran_compiled, seen) == (True, [-0.5, -1])
    assert evaluate_policy(Rightwards(), rl_envs.FiniteEnv.from_arrays(*ONE_STEP), 1) == (3, 0)


ONE_STEP = [[[0, 1], [0, 1]]] * 2, [[0, 3], [0, 0]], 1
