"""Chapter 15: the TD error as a model of dopamine."""

import gymnasium as gym
import numpy as np

from rl_agents import TDPrediction, record_episodes
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

MARGIN = 2  # steps shown before the cue and after the reward, in which nothing is predicted


@figure(
    "15.4",
    "The TD error behaves like dopamine neurons",
    ours=["delay", "early_trials", "trials", "learning_rate"],
    differences="The book draws a sketch. We plot what TD(0) learns.",
)
def dopamine(
    delay: int = 5, early_trials: int = 1, trials: int = 500, learning_rate: float = 0.1
) -> Drawing:
    agent = TDPrediction(gym.make("CueReward-v0", delay=delay), learning_rate)
    early = agent.learn(total_episodes=early_trials).values.copy()
    late = agent.learn(total_episodes=trials - early_trials).values
    cases = {
        "Early in learning": (early, 0),
        "Learning complete": (late, 0),
        "Reward omitted": (late, 1),
    }
    time = np.arange(-MARGIN, delay + MARGIN + 1)
    table = {"time": time}
    plot, grid = panels(3, 3, (4, 1.8), sharex=True, sharey="row")
    for column, (name, (values, p_omit)) in zip(grid.T, cases.items(), strict=True):
        (trial,) = record_episodes(None, gym.make("CueReward-v0", delay=delay, p_omit=p_omit), 1)
        rewards = np.pad(trial.rewards, (MARGIN + 1, MARGIN))
        predictions = np.pad(values[trial.observations], MARGIN)
        errors = rewards + np.diff(predictions, prepend=0)
        signals = {"Reward": rewards, "Value": predictions, "TD error": errors}
        for i, (axes, (signal, heights)) in enumerate(zip(column, signals.items(), strict=True)):
            table[f"{name}: {signal}"] = heights
            axes.bar(time, heights, color=f"C{i}")
            axes.axhline(0, color="black", linewidth=0.8)
            axes.set(ylabel=signal, xticks=[0, delay], xticklabels=["Cue", "Time of reward"])
            axes.label_outer()
        column[0].set_title(name)
    return Drawing(plot, {"signals": table})
