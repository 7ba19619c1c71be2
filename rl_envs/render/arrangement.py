"""Where a small graph's nodes, edges and labels go."""

import math
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, count
from typing import NamedTuple

import numpy as np

from rl_envs.render.geometry import Box, Point, curve, placed

Edge = tuple[int, int]
UP = -math.pi / 2
_MAX_COLUMNS, _MAX_ROWS = 7, 6
_TOP = 40  # left free for a heading


class Arrangement(NamedTuple):
    centres: list[Point]
    loop_angles: list[float]  # the direction in which each node has room for a loop
    height: int


def as_layers(n: int, edges: Sequence[Edge], width: float) -> Arrangement | None:
    """From left to right, like a tree. None if the graph has a cycle or is too large."""
    parents = {node: [a for a, b in edges if b == node != a] for node in range(n)}
    columns: dict[int, int] = {}
    try:
        for node in TopologicalSorter(parents).static_order():
            columns[node] = max((columns[parent] + 1 for parent in parents[node]), default=0)
    except CycleError:
        return None
    parent_of = {node: max(parents[node], key=columns.__getitem__, default=-1) for node in parents}
    rows: dict[int, float] = {}
    free_rows = count()

    def settle(node: int) -> float:
        children = [b for a, b in edges if a == node == parent_of[b]]
        below = [settle(child) for child in children]
        rows[node] = (below[0] + below[-1]) / 2 if below else next(free_rows)
        return rows[node]

    for root in (node for node in parents if not parents[node]):
        settle(root)
    n_rows = next(free_rows)
    if max(columns.values()) >= _MAX_COLUMNS or n_rows > _MAX_ROWS:
        return None
    return _on_grid([(columns[i], rows[i]) for i in range(n)], width, edges)


def as_row(n: int, edges: Sequence[Edge], width: float) -> Arrangement | None:
    """None unless the nodes are few and each edge joins neighbours."""
    if n > _MAX_COLUMNS or any(abs(a - b) > 1 for a, b in edges):
        return None
    return _on_grid([(i, 0) for i in range(n)], width, edges)


def as_oval(n: int, edges: Sequence[Edge], width: float) -> Arrangement:
    """Anticlockwise from the top, but with nodes swapped wherever that shortens the edges."""
    links = {(min(edge), max(edge)) for edge in edges}

    def length(seats: list[int]) -> int:
        return sum(min((seats[a] - seats[b]) % n, (seats[b] - seats[a]) % n) for a, b in links)

    seats = list(range(n))
    for a, b in [*combinations(range(n), 2)] * 3:
        swapped = seats.copy()
        swapped[a], swapped[b] = seats[b], seats[a]
        seats = min(seats, swapped, key=length)
    angles = [UP - math.tau * (seat - seats[0]) / n for seat in seats]
    across, down, middle = (190, 140, 270) if n <= 4 else (260, 165, 300)
    centres = [(width / 2 + across * math.cos(a), middle + down * math.sin(a)) for a in angles]
    return Arrangement(centres, angles, round(max(y for _, y in centres)) + 120)


def _on_grid(cells: Sequence[Point], width: float, edges: Sequence[Edge]) -> Arrangement:
    last_column, last_row = map(max, zip(*cells, strict=True))
    across = min(320, (width - 130) / max(last_column, 1), (width - 60) / (last_column + 1))
    looped = [a for a, b in edges if a == b]
    down = 150 if last_row <= 1 else 90
    top = _TOP + max([75, *(160 - down * cells[node][1] for node in looped)])
    centres = [(width / 2 + (x - last_column / 2) * across, top + y * down) for x, y in cells]
    return Arrangement(centres, [UP] * len(cells), round(top + last_row * down + 100))


def route(start: Point, end: Point, gaps: tuple[float, float], bend: float) -> list[Point]:
    """An edge that stops `gaps` short of its nodes' centres, and bows to its left by `bend`."""
    length, angle = math.dist(start, end), math.atan2(end[1] - start[1], end[0] - start[0])
    points = curve(start, *placed([(length / 2, -2 * bend)], start, angle), end, pieces=240)
    return _trimmed(points, gaps)


def loop(centre: Point, angle: float, gap: float) -> list[Point]:
    controls = placed([(3 * gap, -1.8 * gap), (3 * gap, 1.8 * gap)], centre, angle)
    return _trimmed(curve(centre, *controls, centre, pieces=240), (gap, gap))


def _trimmed(points: list[Point], gaps: tuple[float, float]) -> list[Point]:
    start, end = points[0], points[-1]
    kept = [p for p in points if math.dist(p, start) > gaps[0] and math.dist(p, end) > gaps[1]]
    return [kept[round(i * (len(kept) - 1) / 24)] for i in range(25)]


class Room:
    """What is drawn so far, as points that a label should not cover."""

    def __init__(self, width: float, height: float) -> None:
        self._size = width, height
        self._taken = np.empty((0, 2))

    def take(self, points: Sequence[Point]) -> None:
        self._taken = np.vstack([self._taken, points])

    def take_box(self, box: Box) -> None:
        left, top, width, height = box
        xs, ys = np.linspace(left, left + width, 16), np.linspace(top, top + height, 8)
        self.take([(x, y) for x in xs for y in ys])

    def claim_beside(self, path: Sequence[Point], size: Point) -> Box:
        """Take the least crowded box of this size next to the path, if possible on its outside."""
        box = min(self._beside(path, size), key=self._crowding)
        self.take_box(box)
        return box

    def freest_angle(self, centre: Point, distance: float) -> float:
        """The direction with the most room at this distance. Left, if that has enough."""

        def clearance(angle: float) -> float:
            (spot,) = placed([(distance, 0)], centre, angle)
            inside = 35 < spot[0] < self._size[0] - 35 and _TOP < spot[1] < self._size[1] - 12
            return inside * min(30.0, np.hypot(*(self._taken - spot).T).min())

        return max((math.pi * k / 4 for k in (4, 2, 6, 0, 3, 5, 1, 7)), key=clearance)

    def _beside(self, path: Sequence[Point], size: Point) -> Iterator[Box]:
        width, height = size
        for gap, i, side in (
            (gap, i, side) for gap in (7, 22, 38) for side in (1, -1) for i in (12, 9, 15, 6, 18)
        ):
            (x0, y0), (x, y), (x1, y1) = path[i - 1 : i + 2]
            length = math.dist((x0, y0), (x1, y1)) or 1
            right, down = side * (y1 - y0) / length, side * (x0 - x1) / length
            reach = gap + (abs(right) * width + abs(down) * height) / 2
            yield x + right * reach - width / 2, y + down * reach - height / 2, width, height

    def _crowding(self, box: Box) -> float:
        corner, size = np.array(box[:2]), np.array(box[2:])
        covered = ((self._taken > corner - 2) & (self._taken < corner + size + 2)).all(axis=1)
        outside = np.maximum((4, _TOP) - corner, corner + size - self._size).clip(min=0)
        return covered.sum() + 10 * outside.sum()
