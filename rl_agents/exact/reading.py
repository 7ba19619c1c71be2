"""Turns a model's arrays, or a toy-text `P`, into an `Mdp` that kernels can trust."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_agents.core.compiling.caching import kernel
from rl_agents.core.parts.given import TOLERANCE
from rl_agents.exact.mdp import EPSILON, Flags, Floats, Indices, Mdp, name_states, states_of

MAX_REWARD = 1e100  # keeps values, and their squares, far from overflow
MODEL_ARRAYS = (
    "rows",
    "pair_rewards",
    "legal",
    "starts",
    "next_states",
    "probabilities",
    "outcome_rewards",
    "terminal",
)


def checked_mdp(
    rows: Any,
    pair_rewards: Any,
    legal: Any,
    starts: Any,
    next_states: Any,
    probabilities: Any,
    outcome_rewards: Any,
    terminal: Any,
    first: tuple[int, int] = (0, 0),
) -> tuple[Mdp, Floats, Floats]:
    """The MDP, and the rewards of all pairs and outcomes. Errors count pairs from `first`."""
    pairs, outcomes = np.shape(rows), (np.size(probabilities),)
    if len(pairs) != 2 or 0 in pairs:
        raise ValueError(f"the model's rows must have shape (states, actions), not {pairs}")
    rows = _indices("rows", rows, pairs)
    starts = _indices("starts", starts, (np.size(starts),))
    next_states = _indices("next_states", next_states, outcomes)
    probabilities = shaped("probabilities", probabilities, float, outcomes)
    outcome_rewards = shaped("outcome_rewards", outcome_rewards, float, outcomes)
    legal, terminal = (
        shaped("legal", legal, bool, pairs),
        shaped("terminal", terminal, bool, pairs[:1]),
    )
    if (
        rows.max() >= len(starts) - 1
        or (starts[0], starts[-1]) != (0, *outcomes)
        or (starts[1:] < starts[:-1]).any()
    ):
        raise ValueError("the model's rows and starts do not fit its outcomes")

    def refuse(bad: Flags, fault: str) -> None:
        places = [
            f"state {state}, action {action}" for state, action in np.argwhere(bad)[:1] + first
        ]
        raise ValueError(f"{places[0] if places else 'a row that no pair uses'}: {fault}")

    def rows_with(bad: Flags) -> Flags:
        return np.diff(np.append(0, bad.cumsum())[starts]) > 0

    totals, means = np.empty((2, len(starts) - 1))
    negative, last, dense = _scan(
        starts, next_states, probabilities, outcome_rewards, totals, means
    )
    if last >= len(rows):
        refuse(rows_with(next_states >= len(rows))[rows], "a next state does not exist")
    if negative:
        refuse(rows_with(~(probabilities >= 0))[rows], "a probability is negative or NaN")
    drift = max(totals.max() - 1, 1 - totals.min())
    if drift > TOLERANCE:
        worst = abs(totals - 1).argmax()
        refuse(rows == worst, f"the probabilities sum to {totals[worst]:.9g}, not 1")
    rewards = shaped("pair_rewards", pair_rewards, float, pairs)
    if means.any():
        rewards = rewards + means.take(rows)
    if not -MAX_REWARD <= rewards.min() <= rewards.max() <= MAX_REWARD:
        refuse(~(abs(rewards) <= MAX_REWARD), f"a reward is NaN or past {MAX_REWARD:g} in size")

    dense = dense and len(next_states) == len(rows) * len(totals)
    mdp = Mdp(rows, rewards, starts, next_states, probabilities, terminal, dense)
    if drift > mdp.precision / 2:
        mdp = replace(mdp, probabilities=probabilities / totals.repeat(np.diff(starts)))
    if not legal.all():
        if (stuck := ~states_of(legal)).any():
            raise ValueError(f"no action is legal in {name_states(stuck)}")
        mdp = mdp.only(legal)
    if terminal.any() and (mdp.may_enter(~terminal)[terminal].any() or rewards[terminal].any()):
        raise ValueError("the model's terminal states must be absorbing at reward 0")
    return mdp, rewards, outcome_rewards


def toy_text_mdp(table: Any, states: range, actions: range) -> tuple[Mdp, Floats, Floats]:
    """As `checked_mdp`. Outcomes that terminate lead to one more state, whatever they name."""
    end = len(states)
    listed: list[Any] = []
    starts = [0]
    for state in states:
        for action in actions:
            outcomes = entry(table, state, action)
            listed += outcomes if isinstance(outcomes, Iterable) else [outcomes]
            starts.append(len(listed))
    listed.append((1.0, 0, 0.0, True))  # the end's own outcome
    try:
        chances, landings, rewards, ends = np.array(listed, float).T
    except TypeError, ValueError:
        raise ValueError(
            "each outcome in P must be four numbers: (probability, next state, reward, terminated)"
        ) from None
    landings = landings - states.start
    exists = (landings >= 0) & (landings < end) & (landings == np.floor(landings))
    next_states = np.where(ends != 0, end, np.where(exists, landings, -1)).astype(np.int32)
    rows = np.arange(end * len(actions)).reshape(end, len(actions))
    if ends[:-1].any():
        rows = np.pad(rows, ((0, 1), (0, 0)), constant_values=rows.size)
        starts.append(len(listed))
    return checked_mdp(
        rows,
        np.zeros(rows.shape),
        np.ones(rows.shape, bool),
        starts,
        next_states[: starts[-1]],
        chances[: starts[-1]],
        rewards[: starts[-1]],
        np.arange(len(rows)) == end,
        (states.start, actions.start),
    )


def entry(table: Any, *keys: int) -> Any:
    try:
        for key in keys:
            table = table[key]
    except LookupError, TypeError:
        place = "".join(f"[{key}]" for key in keys)
        raise ValueError(f"P{place} is missing: P must list every action of every state") from None
    return table


def shaped(name: str, values: Any, dtype: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """A read-only array, copied only if it has another type or layout."""
    array = np.ascontiguousarray(values, dtype).view()
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    array.flags.writeable = False
    return array


def _indices(name: str, values: Any, shape: tuple[int, ...]) -> Indices:
    """Negative numbers, and those past 32 bits, come out too large for any range check."""
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold whole numbers, not {array.dtype}")
    if array.dtype != np.int32:
        array = array.astype(np.int64).clip(-1, 2**31 - 1)
    return shaped(name, array, np.int32, shape).view(np.uint32)


@partial(kernel, fastmath={"reassoc"})
def _scan(
    starts: Indices,
    next_states: Indices,
    probabilities: Floats,
    rewards: Floats,
    totals: Floats,
    means: Floats,
) -> tuple[bool, int, bool]:
    """Write each row's total probability and mean reward, in one pass over the outcomes.

    Return whether a probability is negative or NaN, the highest next state, and whether every row
    lists the states from 0 in order.
    """
    n_negative, last, disorder = 0, np.uint64(0), np.uint64(0)
    for row in range(len(totals)):
        total = mean = size = 0.0
        first = np.uint64(starts[row])
        for outcome in range(first, np.uint64(starts[row + 1])):
            chance, landing = probabilities[outcome], np.uint64(next_states[outcome])
            total += chance
            mean += chance * rewards[outcome]
            size += chance * abs(rewards[outcome])
            n_negative += not chance >= 0
            last, disorder = max(last, landing), disorder | (landing ^ (outcome - first))
        totals[row] = total
        # A fair bet must come to exactly 0, or repeating it would seem to pay without end.
        means[row] = 0.0 if abs(mean) < 4 * EPSILON * size else mean / total
    return n_negative > 0, int(last), disorder == 0
