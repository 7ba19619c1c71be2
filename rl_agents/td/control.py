"""The base of the TD rules that learn action values."""

from typing import Any, ClassVar

from rl_agents.core import checks, envs
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.td.action_features import SharedValues, read_action_features
from rl_agents.td.afterstates import AfterstateValues, read_afterstates
from rl_agents.td.bootstrapping import TDAgent, check_n_steps
from rl_agents.td.window import Window


class TDControlAgent(TDAgent, ActionValueAgent):
    """A subclass's `_update` hands its target to `_move_towards`.

    Args:
        n_steps: How many rewards an update waits for (Chapter 7).
        average_reward_rate: The book's beta. It makes the rule differential, for a continuing
            task without discounting (Section 10.3).
        afterstates: Learn a value per afterstate (Section 6.8), which `weights` then holds. True
            for the env's own, or the state that each action leads to at once, as (states, actions).
        known_rewards: The part of each action's reward that does not follow from its afterstate.
            By default the env's own with its afterstates, and 0 with yours.
        action_features: x(s, a) as (observations, actions, features), in place of `features=`, so
            that the actions share one vector of weights. True for the env's own.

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
        afterstates: Any = None,
        known_rewards: Any = None,
        action_features: Any = None,
        gamma: float | None = None,
        history: int = 2,
        **options: Any,
    ) -> None:
        n = check_n_steps(n_steps)
        gamma = self._choose_setting(gamma, average_reward_rate)
        history = max(checks.count("history", history), n + 1)
        has_afterstates = afterstates is not None and afterstates is not False
        is_shared = action_features is not None and action_features is not False
        if has_afterstates and is_shared:
            raise ValueError("pass either afterstates= or action_features=, not both")
        initial = options.pop("initial_values", 0.0) if has_afterstates or is_shared else None
        super().__init__(env, learning_rate, epsilon, gamma=gamma, history=history, **options)
        if has_afterstates:
            arrays = read_afterstates(self.env, self.encoder, afterstates, known_rewards)
            self._arguments["afterstates"], self._arguments["known_rewards"] = arrays
            self.q = AfterstateValues(self.encoder, *arrays, initial, self.rng)
            self._set_values(self.q, learning_rate)
            self._note_scale(self.q.known_rewards)
        elif known_rewards is not None:
            raise ValueError("known_rewards= needs afterstates=")
        elif is_shared:
            x = read_action_features(self.env, self.encoder, action_features)
            self._arguments["action_features"] = x
            self.q = SharedValues(self.encoder, x, initial, self.rng)
            self._set_values(self.q, learning_rate)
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
        error = ratio * self.q.error(state, action, target)
        self.average.learn(error)
        row, column = self.q.cell(state, action)
        self.q.add(state, action, self.alpha.at(row, column) * error)
