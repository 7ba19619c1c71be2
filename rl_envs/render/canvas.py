"""Anti-aliased drawing on an RGB array, in pixels from the top left."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pygame
from numpy.typing import NDArray

from rl_envs.render.geometry import Box, Point, placed
from rl_envs.render.palette import INK, Colour

_FINE = 4  # shapes are drawn this many times too large, then averaged down
_MAX_CACHED_AREA = 160 * 160


class Canvas:
    """Draws straight into `pixels`, a (height, width, 3) array."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.pixels = pixels
        self._surface = pygame.image.frombuffer(pixels.data, pixels.shape[1::-1], "RGB")

    def shape(self, corners: Sequence[Point], colour: Colour, radius: float = 0) -> None:
        """Fill a polygon, a segment or a point, and all that lies within `radius` of it."""
        xs, ys = zip(*corners, strict=True)
        left, top = math.floor(min(xs) - radius), math.floor(min(ys) - radius)
        size = int(max(xs) + radius) + 1 - left, int(max(ys) + radius) + 1 - top
        fine = tuple([(round((x - left) * _FINE), round((y - top) * _FINE)) for x, y in corners])
        make = _cached_sprite if size[0] * size[1] <= _MAX_CACHED_AREA else _sprite
        self._surface.blit(make(size, fine, round(radius * _FINE), colour), (left, top))

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        self.shape([centre], colour, radius)

    def box(self, box: Box, colour: Colour, rounding: float = 0) -> None:
        left, top, width, height = box
        x0, x1 = left + rounding, left + width - rounding
        y0, y1 = top + rounding, top + height - rounding
        self.shape([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour, rounding)

    def line(self, points: Sequence[Point], colour: Colour, width: float = 2) -> None:
        for segment in pairwise(points):
            self.shape(segment, colour, width / 2)

    def arrow(self, points: Sequence[Point], colour: Colour, width: float = 2) -> None:
        """A line with a head at its last point."""
        length = 5 + 2.5 * width
        tip = points[-1]
        shaft = list(points[:-1])
        while len(shaft) > 1 and math.dist(shaft[-1], tip) < length:
            shaft.pop()
        angle = math.atan2(tip[1] - shaft[-1][1], tip[0] - shaft[-1][0])
        head = [(-length, 0), (-length, length / 2.2), (0, 0), (-length, -length / 2.2)]
        neck, *corners = placed(head, tip, angle)
        self.line([*shaft, neck], colour, width)
        self.shape(corners, colour)

    def text(
        self,
        words: str,
        at: Point,
        size: float = 18,
        colour: Colour = INK,
        *,
        align: float = 0.5,
        max_width: float = math.inf,
    ) -> None:
        """Write one line, centred on `at`. It starts there if `align` is 0, and ends there if 1."""
        for points in range(round(size), 0, -1):
            glyphs = [_glyph(letter, points, colour) for letter in words]
            width = sum(glyph.get_width() for glyph in glyphs)
            if width <= max_width:
                break
        x = round(at[0] - align * width)
        for glyph in glyphs:
            self._surface.blit(glyph, (x, round(at[1] - points / 2)))
            x += glyph.get_width()

    def raster(self, box: Box, colours: NDArray[np.uint8]) -> None:
        """Stretch a (rows, columns, 3) array over the box."""
        left, top, width, height = (max(1, round(side)) for side in box)
        image = pygame.image.frombuffer(colours.tobytes(), colours.shape[1::-1], "RGB")
        shrinks = width < image.get_width() or height < image.get_height()
        scale = pygame.transform.smoothscale if shrinks else pygame.transform.scale
        self._surface.blit(scale(image, (width, height)), (left, top))


def _sprite(
    size: tuple[int, int], corners: Sequence[Point], radius: int, colour: Colour
) -> pygame.Surface:
    large = pygame.Surface((size[0] * _FINE, size[1] * _FINE), pygame.SRCALPHA)
    large.fill((*colour, 0))
    if len(corners) > 2:
        pygame.draw.polygon(large, colour, corners)
    if radius:
        for a, b in pairwise([*corners, corners[0]]):
            pygame.draw.circle(large, colour, a, radius)
            length, side = math.dist(a, b), radius - 0.5
            edge = [(0, -side), (length, -side), (length, side), (0, side)]
            angle = math.atan2(b[1] - a[1], b[0] - a[0])
            pygame.draw.polygon(large, colour, placed(edge, a, angle))
    return pygame.transform.smoothscale(large, size)


_cached_sprite = lru_cache(maxsize=2048)(_sprite)


# Glyphs are kept and fonts are not: using a font after anyone's pygame.quit() can crash Python.
@lru_cache(maxsize=4096)
def _glyph(letter: str, size: int, colour: Colour) -> pygame.Surface:
    pygame.font.init()
    # pygame shrinks its own font to 11/16 of the size asked for.
    font = pygame.font.Font(None, math.ceil(max(size, 4) * 16 / 11))
    return font.render(letter if font.size(letter)[0] else " ", True, colour)
