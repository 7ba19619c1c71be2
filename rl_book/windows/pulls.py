"""A bandit as its player knows it: the rewards that each arm has paid."""

from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

_PAPER, _INK, _RULE, _BLUE, _ORANGE = "#faf9f6", "#2c3442", "#dadbdc", "#3a76b8", "#e87030"
_MOST_LABELS = 20


def draw_pulls(
    rewards: Sequence[Sequence[float]], case: int | None, last_arm: int | None
) -> NDArray[np.uint8]:
    figure = Figure((8, 4.88), dpi=100, facecolor=_PAPER)
    axes = figure.add_axes((0.1, 0.17, 0.86, 0.71), facecolor=_PAPER)
    for arm, paid in enumerate(rewards):
        if paid:
            across = arm + 0.2 * np.sin(2.4 * np.arange(len(paid)))  # so that equals do not hide
            axes.plot(across, paid, "o", color=_BLUE, alpha=0.4, markeredgewidth=0, markersize=8)
            axes.hlines(np.mean(paid), arm - 0.35, arm + 0.35, _INK, linewidth=3)
            if arm == last_arm:
                axes.plot(across[-1], paid[-1], "o", color=_ORANGE, markersize=10)
    if len(rewards) <= _MOST_LABELS:
        labels = [f"{arm}\n({len(paid)})" for arm, paid in enumerate(rewards)]
        axes.set_xticks(range(len(rewards)), labels)
        axes.set_xlabel("arm (pulls)", color=_INK, size=13)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    low, high = axes.get_ylim() if any(rewards) else (0, 1)
    axes.set(xlim=(-0.6, len(rewards) - 0.4), ylim=(min(low, -0.1), max(high, 1.1)))
    name = "" if case is None else f"Case {chr(ord('A') + case) if case < 26 else case} now. "
    title = f"{name}Each arm's rewards so far{' in this case' * bool(name)}, and their mean"
    axes.set_title(title, color=_INK, size=14, loc="left", pad=14)
    axes.tick_params(colors=_INK, labelsize=13, length=0)
    axes.grid(axis="y", color=_RULE)
    axes.spines[:].set_visible(False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3]
