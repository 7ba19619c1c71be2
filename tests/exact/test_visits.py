"""Where policies spend their time, and for how long."""

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import END, ToyText, moves, random_env, small_grid
from gymnasium.wrappers import TimeLimit

from rl_agents import episode_length, visit_distribution


def test_the_1000_state_walk():
    env = gym.make("RandomWalk1000-v0")
    shares = 100 * visit_distribution(env)
    assert shares[[500, 501]] == pytest.approx([1.369, 0.173], abs=5e-4)
    assert shares[[0, 1, 1000, 1001]] == pytest.approx([0, 0.0147, 0.0147, 0], abs=1e-4)
    assert episode_length(env) == pytest.approx(83.15, abs=5e-3)


def test_continuing_tasks():
    baird = gym.make("Baird-v0").unwrapped
    assert visit_distribution(baird, baird.behaviour_policy) == pytest.approx([1 / 7] * 7)
    assert visit_distribution(baird, baird.target_policy).tolist() == [0] * 6 + [1]
    assert visit_distribution("ThreeStateRing-v0") == pytest.approx([1 / 3] * 3)
    assert episode_length("ThreeStateRing-v0") == np.inf


def test_only_loops_that_can_be_reached_matter():
    env = moves([(1, 0)], [(END, 0)], [(2, 0)])
    env.initial_state_distrib = [1, 0, 0]
    assert (visit_distribution(env).tolist(), episode_length(env)) == ([0.5, 0.5, 0], 2)
    env.initial_state_distrib = [0.99, 0, 0.01]
    assert (visit_distribution(env).tolist(), episode_length(env)) == ([0, 0, 1], np.inf)


def test_a_time_limit_counts():
    assert visit_distribution("WTo2W-v0").tolist() == [1, 0]
    assert episode_length("ShortCorridor-v0", [1]) == 1000
    assert episode_length(TimeLimit(small_grid(), 7), np.zeros(16)) == 7
    with pytest.raises(ValueError, match="time limit is past"):
        episode_length(TimeLimit(small_grid(), 10**9))


def test_against_sampled_episodes():
    env, counts, episodes = gym.make("FrozenLake-v1", max_episode_steps=6), np.zeros(16), 4000
    rng = np.random.default_rng(0)
    for seed in range(episodes):
        state, over = env.reset(seed=seed)[0], False
        while not over:
            counts[state] += 1
            state, _, *ends, _ = env.step(rng.integers(4))
            over = any(ends)
    assert visit_distribution(env) == pytest.approx(counts / counts.sum(), abs=0.015)
    assert episode_length(env) == pytest.approx(counts.sum() / episodes, abs=0.1)


@pytest.mark.parametrize("discount", [0, 0.9, 1])
@pytest.mark.parametrize("seed", range(10))
def test_against_a_long_sum(seed, discount):
    rng = np.random.default_rng(seed)
    env = random_env(rng, 8, 2, 1 + seed % 3, np.ones((8, 2)))
    policy = rng.integers(2, size=8)
    step = discount * env.model.to_dense()[0][policy, np.arange(8)] * ~env.model.terminal
    total = np.eye(8)
    for _ in range(30):
        total, step = total + step @ total, step @ step
    visits = env.model.initial @ total
    found = visit_distribution(env, policy, discount=discount)
    assert found == pytest.approx(visits / visits.sum(), abs=1e-5)


@pytest.mark.parametrize("function", [visit_distribution, episode_length])
def test_unknown_first_states_are_refused(function):
    with pytest.raises(ValueError, match="no distribution of first states"):
        function(ToyText(small_grid().P))
