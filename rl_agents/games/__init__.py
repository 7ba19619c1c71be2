"""Players of small two-player games, such as tic-tac-toe, through PettingZoo's AEC API."""

from rl_agents.games.afterstate_player import AfterstatePlayer
from rl_agents.games.mcts_player import MCTSPlayer

__all__ = ["AfterstatePlayer", "MCTSPlayer"]
