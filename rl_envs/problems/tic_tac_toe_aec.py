"""Tic-tac-toe for two players, as a PettingZoo AEC environment."""

from copy import deepcopy
from operator import index
from typing import Any, Self

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from pettingzoo import AECEnv

from rl_envs.core import checks
from rl_envs.core.trail import Trail
from rl_envs.problems import boards
from rl_envs.problems.tic_tac_toe import TicTacToe

PLAYERS = ("player_0", "player_1")

# What a deep copy shares, and what it need copy only one level deep.
_SHARED = {"game", "states", "observation_spaces", "action_spaces"}
_SHARED |= {"_masks", "_payoffs", "_afterstates", "_positions", "_actions"}
_FLAT = {"possible_agents", "agents", "rewards", "_cumulative_rewards", "terminations"}
_FLAT |= {"truncations"}


class TicTacToeAEC(AECEnv):
    """`player_0` is X and opens. Observations, actions and masks are the Gymnasium env's.

    Args:
        merge_symmetric: Give symmetric boards one index in `afterstates()`. The board and the
            observations stay as they were played.
        win_reward: The winner's reward.
        draw_reward: Each player's reward for a draw.
        loss_reward: The loser's reward; 0 makes a value the probability of winning.
    """

    metadata: dict[str, Any] = TicTacToe.metadata | {
        "name": "TicTacToe-v0",
        "is_parallelizable": False,
    }
    scene = "board:DuelScene"
    action_names = boards.SQUARES
    gamma = 1.0
    spec = None

    def __init__(
        self,
        merge_symmetric: bool = False,
        win_reward: float = 1.0,
        draw_reward: float = 0.0,
        loss_reward: float = -1.0,
        render_mode: str | None = None,
    ) -> None:
        if render_mode is not None:
            checks.choice("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        self.game = game = boards.game(False)
        self.states = game.boards
        self._afterstates = game.successors
        if checks.flag("merge_symmetric", merge_symmetric):
            self._afterstates = boards.merged_positions()[game.successors]
        self.n_afterstates = int(self._afterstates.max()) + 1
        self._payoffs = game.payoffs(win_reward, draw_reward, loss_reward)
        self._masks = game.legal.view(np.int8)
        self.possible_agents = list(PLAYERS)
        self.observation_spaces = {player: Discrete(len(self.states)) for player in PLAYERS}
        self.action_spaces = {player: Discrete(9) for player in PLAYERS}
        self.agents: list[str] = []
        self.infos: dict[str, dict[str, Any]] = {}
        self._positions: tuple[int, ...] = ()  # the game so far
        self._actions: tuple[int, ...] = ()
        self._viewer: Any = None

    def observation_space(self, agent: str) -> Discrete:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game, from `options["state"]` if given. Nothing in it is random."""
        given = checks.mapping("options", options)
        position = self.game.position(given["state"]) if "state" in given else 0
        self._positions, self._actions = (position,), ()
        self.agents = list(PLAYERS)
        self.rewards = dict.fromkeys(PLAYERS, 0.0)
        self._cumulative_rewards = dict.fromkeys(PLAYERS, 0.0)
        self.terminations = dict.fromkeys(PLAYERS, self.game.over.item(position))
        self.truncations = dict.fromkeys(PLAYERS, False)
        self._skip_agent_selection = None
        self._hand_to(*PLAYERS[:: 1 if boards.mover(self.states[position]) == "X" else -1])

    def step(self, action: Any) -> None:
        if not self.agents:
            raise gym.error.ResetNeeded("Call reset() before step().")
        player = self.agent_selection
        if self.terminations[player] or self.truncations[player]:
            self._was_dead_step(action)
            return
        try:
            square = index(action)
        except TypeError:
            square = -1
        if not 0 <= square < 9:
            raise ValueError(f"action {action!r} is outside the action space Discrete(9)")
        position = self.game.successors.item(self._positions[-1], square)
        self._positions += (position,)
        self._actions += (square,)
        other = PLAYERS[player == PLAYERS[0]]
        if self.game.over[position]:
            self.rewards[player], self.rewards[other] = self._payoffs[:, position].tolist()
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(PLAYERS, True)
        self._hand_to(other, player)

    def observe(self, agent: str) -> np.int64:
        return np.int64(self._position())

    def action_masks(self) -> NDArray[np.bool_]:
        """Which squares the player to move can take."""
        return self.game.legal[self._position()].copy()

    def afterstates(self) -> NDArray[np.int64]:
        """For each action, the position that it leads to, as a number below `n_afterstates`."""
        return self._afterstates[self._position()].copy()

    def render(self) -> Any:
        if self.render_mode is None:
            gym.logger.warn("Nothing to render: pass render_mode= when making the environment.")
            return None
        position = self._position()
        if self._viewer is None:
            from rl_envs.render.viewer import Viewer

            self._viewer = Viewer(self)
        reward = self._payoffs[int(boards.mover(self.states[position]) == "X"), position]  # X's
        states = np.column_stack([self._positions] * 2).astype(float)
        trail = Trail(states, np.array(self._actions, int), len(self._actions), reward, reward)
        return self._viewer.render(trail)

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_viewer": None}

    def __copy__(self) -> Self:
        return deepcopy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Quick, for tree search. Copies share the spaces, so their rollouts sample differently."""
        twin = memo[id(self)] = object.__new__(type(self))
        parts = self.__getstate__()
        for name in parts.keys() - _SHARED:
            if name in _FLAT:
                parts[name] = parts[name].copy()
            elif name == "infos":
                parts[name] = {
                    player: {key: deepcopy(value, memo) for key, value in info.items()}
                    for player, info in self.infos.items()
                }
            else:
                parts[name] = deepcopy(parts[name], memo)
        twin.__dict__ = parts
        return twin

    def _position(self) -> int:
        if not self._positions:
            raise gym.error.ResetNeeded("Call reset() first.")
        return self._positions[-1]

    def _hand_to(self, player: str, waiting: str) -> None:
        self.agent_selection = player
        self.infos = {
            player: {"action_mask": self._masks[self._positions[-1]].copy()},
            waiting: {"action_mask": np.zeros(9, np.int8)},
        }
        if self.render_mode == "human":
            self.render()
