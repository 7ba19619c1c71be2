"""The base of agents that learn action values."""

from typing import Any, ClassVar

from numpy.typing import ArrayLike

from rl_agents.core import checks, envs
from rl_agents.core.bases.value_agent import ValueAgent
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.features import Features
from rl_agents.core.parts.policies import UCB, EpsilonGreedy
from rl_agents.core.parts.schedules import Rate, Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.core.parts.values import ActionValues, Uniform


class ActionValueAgent(ValueAgent):
    """A subclass writes `_update` in terms of `q`, `alpha`, `gamma` and the two policies.

    Args:
        learning_rate: The step size per weight: a number, a schedule, `SampleAverage()` or
            `Unbiased(rate)`. By default 0.1, shared among the active features.
        epsilon: The probability of a random action, or a schedule. By default 0.1.
        behaviour_policy: What to act by, in place of epsilon-greedy: `UCB(c)`, or a fixed policy
            in any form that `policy_value` takes.
        target_policy: For rules that can learn about another policy than they act by:
            `EpsilonGreedy(0)` for the greedy one, or a fixed policy.
        initial_values: Every pair's first value, a `Uniform` spread, or an array like `weights`.

    The other arguments are `Agent`'s.
    """

    takes_target_policy: ClassVar[bool] = False
    saved = ["q"]
    settings = ["epsilon"]
    q: ActionValues

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        gamma: float | None = None,
        features: Features | None = None,
        behaviour_policy: Any = None,
        target_policy: Any = None,
        initial_values: ArrayLike | Uniform = 0.0,
        seed: int | None = None,
        history: int = 2,
    ) -> None:
        super().__init__(env, gamma=gamma, features=features, seed=seed, history=history)
        if behaviour_policy is None:
            behaviour_policy = EpsilonGreedy(0.1 if epsilon is None else epsilon)
        elif epsilon is not None:
            raise ValueError("pass either epsilon= or behaviour_policy=, not both")
        self.policy = self._make_policy("behaviour_policy", behaviour_policy, self.env)
        self.target_policy = self.policy
        if target_policy is not None:
            self._check_target(target_policy)
            self.target_policy = self._make_policy("target_policy", target_policy, self.env)
        self.q = ActionValues(self.encoder, self._n_actions, initial_values, self.rng)
        self._set_values(self.q, learning_rate)

    def _check_target(self, policy: Any) -> None:
        if not self.takes_target_policy:
            raise TypeError(f"{type(self).__name__} takes no target_policy")
        if isinstance(policy, UCB) or (isinstance(policy, EpsilonGreedy) and policy.epsilon.span):
            raise ValueError(f"a target policy cannot be {policy}, which changes with the steps")

    @property
    def epsilon(self) -> float | Schedule | None:
        """None under another behaviour policy."""
        return self.policy.epsilon.setting if isinstance(self.policy, EpsilonGreedy) else None

    @epsilon.setter
    def epsilon(self, setting: float | Schedule | None) -> None:
        if isinstance(self.policy, EpsilonGreedy):
            self.policy.epsilon = Rate("epsilon", setting)  # type: ignore[arg-type]
            self._follow_schedules()
        elif setting is not None:
            raise ValueError("this agent's behaviour policy has no epsilon")

    @property
    def q_values(self) -> Floats:
        """The live table, as (states, actions). Where it is worked out, a read-only copy."""
        if self.features is not None:
            raise AttributeError("with features there is no table: use action_values or weights")
        self._check_weights()
        table = self.q.table()
        table.flags.writeable = table is self.q.weights
        return table

    @q_values.setter
    def q_values(self, values: ArrayLike) -> None:
        self.q.set_table(checks.array("q_values", values, self.q_values.shape))
        self._note_scale(self.q_values)

    def action_values(self, observation: Any) -> Floats:
        """The value of each action, for one observation or each of a batch."""
        return self._estimates(observation)

    @compiled
    def _best(self, state: int) -> int:
        return self.q.first_best(state)[0]
