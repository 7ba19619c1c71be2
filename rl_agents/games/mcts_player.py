"""Monte Carlo tree search for two players (Section 8.11)."""

from typing import Any

import numpy as np

from rl_agents.games.game import Game
from rl_agents.games.player import Player
from rl_agents.planning.known_model import ModelArrays
from rl_agents.planning.mcts import MCTS


class MCTSPlayer(Player, MCTS):
    """Searches as if the other player did too. A value is half the lead in payoff.

    It needs no learning: `learn` only plays. The arguments are `Player`'s and `MCTS`'s.
    """

    def __init__(
        self,
        env: Any,
        n_simulations: int = 1000,
        *,
        opponent: Any = "self",
        plays: str = "both",
        game: Game | None = None,
        **options: Any,
    ) -> None:
        match = self._meet(env, opponent, plays, game)
        super().__init__(match, n_simulations, model=_as_model(self.game), **options)
        del self._arguments["model"]
        self.sides = self.game.sides


def _as_model(game: Game) -> ModelArrays:
    """Each position is a row with one outcome, itself. Rewards are the mover's."""
    lead = (game.payoffs[:, 0] - game.payoffs[:, 1]) / 2
    rewards = lead[game.successors] * (game.sides * ~game.over)[:, None]
    rows, starts = game.successors.astype(np.int32), np.arange(len(lead) + 1, dtype=np.int32)
    outcomes = starts, starts[:-1], np.ones(len(lead))
    return ModelArrays(rows, rewards, *outcomes, game.over, game.legal, None)
