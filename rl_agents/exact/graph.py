"""Where an MDP can lead, whatever the size of its probabilities."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from rl_agents.core.compiling.caching import kernel
from rl_agents.exact.mdp import Actions, Flags, Floats, Mdp

Counts = NDArray[np.int32]


class Graph:
    """Searches backwards through an MDP. `pairs` is always a (states, actions) mask."""

    def __init__(self, mdp: Mdp) -> None:
        self.mdp = mdp
        rows_into = mdp.matrix.tocsc()
        rows_into.eliminate_zeros()
        size = mdp.rows.size
        parts = np.ones(size, bool), mdp.rows.ravel().view(np.int32), np.arange(size + 1)
        users = sparse.csr_array(parts, (size, rows_into.shape[0])).tocsc()
        links = rows_into.indptr, rows_into.indices, users.indptr, users.indices
        self._links = [link.astype(np.int32, copy=False) for link in links]

    def reaching(self, pairs: Flags, targets: Flags) -> Flags:
        """The states from which `pairs` have a chance to lead to `targets`."""
        return np.isfinite(self._search(pairs, targets)[0])

    def depth(self, states: Flags | bool = True) -> float:
        """The most steps that any of `states` needs to have a chance of ending, if it has one."""
        steps = self._search(self.mdp.allowed, self.mdp.terminal)[0]
        return float(steps.max(where=np.isfinite(steps) & states, initial=0))

    def lasting(self, pairs: Flags) -> Flags:
        """Those of `pairs` after which one can keep to `pairs` for ever."""
        choices = pairs.sum(axis=1)
        return pairs & np.isinf(self._search(pairs, choices == 0, choices)[1])

    def surely_reaching(self, pairs: Flags, targets: Flags) -> Flags:
        """Those of `pairs` after which one can reach `targets` with probability 1.

        Each target needs a pair that stays among the targets.
        """
        while (lost := pairs & ~self.reaching(pairs, targets)[:, None]).any():
            pairs = self.lasting(pairs & ~lost)
        return pairs

    def heading_for(self, pairs: Flags, targets: Flags) -> Actions:
        """In each state, the one of `pairs` that may get closer and leaves least to go on average.

        If `pairs` came from `surely_reaching`, this policy does reach the targets.
        """
        steps, pair_steps = self._search(pairs, targets)
        closer = pairs & (pair_steps <= np.maximum(steps, 1)[:, None])
        to_go = self.mdp.expected(steps.clip(max=len(steps)))[self.mdp.rows]
        return np.where(closer, to_go, np.inf).argmin(axis=1)

    def _search(
        self, pairs: Flags, targets: Flags, needed: NDArray[np.integer] | int = 1
    ) -> tuple[Floats, Floats]:
        """The fewest steps to `targets` from each state, and from each pair.

        A state counts as reached once `needed` of its pairs are.
        """
        steps, pair_steps = np.where(targets, 0, np.inf), np.full(pairs.shape, np.inf)
        waiting = np.where(targets, 0, needed).astype(np.int32)
        queue = np.argsort(~targets, kind="stable")
        seen = np.zeros(len(self._links[2]), bool)
        _spread(
            *self._links, pairs.flatten(), waiting, queue, targets.sum(), seen, steps, pair_steps
        )
        return steps, pair_steps


def recurrent_classes(chain: Mdp) -> Actions:
    """For an MDP with one action, which closed set each state is in, or -1 if it is transient."""
    links = chain.transitions.copy() > 0
    _, classes = csgraph.connected_components(links, connection="strong")
    sources, targets = (classes[states] for states in links.nonzero())
    closed = np.bincount(sources[sources != targets], minlength=classes.max() + 1) == 0
    return np.where(closed, closed.cumsum() - 1, -1)[classes]


@kernel
def _spread(
    into_starts: Counts,
    rows_into: Counts,
    user_starts: Counts,
    users: Counts,
    pairs: Flags,
    waiting: Counts,
    queue: Actions,
    queued: int,
    seen: Flags,
    steps: Floats,
    pair_steps: Floats,
) -> None:
    """Breadth first: from a state to the rows that lead to it, and on to their pairs."""
    done = 0
    while done < queued:
        target = queue[done]
        done += 1
        for link in range(into_starts[target], into_starts[target + 1]):
            row = rows_into[link]
            if seen[row]:
                continue
            seen[row] = True
            for use in range(user_starts[row], user_starts[row + 1]):
                if pairs[users[use]]:
                    state, action = divmod(users[use], pair_steps.shape[1])
                    pair_steps[state, action] = steps[target] + 1
                    waiting[state] -= 1
                    if waiting[state] == 0:
                        steps[state] = steps[target] + 1
                        queue[queued] = state
                        queued += 1
