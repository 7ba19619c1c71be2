"""Options: ways of acting that last for more than one step (section 17.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_agents.core import checks


@dataclass(frozen=True, eq=False)
class Option:
    """Follow a policy for at least one step, and in each state reached go on by chance.

    `continuation` and `initiation` are each a constant, an array with an entry per observation, or
    a function of the observation. So `Option(action)` is that action as an option.

    Attributes:
        policy: One action, or a policy in any form that `policy_value` takes.
        continuation: The probability of going on, on arriving in a state.
        initiation: Whether the option may start in a state.
    """

    policy: Any
    continuation: Any = 0.0
    initiation: Any = True

    def continues(self, observations: NDArray[np.integer]) -> NDArray[np.float64]:
        """The probability of going on, for each of all the observations."""
        chances = _tabulate("continuation", self.continuation, observations)
        if not 0 <= chances.min() <= chances.max() <= 1:
            raise ValueError("an option's continuation must be between 0 and 1")
        return chances

    def starts(self, observations: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Whether the option may start, for each of all the observations."""
        flags = _tabulate("initiation", self.initiation, observations)
        if not np.isin(flags, (0, 1)).all():
            raise ValueError("an option's initiation must be True or False in each state")
        return flags.astype(bool)


def check_list(options: Any) -> None:
    if not (isinstance(options, Sequence | np.ndarray) and length_hint(options)):
        raise ValueError(f"options must be a list of options or actions, not {options!r:.80}")


def _tabulate(name: str, given: Any, observations: NDArray[np.integer]) -> NDArray[np.float64]:
    if isinstance(given, Mapping | set | frozenset):
        raise TypeError(f"an option's {name} must be a constant, an array or a function")
    if callable(given):
        given = [given(observation) for observation in observations.tolist()]
    elif not np.ndim(given):
        given = np.full(len(observations), given)
    elif len(given) == np.ptp(observations) + 1 != len(observations):  # some states look alike
        given = np.asarray(given)[observations - observations.min()]
    return checks.array(f"an option's {name}", given, observations.shape)
