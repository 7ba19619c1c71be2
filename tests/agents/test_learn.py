"""The options of `learn`, and which way it runs."""

import os
import signal
import threading
import time
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from agents.cases import Script, car_tiles, snapshot

from rl_agents import Agent, DivergenceError, Every, Exponential, Linear, QLearning, Sarsa, Uniform
from rl_agents.core.running.callbacks import Timetable
from rl_envs.problems.cliff import CliffWalking

CLIFF = "BookCliffWalking-v0"
ONWARD = (0, 1.0, False, False)


class Generous(CliffWalking):
    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, 1.0, *rest


def patched(layer_of):
    env = gym.make(CLIFF)
    layer, step = layer_of(env), layer_of(env).step
    layer.step = lambda action: (step(action)[0], 1.0, False, False, {})
    return env


class GenerousLimit(gym.wrappers.TimeLimit):
    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, 1.0, *rest


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.wrappers.TransformReward(gym.make(CLIFF), lambda reward: 1.0),
        Generous,
        lambda: patched(lambda env: env.unwrapped),
        lambda: patched(lambda env: env),
        lambda: GenerousLimit(gym.make(CLIFF), 50),
    ],
)
def test_a_changed_step_is_honoured(make):
    agent = QLearning(make(), seed=0).learn(500)
    assert not agent.ran_compiled
    assert agent.q_values.min() == 0 < agent.q_values.max()


def test_an_overridden_reset_is_honoured():
    class NearGoal(CliffWalking):
        def reset(self, *, seed=None, options=None):
            return super().reset(seed=seed, options={"state": (2, 11)})

    agent = QLearning(NearGoal(), 1.0, 0.0, seed=0).learn(total_episodes=200)
    assert agent.episode_lengths[-1] == 1


def test_an_agents_own_act_and_update_are_honoured():
    class Counting(QLearning):
        calls = 0

        def update(self, *transition, **masks):
            self.calls += 1
            super().update(*transition, **masks)

    agent = Counting("CarRental-v0", seed=0).learn(300)
    assert agent.calls == 300
    assert snapshot(agent) == snapshot(QLearning("CarRental-v0", seed=0).learn(300))


def test_learning_stops_at_the_first_goal_and_counts_on():
    agent = QLearning(CLIFF, seed=0).learn(total_episodes=700)
    assert agent.episode_lengths.sum() == agent.num_timesteps
    assert agent.learn(10**9, total_episodes=3).num_episodes == len(agent.episode_returns) == 703
    before = agent.num_timesteps
    assert agent.learn(1e1, total_episodes=3).num_timesteps == before + 10


def test_episodes_are_refused_on_a_task_that_never_ends():
    with pytest.raises(ValueError, match="continuing"):
        QLearning("CarRental-v0").learn(total_episodes=1)
    limited = gym.make("CarRental-v0", max_episode_steps=9)
    assert QLearning(limited).learn(total_episodes=2).episode_lengths.tolist() == [9, 9]


def test_someone_elses_episode_is_cut_unless_told_to_continue():
    env = Script(ONWARD)
    agent = QLearning(env, seed=5).learn(3).learn(2, continue_episode=True).learn(1)
    assert agent.episode_lengths.tolist() == [5]
    assert env.seeds == [5, None]


def test_a_new_env_is_seeded_but_not_like_the_first():
    seeds = []
    for _ in range(2):
        agent, new = QLearning(Script(ONWARD), seed=5).learn(3), Script(ONWARD)
        agent.set_env(new)
        agent.learn(1)
        seeds += new.seeds
    assert seeds[0] == seeds[1] not in (None, 5)


@pytest.mark.parametrize("touch", [lambda env: env.step(0), lambda env: env.reset(seed=0)])
def test_a_touched_env_is_noticed_also_in_a_callback(touch):
    agent = QLearning(CLIFF, seed=0).learn(4)
    touch(agent.env)
    agent.learn(9, Every(lambda agent: touch(agent.env), steps=10))
    assert agent.episode_lengths.tolist() == [4, 6]


