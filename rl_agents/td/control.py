"""The base of the TD rules that learn action values."""

from typing import Any, ClassVar

from rl_agents.core import envs
from rl_agents.core.control import ActionValueAgent
from rl_agents.core.schedules import Schedule
from rl_agents.core.step_sizes import LearningRate
from rl_agents.core.structs import compiled
from rl_agents.td.bootstrapping import TDAgent, check_n_steps
from rl_agents.td.window import Window


class TDControlAgent(TDAgent, ActionValueAgent):
    """A subclass's `_update` hands its target to `_move_towards`.

    Args:
        n_steps: How many rewards an update waits for (Chapter 7).
        average_reward_rate: The book's beta. It makes the rule differential, for a continuing
            task without discounting (Section 10.3).

    The other arguments are `ActionValueAgent`'s.
    """

    samples_next_action: ClassVar[bool] = False  # so that off policy even one step needs a ratio
    weighs_updates: ClassVar[bool] = True  # by importance sampling, when off policy

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        n_steps: int = 1,
        average_reward_rate: LearningRate | None = None,
        gamma: float | None = None,
        history: int = 2,
        **options: Any,
    ) -> None:
        n = check_n_steps(n_steps)
        gamma = self._choose_setting(gamma, average_reward_rate)
        history = max(history, n + 1)
        super().__init__(env, learning_rate, epsilon, gamma=gamma, history=history, **options)
        is_off_policy = self.target_policy is not self.policy and self._uses_ratios(n)
        if is_off_policy:
            self._check_coverage()
        if n > 1 or is_off_policy:
            weighs = self.weighs_updates
            self.window = Window(self.encoder, n, is_off_policy=is_off_policy, weighs=weighs)

    def _uses_ratios(self, n_steps: int) -> bool:
        return self.weighs_updates and (n_steps > 1 or self.samples_next_action)

    @compiled
    def _move_towards(self, state: int, action: int, target: float) -> None:
        """Q(S, A) += alpha * (target - Q(S, A)), in whichever form the options ask for."""
        target = self.average.excess(target)
        state, action, target, ratio = self.window.extend(self, state, action, target)
        error = ratio * (target - self.q[state, action])
        self.average.learn(error)
        self.q.add(state, action, self.alpha.at(state, action) * error)
