import json
from collections import defaultdict
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot
from gymnasium.spaces import Dict, Discrete, MultiDiscrete

from rl_agents import (
    ActorCritic,
    Agent,
    EpsilonGreedy,
    HeuristicSearch,
    Linear,
    QLearning,
    Sarsa,
    TDPrediction,
)
from rl_agents.core.storage import archive

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def saved(tmp_path):
    Sarsa("CarRental-v0", seed=0).learn(3000).save(tmp_path / "agent.npz")
    return tmp_path / "agent.npz"


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("v1-sarsa-table", lambda: Sarsa("WindyGrid-v0", 0.5, Linear(0.2, 0.0, 9000), seed=1)),
        (
            "v1-q-learning-tiles",
            lambda: QLearning("BookMountainCar-v0", features=car_tiles(), seed=1),
        ),
    ],
)
def test_format_version_1_opens_whole_and_learns_on(name, make):
    fresh = make().learn(8000)
    old = Agent.load(FIXTURES / name, env=fresh.env)
    assert (type(old), old.epsilon, old.seed) == (type(fresh), fresh.epsilon, 1)
    np.testing.assert_allclose(old.weights, np.load(FIXTURES / f"{name}.npz")["q.weights"])
    assert old.episode_lengths.tolist() == fresh.episode_lengths.tolist()
    np.testing.assert_allclose(old.learn(2000).weights, make().learn(10_000).weights)


def test_without_an_env_it_predicts_with_its_masks_and_asks_before_learning(saved):
    agent, original = Sarsa.load(saved), Sarsa("CarRental-v0", seed=0).learn(3000)
    assert snapshot(agent) == snapshot(original)
    assert agent.predict(range(441))[0].tolist() == original.predict(range(441))[0].tolist()
    with pytest.raises(ValueError, match="set_env"):
        agent.learn(1)
    agent.set_env("CarRental-v0")
    assert agent.learn(5).episode_lengths.tolist() == [3000]


def test_changed_settings_are_saved_and_can_be_changed_at_load(tmp_path):
    agent = QLearning("WindyGrid-v0")
    agent.epsilon, agent.gamma = Linear(1, 0, 10), 0.5
    agent.save(tmp_path / "new" / "folder" / "agent")
    loaded = QLearning.load(tmp_path / "new" / "folder" / "agent", learning_rate=0.7)
    assert (loaded.epsilon, loaded.gamma, loaded.learning_rate) == (Linear(1, 0, 10), 0.5, 0.7)


def test_another_agent_or_other_spaces_are_refused(saved):
    with pytest.raises(ValueError, match="holds a Sarsa agent"):
        QLearning.load(saved)
    with pytest.raises(ValueError, match=r"Discrete\(441\), but the env's is Discrete\(70\)"):
        Sarsa.load(saved, env=gym.make("WindyGrid-v0"))


def test_no_damage_goes_unnoticed(saved, tmp_path):
    whole, damaged = saved.read_bytes(), tmp_path / "damaged.npz"
    expected, rng = snapshot(Sarsa.load(saved)), np.random.default_rng(0)
    for length in (0, 3, 100, len(whole) // 2, len(whole) - 1):
        damaged.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="cut off"):
            Sarsa.load(damaged)
    for place in [*rng.integers(len(whole), size=50), *range(len(whole) - 400, len(whole))]:
        damaged.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            outcome = snapshot(Sarsa.load(damaged)) == expected  # such as in a timestamp
        except ValueError as error:
            outcome = "damaged" in str(error)
        assert outcome


def test_foreign_edited_and_newer_files_are_named(saved, tmp_path):
    members = dict(np.load(saved))
    newer = json.dumps(json.loads(members["header"].tobytes()) | {"version": 2})
    for contents, message in [
        ({"weights": np.zeros(3)}, "not a saved agent"),
        ({"header": np.array([{}], object)}, "not a saved agent"),
        (members | {"q.weights": members["q.weights"] + 1}, "edited"),
        (members | {"header": np.frombuffer(newer.encode(), np.uint8)}, "version 2"),
    ]:
        np.savez(tmp_path / "other.npz", **contents)
        with pytest.raises(ValueError, match=message):
            Sarsa.load(tmp_path / "other.npz")


