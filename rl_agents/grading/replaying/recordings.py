"""Episodes that tell one learner from another, and their transitions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rl_agents.core.agent import Agent
from rl_agents.core.recording import record_episodes
from rl_agents.core.replay import Episode
from rl_agents.grading.replaying.handed_in import Transition
from rl_agents.grading.task import Task

_N_EPISODES = 30
_MOST_STEPS = 100
_EXPLORATION = 0.3


def telling_episodes(agent: Agent, seed: int) -> list[Episode]:
    """Each episode comes again cut short, at a state that has been given a value by then."""
    policy = _behaviour(agent)
    played = record_episodes(
        policy, agent.env, _N_EPISODES, max_episode_steps=_MOST_STEPS, seed=seed
    )
    rng, episodes = np.random.default_rng(seed), []
    for number, episode in enumerate(played):
        episodes.append(episode)
        if len(episode) > 1:
            # If only the goal pays, the state before it is the first to have a value.
            end = int(rng.integers(1, len(episode))) if number % 2 else len(episode) - 1
            steps = episode.observations[: end + 1], episode.actions[:end], episode.rewards[:end]
            masks = None if episode.action_masks is None else episode.action_masks[: end + 1]
            episodes.append(Episode(*steps, False, masks))
    return episodes


def transitions(
    agent: Agent, episodes: Sequence[Episode], seed: int
) -> Iterator[tuple[int, int, Transition]]:
    """With each one's episode and step. Sarsa needs a next action at a cut-off, so one is drawn."""
    rng, space = np.random.default_rng(seed), agent.action_space
    fixed = _fixed_behaviour(agent)
    for number, episode in enumerate(episodes):
        states, last = episode.observations, len(episode) - 1
        given = [None] * len(states) if episode.action_masks is None else episode.action_masks
        masks = [
            np.ones(space.n, bool) if mask is None or not np.any(mask) else np.array(mask, bool)
            for mask in given
        ]
        choices = masks[-1]
        if fixed is not None and not episode.terminated and hasattr(agent.observation_space, "n"):
            choices = choices & (fixed[states[-1] - agent.observation_space.start] > 0)  # type: ignore[attr-defined]
        actions = [*map(int, episode.actions), int(space.start + rng.choice(choices.nonzero()[0]))]
        for i, reward in enumerate(episode.rewards):
            ends = i == last and bool(episode.terminated), i == last and not episode.terminated
            step = states[i], actions[i], float(reward), states[i + 1], *ends, actions[i + 1]
            yield number, i, Transition(*step, masks[i], masks[i + 1])


def _fixed_behaviour(agent: Agent) -> Any:
    """The probabilities that the agent's importance sampling assumes, if it was given any."""
    chances = getattr(getattr(agent, "policy", None), "probabilities", None)
    return chances if isinstance(chances, np.ndarray) and chances.size else None


def _behaviour(agent: Agent) -> Any:
    """Where there is a model, mostly the best actions: random ones may never reach an end."""
    if (fixed := _fixed_behaviour(agent)) is not None:
        return fixed if agent.features is None or hasattr(agent.observation_space, "n") else None
    try:
        task = Task(agent.env, min(agent.gamma, 0.99))
    except TypeError, ValueError:
        return None
    if task.hides_states or task.n_states != getattr(agent.observation_space, "n", None):
        return None
    masks = task.problem.masks
    chances = _EXPLORATION * masks / masks.sum(axis=1, keepdims=True)
    best = task.best.policy - task.problem.first_action
    chances[np.arange(len(best)), best] += 1 - _EXPLORATION
    return chances
