import copy
import math

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, snapshot
from gymnasium.spaces import Box

from rl_agents import ActorCritic, Episode, Reinforce, TileCoding, evaluate_policy

TILES = TileCoding(gym.make("Pendulum-v1").observation_space, 4, 4)
PLANE = Box(-1, 1, (2,))
both = pytest.mark.parametrize("kind", [Reinforce, ActorCritic])


def pendulum_agent(kind, seed=0, env="Pendulum-v1"):
    options = {"trace_decay": 0.5} if kind is ActorCritic else {"baseline": True}
    return kind(env, 1e-5, features=TILES, initial_std=2, seed=seed, **options)


def one_step_env():
    return Script((1, 3.0, True, False), action_space=PLANE)


@both
@pytest.mark.usefixtures("in_python")
def test_the_gaussian_by_hand(kind):
    agent = kind(one_step_env(), 0.1, initial_preferences=[0.5, 0, 0, math.log(2)], initial_std=0.5)
    np.testing.assert_allclose(agent.mean_and_std(0), [[0.5, 0], [0.5, 1]])
    agent.update(0, [-0.5, 0.5], 3, 1, True)
    slopes = np.array([-1 / 0.25, 0.5, 4 - 1, 0.25 - 1])
    np.testing.assert_allclose(agent.weights[0], agent.weights[1] + 0.3 * slopes)


@both
def test_the_env_gets_the_clipped_action_and_the_rule_the_drawn_one(kind):
    agent = kind(one_step_env(), 0.1, initial_preferences=[50, -50, 0, 0], seed=0).learn(1)
    (action,) = agent.env.actions
    assert action in PLANE
    assert action.tolist() == [1, -1]
    deviations = (agent.weights[0, :2] - [50, -50]) / 0.3
    assert 0 < abs(deviations).max() < 5  # the clipped action lies 49 away
    np.testing.assert_allclose(agent.weights[0, 2:], 0.3 * (deviations**2 - 1))


def test_predictions_are_normal_clipped_and_shaped_like_the_space():
    space = Box(-100, 3, (2, 1), np.float32)
    env = Script(action_space=space)
    agent = Reinforce(env, initial_preferences=[-20, 3, 0, 0], initial_std=[[2], [1]], seed=0)
    actions = agent.predict(np.zeros(20_000, int))[0]
    assert (actions.shape, actions.dtype) == ((20_000, 2, 1), np.float32)
    quantiles = np.quantile(actions[:, 0], [0.0228, 0.1587, 0.5, 0.8413, 0.9772])
    np.testing.assert_allclose(quantiles, [-24, -22, -20, -18, -16], atol=0.15)
    assert (actions[:, 1] == 3).mean() == pytest.approx(0.5, abs=0.02)
    assert agent.predict(0, deterministic=True)[0].tolist() == [[-20], [3]]
    assert agent.act(0) in space


@both
@pytest.mark.slow
def test_every_way_to_learn_gives_the_same_bits(kind, tmp_path):
    expected = snapshot(pendulum_agent(kind).learn(450))

    env, own = gym.make("Pendulum-v1"), pendulum_agent(kind)
    observation = env.reset(seed=0)[0]
    for _ in range(450):
        action = own.act(observation)
        own.predict(observation)
        following, reward, terminated, truncated, _ = env.step(action)
        own.update(observation, action, reward, following, terminated, truncated)
        observation = env.reset()[0] if truncated else following
    assert snapshot(own) == expected

    paused = pendulum_agent(kind).learn(270)
    evaluate_policy(paused, "Pendulum-v1", 1, deterministic=False)
    paused.save(tmp_path / "agent.npz")
    paused = kind.load(tmp_path / "agent.npz", paused.env).learn(80, continue_episode=True)
    assert snapshot(copy.deepcopy(paused).learn(100, continue_episode=True)) == expected
    assert kind.load(tmp_path / "agent.npz").predict(observation)[0] in env.action_space

    class Plain(kind):
        def _start_run(self): ...

    options = pendulum_agent(kind)._arguments
    assert snapshot(Plain("Pendulum-v1", **options).learn(450)) == expected

    runs = pendulum_agent(kind, 5).learn_seeds([1, 0], 450)
    assert runs.weights[1].tobytes() == own.weights.tobytes() != runs.weights[0].tobytes()


def test_reinforce_does_not_diverge_on_the_pendulum_by_default():
    runs = Reinforce("Pendulum-v1", features=TILES).learn_seeds(range(3), 15_000)
    assert not runs.diverged.any()


class Aim(gym.Env):
    """One step, which costs the squared distance from a target that depends on the context."""

    targets = np.array([[0.5, -0.25], [-0.5, 0.0]])
    observation_space, action_space = gym.spaces.Discrete(2), PLANE

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.context = int(self.np_random.random() < 0.5)
        return self.context, {}

    def step(self, action):
        return 0, -np.square(action - self.targets[self.context]).sum(), True, False, {}


@both
@pytest.mark.parametrize("seed", range(3))
def test_the_mean_nears_the_best_action_and_the_deviation_shrinks(kind, seed):
    options = {"baseline": True, "value_rate": 0.1} if kind is Reinforce else {}
    agent = kind(Aim(), 0.01, initial_std=0.5, seed=seed, **options).learn(8000)
    means, stds = agent.mean_and_std([0, 1])
    np.testing.assert_allclose(means, Aim.targets, atol=0.1)
    assert stds.max() < 0.15


@pytest.mark.parametrize("action", [0.5, [0.5], [0, math.nan], "up", None, [[0, 0]]])
def test_a_bad_action_is_refused(action):
    agent = ActorCritic(one_step_env())
    with pytest.raises(ValueError, match="an action must be"):
        agent.update(0, action, 1, 1, True)
    assert not agent.weights.any()


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda env: Reinforce(env, policy="softmax"), "does not fit"),
        (lambda env: Reinforce(env, initial_std=0), "initial_std"),
        (lambda env: Reinforce(env, initial_std=[1, 1, 1]), "initial_std"),
        (lambda env: Reinforce(env).policy_probabilities(0), "mean_and_std"),
        (lambda env: Reinforce(env).predict(0, action_masks=[1]), "action_masks"),
        (lambda env: Reinforce(env).learn_from(Episode([0, 1], [[0, 0]], [1])), "clipped"),
        (lambda env: Reinforce(Script(action_space=Box(0, 5, (1,), int))), "real numbers"),
    ],
)
def test_bad_input(use, message):
    with pytest.raises((ValueError, TypeError), match=message):
        use(one_step_env())