def test_an_index_out_of_range_never_reaches_a_kernel(saved):
    contents, arrays = archive.read(saved)
    contents["state"]["state"] = 441
    archive.write(saved, contents, arrays)
    with pytest.raises(ValueError, match="state does not fit"):
        Sarsa.load(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def fail(file, **arrays):
        file.write(b"half")
        raise OSError("disk full")

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(OSError, match="disk full"):
        Sarsa("WindyGrid-v0").save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


class Visits(Agent):
    def __init__(self, env, **options):
        super().__init__(env, **options)
        self.counts = defaultdict(int)

    def update(self, observation, action, *rest):
        self.counts[observation, action] += 1


def test_a_subclass_keeps_its_own_attributes(tmp_path):
    agent = Visits("Blackjack-v1", seed=0).learn(50)
    agent.save(tmp_path / "visits")
    loaded = Visits.load(tmp_path / "visits", env="Blackjack-v1")
    assert loaded.counts == agent.counts
    assert sum(loaded.learn(50).counts.values()) == 100
    agent.report = print
    with pytest.raises(TypeError, match=r"report.*not_saved"):
        agent.save(tmp_path / "visits")


def test_a_dict_space_keeps_its_order(tmp_path, in_python):
    env = Script(observation_space=Dict(y=Discrete(2), x=Discrete(3)))
    QLearning(env, initial_values=np.arange(18.0).reshape(6, 3)).save(tmp_path / "agent")
    for given in (None, env):
        loaded = QLearning.load(tmp_path / "agent", given)
        assert loaded.action_values({"x": 0, "y": 1}).tolist() == [9, 10, 11]
    with pytest.raises(ValueError, match="another order"):
        QLearning.load(
            tmp_path / "agent", Script(observation_space=Dict(x=Discrete(3), y=Discrete(2)))
        )


def test_a_space_keeps_its_dtype(tmp_path, in_python):
    env = Script(observation_space=MultiDiscrete([2, 3], np.int32))
    QLearning(env).save(tmp_path / "agent")
    assert QLearning.load(tmp_path / "agent", env).env is env
    assert QLearning.load(tmp_path / "agent").observation_space.dtype == np.int32


def test_only_another_seed_at_load_gives_another_run(tmp_path, in_python):
    QLearning("WindyGrid-v0", seed=0).learn(20).save(tmp_path / "agent")
    plain, same, one, again, two = (
        snapshot(QLearning.load(tmp_path / "agent", "WindyGrid-v0", **changes).learn(100))
        for changes in ({}, {"seed": 0}, {"seed": 1}, {"seed": 1}, {"seed": 2})
    )
    assert plain == same != one == again != two


@pytest.mark.parametrize("epsilon", [None, 0.2])
def test_a_behaviour_policy_at_load_replaces_the_saved_epsilon(epsilon, tmp_path, in_python):
    QLearning(Script(), epsilon=epsilon).save(tmp_path / "agent")
    assert QLearning.load(tmp_path / "agent", behaviour_policy=EpsilonGreedy(0.5)).epsilon == 0.5
    assert QLearning.load(tmp_path / "agent", behaviour_policy=[0, 1, 2]).epsilon is None


class PassesAll(QLearning):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)


class TakesLittle(ActorCritic):
    def __init__(self, env, seed=None):
        super().__init__(env, 0.1, seed=seed)


class FixesPolicy(TDPrediction):
    def __init__(self, env, **options):
        super().__init__(env, target_policy=lambda state: state % 4, **options)


class FixesDepth(HeuristicSearch):
    def __init__(self, env, **options):
        super().__init__(env, depth=2, **options)


@pytest.mark.parametrize(
    ("cls", "arguments"),
    [(PassesAll, (0.5, 0.3)), (TakesLittle, ()), (FixesPolicy, ()), (FixesDepth, ())],
)
def test_a_subclass_with_its_own_constructor_is_made_again(cls, arguments, tmp_path, in_python):
    agent = cls("WindyGrid-v0", *arguments, seed=0).learn(30)
    agent.save(tmp_path / "agent")
    assert agent.learn_seeds([0], 30).weights[0].tolist() == agent.weights.tolist()
    loaded = cls.load(tmp_path / "agent")
    loaded.set_env(agent.env)
    unbroken = cls("WindyGrid-v0", *arguments, seed=0).learn(60)
    assert snapshot(loaded.learn(30)) == snapshot(unbroken)