def test_callbacks_come_on_time_and_can_stop_learning():
    steps, episodes, all_steps = [], [], []
    agent = QLearning(gym.make(CLIFF, max_episode_steps=70), seed=0).learn(
        5000,
        [
            Every(lambda agent: steps.append(agent.num_timesteps), steps=300),
            Every(lambda agent: episodes.append(agent.num_timesteps), episodes=2),
            lambda agent: all_steps.append(agent.num_timesteps),
            lambda agent: np.bool_(agent.num_timesteps < 1000),
        ],
    )
    assert (steps, all_steps) == ([300, 600, 900], list(range(1, 1001)))
    assert episodes == agent.episode_lengths.cumsum()[1::2].tolist() != []


def test_the_progress_bar_finishes(capsys):
    QLearning(CLIFF).learn(total_episodes=50, progress_bar=True)
    assert "100%" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        (Linear(0.8, 0.2, 3), [0.8, 0.6, 0.4, 0.2, 0.2]),
        (Exponential(0.8, 0.2, 2), [0.8, 0.4, 0.2, 0.2, 0.2]),
        (Linear(0.8, 0.2, episodes=2), [0.8, 0.8, 0.5, 0.5, 0.2]),
    ],
)
def test_schedules(schedule, rates):
    env = Script(ONWARD, (0, 1.0, True, False), action_space=gym.spaces.Discrete(1))
    shortfalls = []
    QLearning(env, schedule, gamma=0).learn(5, lambda a: shortfalls.append(1 - a.q_values[0, 0]))
    np.testing.assert_allclose(shortfalls, np.cumprod(1 - np.array(rates)))


def test_rates_can_be_changed_between_calls():
    env = Script(ONWARD)
    agent = QLearning(env, 0.1, 1.0, gamma=0, initial_values=[[0, 0.5, 0]] * 3).learn(0)
    agent.epsilon, agent.learning_rate = 0, 1
    assert agent.learn(20).q_values[0].tolist() == [0, 1, 0]


def test_initial_values_are_values_also_with_features():
    optimist = Sarsa("BookMountainCar-v0", features=car_tiles(), initial_values=4)
    assert optimist.action_values((0, 0)).tolist() == [4, 4, 4]
    table = QLearning(CLIFF, initial_values=Uniform(2, 3), seed=0).q_values
    assert 2 <= table.min() < 2.1 < 2.9 < table.max() < 3


def test_gamma_is_the_envs_or_the_usual_one():
    assert [QLearning(env).gamma for env in ("CarRental-v0", CLIFF, Script())] == [0.9, 1, 0.99]
    with pytest.raises(ValueError, match="average-reward"):
        QLearning(gym.make("CarRental-v0", gamma=None))


def test_divergence_is_reported_and_never_returned(tmp_path):
    agent = Sarsa("BookMountainCar-v0", 1.0, features=car_tiles(), seed=0)
    for use in (
        lambda: agent.learn(100_000),
        lambda: agent.learn(1),
        lambda: agent.predict((0, 0)),
        lambda: agent.save(tmp_path / "agent"),
    ):
        with pytest.raises(DivergenceError, match="learning_rate"):
            use()
    runs = agent.learn_seeds(range(3), 100_000)
    assert runs.diverged.all()
    assert np.isnan(runs.weights).all()


def test_huge_rewards_and_values_are_not_taken_for_divergence():
    agent = QLearning(gym.make(CLIFF, step_reward=-1e30), initial_values=1e60).learn(1000)
    assert np.isfinite(agent.q_values).all()


def test_many_seeds_without_a_log_and_of_a_subclass():
    class Mine(QLearning):
        pass

    ours, mine = (agent(CLIFF).learn_seeds([1, 2], total_episodes=9) for agent in (QLearning, Mine))
    np.testing.assert_equal(vars(ours), vars(mine))
    quiet = QLearning(gym.Wrapper(gym.make(CLIFF))).learn_seeds(
        [1, 2], total_episodes=9, log_episodes=False
    )
    assert quiet.episode_returns is None
    assert quiet.total_rewards.tolist() == np.sum(ours.episode_returns, axis=1).tolist()


