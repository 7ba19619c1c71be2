"""Where a policy leads, for problems whose states do not all fit on their map."""

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.model import FiniteModel
from rl_envs.render.charts.tables import Floats, Layer

_MOST_STEPS = 1000


def likeliest_route(model: FiniteModel, policy: Floats, start: int) -> list[int]:
    """The states by the likeliest action and outcome, until an end, a new start or a repeat."""
    route = {start: None}
    state = start
    while policy[state].any() and len(route) < _MOST_STEPS:
        row = model.rows[state, policy[state].argmax()]
        first, end = model.starts[row : row + 2]
        state = int(model.next_states[first + model.probabilities[first:end].argmax()])
        if state in route or model.initial[state]:
            break
        route[state] = None
    return list(route)


def by_place(layer: Layer, places: NDArray[np.intp], n_places: int, varying: str) -> Layer:
    """The sum of an amount over the states in each place, or the best of their values."""
    if layer.is_amount:
        return layer._replace(numbers=np.bincount(places, layer.numbers, n_places).astype(float))
    best = np.full(n_places, np.nan)
    np.fmax.at(best, places, layer.numbers)
    return Layer(f"value at the best {varying}", best, False)
