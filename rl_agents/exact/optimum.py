"""From any method's first go at an MDP to values that have surely converged."""

from collections.abc import Callable

import numpy as np

from rl_agents.exact.improvement import Watcher, improve_until_stable
from rl_agents.exact.mdp import Floats, Mdp
from rl_agents.exact.solution import Estimate
from rl_agents.exact.sweeps import iterate_truncated
from rl_agents.exact.undiscounted import solve_undiscounted

# A first go at an MDP, given gamma and tol. Policy iteration finishes what it leaves open.
Method = Callable[[Mdp, float, float], Estimate]

_SWEEP_FROM = 10_000  # states; for fewer, a policy's equations are solved directly


def optimum(
    mdp: Mdp, gamma: float, tol: float, method: Method | None, watch: Watcher | None = None
) -> Estimate:
    """`watch` sees each policy that is evaluated exactly."""

    def start(mdp: Mdp) -> Estimate | None:
        return None if method is None else method(mdp, gamma, tol)

    if gamma == 1:
        return solve_undiscounted(mdp, start, watch)
    if (guess := start(mdp)) is None:
        return improve_until_stable(mdp, gamma, mdp.rewards.argmax(axis=1), watch)
    if np.isfinite(guess.error):
        return guess
    return improve_until_stable(mdp, gamma, guess.policy, watch).after(guess)


def chain_values(chain: Mdp, gamma: float) -> Floats:
    """The values of an MDP with one action. At gamma 1 it need not terminate."""
    method = iterate_truncated if chain.n_states > _SWEEP_FROM else None
    return optimum(chain, gamma, 0.0, method).values
