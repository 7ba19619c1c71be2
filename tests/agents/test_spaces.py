"""Other people's envs, and bad input."""

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple

from rl_agents import Every, Exponential, Linear, QLearning, TileCoding, Uniform

ROWS = [
    (Discrete(5, start=-2), 1, 3),
    (Tuple((Discrete(3), Discrete(4, start=1))), (2, 2), 9),
    (MultiDiscrete([3, 4], start=[1, 0]), np.array([2, 3]), 7),
    (MultiDiscrete([[2, 2], [2, 3]]), np.array([[0, 1], [0, 2]]), 8),
    (MultiBinary(3), np.array([1, 0, 1], np.int8), 5),
    (Tuple((Discrete(2), MultiDiscrete([2, 3]))), (1, np.array([0, 2])), 8),
    (Dict(a=Discrete(2), b=Tuple((Discrete(3),))), {"a": 1, "b": (1,)}, 4),
]


@pytest.mark.parametrize(("space", "observation", "row"), ROWS)
def test_each_finite_space_has_its_rows(space, observation, row, tmp_path):
    actions = Discrete(2, start=5)
    env = Script(
        (observation, 1, True, False),
        first=observation,
        observation_space=space,
        action_space=actions,
    )
    QLearning(env, epsilon=0, seed=0).learn(1).save(tmp_path / "agent")
    agent = QLearning.load(tmp_path / "agent")
    assert np.argwhere(agent.q_values).tolist() == [[row, env.actions[0] - 5]]
    assert agent.predict(observation, deterministic=True) == (env.actions[0], None)
    assert agent.act(observation) == env.actions[0]
    batch = gym.vector.utils.concatenate(
        space, [observation] * 4, gym.vector.utils.create_empty_array(space, 4)
    )
    assert agent.predict(batch, deterministic=True)[0].tolist() == env.actions * 4


def test_masks_given_to_predict_bind_it_and_are_not_remembered():
    agent = QLearning(Script(), initial_values=[[3, 2, 1]] * 3)
    masks = np.array([[0, 1, 1], [0, 0, 1]], bool)
    assert agent.predict([0, 1], deterministic=True, action_masks=masks)[0].tolist() == [1, 2]
    assert agent.predict([0, 1], deterministic=True)[0].tolist() == [0, 0]
    assert masks.tolist() == [[0, 1, 1], [0, 0, 1]]


def test_masks_bind_with_features_too():
    box = Box(0, 1, (1,))
    here = np.array([0.5], np.float32)
    mask = {"action_mask": np.array([0, 1, 0], np.int8)}
    env = Script((here, -1, False, False), first=here, info=mask, observation_space=box)
    QLearning(env, epsilon=0.5, features=TileCoding(box)).learn(200)
    assert set(env.actions) == {1}


def test_an_empty_mask_is_fine_at_the_end_only():
    nothing = {"action_mask": np.zeros(3, np.int8)}
    assert QLearning(Script((1, 1, True, False, nothing))).learn(5).num_episodes == 5
    with pytest.raises(ValueError, match="allows no action"):
        QLearning(Script((1, 1, False, False, nothing))).learn(5)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        *[((bad, 0, False, False), "outside the obs") for bad in (3, -1, 1.5, None, "a", 2**70)],
        *[((0, bad, False, False), "reward must be") for bad in (np.nan, np.inf, None, "1")],
        ((0, 0, False, False, {"action_mask": [1, 1]}), "shape"),
    ],
)
def test_a_bad_step_is_refused_and_nothing_is_learned(step, message):
    agent = QLearning(Script(step), initial_values=1)
    with pytest.raises(ValueError, match=message):
        agent.learn(1)
    assert agent.num_timesteps == 0
    assert (agent.q_values == 1).all()


@pytest.mark.parametrize(
    "use",
    [
        lambda agent: agent.predict(3),
        lambda agent: agent.predict([0, -1]),
        lambda agent: agent.predict(0.5),
        lambda agent: agent.predict([[0]]),
        lambda agent: agent.predict(0, action_masks=[1, 1]),
        lambda agent: agent.act(3),
        lambda agent: agent.act(0, [0, 0, 0]),
        lambda agent: agent.update(3, 0, 0, 0, False),
        lambda agent: agent.update(0, 3, 0, 0, False),
        lambda agent: agent.update(0, 0.0, 0, 0, False),
        lambda agent: agent.update(0, 0, np.nan, 0, False),
        lambda agent: agent.update(0, 0, 0, -1, True),
        lambda agent: agent.update(0, 0, 0, 0, False, next_action=3),
        lambda agent: agent.learn(),
        lambda agent: agent.learn(-1),
        lambda agent: agent.learn(1.5),
        lambda agent: agent.learn_seeds([], 1),
        lambda agent: agent.learn_seeds([-1], 1),
        lambda agent: agent.set_env("FrozenLake-v1"),
        lambda agent: setattr(agent, "epsilon", 2),
        lambda agent: setattr(agent, "q_values", np.zeros(3)),
    ],
)
def test_bad_calls_change_nothing(use):
    agent = QLearning(Script((1, 1, False, False)), seed=0).learn(5)
    before = snapshot(agent)
    with pytest.raises(ValueError, match=r"outside|must|no action|how long|space is"):
        use(agent)
    assert snapshot(agent) == before


@pytest.mark.parametrize("bad", [(np.nan, 0), (np.inf, 0), (2, 0), (0,), (0, 0, 0), 0])
def test_bad_box_observations_are_refused(bad):
    agent = QLearning("BookMountainCar-v0", features=car_tiles())
    for use in (agent.predict, agent.act, agent.action_values):
        with pytest.raises(ValueError, match="outside the observation space"):
            use(bad)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: QLearning("MountainCar-v0"), "features="),
        (lambda: QLearning("CartPole-v1", features=car_tiles()), "take 2 numbers"),
        (lambda: QLearning("CartPole-v1", features=len), "TileCoding"),
        (lambda: QLearning("Pendulum-v1"), "Discrete actions"),
        (lambda: QLearning(gym.make_vec("FrozenLake-v1", 2)), "vector env"),
        (lambda: QLearning(None), "Gymnasium env"),
        (lambda: QLearning(Script(observation_space=Text(3))), "not supported"),
        (lambda: QLearning(Script(observation_space=MultiBinary(80))), "limit"),
        *[
            (lambda x=x: QLearning(Script(), x), "learning_rate")
            for x in (0, 1.1, np.nan, "1", len)
        ],
        (lambda: QLearning(Script(), epsilon=Linear(2, 0, 10)), "epsilon"),
        (lambda: QLearning(Script(), gamma=1.01), "gamma"),
        (lambda: QLearning(Script(), seed=-1), "seed"),
        (lambda: QLearning(Script(), initial_values=np.inf), "initial_values"),
        (lambda: QLearning(Script(), initial_values=[1, 2]), "shape"),
        (lambda: Linear(1, 0), "steps= or episodes="),
        (lambda: Linear(1, 0, 0), "steps"),
        (lambda: Exponential(1, 0, 5), "above 0"),
        (lambda: Uniform(1, 0), "high"),
        (lambda: Every(print), "steps= or episodes="),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
