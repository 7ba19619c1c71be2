"""Chapter 9: what features look like, how they generalize, and where interest points them."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box

from rl_agents import CoarseCoding, FeatureMatrix, Fourier, TDPrediction
from rl_book.figures.registry import Drawing, figure
from rl_book.figures.style import panels


@figure("9.3", "One-dimensional Fourier features")
def cosines(order: int = 4) -> Drawing:
    s = np.linspace(0, 1, 201)
    features = Fourier(Box(0, 1, (1,), np.float64), order).dense(s[:, None])
    plot, grid = panels(1, order, (3, 2.8), sharey=True, squeeze=False)
    for i, axes in enumerate(grid.flat, 1):
        axes.plot(s, features[:, i])
        axes.set(title=rf"$x_{{{i}}}(s) = \cos({i} \pi s)$", xlabel="s", yticks=[-1, 0, 1])
    grid[0, 0].set_ylabel("Feature")
    return Drawing(plot, {"features": {"s": s} | {f"x{i}": x for i, x in enumerate(features.T)}})


@figure("9.4", "Two-dimensional Fourier features", ours=["frequencies"])
def plane_cosines(
    frequencies: Sequence[Sequence[int]] = ((0, 1), (1, 0), (1, 1), (0, 5), (2, 5), (5, 2)),
) -> Drawing:
    basis = Fourier(Box(0, 1, (2,), np.float64), max(1, int(np.max(frequencies))))
    first, second = np.meshgrid(*[np.linspace(0, 1, 51)] * 2)
    table = {"s1": first.ravel(), "s2": second.ravel()}
    features = basis.dense(np.column_stack([table["s1"], table["s2"]]))
    plot, grid = panels(-(-len(frequencies) // 3), 3, (3.3, 3), sharex=True, sharey=True)
    for axes, c in zip(grid.flat, frequencies, strict=False):
        name = f"c = {tuple(c)}"
        table[name] = features[:, basis.coefficients.tolist().index(list(c))]
        shades = table[name].reshape(first.shape)
        image = axes.imshow(
            shades, "RdBu_r", origin="lower", extent=(0, 1, 0, 1), interpolation="bilinear"
        )
        image.set_clim(-1, 1)
        axes.set(title=name, xlabel="$s_1$", ylabel="$s_2$", xticks=[0, 1], yticks=[0, 1])
        axes.label_outer()
    plot.colorbar(image, ax=grid, label=r"$\cos(\pi\, \mathbf{s}^\top \mathbf{c})$", shrink=0.7)
    return Drawing(plot, {"features": table})


@figure(
    "9.8",
    "Feature width sets early generalization, not the final fit",
    ours=["widths", "seed"],
    quick={"examples": (10, 10_240)},
)
def feature_width(
    widths: Sequence[float] = (0.08, 0.2, 0.56),
    examples: Sequence[int] = (10, 40, 160, 640, 2560, 10_240),
    n_fields: int = 50,
    learning_rate: float = 0.2,
    seed: int = 0,
) -> Drawing:
    x = np.linspace(0, 1, 401)
    wave: Any = gym.make("SquareWave-v0").unwrapped
    table = {"x": x, "target": wave.rules.height * (wave.rules.rise <= x) * (x < wave.rules.fall)}
    shape = len(examples), len(widths)
    plot, grid = panels(*shape, (3.6, 1.1), sharex=True, sharey=True, squeeze=False)
    for column, width in zip(grid.T, widths, strict=True):
        fields = CoarseCoding(wave.observation_space, n_fields, width)
        rate = learning_rate / (width * n_fields)
        agent = TDPrediction("SquareWave-v0", rate, features=fields, seed=seed)
        for axes, count in zip(column, sorted(examples), strict=True):
            fit = agent.learn(count - agent.num_timesteps).state_values(x[:, None])
            table[f"width {width} after {count}"] = fit
            axes.plot(x, table["target"], color="silver")
            axes.plot(x, fit)
            axes.set(xlabel="x", ylim=(-0.25, 1.3), yticks=[0, 1])
            axes.set_ylabel(f"{count:,}\nexamples", rotation=0, ha="right", va="center")
            axes.label_outer()
        column[0].set_title(f"Features {width} wide")
    return Drawing(plot, {"fits": table})


@figure("example-9.4", "Interest and emphasis", ours=["episodes", "learning_rate"])
def interest_and_emphasis(episodes: int = 10_000, learning_rate: float = 0.002) -> Drawing:
    chain: Any = gym.make("InterestChain-v0").unwrapped
    features, n_states = FeatureMatrix(chain.features), len(chain.features) - 1
    true = np.arange(n_states, 0, -1)
    table: dict[str, Any] = {"state": np.arange(1, n_states + 1), "true": true}
    plot, both = panels(1, 2, (5, 4), sharey=True)
    # A return that reaches the end of the chain is the Monte Carlo one.
    for axes, (method, n) in zip(
        both, {"Monte Carlo": n_states, "2-step TD": 2}.items(), strict=True
    ):
        axes.plot(table["state"], true, "k_", markersize=60, label="_true")
        for shift, kind, interest in (-0.17, "plain", None), (0.17, "emphatic", chain.interest):
            agent = TDPrediction(
                "InterestChain-v0", learning_rate, n_steps=n, interest=interest, features=features
            )
            values = table[f"{method}, {kind}"] = agent.learn(total_episodes=episodes).values[:-1]
            bars = axes.bar(table["state"] + shift, values, 0.34, label=kind.capitalize())
            axes.bar_label(bars, fmt="%.1f", padding=2)
        axes.plot([], [], "k", linewidth=1, label="True value")
        axes.set(title=method, xlabel="State (only the first is of interest)")
        axes.set_xticks(table["state"])
    both[0].set_ylabel("Estimated value")
    both[0].set_ylim(0, n_states + 0.4)
    both[1].legend()
    return Drawing(plot, {"values": table})
