"""The book's facts about mountain car."""

import gymnasium as gym
import numpy as np
import pytest
from envs.support import FALSE_ALARM, make, step_from
from scipy import stats


def test_steps_are_gymnasiums_short_of_the_goal():
    ours, theirs = make("BookMountainCar-v0"), make("MountainCar-v0")
    rng = np.random.default_rng(0)
    for state in rng.uniform((-1.2, -0.07), (0.42, 0.07), (2000, 2)):
        action = int(rng.integers(3))
        theirs.state = state
        _, reward, terminated, _, _ = theirs.step(action)
        observation, *rest = step_from(ours, state, action)
        assert observation == pytest.approx(np.array(theirs.state), abs=1e-15)
        assert rest[:2] == [reward, terminated]


def test_episodes_start_at_rest_uniformly_in_the_valley():
    env = make("BookMountainCar-v0")
    env.reset(seed=0)
    positions, velocities = np.transpose([env.reset()[0] for _ in range(2000)])
    assert not velocities.any()
    assert -0.6 <= positions.min() < positions.max() < -0.4
    assert stats.kstest(positions, stats.uniform(-0.6, 0.2).cdf).pvalue > FALSE_ALARM


def test_the_wall_stops_the_car_and_the_track_ends_at_the_goal():
    env = make("BookMountainCar-v0")
    assert step_from(env, (-1.19, -0.05), 0)[0].tolist() == [-1.2, 0]
    observation, reward, terminated, _, _ = step_from(env, (0.49, 0.05), 2)
    assert (observation[0], reward, terminated) == (0.5, -1, True)


def test_full_throttle_never_arrives_but_swinging_does():
    env = gym.make("BookMountainCar-v0")
    observation, _ = env.reset(seed=0)
    assert not any(any(env.step(2)[2:4]) for _ in range(2000))
    for _ in range(300):
        observation, _, terminated, _, _ = env.step(2 if observation[1] >= 0 else 0)
        if terminated:
            break
    assert terminated
