"""The small plot in a dashboard's panel."""

import math

import numpy as np

from rl_envs.dashboard import Curve
from rl_envs.render.canvas import Canvas
from rl_envs.render.palette import BLUE, GREEN, MUTED, RULE
from rl_envs.render.scene import short

CURVE_HEIGHT = 190
_MOST_POINTS = 100
_LARGEST = 1e300


def draw_curve(canvas: Canvas, curve: Curve, left: int, top: int, width: int) -> None:
    x, y = np.asarray(curve.x), np.asarray(curve.y)
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError(f"a curve needs as many x as y, in a row, not {x.shape} and {y.shape}")
    x, y = _thinned(x), _thinned(y)
    is_finite = (abs(x) < _LARGEST) & (abs(y) < _LARGEST)
    x, y = x[is_finite], y[is_finite]
    x0, x1, y0, y1 = left + 48, left + width - 6, top + CURVE_HEIGHT - 28, top + 40
    canvas.text(short(curve.title, 50), (left, top + 14), 17, align=0, max_width=width)
    canvas.text(short(curve.x_label), ((x0 + x1) / 2, y0 + 16), 15, MUTED)
    if not len(x):
        canvas.box((x0, y0, x1 - x0, 1), RULE)
        return

    levels = [curve.level] if curve.level is not None and abs(curve.level) < _LARGEST else []
    ticks = _ticks(min([y.min(), *levels]), max([y.max(), *levels]))
    scale = (ticks[0], ticks[-1]), (y0, y1)
    for tick in ticks:
        height = round(np.interp(tick, *scale))
        canvas.box((x0, height, x1 - x0, 1), RULE)
        canvas.text(_number(tick), (x0 - 6, height), 14, MUTED, align=1, max_width=46)
    first, last = float(np.asarray(curve.x)[0]), float(np.asarray(curve.x)[-1])
    canvas.text(_number(first), (x0, y0 + 16), 14, MUTED, align=0)
    if last != first:
        canvas.text(_number(last), (x1, y0 + 16), 14, MUTED, align=1)
    for level in levels:
        height = round(np.interp(level, *scale))
        for dash in range(x0, x1 - 5, 10):
            canvas.box((dash, height - 1, 6, 2), GREEN)
        words = f"{short(curve.level_label)} {level:.4g}"
        canvas.text(words, (left + width, top + 15), 15, GREEN, align=1, max_width=0.4 * width)
    across = np.interp(x, (min(first, x.min()), max(last, x.max())), (x0, x1))
    points = list(zip(across.tolist(), np.interp(y, *scale).tolist(), strict=True))
    canvas.line(points, BLUE, 2)
    canvas.disc(points[-1], 3.5, BLUE)


def _thinned(numbers: np.ndarray) -> np.ndarray:
    """The means of equal runs of neighbours, few enough to draw."""
    run = max(1, math.ceil(len(numbers) / _MOST_POINTS))
    if run == 1:
        return numbers.astype(float)
    starts = np.arange(0, len(numbers) - run + 1, run)  # the last run takes in what is left
    with np.errstate(all="ignore"):
        return np.add.reduceat(numbers, starts, dtype=float) / np.diff([*starts, len(numbers)])


def _ticks(low: float, high: float) -> list[float]:
    """Two to five round numbers that enclose the range."""
    if high - low <= 1e-3 * abs(high):  # too flat for short numbers to tell its ends apart
        low, high = min(low, 0), max(high, 0)
    span = high - low if high - low > 1 / _LARGEST else 1
    unit = 10.0 ** math.floor(math.log10(span / 3))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if span <= 3 * unit * factor)
    first = math.floor(low / step + 1e-9)
    return [i * step for i in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1)]


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e10 else f"{value:.4g}"
