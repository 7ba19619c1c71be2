"""Stable-Baselines3's DQN crosses the windy gridworld. Needs the `interop` extra."""

import gymnasium as gym
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from rl_agents import solve


def make_env() -> gym.Env:
    # The book sets no time limit, and Stable-Baselines3's evaluation waits for episodes to end.
    return Monitor(gym.make("rl_envs:WindyGrid-v0", max_episode_steps=200))


def main(total_timesteps: int = 30_000, seed: int = 0) -> float:
    model = DQN(
        "MlpPolicy",
        make_env(),
        learning_rate=0.02,
        gamma=1.0,
        batch_size=128,
        train_freq=8,
        target_update_interval=250,
        policy_kwargs={"net_arch": []},  # one-hot states need no hidden layer
        seed=seed,
    )
    model.learn(total_timesteps)
    mean, _ = evaluate_policy(model, make_env(), n_eval_episodes=1)
    print(f"DQN's return: {mean:g} (optimal: {solve(make_env()).start_value:g})")
    return mean


if __name__ == "__main__":
    main()
