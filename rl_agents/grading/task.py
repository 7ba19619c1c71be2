"""The question that was set: a problem, its truth, and which of its states count."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from rl_agents.exact import solve, solve_average_reward
from rl_agents.exact.mdp import Flags
from rl_agents.exact.problem import read_problem
from rl_agents.grading.names import Names


class Task:
    """Arrays have a row per state of the env.

    Attributes:
        gamma: None for an average-reward task.
        live: The states in which an agent acts, as opposed to terminal ones.
        reachable: Those of them that some episode can visit.
    """

    def __init__(self, source: Any, gamma: float | None) -> None:
        self.problem = problem = read_problem(source)
        self.source = source if problem.env is None else problem.env
        env = None if problem.env is None else problem.env.unwrapped
        is_average = gamma is None and getattr(env, "gamma", 1) is None
        self.gamma = None if is_average else problem.discount(gamma)
        self.legal = problem.mdp.allowed[: problem.n_states]
        self.n_states, self.n_actions = self.legal.shape
        self.live = ~problem.mdp.terminal[: self.n_states]
        self.reachable = self.visited(self.legal)
        first_state, has_model = 0, hasattr(getattr(env, "model", source), "next_states")
        if not has_model:
            first_state = int(problem.observations[0])
            self.live &= ~self._toy_text_ends(getattr(env, "P", source), first_state)
            self.reachable &= self.live
        actions = range(problem.first_action, problem.first_action + self.n_actions)
        self.names = Names(env, range(first_state, first_state + self.n_states), actions)

    @cached_property
    def best(self) -> Any:
        if self.gamma is None:
            return solve_average_reward(self.source)
        return solve(self.source, self.gamma)

    @cached_property
    def moot(self) -> Flags:
        """The states whose several actions all do the same, such as a natural in blackjack."""
        mdp = self.problem.mdp
        fingerprints = mdp.matrix @ np.random.default_rng(0).random(mdp.n_states)
        effects = (fingerprints[mdp.rows] + self.problem.rewards)[: self.n_states]
        return self.live & (self.n_actions > 1) & self.legal.all(1) & (np.ptp(effects, axis=1) == 0)

    @property
    def hides_states(self) -> bool:
        seen = self.problem.observations[self.live]
        return len(np.unique(seen)) < len(seen)

    def visited(self, pairs: Flags) -> Flags:
        """The live states that these (state, action) pairs may lead to from a start."""
        if self.problem.initial is None:
            return self.live.copy()
        starts = np.flatnonzero(self.problem.initial)
        steps = csgraph.dijkstra(self._links(pairs), indices=starts, unweighted=True, min_only=True)
        return np.isfinite(steps[: self.n_states]) & self.live

    def recurrent(self, pairs: Flags, leaving: Flags | None = None) -> Flags:
        """The live states to which these pairs keep coming back, never meeting one of `leaving`."""
        links = self._links(pairs)
        _, classes = csgraph.connected_components(links, connection="strong")
        sources, targets = (classes[nodes] for nodes in links.nonzero())
        own, left = classes[: self.n_states], sources[sources != targets]
        return ~np.isin(own, left if leaving is None else np.append(left, own[leaving])) & self.live

    def _links(self, pairs: Flags) -> sparse.csr_array:
        """A graph from states to the model's rows and back, since many pairs may share a row."""
        mdp, taken = self.problem.mdp, np.nonzero(pairs)
        outcomes = mdp.matrix.copy() > 0
        uses = np.ones(len(taken[0]), bool), (taken[0], mdp.rows[taken].astype(np.intp))
        blocks = [[None, sparse.csr_array(uses, outcomes.shape[::-1])], [outcomes, None]]
        links = sparse.block_array(blocks, format="csr", dtype=float)
        links.indices, links.indptr = links.indices.astype(np.int32), links.indptr.astype(np.int32)
        return links

    def _toy_text_ends(self, table: Any, first_state: int) -> Flags:
        """`P` marks outcomes as ends. A state is one if episodes get there in no other way."""
        ends, entered = np.zeros((2, self.n_states), bool)
        first_action = self.problem.first_action
        for state in range(self.n_states):
            for action in range(first_action, first_action + self.n_actions):
                for chance, landing, _, is_end in table[state + first_state][action]:
                    if chance and 0 <= (landing := int(landing) - first_state) < self.n_states:
                        ends[landing] |= bool(is_end)
                        entered[landing] |= not is_end
        if self.problem.initial is not None:
            return ends & ~self.reachable
        # With no start to go by, a state that still pays may be where episodes begin.
        return ends & ~entered & ~self.problem.rewards[: self.n_states].any(axis=1)
