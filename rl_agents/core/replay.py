"""Learning from recorded episodes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from rl_agents.core import checks, observations
from rl_agents.core.compiling.structs import Flags, Floats, Integers, Struct, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.observations import Numbers
from rl_agents.core.own.own_rule import Steps, steps_of
from rl_agents.core.running.interrupts import deferred_interrupt

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent

_BURST_STEPS = 2048


@dataclass(frozen=True, eq=False)
class Episode:
    """S_0, A_0, R_1, ..., S_T: one more observation than there are actions and rewards.

    Attributes:
        terminated: False if the episode was cut short, so that its last state has a value.
        action_masks: The legal actions at each observation, if any are illegal.
    """

    observations: Sequence[Any] | Numbers
    actions: Sequence[Any] | Numbers
    rewards: Sequence[float] | Numbers
    terminated: bool = True
    action_masks: Sequence[Any] | Flags | None = None

    def __len__(self) -> int:
        return len(self.actions)


def read_episodes(agent: Agent, episodes: Episode | Iterable[Episode]) -> list[tuple[Any, ...]]:
    """Check every episode against the agent's spaces."""
    given = [episodes] if isinstance(episodes, Episode) else checks.listed("episodes", episodes)
    checked = []
    for number, episode in enumerate(given):
        try:
            checked.append(_read(agent, episode))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"episode {number}: {error}") from None
    return checked


def replay(agent: Agent, episodes: Episode | Iterable[Episode]) -> None:
    if not (checked := read_episodes(agent, episodes)):
        return
    tape = _Tape(agent, checked)
    agent._abandon_episode()
    agent._place.forget()
    try:
        with deferred_interrupt(tape.stop):
            while tape.row < tape.n_rows:
                agent._log.make_room()
                tape.call("play")
                agent._check_weights()
    finally:
        agent._abandon_episode()


def _read(agent: Agent, episode: Episode) -> tuple[Any, ...]:
    """Checked arrays with a row per observation. The last row has no action or reward."""
    if not isinstance(episode, Episode):
        raise TypeError(f"expected an Episode, not a {type(episode).__name__}")
    n_steps = len(episode)
    if not n_steps or (len(episode.observations), len(episode.rewards)) != (n_steps + 1, n_steps):
        raise ValueError(
            "it needs at least one action, as many rewards and one more observation, not "
            f"{n_steps}, {len(episode.rewards)} and {len(episode.observations)}"
        )
    if episode.terminated not in (True, False):
        raise TypeError(f"terminated must be True or False, not {episode.terminated!r}")
    listed = episode.observations
    if isinstance(agent.observation_space, spaces.Dict | spaces.Tuple):
        numbers = np.concatenate([agent._given.batch(each)[0] for each in listed])
    else:
        numbers = agent._given.batch(listed)[0]
    if len(numbers) != n_steps + 1:
        raise observations.outside(agent.observation_space, listed[0])
    actions = np.array([*map(agent._recorded_index, episode.actions), NONE])
    rewards = np.array([*map(checks.reward, episode.rewards), 0.0])
    masks = _read_masks(episode, agent._n_actions)
    agent._check_recorded(numbers[:-1], actions[:-1])
    return numbers, actions, rewards, masks, bool(episode.terminated)


def _read_masks(episode: Episode, n_actions: int) -> Flags | None:
    if episode.action_masks is None:
        return None
    masks = np.ones((len(episode) + 1, n_actions), bool)
    if len(episode.action_masks) != len(masks):
        raise ValueError(f"it has {len(masks)} observations but {len(episode.action_masks)} masks")
    for row in range(len(masks) - episode.terminated):  # a terminal state may allow nothing
        if (mask := episode.action_masks[row]) is not None:
            masks[row] = observations.as_masks(mask, (n_actions,))
    return masks


class _Tape(Struct):
    """All the episodes, end to end."""

    agent: Agent
    steps: Steps
    numbers: Numbers
    actions: Integers
    rewards: Floats
    terminated: Flags  # whether the row's episode does
    has_mask: Flags
    masks: Flags  # of the rows that have one
    row: int
    n_rows: int
    mask_row: int

    def __init__(self, agent: Agent, episodes: list[tuple[Any, ...]]) -> None:
        self.agent, self.steps = agent, steps_of(agent)
        numbers, actions, rewards, masks, terminated = zip(*episodes, strict=True)
        self.numbers, self.actions, self.rewards = map(np.concatenate, (numbers, actions, rewards))
        lengths = list(map(len, actions))
        self.terminated = np.repeat(terminated, lengths)
        self.has_mask = np.repeat([each is not None for each in masks], lengths)
        none = np.empty((0, agent._n_actions), bool)
        self.masks = np.concatenate([none, *(each for each in masks if each is not None)])
        self.n_rows = len(self.actions)

    def stop(self) -> None:
        self.n_rows = 0

    @compiled
    def play(self) -> None:
        agent = self.agent
        for _ in range(_BURST_STEPS):
            if self.row >= self.n_rows or agent._log.is_full() or agent._has_diverged():
                return
            if not self.row or self.actions[self.row - 1] == NONE:
                agent._leave(False)
                self._read_row()
            if not agent._in_episode:  # which a user's `update` may also have ended early
                agent._start_at(agent._incoming)
            action, reward = self.actions[self.row - 1], self.rewards[self.row - 1]
            agent._next_action = self.actions[self.row]
            is_last, terminated = agent._next_action == NONE, self.terminated[self.row]
            self.steps.look()
            self._read_row()
            self.steps.update(action, reward, is_last and terminated, is_last and not terminated)

    @compiled
    def _read_row(self) -> None:
        percept = self.agent._incoming
        for i in range(percept.size):
            percept.numbers[i] = self.numbers[self.row, i]
        percept.has_mask = self.has_mask[self.row]
        if percept.has_mask:
            for action in range(len(percept.mask)):
                percept.mask[action] = self.masks[self.mask_row, action]
            self.mask_row += 1
        self.row += 1
