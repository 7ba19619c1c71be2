"""Dyna-Q and prioritized sweeping."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, snapshot
from gymnasium.spaces import Discrete
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_agents import DynaQ, PrioritizedSweeping, QLearning, SampleAverage, policy_value, solve
from rl_agents.planning import learned_model
from rl_agents.planning.queue import PriorityQueue

both = pytest.mark.parametrize("cls", [DynaQ, PrioritizedSweeping])


def test_dyna_repeats_the_one_step_that_it_knows():
    agent = DynaQ(Script(), 0.5, planning_steps=2, seed=0)
    agent.update(0, 1, 8.0, 2, True)
    assert (agent.q_values[0, 1], agent.num_updates) == (7, 3)


def test_dyna_without_planning_is_q_learning():
    env = gym.make("WindyGridKingsStochastic-v0")
    ours = DynaQ(env, 0.5, planning_steps=0, seed=3).learn(5000).q_values
    assert ours.tobytes() == QLearning(env, 0.5, seed=3).learn(5000).q_values.tobytes()


def test_planning_leaves_the_first_episode_alone_and_shortens_the_next():
    lengths = np.array(
        [
            DynaQ("DynaMaze-v0", planning_steps=n, model="last")
            .learn_seeds(range(30), total_episodes=3)
            .episode_lengths
            for n in (0, 5, 50)
        ]
    )
    assert (lengths[:, :, 0] == lengths[0, :, 0]).all()
    none, some, many = lengths[:, :, 2].mean(axis=1)
    assert none > 3 * some > 3 * many


@both
@pytest.mark.parametrize(
    ("options", "value"),
    [({}, (2 + 4 + 0.5 * 20) / 3), ({"model": "last"}, 10), ({"forgetting": 0.5}, 12.5 / 1.75)],
)
def test_the_model_counts_forgets_or_keeps_the_last(cls, options, value):
    agent = cls(Script(), 1.0, gamma=0.5, initial_values=20, **options)
    agent.update(0, 0, 2.0, 1, True)
    agent.update(0, 0, 4.0, 1, True)
    agent.update(0, 0, 0.0, 1, False, True)
    assert agent.q_values[0, 0] == pytest.approx(value)


def test_the_bonus_clock_runs_across_episodes():
    agent = DynaQ(Script(), 1.0, gamma=0, bonus=0.01, planning_steps=0, seed=0)
    for step in range(1, 151):
        agent.planning_steps = 500 * (step == 150)
        agent.update(0, int(step == 50), 0.0, 1, True)
    assert agent.q_values[0] == pytest.approx([0, 0.1, 0.01 * 150**0.5])
    assert not agent.q_values[1:].any()


def test_the_bonus_in_actions_changes_choices_and_no_values():
    env = Script((0, 0.0, False, False))
    agent = DynaQ(env, epsilon=0, bonus=0.1, bonus_in="actions", seed=0).learn(30)
    assert sorted(env.actions[:3]) == [0, 1, 2]
    assert env.actions == env.actions[:3] * 10
    assert not agent.q_values.any()


def test_only_dyna_q_plus_finds_the_shortcut():
    def last_length(**options):
        agent = DynaQ("ShortcutMaze-v0", 1.0, planning_steps=50, model="last", **options)
        runs = agent.learn_seeds(range(10), 6000)
        return np.mean([lengths[-20:].min() for lengths in runs.episode_lengths])

    assert last_length(bonus=1e-3) < 11 < 15 < last_length()


def test_sweeping_updates_by_the_error_and_not_by_its_priority():
    agent = PrioritizedSweeping(Script(), 0.5, model="last")
    agent.update(0, 0, -1.0, 1, True)
    assert (agent.q_values[0, 0], agent.num_updates) == (-0.5, 1)


@pytest.mark.parametrize(("model", "value", "n_updates"), [("last", 0, 1), ("counts", 2, 2)])
def test_sweeping_works_back_to_the_predecessors_that_still_hold(model, value, n_updates):
    agent = PrioritizedSweeping(Script(), 1.0, gamma=0.5, model=model)
    agent.update(0, 0, 0.0, 1, False)
    agent.update(0, 0, 0.0, 2, False)
    agent.update(1, 0, 8.0, 2, True)
    assert (agent.q_values[:, 0].tolist(), agent.num_updates) == ([value, 8, 0], n_updates)


def test_sweeping_ignores_errors_up_to_the_threshold():
    agent = PrioritizedSweeping(Script(), threshold=0.5)
    agent.update(0, 0, 0.5, 1, True)
    assert agent.num_updates == 0


@pytest.mark.parametrize(
    ("cls", "options"),
    [
        (DynaQ, {"learning_rate": SampleAverage(0.7)}),
        (DynaQ, {"learning_rate": SampleAverage(0.7), "expected_updates": False}),
        (PrioritizedSweeping, {}),
    ],
)
@pytest.mark.slow
def test_a_stochastic_problem_is_solved(cls, options):
    env = gym.make("RandomMDP-v0", n_states=12)
    best = solve(env)
    for seed in range(3):
        agent = cls(env, epsilon=0.5, seed=seed, **options).learn(200_000)
        assert policy_value(env, agent)[0] > best.values[0] - 0.3
        assert agent.q_values[0] == pytest.approx(best.q_values[0], abs=0.3)


def test_the_model_grows_with_what_is_seen_and_loses_nothing(tmp_path):
    steps = [(state, 0.0, False, True) for state in range(3000)]
    env = Script(*steps, observation_space=Discrete(200_000), action_space=Discrete(1))
    agent = DynaQ(env, planning_steps=1, seed=0).learn(6000)
    assert agent.model.counts[: agent.model.size].tolist() == [2] * 3000
    assert len(agent.model.counts) < 10_000
    agent.save(tmp_path / "agent")
    assert snapshot(DynaQ.load(tmp_path / "agent")) == snapshot(agent)


@both
def test_a_full_model_says_so(cls, monkeypatch):
    monkeypatch.setattr(learned_model, "MAX_OUTCOMES", 5)
    with pytest.warns(UserWarning, match="full at 5 outcomes"):
        cls("WindyGrid-v0", seed=0).learn(500)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.none() | st.tuples(st.integers(0, 39), st.integers(1, 9)), min_size=60))
def test_the_queue_gives_the_highest_priority_first(operations):
    queue, waiting = PriorityQueue(40), {}
    for operation in operations + [None] * 40:
        if operation:
            queue.insert(*operation)
            waiting[operation[0]] = max(operation[1], waiting.get(operation[0], 0))
        elif waiting:
            assert max(waiting.values()) == waiting.pop(queue.pop())
        assert queue.size == len(waiting)


@pytest.mark.parametrize(
    ("cls", "options", "message"),
    [
        (DynaQ, {"model": "all"}, "model"),
        (DynaQ, {"model": "last", "forgetting": 0.1}, "forgetting"),
        (DynaQ, {"planning_steps": -1}, "planning_steps"),
        (DynaQ, {"bonus_in": "actions"}, "bonus="),
        (DynaQ, {"env": "BookMountainCar-v0"}, "finite states"),
        (PrioritizedSweeping, {"planning_steps": 0}, "planning_steps"),
        (PrioritizedSweeping, {"threshold": -1}, "threshold"),
    ],
)
def test_bad_options_are_refused_by_name(cls, options, message):
    with pytest.raises(ValueError, match=message):
        cls(**{"env": "DynaMaze-v0"} | options)
