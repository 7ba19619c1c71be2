"""Ways to make a checked `FiniteModel`: from matrices, and from flat arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_envs.core import checks
from rl_envs.core.model import MAX_OUTCOMES, FiniteModel

# Lets in probabilities that were rounded to float32. Each row is then rescaled to sum to 1.
_TOLERANCE = 1e-6

# (probability, next state, reward), with the reward's standard deviation as an optional fourth.
Outcome = tuple[float, Any, float] | tuple[float, Any, float, float]


def from_matrices(
    transitions: Any,
    rewards: ArrayLike,
    *,
    initial: ArrayLike | None = None,
    terminal: ArrayLike | None = None,
    legal: ArrayLike | None = None,
) -> FiniteModel:
    """The model behind `FiniteEnv.from_arrays`, which describes the arguments."""
    from scipy import sparse

    expected = _array("rewards", rewards, float)
    if expected.ndim != 2 or not expected.size:
        raise ValueError(f"rewards must have shape (states, actions), not {expected.shape}")
    n_states, n_actions = expected.shape
    matrices = [
        matrix if sparse.issparse(matrix) else _array("transitions", matrix, float)
        for matrix in checks.listed("transitions", transitions if np.iterable(transitions) else ())
    ]
    shapes = [matrix.shape for matrix in matrices]
    if shapes != [(n_states, n_states)] * n_actions:
        raise ValueError(
            f"rewards has {n_states} states and {n_actions} actions, so transitions must be "
            f"{n_actions} matrices of shape {(n_states, n_states)}, not {len(shapes)} of shape "
            f"{' or '.join(map(str, sorted(set(shapes))))}"
        )
    stacked = sparse.vstack([sparse.csr_array(matrix, dtype=float) for matrix in matrices], "csr")
    stacked.check_format()
    rows = np.arange(expected.size).reshape(n_actions, n_states).T
    allowed = np.ones(rows.shape, bool) if legal is None else _flags("legal", legal, rows.shape)
    if terminal is None:
        stays = np.column_stack([matrix.diagonal() for matrix in matrices])
        idle = (abs(stays - 1) <= _TOLERANCE) & (expected == 0)
        idle &= (np.diff((stacked != 0).indptr) == 1)[rows]
        ends = (idle | ~allowed).all(axis=1) & allowed.any(axis=1)
    else:
        ends = _flags("terminal", terminal, (n_states,))
    if initial is None:
        candidates = ~ends | ends.all()
        initial = candidates / candidates.sum()
    return from_rows(
        rows,
        stacked.indptr,
        stacked.indices,
        stacked.data,
        pair_rewards=expected,
        legal=allowed,
        terminal=ends,
        initial=initial,
    )


def from_rows(
    rows: NDArray[Any],
    starts: ArrayLike,
    next_states: NDArray[Any],
    probabilities: NDArray[np.float64],
    *,
    initial: ArrayLike,
    outcome_rewards: ArrayLike = 0.0,
    reward_stds: ArrayLike = 0.0,
    pair_rewards: ArrayLike = 0.0,
    legal: ArrayLike = True,
    terminal: ArrayLike = False,
    observations: ArrayLike | None = None,
    afterstates: NDArray[Any] | None = None,
    name_pair: Callable[[int, int], str] = "state {}, action {}".format,
) -> FiniteModel:
    """Check and complete a model given in `FiniteModel`'s own arrays.

    What is given for illegal actions and terminal states is ignored, and so are outcomes of
    probability 0.
    """
    check_size(len(probabilities))
    n_states = len(rows)
    ends = np.broadcast_to(np.asarray(terminal, bool), n_states).copy()
    allowed = np.asarray(legal, bool) | np.broadcast_to(ends[:, None], rows.shape)
    if not allowed.any(axis=1).all():
        raise ValueError(f"state {allowed.any(axis=1).argmin()} has no legal action")
    acts_as = np.arange(n_states)[:, None], nearest_legal(allowed)
    pair_rewards = np.where(ends[:, None], 0.0, np.broadcast_to(pair_rewards, rows.shape)[acts_as])

    # Each terminal state gets a new row that leads back to it.
    absorbing = np.flatnonzero(ends)
    lengths = np.append(np.diff(np.asarray(starts)), np.ones_like(absorbing))
    rows = rows[acts_as]
    rows[absorbing] = np.arange(len(lengths) - len(absorbing), len(lengths))[:, None]
    used = np.zeros(len(lengths), bool)
    used[rows] = True
    rows = (used.cumsum(dtype=np.int32) - 1)[rows]
    kept = np.repeat(used, lengths)
    kept[: len(probabilities)] &= probabilities != 0
    row_of = np.repeat(used.cumsum() - 1, lengths)[kept]

    def column(given: Any, when_absorbing: Any, dtype: type = np.float64) -> NDArray[Any]:
        whole: NDArray[Any] = np.empty(len(kept), dtype)
        whole[: len(probabilities)], whole[len(probabilities) :] = given, when_absorbing
        return whole if len(row_of) == len(kept) else whole[kept]

    def per_row(values: NDArray[Any] | None = None) -> NDArray[Any]:
        return np.bincount(row_of, values, used.sum())

    def refuse(
        bad_pairs: NDArray[np.bool_], fault: str, values: NDArray[Any] | None = None
    ) -> None:
        if bad_pairs.any():
            state, action = np.argwhere(bad_pairs & allowed)[0]
            shown = "" if values is None else f" {values[rows[state, action]]:.9g}, not 1"
            raise ValueError(f"{name_pair(state, action)}: {fault}{shown}")

    chances, landings = column(probabilities, 1), column(next_states, absorbing, np.int32)
    rewards = column(outcome_rewards, 0)
    stds = column(reward_stds, 0) if np.any(reward_stds) else np.empty(0)
    for bad, fault in (
        (~(chances >= 0), "a probability is negative or NaN"),
        ((landings < 0) | (landings >= n_states), "a next state does not exist"),
        (~np.isfinite(rewards), "a reward is NaN or infinite"),
        (~np.isfinite(stds) | (stds < 0), "a reward's deviation is negative or not finite"),
    ):
        if bad.any():
            refuse(per_row(bad)[rows] > 0, fault)
    refuse(~np.isfinite(pair_rewards), "the reward is NaN or infinite")
    totals = per_row(chances)
    refuse((abs(totals - 1) > _TOLERANCE)[rows], "the probabilities sum to", totals)
    chances /= totals[row_of]

    return FiniteModel(
        rows=np.ascontiguousarray(rows, np.int32),
        pair_rewards=np.ascontiguousarray(pair_rewards),
        legal=np.ascontiguousarray(allowed),
        starts=np.append(0, per_row().cumsum()).astype(np.int32),
        next_states=landings,
        probabilities=chances,
        outcome_rewards=rewards,
        reward_stds=stds if stds.any() else np.empty(0),
        terminal=ends,
        initial=_distribution("initial", initial, n_states),
        observations=np.array(np.arange(n_states) if observations is None else observations, "i4"),
        afterstates=None if afterstates is None else np.array(afterstates[acts_as], np.int32),
    )


def nearest_legal(legal: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The action that each action acts as: itself, or the nearest legal one (the lower of two)."""
    n_actions = legal.shape[-1]
    actions = np.arange(n_actions)
    if legal.all():
        return np.broadcast_to(actions, legal.shape)
    below = np.maximum.accumulate(np.where(legal, actions, -2 * n_actions), axis=-1)
    above = np.minimum.accumulate(np.where(legal, actions, 3 * n_actions)[..., ::-1], axis=-1)
    above = above[..., ::-1]
    return np.where(actions - below <= above - actions, below, above)


def check_size(n_outcomes: int) -> None:
    if n_outcomes > MAX_OUTCOMES:
        raise ValueError(f"the model has more than the limit of {MAX_OUTCOMES:,} outcomes")


def _array(name: str, values: Any, dtype: type) -> NDArray[Any]:
    try:
        return np.asarray(values, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}") from None


def _flags(name: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    flags = _array(name, values, float)
    if flags.shape != shape or not np.isin(flags, (0, 1)).all():
        raise ValueError(f"{name} must be a boolean array of shape {shape}")
    return flags.astype(bool)


def _distribution(name: str, values: ArrayLike, n_states: int) -> NDArray[np.float64]:
    chances = _array(name, values, float)
    if chances.shape != (n_states,):
        raise ValueError(f"{name} must hold one probability for each of the {n_states} states")
    if not (chances >= 0).all():
        raise ValueError(f"{name} has a probability that is negative or NaN")
    if abs(chances.sum() - 1) > _TOLERANCE:
        raise ValueError(f"the probabilities in {name} sum to {chances.sum():.9g}, not 1")
    return chances / chances.sum()
