"""An overlay's arrays, checked against a problem and brought to one form."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_envs.overlay import Overlay

Floats = NDArray[np.float64]

_TIE = 1e-9  # action values this close, for their size, differ only by rounding
_LARGEST = 1e300  # so that differences and sums do not overflow


class Domain(NamedTuple):
    """The states that an overlay's arrays must cover."""

    shape: tuple[int, ...]  # arrays may have this shape in place of one axis of states
    n_actions: int
    shown: NDArray[np.bool_]  # per state
    legal: NDArray[np.bool_] | None = None
    observations: NDArray[Any] | None = None  # per state, if some states look the same
    label: Callable[[int], object] = str


class Tables(NamedTuple):
    """A row per state. In states that are not shown, values are NaN and the rest is 0."""

    values: Floats | None
    q_values: Floats | None  # NaN for an illegal action
    policy: Floats | None  # (states, actions), as probabilities; tied actions share equally
    traces: Floats | None  # (states, actions), or (states, 1)
    visits: Floats | None  # likewise
    given: tuple[str, ...]  # the others are None, or follow from `q_values`
    has_chances: bool  # whether the policy came as probabilities

    def layers(self) -> list[Layer]:
        """Whatever has one number per state, the most telling first."""
        layers = []
        if self.values is not None:
            layers.append(Layer("value" if "values" in self.given else "best value", self.values))
        for title, amounts in (("trace", self.traces), ("visits", self.visits)):
            if amounts is not None:
                layers.append(Layer(title, amounts.sum(axis=1), is_amount=True))
        return layers

    @property
    def policy_title(self) -> str:
        return "policy" if "policy" in self.given else "greedy"


class Layer(NamedTuple):
    title: str
    numbers: Floats
    is_amount: bool = False  # never missing, and 0 where nothing happened


def read(overlay: Overlay, domain: Domain) -> Tables:
    arrays = overlay.arrays()
    rows = {name: _rows(name, array, domain) for name, array in arrays.items()}
    values, q_values, policy, traces, visits = map(rows.get, Tables._fields[:5])
    has_chances = policy is not None and policy.ndim == 2 and arrays["policy"].dtype != bool
    if policy is not None:
        policy = _policy(policy, domain)
    if q_values is not None:
        if domain.legal is not None:
            q_values[~domain.legal] = np.nan
        best = np.fmax.reduce(q_values, axis=1, keepdims=True)
        q_values[q_values == -np.inf] = np.nan
        values = best[:, 0] if values is None else values
        if policy is None:
            policy = (q_values >= best * np.where(best > 0, 1 - _TIE, 1 + _TIE)).astype(float)
    if policy is not None:
        policy /= np.maximum(policy.sum(axis=1, keepdims=True), 1e-300)
    if traces is not None:
        traces = _amounts(traces)
    if visits is not None:
        _refuse(visits < 0, visits, "visits cannot be negative", domain)
        visits = _amounts(visits)
    return Tables(values, q_values, policy, traces, visits, tuple(arrays), has_chances)


def row_shapes(name: str, n_actions: int) -> list[tuple[int, ...]]:
    """What an overlay's array may hold for each state: one number, or one for each action."""
    shapes: list[tuple[int, ...]] = [(), (n_actions,)]
    return {"values": shapes[:1], "q_values": shapes[1:]}.get(name, shapes)


def _rows(name: str, array: NDArray[Any], domain: Domain) -> Floats:
    """A copy as (states,) or (states, actions)."""
    tails = row_shapes(name, domain.n_actions)
    n_states, seen = len(domain.shown), domain.observations
    heads = [(n_states,), domain.shape, (n_states if seen is None else int(seen.max()) + 1,)]
    forms = {head + tail: tail for head in reversed(heads) for tail in tails}
    if array.shape not in forms:
        shapes = dict.fromkeys(str(head + tail) for head in heads for tail in tails)
        raise ValueError(
            f"the overlay's {name} must have the shape {' or '.join(shapes)}, not {array.shape}: "
            f"the problem has {n_states:,} states and {domain.n_actions:,} actions"
        )
    tail = forms[array.shape]
    rows = array.reshape(-1, *tail).astype(float)
    if array.size < n_states * math.prod(tail):
        rows = rows[seen]
    rows[~domain.shown] = np.nan
    return np.clip(rows, -_LARGEST, _LARGEST, out=rows, where=np.isfinite(rows))


def _policy(policy: Floats, domain: Domain) -> Floats:
    if policy.ndim == 2:
        wrong = (policy < 0) | (policy > 1 + 1e-6)
        _refuse(wrong, policy, "policy must have probabilities from 0 to 1", domain)
        return np.fmax(policy, 0)
    chosen = policy[:, None] == np.arange(domain.n_actions)
    wrong = ~chosen.any(axis=1) & ~np.isnan(policy)
    _refuse(wrong, policy, f"policy must have actions from 0 to {domain.n_actions - 1}", domain)
    return 1.0 * chosen


def _amounts(rows: Floats) -> Floats:
    return np.where(np.isfinite(rows), rows, 0).reshape(len(rows), -1)


def _refuse(wrong: NDArray[np.bool_], rows: Floats, rule: str, domain: Domain) -> None:
    if wrong.any():
        place = tuple(np.argwhere(wrong)[0].tolist())
        raise ValueError(
            f"the overlay's {rule}, but has {rows[place]:g} in state {domain.label(place[0])}"
        )
