"""What agents that learn a value function share, be it of states or of actions."""

from typing import Any

import numpy as np

from rl_agents.core import envs
from rl_agents.core.agent import Agent
from rl_agents.core.compiling.structs import Floats, Integers, compiled
from rl_agents.core.guarded import live_array
from rl_agents.core.learner import SCRATCH
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.by_state import LeftOut
from rl_agents.core.parts.coverage import check_coverage
from rl_agents.core.parts.encoders import Rows
from rl_agents.core.parts.given import AskedPolicy, GivenPolicy, make_given
from rl_agents.core.parts.policies import Policy, ValuePolicy
from rl_agents.core.parts.step_sizes import LearningRate, StepSize, make_step_size
from rl_agents.core.parts.values import Weights

# An env that names first weights is there to show them grow, so they may change by up to 1e100.
_COUNTEREXAMPLE_SCALE = 1e94


class ValueAgent(Agent):
    """Takes its actions from `policy`, and learns about `target_policy`, which may be the same."""

    saved = ["alpha", "policy", "target_policy"]
    settings = ["learning_rate"]
    alpha: StepSize
    policy: Policy
    target_policy: Policy
    _learned: Weights  # the subclass's `v` or `q`
    _needs_coverage: bool

    def _set_values(self, learned: Weights, learning_rate: LearningRate | None) -> None:
        self._learned = learned
        self.alpha = make_step_size(learning_rate, learned.basis, learned.weights.shape[1])
        self._note_scale(learned.weights)
        if hasattr(self.env.unwrapped, "initial_weights"):
            self._scale += _COUNTEREXAMPLE_SCALE

    def _make_policy(self, name: str, policy: Any, env: envs.Env) -> Policy:
        """The policy of the constructor's argument `name`."""
        if isinstance(policy, ValuePolicy):
            return policy.for_agent(self.encoder)
        policy = policy.needed(name) if isinstance(policy, LeftOut) else policy
        given = make_given(policy, env, self.encoder)
        if isinstance(given, AskedPolicy) and self._arguments.get(name) is not None:
            self._arguments[name] = LeftOut(policy)
        elif policy is not None and not isinstance(given, AskedPolicy):
            self._arguments[name] = given.probabilities  # which, unlike a function, can be saved
        return given

    def _check_recorded(self, batch: Numbers, actions: Integers) -> None:
        rows, policy = self.encoder, self.policy
        if isinstance(rows, Rows) and isinstance(policy, GivenPolicy) and policy.probabilities.size:
            states = np.ravel_multi_index(tuple((batch - rows.low).T), rows.sizes.tolist())
            for step in np.flatnonzero(policy.probabilities[states, actions] == 0)[:1]:
                raise ValueError(
                    f"step {step} takes action {actions[step] + self._first_action}, which the "
                    "behaviour policy never takes there: pass the recorded one as behaviour_policy="
                )

    def _check_coverage(self) -> None:
        """For the constructor of a rule that uses ratios. Each `learn` then checks again."""
        self._needs_coverage = True
        check_coverage(self)

    def _check_goal(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        goal = super()._check_goal(steps, episodes)
        if self._needs_coverage:
            check_coverage(self, *goal)
        return goal

    @property
    def learning_rate(self) -> LearningRate:
        return self.alpha.setting

    @learning_rate.setter
    def learning_rate(self, setting: LearningRate) -> None:
        basis, n_columns = self._learned.basis, self._learned.weights.shape[1]
        self.alpha = make_step_size(setting, basis, n_columns, replacing=self.alpha)
        self._follow_schedules()

    @live_array
    def weights(self) -> Floats:
        return self._learned.array

    def _estimates(self, observation: Any) -> Floats:
        """Each column's value, for one observation or each of a batch."""
        self._check_weights()
        batch, is_batch = self._given.batch(observation)
        values = np.empty((len(batch), self._learned.width()))
        self.call("_fill_estimates", batch, values)
        return values if is_batch else values[0]

    @compiled
    def _fill_estimates(self, batch: Numbers, values: Floats) -> None:
        for i in range(len(batch)):
            state = self.encoder.encode(batch[i], SCRATCH)
            for column in range(values.shape[1]):
                values[i, column] = self._learned.estimate(state, column)

    @compiled
    def _ratio(self, state: int, action: int) -> float:
        """The importance-sampling ratio pi(a | s) / b(a | s), as the policies stand now."""
        target = self.target_policy.probability(self._learned, state, action)
        return target / self.policy.probability(self._learned, state, action) if target else 0.0

    @compiled
    def _act(self, state: int) -> int:
        return self.policy.choose(self._learned, state, self.rng)

    @compiled
    def _encode(self, numbers: Numbers, slot: int) -> int:
        state = self.encoder.encode(numbers, slot)
        self.policy.perceive(state, numbers)
        self.target_policy.perceive(state, numbers)
        return state

    @compiled
    def _take_step(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        truncated: bool,
    ) -> None:
        self._update(state, action, reward, next_state, terminated)
        self.policy.note(state, action)

    @compiled
    def _start_run(self) -> None:
        self._learned.randomize()

    @compiled
    def _follow_schedules(self) -> None:
        self.alpha.follow(self.num_timesteps, self.num_episodes)
        self.policy.follow(self.num_timesteps, self.num_episodes)
        self._follow_own_schedules()

    @compiled
    def _largest_change(self) -> float:
        return self._learned.largest_change
