"""Pole-balancing, puddle world and the square wave."""

import math

import gymnasium as gym
import numpy as np
import pytest
from envs.support import assert_fits, assert_mean, make, play, step_from

FALLING = (0, 0, 0.2, 1)


def test_the_pole_moves_and_fails_as_gymnasiums_cart_pole():
    ours, theirs = make("PoleBalancing-v0"), gym.make("CartPole-v1").unwrapped
    rng, lengths = np.random.default_rng(0), []
    for seed in range(500):
        theirs.reset()
        theirs.state, failed, length = ours.reset(seed=seed)[0], False, 0
        assert abs(theirs.state).max() <= 0.05
        while not failed:
            action, length = int(rng.integers(2)), length + 1
            observation, reward, failed, *_ = ours.step(action)
            assert (failed, reward) == (theirs.step(action)[2], not failed)
            expected = np.clip(theirs.state, *np.outer([-1, 1], [2.4, 99, math.radians(12), 99]))
            assert observation == pytest.approx(expected, abs=1e-9)
        lengths.append(length)
    assert_mean(lengths, 22.2)


def test_the_pole_can_be_kept_up_with_no_time_limit():
    env = gym.make("PoleBalancing-v0")
    observation, _ = env.reset(seed=0)
    for _ in range(5000):
        observation, *outcome, _ = env.step(int(observation @ (0.5, 1, 15, 3) > 0))
        assert outcome == [1, False, False]


@pytest.mark.parametrize("force", [10, 100])
def test_the_velocity_bounds_are_not_reached_in_a_dash(force):
    env = make("PoleBalancing-v0", force=force, dt=0.2 / force)
    for lean in np.linspace(0, 0.2, 21):
        observation, failed = env.reset(options={"state": (-2.4, 0, lean, 0)})[0], False
        while not failed:
            action = int(observation[2] - lean + 0.1 * observation[3] >= 0)
            observation, _, failed, *_ = env.step(action)
            assert (abs(observation) < env.observation_space.high)[[1, 3]].all()


@pytest.mark.parametrize(
    ("task", "rewards", "ends", "gamma"),
    [
        ("episodic", (1, 0), True, 1),
        ("discounted", (0, -1), True, 0.95),
        ("continuing", (0, -1), False, 0.95),
    ],
)
@pytest.mark.parametrize("failing", [FALLING, (-2.39, -1, 0, 0)])
def test_the_three_forms_of_the_task(task, rewards, ends, gamma, failing):
    env = make("PoleBalancing-v0", task=task, start_spread=0)
    assert step_from(env, (0, 0, 0, 0), 0)[1:3] == (rewards[0], False)
    observation, *outcome = step_from(env, failing, 0)[:3]
    assert outcome == [rewards[1], ends]
    assert (observation.any(), env.continuing, env.gamma) == (ends, not ends, gamma)


def test_the_boxes_cut_the_same_run():
    plain, boxed = make("PoleBalancing-v0"), make("PoleBalancing-v0", boxes=True)
    assert boxed.observation_space.n == 162
    plain.reset(seed=0)
    boxed.reset(seed=0)
    for (state, *_), (box, *_) in zip(play(plain, 2000), play(boxed, 2000), strict=True):
        cuts = ([-0.8, 0.8], [-0.5, 0.5], np.radians([-6, -1, 0, 1, 6]), np.radians([-50, 50]))
        assert box == np.dot(list(map(np.digitize, state, cuts, strict=True)), (1, 3, 9, 54))
    assert boxed.reset(options={"state": (1, 1, 0.2, 1)})[0] == 161
    own = make("PoleBalancing-v0", boxes=[(), (), [0], [0]])
    assert (own.observation_space.n, own.reset(options={"state": FALLING})[0]) == (4, 3)


@pytest.mark.parametrize(
    ("landing", "reward"),
    [
        ((0.8, 0.2), -1),
        ((0.2, 0.75), -41),
        ((0.5, 0.5), -21),
        ((0.07, 0.71), -21),  # round the end, 0.05 from it
        ((0.43, 0.72), -33),  # in both, 0.02 and 0.03 from their lines
        ((0.45, 0.91), -1),
    ],
)
def test_a_puddle_costs_400_times_its_depth(landing, reward):
    env = make("PuddleWorld-v0", noise_std=0)
    for action, move in enumerate([(0, 0.05), (0.05, 0), (0, -0.05), (-0.05, 0)]):
        observation, paid, ended, *_ = step_from(env, np.subtract(landing, move), action)
        assert [*observation, paid, ended] == pytest.approx([*landing, reward, False])


def test_puddle_world_has_noise_edges_and_a_goal():
    env = make("PuddleWorld-v0", puddles=[])
    starts = np.array([env.reset(seed=seed)[0] for seed in range(3000)])
    assert starts.sum(axis=1).max() < 1.9
    assert_fits((starts[:, 0] < 0.5).tolist(), {True: 0.5 / 0.995, False: 0.495 / 0.995})
    noise = np.array([step_from(env, (0.5, 0.5), 1)[0] for _ in range(3000)]) - (0.55, 0.5)
    for samples, mean in ((noise, 0), (noise**2, 1e-4), (noise.prod(axis=1), 0)):
        assert_mean(samples.ravel(), mean)
    still = make("PuddleWorld-v0", noise_std=0)
    assert step_from(still, (0.01, 0.3), 3)[0].tolist() == [0, 0.3]
    assert [step_from(still, (x, 0.96), 0)[1:3] for x in (0.89, 0.91)] == [(-1, False), (-1, True)]


def test_the_square_wave_pays_its_height_at_a_uniform_x():
    env = make("SquareWave-v0", interval=(0, 2), pulse=(0.5, 1.5), height=3)
    examples = [(env.reset(seed=seed)[0][0], *env.step(0)[1:3]) for seed in range(2000)]
    assert all(outcome == [3 * (0.5 <= x < 1.5), True] for x, *outcome in examples)
    assert_fits([int(x * 4) for x, *_ in examples], dict.fromkeys(range(8), 1 / 8))
    book = make("SquareWave-v0")
    assert [step_from(book, [x], 0)[1] for x in (0.29, 0.3, 0.69, 0.7)] == [0, 1, 1, 0]
