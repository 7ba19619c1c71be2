"""How `rl-book train` learns each problem unless told otherwise."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium as gym

from rl_agents import Exponential
from rl_book import problems
from rl_envs import FiniteEnv

_PLAIN_TD = ("QLearning", "Sarsa", "ExpectedSarsa", "DoubleQLearning")


class Recipe(NamedTuple):
    """`source` says whose settings these are. A Box observation gets the default tile coding."""

    agent: str
    options: Mapping[str, Any]
    source: str
    steps: int | None = None
    episodes: int | None = None

    def options_for(self, agent: str) -> dict[str, Any]:
        """Epsilon-greedy rates suit all the plain TD rules. Other agents keep their defaults."""
        suits = agent == self.agent or (agent in _PLAIN_TD and "epsilon" in self.options)
        return dict(self.options) if suits else {}


_WINDY = Recipe(
    "Sarsa",
    {"learning_rate": 0.5, "epsilon": 0.1},
    "Example 6.5's rates, for longer than its 8,000 steps",
    steps=100_000,
)
_RENTAL = Recipe(
    "QLearning",
    {"learning_rate": Exponential(0.5, 0.0005, 20_000_000), "epsilon": 0.5},
    "our settings, as the book only solves this problem",
    steps=20_000_000,
)
_LARGE = Recipe(
    "QLearning",
    {"learning_rate": Exponential(0.5, 0.05, 50_000_000), "epsilon": 0.5},
    "our settings for a problem with thousands of states",
    steps=50_000_000,
)
_BANDIT = Recipe(
    "Bandit",
    {"learning_rate": 0.1, "epsilon": 0.1},
    "Exercise 2.5's settings",
    steps=10_000,
)
_AVERAGE_REWARD = Recipe(
    "Sarsa",
    {"learning_rate": 0.01, "average_reward_rate": 0.01, "epsilon": 0.1},
    "Figure 10.5's settings",
    steps=2_000_000,
)

RECIPES = {
    "ShortCorridor-v0": Recipe(
        "Reinforce", {"learning_rate": 2**-13}, "Figure 13.1's step size", episodes=1000
    ),
    "Gambler-v0": Recipe(
        "QLearning",
        {"learning_rate": Exponential(0.02, 0.0005, 5_000_000), "epsilon": 0.5},
        "our settings, as the book only solves this problem",
        steps=5_000_000,
    ),
    "RacetrackLeft-v0": _LARGE,
    "RacetrackRight-v0": _LARGE,
    "RacetrackUnbounded-v0": _LARGE,
    "RodManeuvering-v0": _LARGE,
    "CarRental-v0": _RENTAL,
    "CarRentalModified-v0": _RENTAL,
    "WindyGrid-v0": _WINDY,
    "WindyGridKings-v0": _WINDY,
    "WindyGridKingsStay-v0": _WINDY,
    "WindyGridKingsStochastic-v0": _WINDY,
    "BookCliffWalking-v0": Recipe(
        "QLearning",
        {"learning_rate": 0.5, "epsilon": 0.1},
        "Example 6.6's settings, which leave the step size to us",
        episodes=500,
    ),
    "BookMountainCar-v0": Recipe(
        "Sarsa", {"learning_rate": 0.5 / 8, "epsilon": 0.0}, "Figure 10.2's settings", episodes=500
    ),
}

_FINITE = Recipe(
    "QLearning",
    {"learning_rate": Exponential(0.5, 0.001, 1_000_000), "epsilon": 0.5},
    "our general settings for a finite problem",
    steps=1_000_000,
)
_OTHER = Recipe("QLearning", {"epsilon": 0.1}, "our general settings", steps=200_000)


def recipe_for(env_id: str, env: gym.Env[Any, Any]) -> Recipe:
    if env_id in RECIPES:
        return RECIPES[env_id]
    if problems.is_average_reward(env):
        return _AVERAGE_REWARD
    if isinstance(env.unwrapped, FiniteEnv):
        return _FINITE
    return _BANDIT if getattr(env.unwrapped, "gamma", None) == 0 else _OTHER
