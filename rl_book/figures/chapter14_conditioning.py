"""Chapter 14: the TD model of classical conditioning."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from rl_agents import Identity, TDLambda, record_episodes
from rl_agents.experiments import Make, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

CONDITIONING = "RealTimeConditioning-v0"
REPRESENTATIONS = {
    "serial_compound": "Complete serial compound",
    "microstimuli": "Microstimuli",
    "presence": "Presence",
}
MARGIN = 10  # steps shown before the CS
_MODEL = ["trials", "learning_rate", "trace_decay", "gamma"]
_OUR_TIMES = (
    "The durations of the stimuli are ours, and the model's parameters are those of Figure 14.4, "
    "so only the directions of the effects compare."
)


@figure("14.1", "Three representations of a stimulus", ours=["interval"])
def representations(interval: int = 25) -> Drawing:
    tables = {}
    plot, row = panels(1, 3, (4.2, 4), sharex=True)
    for axes, (representation, title) in zip(row, REPRESENTATIONS.items(), strict=True):
        time, features = _trial(_delay_conditioning(representation, interval, rest=4 * interval))
        tables[representation] = {"time": time} | {f"x{i}": x for i, x in enumerate(features.T, 1)}
        for i, x in enumerate(features.T[::-1] if representation == "microstimuli" else features.T):
            style = "default" if representation == "microstimuli" else "steps-post"
            axes.plot(time, 0.8 * x / features.max() - i, "C0", drawstyle=style, linewidth=1.2)
        axes.axvspan(0, interval, color="grey", alpha=0.15, linewidth=0, label="CS")
        axes.axvline(interval, color="C3", linestyle="--", linewidth=1, label="US")
        axes.set(title=title, xlabel="Steps since the CS began", yticks=[])
    row[0].set_ylabel("Features, one above another")
    row[-1].legend()
    return Drawing(plot, tables)


@figure(
    "section-14.2.4",
    "Timing and competition in the TD model",
    ours=[*_MODEL, "intervals", "interval_trials", "fixed_duration"],
    quick={"intervals": (-2, 0, 4, 40)},
    differences=_OUR_TIMES,
)
def timing_effects(
    trials: int = 80,
    learning_rate: float = 0.05,
    trace_decay: float = 0.95,
    gamma: float = 0.97,
    intervals: Sequence[int] = (-4, -2, 0, 1, 2, 3, 4, 6, 8, 12, 16, 22, 30, 40),
    interval_trials: int = 20,
    fixed_duration: int = 4,
) -> Drawing:
    def strengths(protocol: Any, n_trials: int = trials) -> Any:
        env = gym.make(CONDITIONING, protocol=protocol)
        return _weights(env, n_trials, learning_rate, trace_decay, gamma)

    def final_strength(interval: int, duration: int) -> float:
        onset = 1 + max(0, -interval)
        protocol = [(1, {"A": (onset, onset + duration)}, 1.0, onset + interval)]
        return strengths(protocol, interval_trials)[-1, 0]

    by_interval = {
        "CS until the US": [final_strength(i, max(i, 1)) for i in intervals],
        f"CS of {fixed_duration} steps": [final_strength(i, fixed_duration) for i in intervals],
    }
    remote = {
        "A, with B filling the gap": strengths("remote_association")[:, 0],
        "A alone": strengths("trace")[:, 0],
    }
    egger_miller = {
        "B alone": strengths([(1, {"B": (10, 15)}, 1.0, 15)])[:, 0],
        "B, with A starting earlier": strengths("egger_miller")[:, 1],
    }
    counts = np.arange(trials + 1)
    effects: list[tuple[str, str, Any, Any]] = [
        (
            f"The interval, after {interval_trials} trials",
            "Steps from CS to US",
            intervals,
            by_interval,
        ),
        ("A remote association", "Trials", counts, remote),
        ("The Egger-Miller effect", "Trials", counts, egger_miller),
    ]
    plot, row = panels(1, 3, (4.4, 4), sharey=True)
    for axes, (title, xlabel, x, curves) in zip(row, effects, strict=True):
        for name, curve in curves.items():
            axes.plot(x, curve, label=name)
        axes.set(title=title, xlabel=xlabel, ylim=(-0.05, 1.2))
        axes.legend(loc="upper right")
    row[0].set_ylabel("Associative strength")
    tables = {
        "interval": {"interval": intervals, **by_interval},
        "remote": {"trial": counts, **remote},
        "egger-miller": {"trial": counts, **egger_miller},
    }
    return Drawing(plot, tables)


@figure("14.2", "Temporal primacy overrides blocking", ours=_MODEL, differences=_OUR_TIMES)
def temporal_primacy(
    trials: int = 80, learning_rate: float = 0.05, trace_decay: float = 0.95, gamma: float = 0.97
) -> Drawing:
    title = "B is trained first. Then A starts before it, and both end at the US."
    return _second_phase("temporal_primacy", title, trials, learning_rate, trace_decay, gamma)


@figure("14.3", "Second-order conditioning", ours=_MODEL, differences=_OUR_TIMES)
def second_order(
    trials: int = 30, learning_rate: float = 0.05, trace_decay: float = 0.95, gamma: float = 0.97
) -> Drawing:
    title = "B is trained first. Then it follows A, with no US."
    return _second_phase("second_order", title, trials, learning_rate, trace_decay, gamma)


@figure(
    "14.4",
    "The prediction of the US within a trial",
    ours=["trials"],
    differences="The book gives no constants for the microstimuli. Ours follow Ludvig, Sutton and "
    "Kehoe (2012), but the US ends the trial, and sets off none of its own.",
)
def time_course(
    trials: Sequence[int] = (5, 25, 50, 100, 200),
    interval: int = 25,
    learning_rate: float = 0.05,
    trace_decay: float = 0.95,
    gamma: float = 0.97,
) -> Drawing:
    tables = {}
    plot, row = panels(1, 3, (4.2, 4), sharey=True)
    for axes, (representation, title) in zip(row, REPRESENTATIONS.items(), strict=True):
        env = _delay_conditioning(representation, interval, rest=0)
        time, features = _trial(env)
        weights = _weights(env, max(trials), learning_rate, trace_decay, gamma)
        table = tables[representation] = {"time": time}
        for n, shade in zip(trials, np.linspace(0.25, 1, len(trials)), strict=True):
            table[f"trial {n}"] = features @ weights[n]
            axes.plot(time, table[f"trial {n}"], "C0", alpha=shade, label=f"Trial {n}")
        axes.axvline(interval, color="C3", linestyle="--", linewidth=1, label="US")
        axes.set(title=title, xlabel="Steps since the CS began")
    row[0].set_ylabel("Prediction")
    row[-1].legend(loc="lower center")
    return Drawing(plot, tables)


def _delay_conditioning(representation: str, interval: int, rest: int) -> Any:
    protocol = [(1, {"A": (MARGIN, MARGIN + interval)}, 1.0, MARGIN + interval)]
    return gym.make(CONDITIONING, protocol=protocol, representation=representation, rest=rest)


def _trial(env: Any) -> tuple[Any, Any]:
    """The times since the CS began, and the features at each."""
    (trial,) = record_episodes(None, env, 1)
    features = np.array(trial.observations[:-1])
    return np.arange(len(features)) - MARGIN, features


def _weights(env: Any, trials: int, learning_rate: float, trace_decay: float, gamma: float) -> Any:
    """The model's weights at the start and after each trial."""
    model = Make(
        TDLambda,
        features=Identity(env.observation_space),
        learning_rate=learning_rate,
        trace_decay=trace_decay,
        gamma=gamma,
    )
    run = run_study(env, model, seeds=1, episodes=trials, at=range(trials + 1), record="weights")
    return run.mean()[0]


def _second_phase(protocol: str, title: str, trials: int, *parameters: float) -> Drawing:
    env: Any = gym.make(CONDITIONING, protocol=protocol)
    pretraining = env.unwrapped.phases[0].n_trials
    weights = _weights(env, pretraining + trials, *parameters)[pretraining:]
    strengths = dict(zip(env.unwrapped.stimuli, weights.T, strict=True))
    plot, axes = panels()
    for name, strength in strengths.items():
        axes.plot(strength, label=f"CS {name}")
    axes.axhline(0, color="silver", linewidth=1, zorder=0)
    axes.set(title=title, xlabel="Trials with both", ylabel="Associative strength")
    axes.legend()
    return Drawing(plot, {"strengths": {"trial": np.arange(trials + 1), **strengths}})
