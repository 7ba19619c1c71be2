"""Stable-Baselines3's agents in a study."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.monitor import Monitor

import rl_envs
from rl_agents import QLearning, policy_value
from rl_agents.experiments import Evaluation, Make, PolicyValue, run_study

gym.register_envs(rl_envs)
SMALL = {"policy": "MlpPolicy", "n_steps": 64, "batch_size": 32, "n_epochs": 2}


@pytest.mark.parametrize(
    ("algorithm", "options", "env_id"),
    [
        (PPO, SMALL, "BookCliffWalking-v0"),
        (DQN, {"policy": "MlpPolicy", "learning_starts": 20}, "BookCliffWalking-v0"),
        (MaskablePPO, SMALL, "Gambler-v0"),
    ],
)
def test_each_run_equals_that_seed_alone(algorithm, options, env_id):
    env, agent = gym.make(env_id, max_episode_steps=16), Make(algorithm, **options)
    plan = {"seeds": [1, 2], "steps": 128, "keep_runs": True, "n_jobs": 1}
    curves = run_study(env, agent, episodes=8, **plan)
    record = [PolicyValue(horizon=16), Evaluation(2), "cumulative_reward"]
    looks = run_study(env, agent, at=[0, 50, 128], record=record, **plan)
    for i, seed in enumerate(plan["seeds"]):
        monitor = Monitor(env)
        model = algorithm(env=monitor, seed=seed, **options).learn(128)
        assert curves.runs()[0, i].tolist() == monitor.get_episode_rewards()[:8]
        value = policy_value(env, model, horizon=16) @ env.unwrapped.model.initial
        assert looks.runs("policy_value")[0, i, -1] == pytest.approx(value)
        total = sum(monitor.get_episode_rewards()) + sum(monitor.rewards)
        assert looks.runs("cumulative_reward")[0, i, -1] == total


def test_theirs_beside_ours_on_workers_and_from_a_checkpoint(tmp_path):
    def study(**options):
        agents = [Make(PPO, **SMALL), QLearning]
        plan = {"seeds": 2, "steps": 100, "average": True, "keep_runs": True}
        return run_study("BookCliffWalking-v0", agents, **plan, **options).runs()

    alone = study(n_jobs=1)
    np.testing.assert_array_equal(study(n_jobs=2, checkpoint=tmp_path), alone)
    files = set(tmp_path.iterdir())
    np.testing.assert_array_equal(study(checkpoint=tmp_path), alone)
    assert set(tmp_path.iterdir()) == files
