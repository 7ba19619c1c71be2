"""sb3-contrib's MaskablePPO runs Jack's car rental. Needs the `interop` extra."""

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import TransformReward
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env

from rl_agents import policy_value, solve


def make_env() -> gym.Env:
    # The task never ends, and Stable-Baselines3's evaluation waits for episodes to.
    return gym.make("rl_envs:CarRental-v0", max_episode_steps=100)


def centred(env: gym.Env) -> gym.Env:
    """Networks learn best from rewards near 0. On a continuing task no policy changes rank."""
    return TransformReward(env, lambda reward: (reward - 50) / 20)


def main(total_timesteps: int = 100_000, seed: int = 0) -> float:
    # MaskablePPO finds the env's `action_masks()` by itself.
    envs = make_vec_env(make_env, n_envs=32, wrapper_class=centred)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=0.003,
        n_steps=128,
        batch_size=512,
        n_epochs=4,
        gamma=0.9,
        gae_lambda=0.5,
        seed=seed,
    )
    model.learn(total_timesteps)
    mean, _ = evaluate_policy(model, make_vec_env(make_env, n_envs=10, seed=seed))
    print(f"MaskablePPO earns {mean / 100:.1f} a day")

    # The model gives the exact worth of anything with `predict`.
    env = make_env()
    value = policy_value(env, model).mean()
    idle = policy_value(env, np.full(441, 5)).mean()
    best = solve(env).start_value
    print(f"Its exact value: {value:.1f} (moving no cars: {idle:.1f}, optimal: {best:.1f})")
    return value


if __name__ == "__main__":
    main()