@pytest.mark.parametrize(("wrap", "steps"), [(lambda env: env, 3_000_000), (gym.Wrapper, 30_000)])
def test_memory_does_not_grow_with_steps(wrap, steps):
    agent = QLearning(wrap(gym.make(CLIFF))).learn(100)
    tracemalloc.start()
    agent.learn(steps, log_episodes=False)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30_000


def interrupt(learn):
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        learn()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("wrap", [lambda env: env, gym.Wrapper], ids=["compiled", "standard"])
def test_ctrl_c_leaves_an_agent_that_goes_on_as_if_unbroken(wrap):
    env_id = "WindyGridKingsStochastic-v0"
    agent = Sarsa(wrap(gym.make(env_id)), seed=0).learn(1000)
    interrupt(lambda: agent.learn(10**15))
    agent.learn(1000)
    assert snapshot(agent) == snapshot(Sarsa(env_id, seed=0).learn(agent.num_timesteps))


def test_ctrl_c_gets_out_of_an_env_that_is_stuck():
    class Stuck(Script):
        def step(self, action):
            time.sleep(self.delay)
            return super().step(action)

    env = Stuck(ONWARD)
    env.delay = 0
    agent = QLearning(env).learn(1)
    env.delay = 10**4
    interrupt(lambda: agent.learn(5))
    env.delay = 0
    assert agent.learn(5).num_timesteps == 6


@pytest.mark.parametrize("error", [KeyError, StopIteration, SystemExit])
def test_an_envs_own_exception_comes_out(error):
    class Breaks(Script):
        def step(self, action):
            if len(self.seeds) == 1 and len(self.actions) == 3:
                raise error("mine")
            return super().step(action)

    agent = QLearning(Breaks(ONWARD))
    with pytest.raises(error, match="mine"):
        agent.learn(10)
    assert agent.learn(2, continue_episode=True).episode_lengths.tolist() == [3]


@pytest.mark.parametrize("answer", [0, 0.0, [], np.zeros(2)])
def test_only_false_from_a_callback_stops_learning(answer, in_python):
    assert QLearning(CLIFF).learn(5, lambda agent: answer).num_timesteps == 5


def test_stable_baselines_habits_work_or_are_refused_before_a_step(in_python):
    agent = QLearning(CLIFF).learn(2, reset_num_timesteps=True)
    agent.learn(total_timesteps=3, reset_num_timesteps=False)
    assert agent.get_env() is agent.env
    with pytest.raises(ValueError, match="reset_num_timesteps must be False"):
        agent.learn(1, reset_num_timesteps=True)
    for callback in (object(), lambda local_names, global_names: True):
        with pytest.raises(TypeError, match="function of the agent alone"):
            agent.learn(1, callback)
    assert agent.num_timesteps == 5
    with pytest.raises(TypeError, match="env comes first"):
        QLearning("MlpPolicy", agent.env)


def test_python_gets_a_turn_after_each_slow_step(monkeypatch, in_python):
    class Slow(QLearning):
        def _update(self, *step):
            time.sleep(0.03)

    turns, agent = [], Slow(CLIFF)
    monkeypatch.setattr(Timetable, "call_due", lambda _: turns.append(agent.num_timesteps) or True)
    agent.learn(3)
    assert turns == [1, 2, 3]


def test_a_step_replayed_in_a_callback_is_not_joined_to_the_envs_next(in_python):
    agent = QLearning(Script(ONWARD))
    agent.learn(4, Every(lambda agent: agent.update(1, 0, 0.0, 2, False), steps=2))
    assert agent.q_values[0].any()
    assert not agent.q_values[2].any()


def test_an_assigned_gamma_is_checked_before_it_is_used_or_saved(tmp_path, in_python):
    agent = QLearning(CLIFF)
    for use in (
        lambda: agent.learn(5, lambda agent: setattr(agent, "gamma", 7)),
        lambda: agent.update(0, 0, 0, 1, False),
        lambda: agent.save(tmp_path / "agent"),
    ):
        with pytest.raises(ValueError, match="gamma must be between 0 and 1"):
            use()
    assert agent.num_timesteps == 1


def test_a_rule_has_room_for_a_state_and_the_next():
    with pytest.raises(ValueError, match="history"):
        Agent("BookMountainCar-v0", features=car_tiles(), history=0)
