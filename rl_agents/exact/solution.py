"""What the solvers return."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rl_agents.exact.history import History
from rl_agents.exact.mdp import Actions, Flags, Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """The values of a policy, and how exact they are.

    Attributes:
        values: Per state. At gamma 1, minus infinity where costs may go on for ever.
        q_values: As (states, actions). Minus infinity for an illegal action.
        gamma: The discount.
        start_value: The mean of `values` over first states, or None if the env does not state them.
        iterations: How many times the policy was made greedy or, for a given one, swept.
        error_bound: No finite value is further than this from the truth. None where we know no
            bound: at gamma 1, unless every step costs something.
        residual: The most that one more sweep would change a value.
        history: The way to these values, if it was asked for.
    """

    values: Floats = field(repr=False)
    q_values: Floats = field(repr=False)
    gamma: float
    start_value: float | None
    iterations: int
    error_bound: float | None
    residual: float
    history: History | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution(Evaluation):
    """The optimum of a finite problem: `values` is v*, and `q_values` is q*.

    Attributes:
        policy: An optimal action per state. It terminates wherever an optimal policy does. Of
            tied actions it takes the smallest, unless that may put off the end.
        optimal_actions: A (states, actions) mask of the legal actions that the solver's own error
            cannot tell from the best.
        probabilities: With `epsilon`, pi(a | s) of the policy that favours `policy`.
    """

    policy: Actions = field(repr=False)
    optimal_actions: Flags = field(repr=False)
    probabilities: Floats | None = field(default=None, repr=False)


class Estimate(NamedTuple):
    """What a method hands on to the next, or to `conclude`."""

    values: Floats
    policy: Actions
    error: float  # of the values; infinite if the method gave up
    iterations: int
    means: Floats | None = None  # `mdp.expected(values)`, if the method has it at hand

    def after(self, earlier: Estimate) -> Estimate:
        return self._replace(iterations=earlier.iterations + self.iterations)
