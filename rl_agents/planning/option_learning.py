"""Learning the values of options (Section 17.2)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import checks, envs
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.compiling.structs import Flags, Floats, Integers, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.encoders import Table
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.core.parts.values import ActionValues, Uniform
from rl_agents.exact.options import Option
from rl_agents.planning.background import tabular_env
from rl_agents.planning.option_tables import OptionTables


class OptionLearning(ActionValueAgent):
    """Q-learning over options: `q_values` has a column for each, and each runs until it ends.

    `predict` gives the first action of the best option. An option neither starts nor goes on where
    it might take an illegal action.

    Args:
        options: `Option`s, and numbers for single actions, as for `solve`.
        intra_option: Learn at every step, about the running option and each other that would
            surely have taken the action. False learns about an option when it ends (SMDP).

    The other arguments are `ActionValueAgent`'s.
    """

    saved = ["_option", "_expected_state", "_origin", "_earned", "_discount"]
    _policies: Floats
    _continuations: Floats
    _initiations: Flags
    _intra_option: bool
    _option: int  # the running one, or NONE
    _expected_state: int  # where it has got to
    _origin: int  # where it began
    _earned: float  # its discounted reward so far
    _discount: float

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        options: Sequence[Option | int] | OptionTables,
        intra_option: bool = True,
        gamma: float | None = None,
        initial_values: ArrayLike | Uniform = 0.0,
        seed: int | None = None,
    ) -> None:
        super().__init__(tabular_env(self, env), None, epsilon, gamma=gamma, seed=seed)
        self._intra_option, self._option = checks.flag("intra_option", intra_option), NONE
        rows: Any = self.encoder
        tables = self._arguments["options"] = OptionTables.read(options, self.env, rows)
        self._policies, self._continuations = tables.policies, tables.continuations
        self._initiations = tables.initiations
        by_option = Table(self.observation_space, tables.initiations.shape[1])
        by_option.masks[:], by_option.masked = tables.initiations, True
        self.q = ActionValues(by_option, by_option.masks.shape[1], initial_values, self.rng)
        self._set_values(self.q, learning_rate)

    def index_limits(self) -> dict[str, int]:
        n_states, n_options = self.q.weights.shape
        return super().index_limits() | {"_option": n_options, "_origin": n_states}

    def _check_recorded(self, batch: Numbers, actions: Integers) -> None:
        if not (self._intra_option and np.isin(self._policies[self._initiations], (0, 1)).all()):
            raise ValueError(
                "it does not say which options ran, so it serves only intra_option=True with "
                "options that never choose at random"
            )

    @compiled
    def _act(self, state: int) -> int:
        if self._option == NONE or state != self._expected_state:
            self._note_legal(state)
            self._option = self.policy.choose(self.q, state, self.rng)
            self._origin = self._expected_state = state
            self._earned, self._discount = 0.0, 1.0
        return self._draw_action(state, self._option)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        running = self._option
        if running != NONE and not (
            state == self._expected_state and self._policies[state, running, action]
        ):
            running = NONE  # the caller has gone a way of their own
        self._note_legal(next_state)
        best = 0.0 if terminated else self.q.max(next_state)
        if self._intra_option:
            for option in range(self._policies.shape[1]):
                is_here = self._initiations[state, option] or self._continuations[state, option] > 0
                if is_here and (option == running or self._policies[state, option, action] == 1):
                    later = 0.0 if terminated else self._on_arrival(next_state, option, best)
                    self._move_towards(reward + self.gamma * later, state, option)
        self._option, self._expected_state = running, next_state
        if running != NONE:
            self._earned += self._discount * reward
            self._discount *= self.gamma
            if terminated or self.rng.random() >= self._going_on(next_state, running):
                self._finish(best)

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        """An option that is cut short is worth what it would be from here, if that is learned."""
        option = self._option
        if option == NONE or self._expected_state != last_state:
            return  # a caller has jumped, and `act` has already begun an option there
        if self._initiations[last_state, option]:
            self._finish(self.q[last_state, option])
        self._option = NONE

    @compiled
    def _finish(self, value: float) -> None:
        if not self._intra_option:
            self._move_towards(self._earned + self._discount * value, self._origin, self._option)
        self._option = NONE

    @compiled
    def _on_arrival(self, state: int, option: int, best: float) -> float:
        going_on = self._going_on(state, option)
        return going_on * self.q[state, option] + (1 - going_on) * best

    @compiled
    def _move_towards(self, target: float, state: int, option: int) -> None:
        self.q.add(state, option, self.alpha.at(state, option) * (target - self.q[state, option]))

    @compiled
    def _going_on(self, state: int, option: int) -> float:
        return self._continuations[state, option] if self._is_legal(state, option) else 0.0

    @compiled
    def _is_legal(self, state: int, option: int) -> bool:
        for action in range(self._n_actions if self.encoder.masked else 0):
            if self._policies[state, option, action] and not self.encoder.allows(state, action):
                return False
        return True

    @compiled
    def _note_legal(self, state: int) -> None:
        """Work out which options may start under the state's mask. If none may, all stay."""
        if self.encoder.masked:
            masks, n_legal = self.q.encoder.masks, 0
            for option in range(masks.shape[1]):
                masks[state, option] = self._initiations[state, option] and self._is_legal(
                    state, option
                )
                n_legal += masks[state, option]
            for option in range(0 if n_legal else masks.shape[1]):
                masks[state, option] = self._initiations[state, option]

    @compiled
    def _draw_action(self, state: int, option: int) -> int:
        chance, choice = self.rng.random(), 0
        for action in range(self._n_actions):
            if self._policies[state, option, action] and chance >= 0:
                chance, choice = chance - self._policies[state, option, action], action
        return choice

    @compiled
    def _sample(self, state: int) -> int:
        self._note_legal(state)
        return self._draw_action(state, self.policy.choose(self.q, state, self.rng))

    @compiled
    def _best(self, state: int) -> int:
        self._note_legal(state)
        option, likeliest = self.q.first_best(state)[0], 0
        for action in range(self._n_actions):
            if self._policies[state, option, action] > self._policies[state, option, likeliest]:
                likeliest = action
        return likeliest
