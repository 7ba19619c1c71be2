"""Where a Markov chain spends its time in the long run. It may be periodic, or fall apart."""

import numpy as np

from rl_agents.exact.equations import Equations
from rl_agents.exact.graph import recurrent_classes
from rl_agents.exact.mdp import Floats, Mdp


class LongRun:
    """Cuts time into episodes, which end on each return to an anchor: one per recurrent class."""

    def __init__(self, chain: Mdp) -> None:
        self._chain, classes = chain, recurrent_classes(chain)
        self._recurrent = np.flatnonzero(classes >= 0)
        self._classes = classes[self._recurrent]
        self._anchors = self._most_visited()
        is_anchor = np.isin(np.arange(chain.n_states), self._anchors)
        self._equations = Equations(chain.stopped_at(is_anchor), 1)
        per_return = is_anchor + self._equations.visits(is_anchor @ chain.transitions)
        visits = per_return[self._recurrent]
        self._shares = visits / np.bincount(self._classes, visits)[self._classes]

    def mean(self, rewards: Floats) -> Floats:
        """The average reward from each state (equation 10.6)."""
        by_class = np.bincount(self._classes, self._shares * rewards[self._recurrent])
        if by_class.min() == by_class.max():
            return np.full(len(rewards), by_class[0])
        means = np.zeros(len(rewards))
        means[self._recurrent] = by_class[self._classes]
        arrivals = self._chain.transitions @ means
        arrivals[self._recurrent] = 0
        return means + self._equations.values(arrivals)[0]

    def differential(self, excess: Floats) -> tuple[Floats, float]:
        """The differential values (equation 10.13) of rewards of mean 0, and their error."""
        values, error = self._equations.values(excess)
        return values - self.mean(values), error

    def distribution(self, first_states: Floats) -> Floats:
        """The share of time in each state, from this distribution of first states."""
        arrivals = first_states + self._equations.visits(first_states) @ self._chain.transitions
        shares = np.zeros(len(first_states))
        shares[self._recurrent] = self._shares * arrivals[self._anchors][self._classes]
        return shares / shares.sum()

    def _most_visited(self) -> np.ndarray:
        """The wait for a rare state could be too long for floating point."""
        states, classes = self._recurrent, self._classes
        visits = np.zeros(self._chain.n_states)
        if len(states) > classes.max() + 1:
            visits[states] = 1
            visits = Equations(self._chain, 1 - 1e-6).visits(visits)
        order = np.lexsort((-visits[states], classes))
        return states[order[np.unique(classes[order], return_index=True)[1]]]
