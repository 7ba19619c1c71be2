"""A priority queue of numbered items."""

import numpy as np

from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled
from rl_agents.core.learner import NONE


class PriorityQueue(Struct):
    """A heap that knows each item's place, so that none is in it twice.

    A place has four children, which halves the levels. Priorities are above 0, and 0 past the end.
    """

    saved = ["size", "items", "priorities", "places"]
    size: int
    items: Integers
    priorities: Floats
    places: Integers

    def __init__(self, n_items: int) -> None:
        self.items, self.priorities = np.zeros(n_items, np.int64), np.zeros(n_items + 4)
        self.places = np.full(n_items, NONE, np.int64)

    def rows_in_use(self, name: str) -> int | None:
        return self.size if name == "items" else None

    def index_limits(self) -> dict[str, int]:
        return {"size": len(self.items) + 1, "items": len(self.items), "places": self.size}

    @compiled
    def insert(self, item: int, priority: float) -> None:
        """An item that is queued already keeps the higher of its priorities."""
        place = self.places[item]
        if place == NONE:
            place = self.size
            self.size += 1
        elif priority <= self.priorities[place]:
            return
        while place and self.priorities[(place - 1) >> 2] < priority:
            parent = (place - 1) >> 2
            self._put(self.items[parent], self.priorities[parent], place)
            place = parent
        self._put(item, priority, place)

    @compiled
    def pop(self) -> int:
        """Take out the item of the highest priority. There must be one."""
        first, priorities = self.items[0], self.priorities
        self.size -= 1
        item, priority = self.items[self.size], priorities[self.size]
        place, child = 0, 1
        while child < self.size:
            child, highest = self._highest_of_four(child)
            if highest <= priority:
                break
            self._put(self.items[child], highest, place)
            place, child = child, 4 * child + 1
        self._put(item, priority, place)
        self.places[first], priorities[self.size] = NONE, 0.0
        return first

    @compiled
    def _highest_of_four(self, first: int) -> tuple[int, float]:
        """Its place and priority. No branch, since none could be foreseen, and no second look."""
        a, b = self.priorities[first], self.priorities[first + 1]
        c, d = self.priorities[first + 2], self.priorities[first + 3]
        left, right = first + (b > a), first + 2 + (d > c)
        a, c = max(a, b), max(c, d)
        return left + (right - left) * (c > a), max(a, c)

    @compiled
    def _put(self, item: int, priority: float, place: int) -> None:
        self.items[place], self.priorities[place], self.places[item] = item, priority, place
