"""The bandits of chapter 2."""

import gymnasium as gym
import numpy as np
import pytest
from envs.support import FALSE_ALARM, assert_fits, assert_mean, make
from scipy import stats

BEST_OF_TEN = 1.53875  # the expected maximum of ten standard normals


def arms_of(env, seed):
    env.reset(seed=seed)
    return env.arm_values


def assert_normal(samples, mean, std):
    assert stats.kstest(np.ravel(samples), stats.norm(mean, std).cdf).pvalue > FALSE_ALARM


@pytest.mark.parametrize("mean", [0, 4])
def test_the_testbed_draws_standard_normal_arms(mean):
    env = make("TenArmedBandit-v0", value_mean=mean)
    tasks = np.array([arms_of(env, seed) for seed in range(5000)])
    assert_normal(tasks, mean, 1)
    assert_mean(tasks.max(axis=1), mean + BEST_OF_TEN)


def test_an_arm_pays_its_value_with_unit_noise_and_is_judged():
    env = make("TenArmedBandit-v0")
    values = arms_of(env, 0)
    for arm, value in enumerate(values):
        steps = [env.step(arm) for _ in range(1000)]
        assert_normal([step[1] for step in steps], value, 1)
        info = {"optimal_action": values.argmax(), "is_optimal": value == values.max()}
        assert all((step[0], *step[2:]) == (0, False, False, info) for step in steps)
    assert env.gamma == 0


def test_arms_survive_a_plain_reset_and_not_a_seeded_one():
    env = make("TenArmedBandit-v0")
    with pytest.raises(gym.error.ResetNeeded):
        _ = env.arm_values
    first = arms_of(env, None)
    assert len(set(first)) == 10
    assert np.array_equal(arms_of(env, None), first)
    assert not set(arms_of(env, 0)) & set(first)


def test_a_task_seed_pins_the_arms_and_not_the_noise():
    env = make("TenArmedBandit-v0", task_seed=3)
    values = env.arm_values
    noises = []
    for seed in (3, 4):
        assert np.array_equal(arms_of(env, seed), values)
        noises.append([env.step(0)[1] - values[0] for _ in range(10)])
    assert not np.allclose(*noises)
    assert not np.allclose(noises[0], values)


def test_your_own_arms_and_their_ties():
    env = make("TenArmedBandit-v0", values=[2, -1, 2], reward_std=0)
    env.reset()
    steps = [env.step(arm) for arm in range(3)]
    assert [(step[1], step[4]["is_optimal"]) for step in steps] == [(2, 1), (-1, 0), (2, 1)]


def test_the_values_drift_after_the_reward_is_paid_and_the_pull_judged():
    env = make("NonstationaryBandit-v0", reward_std=0)
    walks = [arms_of(env, 0)]
    assert not walks[0].any()
    for arm in np.arange(1, 2000) % 10:
        _, reward, _, _, info = env.step(arm)
        assert reward == walks[-1][arm]
        assert info == {
            "optimal_action": walks[-1].argmax(),
            "is_optimal": reward == max(walks[-1]),
        }
        walks.append(env.arm_values)
    assert_normal(np.diff(walks, axis=0), 0, 0.01)
    assert np.array_equal(arms_of(env, None), walks[-1])
    env.reset(seed=0)
    for _ in range(1999):
        env.step(0)
    assert np.array_equal(env.arm_values, walks[-1])


def test_the_best_drifting_arm_grows_with_the_root_of_time():
    envs = gym.make_vec("NonstationaryBandit-v0", 400)
    envs.reset(seed=0)
    for _ in range(400):
        envs.step(np.zeros(400, int))
    assert_mean(np.max(envs.get_attr("arm_values"), axis=1), 0.01 * BEST_OF_TEN * 20)


@pytest.mark.parametrize(("kwargs", "scale"), [({}, 1), ({"values": ((10, 20), (90, 80))}, 100)])
@pytest.mark.parametrize(
    ("observed", "policy", "mean"), [(True, [1, 0], 0.55), (False, [0], 0.5), (False, [1], 0.5)]
)
def test_exercise_2_10(kwargs, scale, observed, policy, mean):
    env = make("AssociativeBandit-v0", observed=observed, **kwargs)
    assert env.observation_space.n == len(policy)
    case, rewards, optimal = env.reset(seed=0)[0], [], []
    for _ in range(30_000):
        case, reward, _, _, info = env.step(policy[case])
        rewards.append(reward)
        optimal.append(info["is_optimal"])
    assert_mean(rewards, mean * scale)
    assert_mean(np.array(optimal, float), 1 if observed else 0.5)
    assert set(rewards) <= ({0, 1} if scale == 1 else {10, 20, 90, 80})


def test_cases_follow_their_probabilities_and_can_be_chosen():
    values = [[0.25], [0.5], [0.75]]
    chances = [0.2, 0, 0.8]
    env = make("AssociativeBandit-v0", values=values, case_probabilities=chances, bernoulli=False)
    assert env.reset(seed=0, options={"state": 1})[0] == 1
    assert env.step(0)[1] == 0.5
    assert_fits([env.step(0)[0] for _ in range(3000)], dict(enumerate(chances)))
