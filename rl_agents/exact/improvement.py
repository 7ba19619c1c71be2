"""Policy iteration (section 4.3), with exact evaluation."""

from collections.abc import Callable

import numpy as np

from rl_agents.exact.equations import Equations
from rl_agents.exact.mdp import Actions, Floats, Mdp
from rl_agents.exact.solution import Estimate

Watcher = Callable[[Floats, Actions], None]  # is shown values and their policy


def improve_until_stable(
    mdp: Mdp,
    gamma: float,
    policy: Actions,
    watch: Watcher | None = None,
    check: Callable[[Actions], None] | None = None,
) -> Estimate:
    """Evaluate and improve in turn. `check` sees each new policy before it is evaluated."""
    states, tried, factor = np.arange(mdp.n_states), set(), False
    while True:
        equations = Equations(mdp.following(policy), gamma, factor)
        values, error = equations.values()
        factor = equations.factor
        if watch is not None:
            watch(values, policy)
        error += mdp.precision * abs(values).max()
        q_values = mdp.q_values(values, gamma)
        greedy = q_values.argmax(axis=1)
        # Only a lead that the error cannot explain counts, or equals would take turns for ever.
        better = q_values[states, greedy] > q_values[states, policy] + error
        tried.add(hash(policy.tobytes()))
        improved = np.where(better, greedy, policy)
        if hash(improved.tobytes()) in tried:
            return Estimate(values, policy, error, len(tried))
        policy = improved
        if check is not None:
            check(policy)
