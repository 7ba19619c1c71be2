"""What the loop knows of an observation, and a user's own `act` and `update` need not pass on."""

import numpy as np

from rl_agents.core.compiling.structs import Flags, Struct, compiled
from rl_agents.core.observations import Numbers, Percept


class Hint(Struct):
    """An observation's mask and, in a recorded episode, the action taken there."""

    is_given: bool
    numbers: Numbers
    has_mask: bool
    mask: Flags
    action: int

    def __init__(self, like: Percept) -> None:
        self.numbers, self.mask = np.copy(like.numbers), np.copy(like.mask)

    @compiled
    def give(self, percept: Percept, terminated: bool, action: int) -> None:
        self.has_mask, self.action = percept.has_mask, action
        self.is_given = not terminated and (percept.has_mask or action >= 0)
        if self.is_given:
            self.numbers[:], self.mask[:] = percept.numbers, percept.mask

    @compiled
    def completes(self, percept: Percept) -> bool:
        """Whether this is about the percept, which then gets the mask if it has none."""
        if not self.is_given:
            return False
        for i in range(percept.size):
            if self.numbers[i] != percept.numbers[i]:
                return False
        if self.has_mask and not percept.has_mask:
            percept.has_mask = True
            for action in range(len(self.mask)):
                percept.mask[action] = self.mask[action]
        return True
