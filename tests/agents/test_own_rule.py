"""A user's own `act` and `update`, plain and compiled."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot
from gymnasium.spaces import Box, Discrete, MultiDiscrete

from rl_agents import (
    Agent,
    CompileError,
    QLearning,
    Sarsa,
    compiled,
    policy_value,
    record_episodes,
    solve,
)


class MyQ(Agent):
    epsilon = 0.3

    def __init__(self, env, alpha=0.5, **options):
        super().__init__(env, **options)
        self.alpha, self.n_acts = alpha, 0
        self.weights = np.zeros((self.observation_space.n, self.action_space.n))
        self.visits = np.zeros(self.observation_space.n, int)

    def act(self, observation):
        self.n_acts += 1
        self.visits[observation] += 1
        if self.rng.random() < self.epsilon:
            return self.random_action(observation)
        return self.greedy_action(observation)

    def greedy_action(self, observation):
        legal = self.legal_actions(observation)
        return legal[self.weights[observation][legal].argmax()]

    def update(self, observation, action, reward, next_observation, terminated, truncated):
        if not terminated:
            best = self.greedy_action(next_observation)
            reward += self.gamma * self.weights[next_observation, best]
        error = reward - self.weights[observation, action]
        self.weights[observation, action] += self.alpha * error


class FastQ(MyQ):
    act, update, greedy_action = map(compiled, (MyQ.act, MyQ.update, MyQ.greedy_action))


both = pytest.mark.parametrize("rule", [MyQ, FastQ])


def learned(agent):
    return snapshot(agent), agent.weights.tobytes(), agent.visits.tolist(), agent.n_acts


@pytest.mark.parametrize("env_id", ["Gambler-v0", "WindyGridKingsStochastic-v0"])
def test_the_compiled_rule_gives_the_same_bits(env_id):
    envs = gym.make(env_id), gym.make(env_id), gym.Wrapper(gym.make(env_id))
    agents = [
        rule(env, seed=1).learn(2000) for rule, env in zip((MyQ, FastQ, FastQ), envs, strict=True)
    ]
    assert [agent.ran_compiled for agent in agents] == [False, True, False]
    assert learned(agents[0]) == learned(agents[1]) == learned(agents[2])
    assert agents[0].n_acts == agents[0].num_timesteps == 2000


@both
def test_it_equals_q_learning_on_recorded_episodes_with_masks(rule):
    episodes = record_episodes(None, "CarRental-v0", 3, max_episode_steps=300, seed=0)
    mine, ours = rule("CarRental-v0"), QLearning("CarRental-v0", 0.5, initial_values=-50)
    mine.weights[:] = -50
    assert mine.learn_from(episodes).weights.tolist() == ours.learn_from(episodes).weights.tolist()
    assert mine.episode_returns.tolist() == ours.episode_returns.tolist()


@both
def test_predicting_saving_and_copying_change_nothing(rule, tmp_path):
    agent = rule("Gambler-v0", 0.25, seed=0).learn(333)
    only_one = np.eye(agent.action_space.n)[[1] * 99]
    assert agent.predict(np.arange(1, 100), action_masks=only_one)[0].tolist() == [1] * 99
    assert len({int(agent.predict(50)[0]) for _ in range(100)}) > 1
    agent.save(tmp_path / "mine")
    agent = rule.load(tmp_path / "mine", agent.env).learn(100)
    agent = pickle.loads(pickle.dumps(copy.deepcopy(agent).learn(67))).learn(500)
    assert learned(agent) == learned(rule("Gambler-v0", 0.25, seed=0).learn(1000))


@both
def test_many_seeds_and_the_greedy_policy(rule):
    env = gym.make("BookCliffWalking-v0")
    agent = rule(env, seed=4).learn(total_episodes=300)
    assert policy_value(env, agent)[36] == solve(env).values[36]
    runs = agent.learn_seeds([5, 4], total_episodes=300)
    assert runs.weights[1].tolist() == agent.weights.tolist() != runs.weights[0].tolist()


def test_a_compiled_rule_follows_changes_to_its_attributes():
    agent = FastQ("WindyGrid-v0", seed=0).learn(10)
    agent.alpha, agent.weights = 0, np.ones_like(agent.weights)
    assert (agent.learn(100).weights == 1).all()
    with pytest.raises(TypeError, match="keep its type"):
        agent.n_acts = 0.5


class Restless(Agent):
    """Has only an `act`, which draws in every way and changes all that it can."""

    def __init__(self, env, seed=None):
        super().__init__(env, seed=seed)
        self.generator, self.seen = np.random.default_rng(seed), {"actions": []}

    def act(self, observation):
        self.last = int(self.generator.integers(3) + self.action_space.sample()) % 3
        self.seen["actions"].append(self.last)
        return self.last


def test_act_serves_predict_without_disturbing_a_seeded_run(tmp_path):
    agent = Restless("BookMountainCar-v0", 0)
    assert {int(agent.predict((-0.5, 0), deterministic=True)[0]) for _ in range(50)} == {0, 1, 2}
    assert not hasattr(agent, "last")
    agent.learn(50).predict((-0.5, 0))
    agent.save(tmp_path / "mine")
    agent = Restless.load(tmp_path / "mine", agent.env).learn(50)
    assert agent.seen == Restless("BookMountainCar-v0", 0).learn(100).seen


def test_a_compiled_rule_reads_arrays_and_may_override_one_method():
    class WithTheMotion(QLearning):
        @compiled
        def act(self, observation):
            return 2 if observation[1] >= 0 else self.legal_actions(observation)[0]

    class Odometer(Agent):
        distance = 0.0

        @compiled
        def update(self, observation, action, reward, next_observation, terminated, truncated):
            self.distance += next_observation[0] - observation[0]

    driver = WithTheMotion("BookMountainCar-v0", features=car_tiles()).learn(total_episodes=3)
    assert driver.ran_compiled
    assert driver.episode_lengths.max() < 130
    assert driver.weights.min() < 0
    (episode,) = record_episodes(driver, driver.env, deterministic=False)
    distance = episode.observations[-1][0] - episode.observations[0][0]
    assert Odometer(driver.env).learn_from(episode).distance == pytest.approx(distance)


@pytest.mark.parametrize(
    ("space", "first", "second"),
    [(Box(0, 1, (2,)), [0, 0], [1, 1]), (MultiDiscrete([99] * 9), [0] * 9, [1] * 9)],
)
def test_masks_reach_a_rule_without_a_table(space, first, second):
    class Mine(Agent):
        def act(self, observation):
            return self.random_action(observation)

        def update(self, observation, action, reward, next_observation, *ending):
            seen.append([self.legal_actions(x).tolist() for x in (observation, next_observation)])

    step = (second, 0, False, True, {"action_mask": [1, 0, 1]})
    spaces = {"observation_space": space, "action_space": Discrete(3, start=5)}
    seen, env = [], Script(step, first=first, info={"action_mask": [0, 1, 0]}, **spaces)
    agent = Mine(env).learn(9)
    assert (seen, env.actions) == ([[[6], [5, 7]]] * 9, [6] * 9)
    assert agent.predict(first, action_masks=[0, 0, 1])[0] == 7
    with pytest.raises(ValueError, match="not an observation"):
        agent.legal_actions([-1] * len(first))


def test_masks_and_recorded_actions_reach_our_update_through_one_that_names_neither():
    class Through(Sarsa):
        def act(self, observation):
            return super().act(observation)

        def update(self, observation, action, reward, next_observation, terminated, truncated):
            super().update(observation, action, reward, next_observation, terminated, truncated)

    episodes = record_episodes(None, "CarRental-v0", 2, max_episode_steps=200, seed=0)
    mine, ours = (rule("CarRental-v0", seed=0).learn(200) for rule in (Through, Sarsa))
    mine.predict(np.arange(441))
    assert snapshot(mine.learn(99).learn_from(episodes)) == snapshot(
        ours.learn(99).learn_from(episodes)
    )


def test_a_part_of_the_base_cannot_be_replaced_by_mistake():
    with pytest.raises(
        TypeError,
        match="rng is the base's Rng, which its other parts are built around: choose another name",
    ):
        MyQ("WindyGrid-v0").rng = np.random.default_rng()


def with_a_dict(self, observation):
    return self.table[observation]


def with_a_helper(self, observation):
    return self.helper()


def with_a_fraction(self, observation):
    self.count += 0.5
    return 0


def with_a_string(self, observation):
    return observation + "left"


def with_an_import(self, observation):
    import random

    return random.randrange(2)


def with_a_space(self, observation):
    return self.action_space.sample()


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (with_a_dict, r"(?s)Mine.table is neither.*return self.table\[observation\]"),
        (with_a_helper, "Mine.helper is neither.*marked @compiled"),
        (with_a_fraction, r"(?s)Mine.count is an int.*self.count \+= 0.5"),
        (with_a_string, r"(?s)no add\(int64.*left"),
        (with_an_import, "IMPORT_NAME"),
        (with_a_space, "Mine.action_space is neither"),
    ],
)
def test_what_cannot_be_compiled_gets_a_short_error(act, cause):
    class Mine(Agent):
        def __init__(self, env):
            super().__init__(env)
            self.table, self.count = {}, 0

        def helper(self):
            return 0

    with pytest.raises(CompileError, match=cause) as caught:
        type("Mine", (Mine,), {"act": compiled(act)})("WindyGrid-v0").learn(1)
    assert str(caught.value).startswith(f"{act.__name__} cannot be compiled")
    assert len(str(caught.value).splitlines()) == 4
