"""Grids, their labels, and what is refused."""

import gymnasium as gym
import numpy as np
import pytest

import rl_envs
from rl_agents import UCB, Bandit, Linear, MonteCarloControl, QLearning, Sarsa, TileCoding
from rl_agents.experiments import Info, Make, RmsError, Vary, run_study
from rl_agents.experiments.settings import spread

gym.register_envs(rl_envs)
CLIFF = "BookCliffWalking-v0"


@pytest.mark.parametrize(
    ("agents", "labels"),
    [
        (Make(Sarsa, epsilon=0.2), [("Sarsa",)]),
        (Make(Sarsa, epsilon=Vary([0.2])), [("Sarsa", 0.2)]),
        (
            Make(Vary([Sarsa, QLearning]), epsilon=Vary([0, 1]), gamma=1),
            [("Sarsa", 0), ("Sarsa", 1), ("QLearning", 0), ("QLearning", 1)],
        ),
        (Make(Sarsa, learning_rate=Vary({0.5: 0.5 / 8})), [("Sarsa", 0.5)]),
        (Make(Sarsa, epsilon=Vary([Linear(1, 0, 9)])), [("Sarsa", "Linear(1, 0, steps=9)")]),
        (Make(Bandit, behaviour_policy=Make(UCB, c=Vary([1, 2]))), [("Bandit", 1), ("Bandit", 2)]),
        ([Make(Sarsa, n_steps=n, gamma=1) for n in (1, 8)], [("Sarsa", 1), ("Sarsa", 8)]),
        ({"a": Make(Sarsa, n_steps=1), "b": Make(Sarsa, n_steps=8)}, [("a",), ("b",)]),
        ({"a": Make(Vary([Sarsa, QLearning]))}, [("a Sarsa",), ("a QLearning",)]),
        ({"a": [Sarsa, QLearning]}, [("a Sarsa",), ("a QLearning",)]),
        ({"a": [Make(Sarsa, n_steps=n) for n in (1, 8)]}, [("a", 1), ("a", 8)]),
    ],
)
def test_labels(agents, labels):
    assert [tuple(case.labels.values()) for case in spread(CLIFF, agents)] == labels


def test_features_get_labels_that_tell_them_apart():
    space = gym.make("BookMountainCar-v0").observation_space
    agents = Make(Sarsa, features=Vary([TileCoding(space, n_tilings=n) for n in (4, 8)]))
    for n, case in zip((4, 8), spread(CLIFF, agents), strict=True):
        assert f"n_tilings={n}" in case.labels["features"]


def test_each_setting_gets_its_own_env_and_options():
    env = Make("rl_envs:Gambler-v0", goal=Vary([4, 6]), gamma=Vary([0.5]))
    record = {"size": lambda agent: agent.observation_space.n, "gamma": "gamma"}
    agents = Make(QLearning, gamma=Vary([None, 0.25]))
    results = run_study(env, agents, seeds=1, steps=1, average=True, record=record)
    assert results.settings[1] == {"goal": 4, "env gamma": 0.5, "agent": "QLearning", "gamma": 0.25}
    assert results.mean("size").tolist() == [5, 5, 7, 7]
    assert results.mean("gamma").tolist() == [0.5, 0.25, 0.5, 0.25]


def test_an_agent_that_changes_its_argument_does_not_reach_the_next_run():
    class InPlace:
        def __init__(self, env, table):
            self.env, self.table = env, table

        def learn(self, steps):
            self.env.reset()
            self.env.step(0)
            self.table += 1

    agents = Make(InPlace, table=np.zeros(1))
    assert run_study(CLIFF, agents, seeds=3, steps=1, record="table", n_jobs=1).mean() == 1


def test_a_log_axis_is_rounded():
    results = run_study(CLIFF, QLearning, seeds=1, steps=1000, at=np.geomspace(1, 1000, 30))
    assert results.points[[0, 1, 2, -1]].tolist() == [1, 2, 3, 1000]


class Foreign:
    def __init__(self, env): ...

    def learn(self, steps): ...


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": None}, "how long"),
        ({"steps": 0}, "steps must be"),
        ({"steps": 10**8}, "limited to 10,000,000 points"),
        ({"steps": 10**7, "record": "weights"}, "past the limit"),
        ({"steps": 10**6, "seeds": 10**6, "keep_runs": True}, "past the limit"),
        ({"by": "episode"}, "pass episodes="),
        ({"by": "steps"}, "by must be one of"),
        ({"at": [11]}, "between 0 and the last step"),
        ({"at": [np.nan]}, "between 0 and the last step"),
        ({"at": []}, "one or more"),
        ({"at": "all"}, "one or more"),
        ({"average": (5, 4)}, "last step of average"),
        ({"average": 5}, r"True or \(first, last\)"),
        ({"average": True, "at": 3}, "takes no at="),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": [1, 1]}, "must differ"),
        ({"seeds": range(-1, 3)}, "a seed must be"),
        ({"seeds": range(10**12)}, "number of seeds"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"record": "returns"}, "none of reward, return"),
        ({"record": "env"}, "must be a number or an array"),
        ({"record": []}, "at least one measure"),
        ({"record": RmsError}, "with the brackets"),
        ({"record": [RmsError(), RmsError()]}, "same name"),
        ({"record": RmsError([1, 2])}, "true_values must be numbers of shape"),
        ({"record": RmsError(weighting=np.zeros(48))}, "nor 0 everywhere"),
        ({"record": RmsError(weighting="visits")}, "fixed behaviour policy"),
        ({"record": RmsError(), "agents": Foreign}, "learns values"),
        ({"record": Info("prob")}, "info has no 'prob'"),
        ({"record": lambda agent: np.zeros(1 + agent.num_timesteps)}, "had shape"),
        ({"agents": Sarsa(CLIFF)}, "needs a new agent"),
        ({"agents": []}, "at least one"),
        ({"agents": [Sarsa, Sarsa]}, "both be called"),
        ({"agents": Make(Sarsa, seed=1)}, "leave them out"),
        ({"agents": Make(Sarsa, epsilon=Vary([0, 2]))}, "'epsilon': 2"),
        ({"agents": Make(Sarsa, **{k: Vary(range(99)) for k in "abcde"})}, "100,000 settings"),
        ({"agents": lambda env: env}, "needs a learn method"),
        ({"agents": Foreign, "steps": None, "episodes": 5}, "pass steps= as well"),
        ({"agents": MonteCarloControl, "env": "TeleportGrid-v0"}, "continuing task"),
        ({"agents": Foreign}, "never stepped the env"),
        ({"env": 3}, "Gymnasium env or its id"),
    ],
)
def test_bad_input_names_its_cause(changes, message):
    arguments = {"env": CLIFF, "agents": QLearning, "seeds": 2, "steps": 10, "n_jobs": 1} | changes
    with pytest.raises((TypeError, ValueError), match=message):
        run_study(**arguments)
