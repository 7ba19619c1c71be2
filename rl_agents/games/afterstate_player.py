"""The tic-tac-toe learner of Section 1.5."""

from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.compiling.structs import Floats, Integers, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.games.game import Game
from rl_agents.games.player import Player
from rl_agents.td.afterstates import AfterstateValues


class AfterstatePlayer(Player, ActionValueAgent):
    """Values the positions after its own moves, and moves each towards the value of the next.

    `weights` holds a value per afterstate, for the player who has just moved.

    Args:
        epsilon: The chance of a random move. 0 is the greedy player of Exercise 1.3.
        learn_from_exploration: Back up through exploratory moves too (Exercise 1.4).
        initial_values: Of unfinished positions. By default halfway from a loss to a win.

    The other arguments are `Player`'s and `ActionValueAgent`'s.
    """

    saved = ["_last_states", "_last_actions"]
    _learn_from_exploration: bool
    _movers: Integers
    _payoffs: Floats
    _last_states: Integers  # by player: its latest move of this game
    _last_actions: Integers

    def __init__(
        self,
        env: Any,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        opponent: Any = "self",
        plays: str = "both",
        learn_from_exploration: bool = False,
        initial_values: float | None = None,
        seed: int | None = None,
        game: Game | None = None,
    ) -> None:
        super().__init__(self._meet(env, opponent, plays, game), None, epsilon, seed=seed)
        self._learn_from_exploration = checks.flag("learn_from_exploration", learn_from_exploration)
        game = self.game
        self.encoder.masks[:], self.encoder.masked = game.legal, True
        self._movers, self._payoffs = game.movers, game.payoffs
        self._last_states, self._last_actions = np.full((2, 2), NONE, np.int64)

        states, actions = np.nonzero(game.legal & ~game.over[:, None] & game.over[game.successors])
        endings = game.payoffs[game.successors[states, actions]]
        if initial_values is None:
            initial_values = (endings.min() + endings.max()) / 2
        initial, no_rewards = (
            checks.number("initial_values", initial_values),
            np.zeros(game.legal.shape),
        )
        self.q = AfterstateValues(self.encoder, game.afterstates, no_rewards, initial, self.rng)
        own_payoffs = endings[np.arange(len(states)), game.movers[states]]
        self.q.array[game.afterstates[states, actions]] = own_payoffs
        self._set_values(self.q, learning_rate)

    def index_limits(self) -> dict[str, int]:
        n_states, n_actions = self.encoder.masks.shape
        return super().index_limits() | {"_last_states": n_states, "_last_actions": n_actions}

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        mover, value = self._movers[state], self.q[state, action]
        if self._learn_from_exploration or value == self.q.max(state):
            self._back_up(mover, value)
        self._last_states[mover], self._last_actions[mover] = state, action
        if terminated:  # a loss comes by the other's move
            for player in range(2):
                self._back_up(player, self._payoffs[next_state, player])

    @compiled
    def _back_up(self, player: int, value: float) -> None:
        """V(S_t) += alpha (V(S_t+1) - V(S_t)), where S_t followed the player's last move."""
        state, action = self._last_states[player], self._last_actions[player]
        if state != NONE:
            row, column = self.q.cell(state, action)
            self.q.add(state, action, self.alpha.at(row, column) * (value - self.q[state, action]))

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        self._last_states[0] = self._last_states[1] = NONE
