"""The base of agents whose policy is a distribution, which is what `policy_value` then judges."""

from typing import Any

import numpy as np

from rl_agents.core.agent import Agent
from rl_agents.core.compiling.structs import Flags, Floats, compiled
from rl_agents.core.learner import SCRATCH
from rl_agents.core.observations import Numbers


class StochasticAgent(Agent):
    """A subclass writes `_probabilities`."""

    def policy_probabilities(self, observation: Any, action_masks: Any = None) -> Floats:
        """The probability of each action, for one observation or each of a batch."""
        self._check_weights()
        batch, is_batch = self._given.batch(observation)
        rows = np.empty((len(batch), self._n_actions))
        self.call("_fill_probabilities", batch, self._masks_for(batch, action_masks), rows)
        return rows if is_batch else rows[0]

    def _probabilities(self, state: int, row: Floats) -> None:
        raise NotImplementedError

    @compiled
    def _fill_probabilities(self, batch: Numbers, masks: Flags, rows: Floats) -> None:
        for i in range(len(batch)):
            state = self._encode(batch[i], SCRATCH)
            if len(masks):
                self.encoder.swap_mask(state, masks[i])
            self._probabilities(state, rows[i])
            if len(masks):
                self.encoder.swap_mask(state, masks[i])
