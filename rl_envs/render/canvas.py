"""Anti-aliased drawing on an RGB array, in pixels from the top left."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from rl_envs.render.geometry import Box, Point, placed
from rl_envs.render.palette import INK, MUTED, Colour

_FINE = 4  # shapes are drawn this many times too large, then averaged down
_MAX_CACHED_AREA = 160 * 160


class Canvas:
    """Draws straight into `pixels`, a (height, width, 3) array."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.pixels = pixels
        self._surface = pygame.image.frombuffer(pixels.data, pixels.shape[1::-1], "RGB")

    def shape(self, corners: Sequence[Point], colour: Colour, radius: float = 0) -> None:
        """Fill a polygon, a segment or a point, and all that lies within `radius` of it."""
        self._surface.blit(*_placed_sprite(corners, colour, radius))

    def stamp(
        self, corners: Sequence[Point], colour: Colour, places: NDArray[Any], radius: float = 0
    ) -> None:
        """The same shape about each of the (n, 2) places, taken to the nearest pixel."""
        sprite, corner = _placed_sprite(corners, colour, radius)
        spots = (np.rint(places) + corner).astype(int).tolist()
        self._surface.blits([(sprite, spot) for spot in spots], False)

    def frames(
        self, middles: NDArray[Any], side: float, widths: NDArray[Any], colour: Colour
    ) -> None:
        """The outline of a square about each of the (n, 2) middles, in whole pixels."""
        corners, size = np.rint(middles - side / 2).tolist(), (round(side),) * 2
        for corner, width in zip(corners, widths.astype(int).tolist(), strict=True):
            pygame.draw.rect(self._surface, colour, (corner, size), width)

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        self.shape([centre], colour, radius)

    def box(self, box: Box, colour: Colour, rounding: float = 0) -> None:
        left, top, width, height = box
        if not rounding and not any(side % 1 for side in box):
            self._surface.fill(colour, pygame.Rect(box).clip(self._surface.get_rect()))
            return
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
        points = round(size)
        while points > 1 and _width(words, points) > max_width:
            points -= 1
        self.texts([(words, at, colour)], points, align)

    def texts(
        self, lines: Iterable[tuple[str, Sequence[float], Colour]], size: int, align: float = 0.5
    ) -> None:
        """Write many lines of one size."""
        blits = []
        for words, (x, y), colour in lines:
            sprite, left, top, width = _line(words, size, colour)
            blits.append((sprite, (round(x - align * width) + left, round(y - size / 2) + top)))
        self._surface.blits(blits, False)

    def upward_text(self, words: str, at: Point, size: int, colour: Colour) -> None:
        """Write one line from bottom to top, centred on `at`."""
        sprite, left, top, width = _line(words, size, colour)
        corner = round(at[0] - size / 2) + top, round(at[1] + width / 2) - left - sprite.get_width()
        self._surface.blit(pygame.transform.rotate(sprite, 90), corner)

    def text_width(self, words: str, size: int) -> int:
        return _width(words, size)

    def paletted(self, corner: Point, indices: NDArray[np.uint8], colours: NDArray[Any]) -> None:
        """Draw a (height, width) array of places among `colours`. Place 255 is left as it is."""
        image = pygame.image.frombuffer(indices.data, indices.shape[::-1], "P")
        image.set_palette(colours.tolist())
        image.set_colorkey(255)
        self._surface.blit(image, corner)

    def graph(self, points: NDArray[Any], colour: Colour, width: float = 2) -> None:
        """A line through many (n, 2) points, quicker and a little rougher than `line`."""
        with self._doubled(points, colour, width) as (sheet, fine):
            pygame.draw.lines(sheet, colour, False, fine, round(2 * width))

    def facets(self, polygons: NDArray[Any], colours: NDArray[np.uint8]) -> None:
        """Fill and outline each of (n, corners, 2) polygons, in order."""
        with self._doubled(polygons, MUTED, 1) as (sheet, fine):
            edges = (colours * 0.75).astype(int).tolist()
            for corners, colour, edge in zip(fine, colours.tolist(), edges, strict=True):
                pygame.draw.polygon(sheet, colour, corners)
                pygame.draw.polygon(sheet, edge, corners, 1)

    @contextmanager
    def _doubled(
        self, points: NDArray[Any], colour: Colour, margin: float
    ) -> Iterator[tuple[pygame.Surface, Any]]:
        """A clear sheet at twice the size that holds these points, and their places on it."""
        corner = np.floor(points.reshape(-1, 2).min(axis=0) - margin)
        size = np.ceil(points.reshape(-1, 2).max(axis=0) + margin - corner).astype(int)
        sheet = pygame.Surface((2 * size).tolist(), pygame.SRCALPHA)
        sheet.fill((*colour, 0))
        yield sheet, (2 * (points - corner)).round().astype(int).tolist()
        self._surface.blit(pygame.transform.smoothscale(sheet, size.tolist()), corner.tolist())

    def raster(self, box: Box, colours: NDArray[np.uint8]) -> None:
        """Stretch a (rows, columns, 3) array over the box."""
        left, top, width, height = (max(1, round(side)) for side in box)
        image = pygame.image.frombuffer(colours.tobytes(), colours.shape[1::-1], "RGB")
        # Only a side that shrinks is smoothed, so that cells keep their edges along the other.
        shrunk = min(width, image.get_width()), min(height, image.get_height())
        if shrunk != image.get_size():
            image = pygame.transform.smoothscale(image, shrunk)
        self._surface.blit(pygame.transform.scale(image, (width, height)), (left, top))


def _placed_sprite(
    corners: Sequence[Point], colour: Colour, radius: float
) -> tuple[pygame.Surface, tuple[int, int]]:
    xs, ys = zip(*corners, strict=True)
    left, top = math.floor(min(xs) - radius), math.floor(min(ys) - radius)
    size = math.floor(max(xs) + radius) + 1 - left, math.floor(max(ys) + radius) + 1 - top
    fine = tuple([(round((x - left) * _FINE), round((y - top) * _FINE)) for x, y in corners])
    make = _cached_sprite if size[0] * size[1] <= _MAX_CACHED_AREA else _sprite
    return make(size, fine, round(radius * _FINE), colour), (left, top)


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


@lru_cache(maxsize=4096)
def _width(words: str, size: int) -> int:
    return sum(_glyph(letter, size, INK).get_width() for letter in words)


@lru_cache(maxsize=8192)
def _line(words: str, size: int, colour: Colour) -> tuple[pygame.Surface, int, int, int]:
    """The ink of a line, how far right and down it lies from the line's corner, and the width."""
    width, x = _width(words, size), 0
    sheet = pygame.Surface((width, 2 * size + 4), pygame.SRCALPHA)
    for letter in words:
        x += sheet.blit(_glyph(letter, size, colour), (x, 0)).width
    ink = sheet.get_bounding_rect()
    return sheet.subsurface(ink), ink.left, ink.top, width


# Glyphs are kept and fonts are not: using a font after anyone's pygame.quit() can crash Python.
@lru_cache(maxsize=4096)
def _glyph(letter: str, size: int, colour: Colour) -> pygame.Surface:
    pygame.font.init()
    # pygame shrinks its own font to 11/16 of the size asked for.
    font = pygame.font.Font(None, math.ceil(max(size, 4) * 16 / 11))
    return font.render(letter if font.size(letter)[0] else " ", True, colour)
