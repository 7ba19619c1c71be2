"""QuantEcon solves the exported model of Jack's car rental. Needs the `interop` extra."""

import gymnasium as gym
import numpy as np
from quantecon.markov import DiscreteDP

from rl_agents import solve


def main(env_id: str = "CarRental-v0") -> np.ndarray:
    env = gym.make(f"rl_envs:{env_id}").unwrapped
    transitions, rewards = env.model.to_dense()
    # QuantEcon wants (states, actions, states), and minus infinity for an illegal action.
    rewards[~env.model.legal] = -np.inf
    result = DiscreteDP(rewards, transitions.swapaxes(0, 1), env.gamma).solve("policy_iteration")
    print(f"QuantEcon's value of {env.states[0]}: {result.v[0]:.3f}")
    print(f"Largest difference from ours: {abs(result.v - solve(env).values).max():.1g}")
    return result.v


if __name__ == "__main__":
    main()
