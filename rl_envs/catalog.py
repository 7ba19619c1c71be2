"""The table of problems. Registration, the docs and the contract tests all read it."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium as gym


class Entry(NamedTuple):
    """One registered id.

    `entry_point` is relative to `rl_envs.problems`. `answer` is what is known of the solution, in
    one short sentence.
    """

    id: str
    place: str
    title: str
    entry_point: str
    kwargs: Mapping[str, Any] = {}
    answer: str = ""


# fmt: off
_ENTRIES = (
    Entry("TicTacToe-v0", "Section 1.5", "Tic-tac-toe", "tic_tac_toe:TicTacToe",
          answer="The best play beats a random opponent 191 times in 192; perfect play draws."),
    Entry("CarRental-v0", "Example 4.2", "Jack's car rental", "car_rental:CarRental",
          answer="The optimal value is 421.414 with no cars and 636.990 with both sites full."),
    Entry("CarRentalModified-v0", "Exercise 4.7", "Car rental with a free move and parking fees",
          "car_rental:CarRental", {"free_moves": 1, "parking_fee": 4.0},
          answer="The optimal value is 429.946 with no cars and 603.537 with both sites full."),
    Entry("WindyGrid-v0", "Example 6.5", "Windy gridworld", "windy_grid:WindyGrid",
          answer="The shortest path takes 15 steps."),
    Entry("WindyGridKings-v0", "Exercise 6.9", "Windy gridworld with king's moves",
          "windy_grid:WindyGrid", {"n_actions": 8},
          answer="The shortest path takes 7 steps."),
    Entry("WindyGridKingsStay-v0", "Exercise 6.9", "Windy gridworld with king's moves and stay",
          "windy_grid:WindyGrid", {"n_actions": 9},
          answer="The shortest path takes 7 steps: staying does not help."),
    Entry("WindyGridKingsStochastic-v0", "Exercise 6.10", "Windy gridworld with stochastic wind",
          "windy_grid:WindyGrid", {"n_actions": 8, "gusts": (-1, 0, 1)},
          answer="An optimal policy takes 10.965 steps on average."),
    Entry("BookCliffWalking-v0", "Example 6.6", "Cliff walking", "cliff:CliffWalking",
          answer="The optimal return is -13, along the edge; the top row gives -17."),
    Entry("BookMountainCar-v0", "Example 10.1", "Mountain car", "mountain_car:MountainCar",
          answer="Full throttle alone never arrives; pushing the way the car moves does."),
)
# fmt: on

CATALOG: Mapping[str, Entry] = {entry.id: entry for entry in _ENTRIES}


def register_all() -> None:
    """Register every id. A problem's module is imported only when it is made."""
    for entry in CATALOG.values():
        gym.register(entry.id, f"rl_envs.problems.{entry.entry_point}", kwargs=dict(entry.kwargs))


def register_games() -> None:
    """Register the two-player form of tic-tac-toe with PettingZoo."""
    # Importing PettingZoo picks an audio driver that would silence the user's own pygame program.
    audio_driver = os.environ.get("SDL_AUDIODRIVER")
    import pettingzoo

    os.environ.pop("SDL_AUDIODRIVER", None)
    if audio_driver is not None:
        os.environ["SDL_AUDIODRIVER"] = audio_driver
    pettingzoo.register("aec", "TicTacToe-v0", "rl_envs.problems.tic_tac_toe_aec:TicTacToeAEC")
