"""Makes a model from rules that are applied to all states and actions at once, as arrays."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_envs.core import building
from rl_envs.core.model import FiniteModel

RESTART = -1  # as a next state: one drawn like an episode's first, though the episode goes on

# (probability, next state, reward). Each is a number, or an array over (states, actions).
Outcomes = tuple[ArrayLike, ArrayLike, ArrayLike]


def from_array_rules(
    outcomes: Iterable[Outcomes],
    *,
    starts: NDArray[Any],
    terminal: NDArray[np.bool_],
    legal: ArrayLike = True,
) -> FiniteModel:
    """The model of these outcomes. Episodes begin in each of the states `starts` equally often."""
    lengths, chances, landings, rewards = _possible(
        outcomes, ~terminal[:, None] & np.asarray(legal)
    )
    offsets = np.append(0, lengths.cumsum())
    if (restarts := landings == RESTART).any():
        copies = np.where(restarts, len(starts), 1)
        building.check_size(copies.sum())
        offsets = np.append(0, copies.cumsum())[offsets]
        chances, landings, rewards = (
            x.repeat(copies) for x in (chances / copies, landings, rewards)
        )
        landings[landings == RESTART] = np.tile(starts, restarts.sum())
    return building.from_rows(
        np.arange(lengths.size, dtype=np.int32).reshape(lengths.shape),
        offsets,
        landings,
        chances,
        outcome_rewards=rewards,
        legal=legal,
        terminal=terminal,
        initial=np.bincount(starts, minlength=len(terminal)) / len(starts),
    )


def reachable(starts: NDArray[Any], successors: Callable[[Any], Any], limit: int) -> NDArray[Any]:
    """The states that can follow `starts`, and those, in order. States are whole numbers."""
    seen = frontier = set(starts.tolist())
    while frontier:
        frontier = set(successors(np.array(list(frontier))).ravel().tolist()) - seen
        frontier.discard(RESTART)
        seen |= frontier
        if len(seen) > limit:
            raise ValueError(f"the problem has more than the limit of {limit:,} states")
    return np.sort(list(seen))


def _possible(outcomes: Iterable[Outcomes], taken: NDArray[np.bool_]) -> list[NDArray[Any]]:
    """How many outcomes each `taken` pair has; then their three parts, flat and pair by pair."""
    parts: list[Any] = list(zip(*outcomes, strict=True))
    shape = np.broadcast_shapes(*(np.shape(array) for part in parts for array in part))

    def stacked(part: Iterable[ArrayLike]) -> NDArray[Any]:
        return np.stack([np.broadcast_to(array, shape) for array in part], axis=-1)

    possible = stacked(np.not_equal(chance, 0) for chance in parts[0]) & taken[..., None]
    return [possible.sum(axis=-1, dtype=np.int32), *(stacked(part)[possible] for part in parts)]
