"""Draws a dashboard's panel beside its picture."""

from collections.abc import Sequence
from functools import lru_cache
from textwrap import wrap

import numpy as np
from numpy.typing import NDArray

from rl_envs.dashboard import Key, Panel
from rl_envs.render.canvas import Canvas
from rl_envs.render.curve import CURVE_HEIGHT, draw_curve
from rl_envs.render.palette import AGENT, BLUE, INK, MUTED, PAPER, RULE, WHITE, Colour, tint
from rl_envs.render.scene import short

_WIDTH, _MARGIN = 380, 24
_INNER = _WIDTH - 2 * _MARGIN
_HEADING, _MESSAGE, _FACT, _KEY, _PAD_ROW, _GAP = 76, 52, 27, 30, 58, 10  # heights
_CAP = 24
_ARROWS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
_CAPS = {"return": "Enter", "escape": "Esc"}


def beside(picture: NDArray[np.uint8], panel: Panel, least: tuple[int, int]) -> NDArray[np.uint8]:
    """The whole sheet. It never falls below the size `least`, so that the window keeps still."""
    heading = _heading(panel)
    keys = _keys(tuple(map(_frozen, panel.pad)), tuple(map(_frozen, panel.keys)))
    rows, columns, _ = picture.shape
    width, height = max(columns + _WIDTH, least[0]), max(rows, len(heading) + len(keys), least[1])
    sheet = np.empty((height, width, 3), np.uint8)
    sheet[:] = [PAPER] * (width - _WIDTH - 1) + [RULE] + [WHITE] * _WIDTH
    top, left = (height - rows) // 2, (width - _WIDTH - columns) // 2
    sheet[top : top + rows, left : left + columns] = picture
    sheet[:, -_WIDTH] = RULE
    sheet[: len(heading), -_WIDTH + 1 :] = heading[:, 1:]
    sheet[height - len(keys) :, -_WIDTH + 1 :] = keys[:, 1:]
    return sheet


def _blank(height: int) -> Canvas:
    return Canvas(np.full((height, _WIDTH, 3), 255, np.uint8))


def _heading(panel: Panel) -> NDArray[np.uint8]:
    """All but the keys."""
    y = _HEADING + _MESSAGE + _GAP
    canvas = _blank(y + _FACT * len(panel.facts) + (CURVE_HEIGHT + _GAP) * bool(panel.curve))
    canvas.text(short(panel.title, 60), (_MARGIN, 30), 26, align=0, max_width=_INNER)
    canvas.text(short(panel.subtitle, 60), (_MARGIN, 58), 17, MUTED, align=0, max_width=_INNER)
    lines = wrap(short(panel.message, 200), 38, max_lines=2, placeholder="...")
    for i, line in enumerate(lines):
        at = _MARGIN, _HEADING + _MESSAGE / 2 + 22 * (i - (len(lines) - 1) / 2)
        canvas.text(line, at, 18, AGENT, align=0, max_width=_INNER)
    for name, value in panel.facts.items():
        name, value = short(name), short(value, 32)
        room = (_INNER - _GAP) * (len(name) + 1) / (len(name) + len(value) + 2)
        canvas.text(name, (_MARGIN, y + 8), 18, MUTED, align=0, max_width=room)
        canvas.text(value, (_WIDTH - _MARGIN, y + 8), 20, align=1, max_width=_INNER - _GAP - room)
        y += _FACT
    if panel.curve:
        draw_curve(canvas, panel.curve, _MARGIN, y, _INNER)
    return canvas.pixels


def _frozen(key: Key | None) -> Key | None:
    return key and key._replace(names=tuple(key.names))


@lru_cache(maxsize=8)
def _keys(pad: Sequence[Key | None], keys: Sequence[Key]) -> NDArray[np.uint8]:
    n_columns = next((n for n in (3, 4, 5) if len(pad) % n == 0), 3)
    top = _GAP + _PAD_ROW * -(-len(pad) // n_columns)
    canvas = _blank(top + _KEY * len(keys) + _GAP)
    canvas.box((_MARGIN, 0, _INNER, 1), RULE)
    width = _INNER / n_columns
    for i, key in enumerate(pad):
        if key:
            row, column = divmod(i, n_columns)
            x, y = _MARGIN + width * (column + 0.5), _GAP + _PAD_ROW * row
            _draw_caps(canvas, key, x - _caps_width(key) / 2, y + 4)
            canvas.text(short(key.meaning), (x, y + 42), 15, _ink(key), max_width=width - 4)
    indent = max(map(_caps_width, keys), default=0) + 14
    for i, key in enumerate(keys):
        _draw_caps(canvas, key, _MARGIN, top + _KEY * i + 3)
        at = _MARGIN + indent, top + _KEY * (i + 0.5)
        canvas.text(short(key.meaning, 40), at, 17, _ink(key), align=0, max_width=_INNER - indent)
    return canvas.pixels


def _ink(key: Key) -> Colour:
    return INK if key.usable else tint(MUTED, 0.45)


def _cap_width(name: str) -> int:
    return _CAP + 2 if len(name) == 1 or name in _ARROWS else 58


def _caps_width(key: Key) -> int:
    return sum(_cap_width(name) + 4 for name in key.names) - 4


def _draw_caps(canvas: Canvas, key: Key, left: float, top: float) -> None:
    edge, face, ink = tint(_ink(key), 0.5), PAPER, _ink(key)
    if key.lit:
        edge, face, ink = BLUE, BLUE, WHITE
    for name in key.names:
        width = _cap_width(name)
        x, y = left + width / 2, top + _CAP / 2
        canvas.box((left, top, width, _CAP), edge, 5)
        canvas.box((left + 1, top + 1, width - 2, _CAP - 3), face, 4)
        if name in _ARROWS:
            dx, dy = _ARROWS[name]
            canvas.arrow([(x - 7.5 * dx, y - 7.5 * dy), (x + 7.5 * dx, y + 7.5 * dy)], ink, 1.6)
        else:
            canvas.text(_CAPS.get(name, name.capitalize()), (x, y), 16, ink, max_width=width - 6)
        left += width + 4
