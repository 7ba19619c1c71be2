"""One player's side of a PettingZoo game, as a Gymnasium env."""

from typing import Any

import gymnasium as gym
from gymnasium.spaces import Discrete

from rl_agents.core import checks
from rl_agents.core.signatures import signature
from rl_agents.games.reading import as_aec, is_over, read_game

NOT_SAVED = "not saved"  # stands for an opponent that a file cannot hold
_SEATS = ("first", "second", "both")


class Match(gym.Env[Any, Any]):
    """Observations are the game's position numbers. Every move is made in the AEC env.

    A step is a move and the opponent's replies. In self-play it is one move, by either player, and
    the reward is the first player's.
    """

    gamma = 1.0
    aec: Any

    def __init__(self, env: Any, opponent: Any, plays: str) -> None:
        self.aec, self.opponent = env.aec if isinstance(env, Match) else as_aec(env), opponent
        self._seats = checks.choice("plays", plays, _SEATS)
        if not (callable(opponent) or hasattr(opponent, "predict") or opponent == NOT_SAVED):
            checks.choice("opponent", opponent, ("self", "random", "perfect"))
        if opponent == "self" and plays != "both":
            raise ValueError(f'opponent="self" plays both sides, so plays= cannot be {plays!r}')
        self.game = game = read_game(self.aec)
        self.observation_space, self.action_space = Discrete(len(game.over)), game.action_space
        self._first_action = int(game.action_space.start)
        self.seat, self._position = 0, game.start
        predict = getattr(opponent, "predict", None)
        self._passes_masks = bool(predict and "action_masks" in signature(predict).parameters)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        if self.opponent == NOT_SAVED:
            raise ValueError("a file cannot hold this player's opponent: pass opponent= to load")
        super().reset(seed=seed)
        self.aec.reset(seed=seed)
        self._position = self.game.start
        if self.opponent != "self":
            self.seat = int(self.np_random.random() < 0.5) if self._seats == 2 else self._seats
            self._let_opponent_move()
        return self._position, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.game.over[self._position]:
            self._move(action)
        if self.opponent != "self":
            self._let_opponent_move()
        position = self._position
        reward = self.game.payoffs.item(position, self.seat)
        return position, reward, self.game.over.item(position), False, {}

    def _move(self, action: int) -> None:
        game, index = self.game, action - self._first_action
        if not (0 <= index < game.legal.shape[1] and game.legal[self._position, index]):
            raise ValueError(f"move {action} is not legal in this position")
        self.aec.step(action)
        self._position = game.successors.item(self._position, index)
        if is_over(self.aec) != game.over[self._position]:
            raise RuntimeError(
                f"{self.aec.unwrapped} was moved by someone else, or changed its rules"
            )

    def _let_opponent_move(self) -> None:
        while not self.game.over[self._position] and self.game.movers[self._position] != self.seat:
            self._move(self._reply())

    def _reply(self) -> int:
        game, opponent = self.game, self.opponent
        if isinstance(opponent, str):
            table = game.legal if opponent == "random" else game.best_moves
            moves = table[self._position].nonzero()[0]
            return moves.item(int(self.np_random.random() * len(moves))) + self._first_action
        observation = self.aec.observe(self.aec.agent_selection)
        if hasattr(opponent, "predict"):
            masks = (
                {"action_masks": game.legal[self._position].copy()} if self._passes_masks else {}
            )
            answer = opponent.predict(observation, deterministic=True, **masks)
            answer = answer[0] if isinstance(answer, tuple) else answer
        else:
            answer = opponent(observation)
        answer = answer[()] if hasattr(answer, "ndim") else answer
        return checks.count("the opponent's move", answer, -checks.MAX_COUNT)
