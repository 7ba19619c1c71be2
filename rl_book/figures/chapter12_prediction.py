"""Chapter 12: three ways to the lambda-return, on the 19-state random walk."""

from collections.abc import Sequence

import numpy as np

from rl_agents import OfflineLambdaReturn, TDLambda, TrueOnlineTDLambda
from rl_agents.experiments import Make, RmsError, Vary, run_study
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels

DECAYS = (0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1)
_OURS = ["top_rates", "n_rates"]
_QUICK = {"runs": 10, "trace_decays": (0, 0.8, 0.95), "top_rates": (1, 1, 0.4), "n_rates": 5}


@figure("12.3", "The off-line λ-return algorithm", ours=_OURS, quick=_QUICK)
def offline(
    runs: int = 100,
    episodes: int = 10,
    trace_decays: Sequence[float] = DECAYS,
    top_rates: Sequence[float] = (1, 1, 1, 1, 1, 0.6, 0.3, 0.12),
    n_rates: int = 20,
) -> Drawing:
    return _study(OfflineLambdaReturn, runs, episodes, trace_decays, top_rates, n_rates)


@figure("12.6", "TD(λ)", ours=_OURS, quick=_QUICK)
def backward(
    runs: int = 100,
    episodes: int = 10,
    trace_decays: Sequence[float] = DECAYS,
    top_rates: Sequence[float] = (1, 1, 0.9, 0.6, 0.4, 0.25, 0.14, 0.06),
    n_rates: int = 20,
) -> Drawing:
    return _study(TDLambda, runs, episodes, trace_decays, top_rates, n_rates)


@figure("12.8", "The online λ-return algorithm, as true online TD(λ)", ours=_OURS, quick=_QUICK)
def online(
    runs: int = 100,
    episodes: int = 10,
    trace_decays: Sequence[float] = DECAYS,
    top_rates: Sequence[float] = (1, 1, 1, 1, 1, 1, 0.4, 0.12),
    n_rates: int = 20,
) -> Drawing:
    return _study(TrueOnlineTDLambda, runs, episodes, trace_decays, top_rates, n_rates)


def _study(
    rule: type,
    runs: int,
    episodes: int,
    trace_decays: Sequence[float],
    top_rates: Sequence[float],
    n_rates: int,
) -> Drawing:
    """Each lambda is tried at `n_rates` even step sizes up to its top one, and at almost 0."""
    shares = np.linspace(0, 1, n_rates + 1).clip(0.001)
    agents = {
        f"λ = {decay}": Make(rule, trace_decay=decay, learning_rate=Vary((top * shares).round(9)))
        for decay, top in zip(trace_decays, top_rates, strict=True)
    }
    errors = run_study(
        "RandomWalk19-v0", agents, seeds=runs, episodes=episodes, record=RmsError(), average=True
    )
    plot, axes = panels(size=(8.5, 4.5))
    errors.plot_parameter(
        "learning_rate",
        ax=axes,
        confidence=None,
        xlabel=r"$\alpha$",
        ylabel=f"RMS error over the first {episodes} episodes",
        ylim=(0.24, 0.55),
    )
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return Drawing(plot, {"errors": errors})
