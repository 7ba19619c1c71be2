"""Chapter 1: tic-tac-toe."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pettingzoo

from rl_agents import AfterstatePlayer, Every, policy_value, solve
from rl_book.figures.registry import Drawing, columns, figure
from rl_book.figures.style import panels, percent, reference


@figure(
    "section-1.5",
    "Learning tic-tac-toe",
    ours=["runs", "games", "looks", "learning_rate", "epsilon"],
    quick={"runs": 1, "games": 1000, "looks": 2, "exercises": ("1.3",)},
    differences="The book has no plot. We show the exact chance that the learner's greedy moves "
    "beat a random opponent, and the variants of Exercises 1.1 to 1.4. It starts high, "
    "since the untrained player takes any winning move and otherwise fills a row.",
)
def tic_tac_toe(
    runs: int = 5,
    games: int = 8000,
    looks: int = 8,
    learning_rate: float = 0.2,
    epsilon: float = 0.1,
    exercises: Sequence[str] = ("1.1", "1.2", "1.3", "1.4"),
) -> Drawing:
    game = partial(pettingzoo.make, "aec", "TicTacToe-v0", loss_reward=0)
    book = {"env": game(), "opponent": "random", "plays": "first"}
    book |= {"learning_rate": learning_rate, "epsilon": epsilon}
    variants: dict[str, tuple[str, dict[str, Any]]] = {
        "1.1": ("Self-play", {"opponent": "self", "plays": "both"}),
        "1.2": ("Symmetries merged", {"env": game(merge_symmetric=True)}),
        "1.3": ("Greedy play", {"epsilon": 0}),
        "1.4": ("Learning from exploration", {"learn_from_exploration": True}),
    }
    learners = {"As in Section 1.5": book}
    for exercise in exercises:
        if exercise not in variants:
            raise ValueError(f"exercises must be among {list(variants)}, not {exercise!r}")
        name, changes = variants[exercise]
        learners[f"{name} (Exercise {exercise})"] = book | changes
    judge, gap = gym.make("TicTacToe-v0"), max(1, games // looks)
    played, rows = np.arange(0, games + 1, gap), []
    plot, axes = panels()
    for name, options in learners.items():
        players = (AfterstatePlayer(**options, seed=seed) for seed in range(runs))
        chances = np.mean([_chances_to_win(each, judge, games, gap) for each in players], axis=0)
        axes.plot(played, chances, label=name)
        rows.append({"learner": name, "games": played, "chance_to_win": chances})
    reference(axes, solve(judge).start_value, "The best possible")
    axes.set(xlabel="Games played", ylabel="Chance to beat a random player, as X")
    percent(axes)
    axes.legend(loc="lower right")
    return Drawing(plot, {"wins": columns(rows)})


def _chances_to_win(player: AfterstatePlayer, judge: Any, games: int, gap: int) -> list[float]:
    chances = []

    def look(player: Any) -> None:
        chances.append(policy_value(judge, player) @ judge.unwrapped.initial_state_distrib)

    look(player)
    player.learn(total_episodes=games, callback=Every(look, episodes=gap))
    return chances
