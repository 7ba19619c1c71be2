"""The numerical half of an agent: the hooks of a rule, and the bookkeeping around them."""

from typing import ClassVar

import numpy as np

from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Flags, Floats, Integers, Struct, compiled
from rl_agents.core.observations import Numbers, Percept, Space
from rl_agents.core.own.hint import Hint
from rl_agents.core.parts.encoders import Encoder
from rl_agents.core.parts.features import Features, make_encoder
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.running.episodes import EpisodeLog

NONE = -1
SCRATCH = 0  # the slot for observations that are only looked at; the others take turns

# No table can change by even twice all that it has been given, so this is far past honest error.
_DIVERGENCE_FACTOR = 1e6


class DivergenceError(ArithmeticError):
    """The weights grew without bound."""


class Learner(Struct):
    """A rule overrides the first group of methods. It sees states and actions counted from 0."""

    needs_episodes: ClassVar[bool] = False  # whether it learns only when one ends
    saved = [
        *("num_timesteps", "num_episodes", "rng", "_predict_rng", "encoder"),
        *("_scale", "_finished_reward"),
        *("_in_episode", "_episode_return", "_episode_steps"),
        *("_observation", "_state", "_slot", "_next_action"),
    ]
    gamma: float
    num_timesteps: int
    num_episodes: int
    rng: Rng
    encoder: Encoder
    _predict_rng: Rng  # so that predicting never changes what is learned
    _log: EpisodeLog
    _scale: float  # the size of the initial values and all rewards, added up
    _finished_reward: float  # of all finished episodes
    _in_episode: bool
    _episode_return: float
    _episode_steps: int
    _observation: Numbers
    _state: int
    _slot: int
    _n_slots: int
    _next_action: int  # already chosen for the current state, or NONE
    _incoming: Percept  # where the next observation arrives
    _given: Percept  # where a caller's current observation arrives
    _hint: Hint

    def __init__(
        self, space: Space, n_actions: int, features: Features | None, history: int, seed: int
    ) -> None:
        """`history` is how many of the latest states the rule needs at once."""
        self._n_slots = 1 + history
        self.encoder = self._make_encoder(space, features, n_actions)
        self._incoming, self._given = Percept(space, n_actions), Percept(space, n_actions)
        self._observation, self._hint = np.zeros_like(self._incoming.numbers), Hint(self._given)
        self.rng, self._predict_rng, self._log = Rng(), Rng(), EpisodeLog()
        self._next_action, self._scale = NONE, 1.0
        self._seed(seed)

    def _make_encoder(self, space: Space, features: Features | None, n_actions: int) -> Encoder:
        return make_encoder(space, features, self._n_slots, n_actions)

    def index_limits(self) -> dict[str, int]:
        n_states, n_actions = self.encoder.masks.shape
        return {"_state": n_states, "_slot": self._n_slots, "_next_action": n_actions}

    def _note_scale(self, weights: Floats) -> None:
        """Weights that were given this large have not diverged."""
        self._scale += max(weights.max(), -weights.min())

    def _inexactness(self) -> str:
        """What to tell the user if `_is_inexact`."""
        raise NotImplementedError

    # The rule.

    @compiled
    def _act(self, state: int) -> int:
        """Choose an action while learning."""
        return self.encoder.random_action(state, self.rng)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """Learn from one transition. Unless it `terminated`, `next_state` has a value."""

    @compiled
    def _sample(self, state: int) -> int:
        """The action for `predict`. Like `_best`, it must change nothing but `rng`."""
        return self._act(state)

    @compiled
    def _best(self, state: int) -> int:
        """The action for `predict(deterministic=True)`."""
        return self._act(state)

    @compiled
    def _start_run(self) -> None:
        """Draw again whatever the constructor drew at random, in the same order."""

    @compiled
    def _begin_episode(self, state: int) -> None:
        """Set up what belongs to the episode."""

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        """Finish or forget what belongs to the episode."""

    @compiled
    def _gives_up(self) -> bool:
        """Whether the loop should truncate the episode with the step that it is taking."""
        return False

    @compiled
    def _follow_schedules(self) -> None:
        """Bring each `Rate` up to date."""
        self._follow_own_schedules()

    @compiled
    def _follow_own_schedules(self) -> None:
        """Bring any further `Rate` of a subclass up to date."""

    @compiled
    def _is_inexact(self) -> bool:
        """Whether anything has made learning less than exact."""
        return False

    @compiled
    def _largest_change(self) -> float:
        """The largest change ever made to a weight."""
        return 0.0

    @compiled
    def _encode(self, numbers: Numbers, slot: int) -> int:
        return self.encoder.encode(numbers, slot)

    # What a rule may call.

    @compiled
    def _commit(self, next_state: int) -> int:
        """Choose the next action now. It is the one that will really be taken."""
        if self._next_action == NONE:
            self._next_action = self._act(next_state)
        return self._next_action

    # What the loop calls.

    @compiled
    def _seed(self, seed: int) -> None:
        self.rng.seed(seed)
        self._predict_rng.branch_from(self.rng)

    @compiled
    def _arrive(self, percept: Percept, terminated: bool) -> None:
        """Make a checked observation the current one."""
        for i in range(percept.size):
            self._observation[i] = percept.numbers[i]
        self._slot = self._slot + 1 if self._slot + 1 < self._n_slots else SCRATCH + 1
        self._state = self._encode(percept.numbers, self._slot)
        if rarely(percept.has_mask) and not terminated:
            self.encoder.set_mask(self._state, percept.mask)
        self._in_episode = True

    @compiled
    def _start_at(self, percept: Percept) -> None:
        self._arrive(percept, False)
        self._begin_episode(self._state)

    @compiled
    def _choose(self) -> int:
        action = self._commit(self._state)
        self._next_action = NONE
        return action

    @compiled
    def _learn_from(self, action: int, reward: float, terminated: bool, truncated: bool) -> None:
        """The step from the current state to the incoming observation."""
        state = self._state
        self._arrive(self._incoming, terminated)
        self._take_step(state, action, reward, self._state, terminated, truncated)
        self._count(reward, terminated, truncated)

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

    @compiled
    def _count(self, reward: float, terminated: bool, truncated: bool) -> None:
        self.num_timesteps += 1
        self._episode_steps += 1
        self._episode_return += reward
        self._scale += abs(reward)
        if rarely(terminated or truncated):
            self._close_episode(terminated)
        else:
            self._follow_schedules()

    @compiled
    def _close_episode(self, terminated: bool) -> None:
        self._leave(terminated)
        if self._episode_steps:
            self._log.append(self._episode_return, self._episode_steps)
            self.num_episodes += 1
            self._finished_reward += self._episode_return
        self._episode_return, self._episode_steps = 0.0, 0
        self._follow_schedules()

    @compiled
    def _leave(self, terminated: bool) -> None:
        if self._in_episode:
            self._end_episode(self._state, terminated)
        self._in_episode, self._next_action = False, NONE

    @compiled
    def _total_reward(self) -> float:
        return self._finished_reward + self._episode_return

    @compiled
    def _has_diverged(self) -> bool:
        return not self._largest_change() < _DIVERGENCE_FACTOR * self._scale

    # What `act`, `update` and `predict` call. A bad observation changes nothing.

    @compiled
    def _is_at(self, percept: Percept) -> bool:
        for i in range(percept.size):
            if self._observation[i] != percept.numbers[i]:
                return False
        return self._in_episode

    @compiled
    def _given_state(self) -> int:
        given = self._given
        self._hint.completes(given)
        state = self._state if self._is_at(given) else self._encode(given.numbers, SCRATCH)
        if given.has_mask:
            self.encoder.set_mask(state, given.mask)
        return state

    @compiled
    def _act_on_given(self) -> int:
        given = self._given
        if not given.holds(given.numbers):
            return NONE
        state, action = self._given_state(), NONE
        if self._is_at(given):
            action, self._next_action = self._next_action, NONE
        if action == NONE or not self.encoder.allows(state, action):
            action = self._act(state)
        return action

    @compiled
    def _update_from_given(
        self, action: int, reward: float, terminated: bool, truncated: bool, next_action: int
    ) -> bool:
        given, incoming = self._given, self._incoming
        if not (given.holds(given.numbers) and given.holds(incoming.numbers)):
            return False
        if not self._is_at(given):  # the caller has jumped, which breaks the trajectory
            self._leave(False)
            self._start_at(given)
        elif given.has_mask:
            self.encoder.set_mask(self._state, given.mask)
        is_hinted = self._hint.completes(incoming) and next_action == NONE
        self._next_action = self._hint.action if is_hinted else next_action
        self._learn_from(action, reward, terminated, truncated)
        return True

    @compiled
    def _predict(
        self, batch: Numbers, masks: Flags, deterministic: bool, actions: Integers
    ) -> None:
        """`batch` has been checked. `masks` may be empty."""
        self.rng.swap(self._predict_rng)
        for i in range(len(batch)):
            state = self._encode(batch[i], SCRATCH)
            if len(masks):
                self.encoder.swap_mask(state, masks[i])
            actions[i] = self._best(state) if deterministic else self._sample(state)
            if len(masks):
                self.encoder.swap_mask(state, masks[i])
        self.rng.swap(self._predict_rng)
