"""Points and curves, in pixels from the top left."""

import math
from collections.abc import Sequence
from itertools import pairwise

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, width, height


def placed(points: Sequence[Point], origin: Point, angle: float) -> list[Point]:
    """The points turned clockwise about (0, 0), then moved to `origin`."""
    cos, sin = math.cos(angle), math.sin(angle)
    return [(origin[0] + x * cos - y * sin, origin[1] + x * sin + y * cos) for x, y in points]


def curve(start: Point, *controls: Point, pieces: int = 24) -> list[Point]:
    """Points along the Bezier curve from `start` to the last control point."""
    points = []
    for i in range(pieces + 1):
        hull = [complex(*point) for point in (start, *controls)]
        while len(hull) > 1:
            hull = [a + (b - a) * i / pieces for a, b in pairwise(hull)]
        points.append((hull[0].real, hull[0].imag))
    return points
