"""What makes an agent the player of a game."""

from typing import Any, NamedTuple, Self

import numpy as np

from rl_agents.core import checks
from rl_agents.core.agent import Agent
from rl_agents.core.storage.atomic import PathLike
from rl_agents.games.game import Game
from rl_agents.games.match import NOT_SAVED, Match


class Score(NamedTuple):
    """Shares of the games played."""

    wins: float
    draws: float
    losses: float


class Player(Agent):
    """Mix this in before the agent's base, and give that the env that `_meet` returns.

    An episode is a game. `predict` and `action_values` take the AEC env's observations.

    Args:
        env: A PettingZoo AEC env, or its id.
        opponent: Whom `learn` plays: `"self"`, `"random"`, `"perfect"`, a function from an
            observation to a move, or anything with `predict`. Files hold only the first three.
        plays: `"first"`, `"second"`, or `"both"` for a toss before each game.
        game: The rules, as a saved file passes them.
    """

    game: Game
    _rivalry: tuple[Any, str]  # the opponent, and which side we play

    def _meet(self, env: Any, opponent: Any, plays: str, game: Game | None) -> Any:
        if not isinstance(game, Game | None):
            raise TypeError(f"game must be another player's `game`, not {game!r:.80}")
        if isinstance(env, Match) and opponent == NOT_SAVED:
            opponent = env.opponent
        self._arguments |= {"opponent": opponent if isinstance(opponent, str) else NOT_SAVED}
        self._rivalry = opponent, plays
        if game is None or isinstance(env, Match):
            env = Match(env, opponent, plays)
            game = env.game
        self.game = self._arguments["game"] = game
        return env

    def predict(self, observation: Any, *arguments: Any, **options: Any) -> tuple[Any, Any]:
        return super().predict(self.game.position(observation), *arguments, **options)

    def action_values(self, observation: Any) -> Any:
        """The value of each move to its player, for one observation or each of a batch."""
        positions = self.game.position(observation)
        values = super().action_values(positions)  # type: ignore[misc]
        return np.where(self.game.legal[positions], values, -np.inf)

    def play(
        self,
        opponent: Any = "random",
        n_games: int = 100,
        *,
        plays: str = "both",
        seed: int | None = None,
    ) -> Score:
        """Make our best moves for so many games, and learn nothing."""
        match, results = Match(self.env, opponent, plays), []
        self._place.note_use(self.env)
        for number in range(checks.count("n_games", n_games, 1)):
            position, _ = match.reset(seed=None if number else seed)
            while not self.game.over[position]:
                position = match.step(int(super().predict(position, deterministic=True)[0]))[0]
            payoffs = self.game.payoffs[position]
            results.append(np.sign(payoffs[match.seat] - payoffs[1 - match.seat]))
        return Score(*(results.count(result) / len(results) for result in (1, 0, -1)))

    @classmethod
    def load(cls, path: PathLike, env: Any = None, **changes: Any) -> Self:
        player = super().load(path, None, **changes)
        if env is not None:
            player.set_env(env)
        return player

    def set_env(self, env: Any) -> None:
        """Play on another env of the same game from now on."""
        match = Match(env, *self._rivalry)
        if not self.game.is_like(match.game):
            raise ValueError(f"{match.aec.unwrapped} has other rules than this player's game")
        super().set_env(match)
