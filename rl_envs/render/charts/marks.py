"""The marks that an overlay puts in the cells of a map, many at a time."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.render.charts.tables import Floats
from rl_envs.render.geometry import Box, Point, placed
from rl_envs.render.palette import INK, RED, WHITE, Colour

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

SIZES = 8  # marks come in this many sizes, so that their sprites can be kept
_FAINTEST = 0.01


def draw_arrows(
    canvas: Canvas,
    hubs: Floats,
    moves: NDArray[Any],
    shares: Floats,
    is_white: NDArray[np.bool_],
    reach: float,
    gap: float = 0,
) -> None:
    """From `gap` away from each hub, an arrow for each move, as long as its share of `reach`.

    `shares` and `is_white` are (hubs, moves). A move that stays put is a dot.
    """
    kinds = (np.arange(len(moves)) * (SIZES + 1) + sizes_of(shares)) * 2 + is_white
    for kind in np.unique(kinds[shares > 0]).tolist():
        action, size = divmod(kind // 2, SIZES + 1)
        (down, right), colour = moves[action].tolist(), WHITE if kind % 2 else INK
        places, length = hubs[kinds[:, action] == kind], (reach - gap) * size / SIZES
        if not (down or right):
            canvas.stamp([(0, gap)], colour, places, max(1.5, 0.22 * length))
            continue
        head = min(length, (3 + 0.33 * reach) * math.sqrt(size / SIZES))
        wing, half = head * (0.36 if len(moves) > 4 else 0.48), min(max(0.5, reach / 22), head / 4)
        neck, tip = gap + length - head, gap + length
        side = [(gap - half, half), (neck, half), (neck, wing)]
        outline = [*side, (tip, 0), *((x, -y) for x, y in side[::-1])]
        canvas.stamp(placed(outline, (0, 0), math.atan2(down, right)), colour, places)


def shares_of(amounts: Floats, faintest: float = _FAINTEST) -> Floats:
    shares = abs(amounts) / max(abs(amounts).max(initial=0), 1e-300)
    return np.where(shares < faintest, 0, shares)


def sizes_of(shares: Floats) -> NDArray[Any]:
    return np.ceil(shares * SIZES - 1e-3 * shares).astype(int)


def draw_outline(canvas: Canvas, box: Box, thickness: int = 3, colour: Colour = RED) -> None:
    """Mark the cell of an action that the policy takes."""
    left, top, width, height = box
    for depth, paint in ((thickness + 1, WHITE), (thickness, colour)):  # white parts it from dark
        for x, y in ((left, top), (left + width - depth, top + height - depth)):
            canvas.box((left, y, width, depth), paint)
            canvas.box((x, top, depth, height), paint)


def draw_letter(canvas: Canvas, letter: str, at: Point, size: float) -> None:
    """On a disc, to be read on any colour."""
    canvas.disc(at, size * 0.68, INK)
    canvas.disc(at, size * 0.68 - 1, WHITE)
    canvas.text(letter, at, size * 0.9, max_width=size * 1.1)
