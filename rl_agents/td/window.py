"""Turns a one-step rule into its n-step form (Chapter 7).

An n-step return is the latest step's one-step target, with the earlier rewards added going
backwards. So the rule's `_update` always sees the latest step, and `extend` carries its target
back to the step that is due.
"""

from typing import TYPE_CHECKING

import numpy as np

from rl_agents.core.compiling.structs import Fixed, Floats, Integers, Struct, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.parts.encoders import Encoder

if TYPE_CHECKING:
    from rl_agents.td.bootstrapping import TDAgent


class OneStep(Struct):
    """Stands in for `Window` where nothing need be kept, and compiles to nothing."""

    @compiled
    def take(
        self, agent: TDAgent, state: int, action: int, reward: float, next_state: int, ended: bool
    ) -> None:
        agent._update(state, action, reward, next_state, ended)

    @compiled
    def flush(self, agent: TDAgent, last_state: int, terminated: bool) -> None:
        """Make the updates that still wait at the end of an episode."""

    @compiled
    def extend(
        self, agent: TDAgent, state: int, action: int, target: float
    ) -> tuple[int, int, float, float]:
        """The state and action that are due, their return, and its importance-sampling ratio."""
        return state, action, target, 1.0


class Window(OneStep):
    """The steps `tau` to `t - 1` of the episode, which wait for their update.

    Step k is S_k, A_k and R_(k+1). It lies at `place(k)` in these arrays and in a rule's own.
    """

    saved = ["t", "tau", "states", "actions", "rewards", "chances", "next_action", "next_chance"]
    encoder: Encoder
    n: int
    is_off_policy: Fixed  # whether `chances` are kept
    weighs: Fixed  # whether a whole update is weighted by the ratios of its steps
    t: int
    tau: int
    states: Integers
    actions: Integers
    rewards: Floats
    chances: Floats  # b(A_k | S_k), as it stood when A_k was chosen
    next_action: int  # A_t if it was chosen before an update, or NONE
    next_chance: float
    next_ratio: float
    n_unpaid: int  # so many steps before the latest, at least, had a reward of 0

    def __init__(self, encoder: Encoder, n: int, *, is_off_policy: bool, weighs: bool) -> None:
        self.encoder, self.n, self.next_action = encoder, n, NONE
        self.is_off_policy, self.weighs = is_off_policy, weighs and is_off_policy
        size = 1 << n.bit_length()  # a power of two above n, which spares `place` a division
        self.states, self.actions = np.zeros(size, np.int64), np.zeros(size, np.int64)
        self.rewards, self.chances = np.zeros(size), np.zeros(size)

    def index_limits(self) -> dict[str, int]:
        n_states, n_actions = self.encoder.masks.shape
        return {"states": n_states, "actions": n_actions}

    @compiled
    def place(self, k: int) -> int:
        return k & (len(self.states) - 1)

    @compiled
    def take(
        self, agent: TDAgent, state: int, action: int, reward: float, next_state: int, ended: bool
    ) -> None:
        i = self.place(self.t)
        self.n_unpaid = 0 if self.rewards[self.place(self.t - 1)] else self.n_unpaid + 1
        self.states[i], self.actions[i], self.rewards[i] = state, action, reward
        if self.is_off_policy:
            self.chances[i] = self.chance(agent, state, action)
            self.next_action = NONE
        agent._note_step(self.t, next_state, ended)
        self.t += 1
        if self.t - self.tau >= self.n:
            self._update_oldest(agent, state, action, reward, next_state, ended)

    @compiled
    def flush(self, agent: TDAgent, last_state: int, terminated: bool) -> None:
        i = self.place(self.t - 1)
        state, action, reward = self.states[i], self.actions[i], self.rewards[i]
        while self.tau < self.t:
            self._update_oldest(agent, state, action, reward, last_state, terminated)
        self.t, self.tau, self.next_action = 0, 0, NONE

    @compiled
    def _update_oldest(
        self, agent: TDAgent, state: int, action: int, reward: float, next_state: int, ended: bool
    ) -> None:
        """The arguments are the latest step."""
        if self.weighs:
            self.next_ratio = 1.0 if ended else agent._next_ratio(next_state)
        agent._update(state, action, reward, next_state, ended)
        self.tau += 1

    @compiled
    def extend(
        self, agent: TDAgent, state: int, action: int, target: float
    ) -> tuple[int, int, float, float]:
        ratio, k = self.next_ratio if self.weighs else 1.0, self.t - 1
        if agent._only_adds_rewards():
            k -= self.n_unpaid
        while k > self.tau:
            i = self.place(k)
            later = agent._pass_back(i, self.states[i], self.actions[i], target)
            target = agent.average.excess(self.rewards[self.place(k - 1)]) + agent.gamma * later
            if self.weighs:
                ratio *= self.ratio(agent, i)
            k -= 1
        i = self.place(self.tau)
        return self.states[i], self.actions[i], target, ratio

    @compiled
    def ratio(self, agent: TDAgent, i: int) -> float:
        """rho of the step at place i, by the target policy as it stands now."""
        if not self.is_off_policy:
            return 1.0
        target = agent.target_policy.probability(agent._learned, self.states[i], self.actions[i])
        return target / self.chances[i]

    @compiled
    def ratio_ahead(self, agent: TDAgent, state: int, action: int) -> float:
        """rho_t, for an action that has just been chosen and is yet to be taken."""
        self.next_chance = self.chance(agent, state, action)
        self.next_action = action
        return agent.target_policy.probability(agent._learned, state, action) / self.next_chance

    @compiled
    def chance(self, agent: TDAgent, state: int, action: int) -> float:
        """b(A_t | S_t). No update has come since A_t was chosen, unless `ratio_ahead` noted it."""
        if action == self.next_action:
            return self.next_chance
        chance = agent.policy.probability(agent._learned, state, action)
        if not chance:
            self.tau = self.t  # no later step may be joined to those that wait
            raise ValueError("the behaviour policy never takes this action, so it has no ratio")
        return chance
