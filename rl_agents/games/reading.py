"""Reads a game's rules by trying every move on a copy of its env."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import observations
from rl_agents.games.game import Game

MAX_POSITIONS = 100_000
MAX_LINES = 10**9  # the product of the numbers of legal moves, along any one game
MAX_MOVES = 200
_TRIAL_GAMES = 30

_read: WeakKeyDictionary[Any, Game] = WeakKeyDictionary()


def as_aec(env: Any) -> Any:
    if isinstance(env, str):
        import pettingzoo

        return pettingzoo.make("aec", env)
    if not hasattr(env, "agent_iter"):
        raise TypeError(f"env must be a PettingZoo AEC env or its id, not {type(env).__name__}")
    return env


def read_game(env: Any) -> Game:
    if env not in _read:
        _read[env] = _Reader(env).game()
    return _read[env]


def is_over(env: Any) -> bool:
    return bool(env.terminations[env.agent_selection] or env.truncations[env.agent_selection])


@dataclass
class _Position:
    numbers: observations.Numbers
    mover: int
    over: bool
    payoffs: tuple[float, ...]
    worth: float | None = None  # known once all its moves have been tried
    moves: dict[int, _Position] = field(default_factory=dict)
    afterstates: Any = None
    index: int = 0


class _Reader:
    def __init__(self, env: Any) -> None:
        players = env.possible_agents
        self.name = str(env.unwrapped)
        if len(players) != 2:
            raise ValueError(f"{self.name} has {len(players)} players, not 2")
        spaces = [
            get(player) for player in players for get in (env.observation_space, env.action_space)
        ]
        self.space, self.actions = spaces[:2]
        if spaces[:2] != spaces[2:] or not isinstance(self.actions, Discrete):
            raise TypeError(f"the players of {self.name} need equal spaces, with Discrete actions")
        self.env = copy.deepcopy(env)
        self.env.unwrapped.render_mode = None
        self.env.reset(seed=0)
        self.players = sorted(players, key=lambda player: player != self.env.agent_selection)
        self.found: dict[bytes, _Position] = {}

    def game(self) -> Game:
        start = self._explore((), 1)
        self._try_out(start)
        is_numbered = isinstance(self.space, Discrete) and self.space.n <= MAX_POSITIONS
        n, n_actions = int(self.space.n) if is_numbered else len(self.found), int(self.actions.n)
        seen = np.empty((n, len(start.numbers)), start.numbers.dtype)
        if is_numbered:
            seen[:, 0] = self.space.start + np.arange(n)
        for index, position in enumerate(self.found.values()):
            position.index = int(position.numbers[0] - self.space.start) if is_numbered else index
        movers, over, payoffs = np.zeros(n, np.int64), np.ones(n, bool), np.zeros((n, 2))
        worth, legal = np.zeros(n), np.zeros((n, n_actions), bool)
        successors = np.arange(n, dtype=np.int64).repeat(n_actions).reshape(n, n_actions)
        afterstates = successors.copy()
        for position in self.found.values():
            i, named = position.index, position.afterstates
            seen[i], movers[i], over[i] = position.numbers, position.mover, position.over
            payoffs[i], worth[i] = position.payoffs, position.worth
            for action, after in position.moves.items():
                legal[i, action], successors[i, action] = True, after.index
                afterstates[i, action] = after.index if named is None else named[action]
        tables = seen, movers, over, payoffs, worth, legal | over[:, None], successors, afterstates
        return Game(self.space, self.actions, start.index, *tables)

    def _look(self) -> tuple[_Position, Any]:
        """The env's position as it has been found before, or as new, and the observation."""
        env = self.env
        observation = env.observe(env.agent_selection)
        over, payoffs = is_over(env), tuple(float(env.rewards[player]) for player in self.players)
        if not np.isfinite(payoffs).all() or (any(payoffs) and not over):
            raise ValueError(f"{self.name} must pay finite rewards, and only when a game ends")
        mover = 0 if over else self.players.index(env.agent_selection)
        new = _Position(observations.flatten(self.space, observation), mover, over, payoffs)
        known = self.found.setdefault(new.numbers.tobytes(), new)
        if (known.mover, known.over, known.payoffs) != (mover, over, payoffs):
            raise self._unreadable()
        return known, observation

    def _explore(self, line: tuple[int, ...], n_lines: int) -> _Position:
        """The position that the env is in, after the moves of `line`, with all that follows."""
        env, (position, observation) = self.env, self._look()
        if position.over:
            position.worth = position.payoffs[0] - position.payoffs[1]
        if position.worth is not None:
            return position
        if n_lines > MAX_LINES or len(line) >= MAX_MOVES or len(self.found) > MAX_POSITIONS:
            raise ValueError(
                f"{self.name} is too large to tabulate: the limits are {MAX_POSITIONS:,} "
                f"positions, {MAX_LINES:,} lines of play and {MAX_MOVES} moves in a game"
            )
        holder = observation if isinstance(observation, Mapping) else {}
        mask = holder.get("action_mask", env.infos[env.agent_selection].get("action_mask"))
        mask = np.ones(self.actions.n) if mask is None else mask
        legal = np.flatnonzero(observations.as_masks(mask, (self.actions.n,))).tolist()
        if hasattr(env.unwrapped, "afterstates"):
            position.afterstates = env.unwrapped.afterstates()
        for action in legal:
            if position.moves:  # many envs lose their state in a copy, so we play it again
                env.reset(seed=0)
                for earlier in line:
                    env.step(earlier)
            move = action + int(self.actions.start)
            env.step(move)
            position.moves[action] = self._explore((*line, move), n_lines * len(legal))
        worths: list[Any] = [after.worth for after in position.moves.values()]
        position.worth = min(worths) if position.mover else max(worths)
        return position

    def _try_out(self, start: _Position) -> None:
        """Chance shows only under other seeds."""
        rng = np.random.default_rng(0)
        for seed in range(1, 1 + _TRIAL_GAMES):
            self.env.reset(seed=seed)
            expected = start
            while self._look()[0] is expected and not expected.over:
                action = int(rng.choice(list(expected.moves)))
                self.env.step(action + int(self.actions.start))
                expected = expected.moves[action]
            if self._look()[0] is not expected:
                raise self._unreadable()

    def _unreadable(self) -> ValueError:
        return ValueError(
            f"{self.name} has chance in it, or its observations do not show the whole position"
        )
