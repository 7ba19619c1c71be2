"""How `rl-book train` learns each problem unless told otherwise."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rl_agents import Exponential


class Recipe(NamedTuple):
    """`source` says whose settings these are. A Box observation gets the default tile coding."""

    agent: str
    options: Mapping[str, Any]
    source: str
    steps: int | None = None
    episodes: int | None = None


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

RECIPES = {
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

DEFAULT = Recipe("QLearning", {"epsilon": 0.1}, "our general settings", steps=200_000)
