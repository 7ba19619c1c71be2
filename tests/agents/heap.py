"""Someone else's two-player game, with few positions."""

import numpy as np
import pettingzoo
from gymnasium.spaces import Discrete


class Heap(pettingzoo.AECEnv):
    """Take one or two counters in turn; the last one wins. With `luck`, some go missing."""

    metadata = {"name": "heap"}
    possible_agents = agents = ["a", "b"]

    def __init__(self, size=7, luck=False):
        self.size, self.luck, self.spaces = size, luck, (Discrete(2 * size + 2), Discrete(2))

    def observation_space(self, agent):
        return self.spaces[0]

    def action_space(self, agent):
        return self.spaces[1]

    def reset(self, seed=None, options=None):
        self.left, self.agent_selection, self.rng = self.size, "a", np.random.default_rng(seed)
        self.rewards, self.infos = {"a": 0, "b": 0}, {"a": {}, "b": {}}
        self.terminations = self.truncations = {"a": False, "b": False}

    def observe(self, agent):
        return 2 * self.left + (agent == "b")

    def step(self, action):
        mover, self.agent_selection = self.agent_selection, "ab"[self.agent_selection == "a"]
        self.left = max(0, self.left - 1 - action - (self.luck and self.rng.random() < 0.2))
        if not self.left:
            self.rewards = {mover: 1, self.agent_selection: -1}
            self.terminations = {"a": True, "b": True}
