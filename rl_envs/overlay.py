"""What users ask to have drawn over a problem."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Overlay:
    """Arrays or lists to show in a problem's picture. Each is optional.

    They are not copied, so a picture shows what they hold when it is drawn. NaN is left blank,
    and what is given for a terminal state is ignored.

    Attributes:
        values: A number per state.
        q_values: As (states, actions). Minus infinity marks an illegal action. Their maxima and
            all their greedy actions stand in for `values` and `policy`, if those are not given.
        policy: An action per state, or probabilities or booleans as (states, actions).
        traces: Eligibility traces, per state or as (states, actions).
        visits: Counts, per state or as (states, actions).
    """

    values: ArrayLike | None = None
    q_values: ArrayLike | None = None
    policy: ArrayLike | None = None
    traces: ArrayLike | None = None
    visits: ArrayLike | None = None

    def __post_init__(self) -> None:
        self.arrays()

    def __repr__(self) -> str:
        shapes = (f"{name}=<{array.shape}>" for name, array in self.arrays().items())
        return f"Overlay({', '.join(shapes)})"

    def arrays(self) -> dict[str, NDArray[Any]]:
        """What was given, by name."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: _numbers(name, part) for name, part in given.items() if part is not None}


def _numbers(name: str, given: Any) -> NDArray[Any]:
    try:
        array = np.asarray(given)
    except ValueError:
        raise ValueError(f"the overlay's {name} has rows of different lengths") from None
    if not array.ndim:
        raise TypeError(
            f"the overlay's {name} must be an array or a list, not {type(given).__name__}"
        )
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the overlay's {name} must hold only numbers (NaN leaves a blank)")
    return np.where(given.mask, np.nan, array) if np.ma.is_masked(given) else array
