"""A priority queue of numbered items."""

import numpy as np

from rl_agents.core.learner import NONE
from rl_agents.core.structs import Floats, Integers, Struct, compiled


class PriorityQueue(Struct):
    """A binary heap that knows each item's place, so that none is in it twice."""

    saved = ["size", "items", "priorities", "places"]
    size: int
    items: Integers
    priorities: Floats
    places: Integers

    def __init__(self, n_items: int) -> None:
        self.items, self.priorities = np.zeros(n_items, np.int64), np.zeros(n_items)
        self.places = np.full(n_items, NONE, np.int64)

    def rows_in_use(self, name: str) -> int | None:
        return None if name == "places" else self.size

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
        while place and self.priorities[(place - 1) >> 1] < priority:
            parent = (place - 1) >> 1
            self._put(self.items[parent], self.priorities[parent], place)
            place = parent
        self._put(item, priority, place)

    @compiled
    def pop(self) -> int:
        """Take out the item of the highest priority. There must be one."""
        first = self.items[0]
        self.size -= 1
        item, priority = self.items[self.size], self.priorities[self.size]
        place, child = 0, 1
        while child < self.size:
            # Just past the end lies the item itself, which stops the descent if it is picked.
            child += self.priorities[child + 1] > self.priorities[child]
            if self.priorities[child] <= priority:
                break
            self._put(self.items[child], self.priorities[child], place)
            place, child = child, 2 * child + 1
        self._put(item, priority, place)
        self.places[first] = NONE
        return first

    @compiled
    def _put(self, item: int, priority: float, place: int) -> None:
        self.items[place], self.priorities[place], self.places[item] = item, priority, place
