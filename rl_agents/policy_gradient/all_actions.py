"""The all-actions method (Equation 13.7)."""

from typing import Any, ClassVar

import numpy as np

from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.values import ActionValues
from rl_agents.policy_gradient.critic import CriticAgent


class AllActionsGradient(CriticAgent):
    """Moves the policy by the learned values of all the actions, not only the one taken.

    The book leaves open how those are learned. We use Expected Sarsa. The arguments are
    `ActorCritic`'s, less the traces. The default `learning_rate` is 0.001, since a faster policy
    gives up on actions before their values are known.
    """

    takes_box_actions: ClassVar[bool] = False
    critic: ActionValues
    _values: Floats

    def _usual_rates(self) -> tuple[float, float]:
        return 0.001, 0.1

    def _make_critic(self, initial_values: Any) -> ActionValues:
        self._values = np.zeros(self._n_actions)
        return ActionValues(self.encoder, self._n_actions, initial_values, self.rng)

    def action_values(self, observation: Any) -> Floats:
        """The critic's value of each action, for one observation or each of a batch."""
        return self._estimates(observation)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        policy, q = self.policy, self.critic
        self._look_back(state)
        self._read_values(state)
        policy.differentiate_mean(self._values)
        policy.ascend(state, self.alpha.value * self._discount)
        self._discount_further()

        delta = self.average.excess(reward) - q[state, action]
        if not terminated:
            self._look(next_state)
            self._read_values(next_state)
            delta += self.gamma * policy.mean(self._values)
        self.average.learn(delta)
        q.add(state, action, self.alpha_w.at(state, action) * delta)

    @compiled
    def _read_values(self, state: int) -> None:
        for action in range(self._n_actions):
            self._values[action] = self.critic[state, action]
