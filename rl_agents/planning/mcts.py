"""Monte Carlo tree search (Section 8.11)."""

import math
from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled
from rl_agents.core.learner import NONE
from rl_agents.planning.rollout import Rollout

MAX_TREE_PAIRS = 50_000_000
ROOT = 0


class Tree(Struct):
    """A node per path from the root. An action's children are chained through `siblings`."""

    size: int
    states: Integers
    parents: Integers
    entered_by: Integers  # the parent's action
    siblings: Integers
    children: Integers  # by node and action, as are the next two
    visits: Floats
    means: Floats
    total_visits: Floats
    lowest: Floats  # of the returns from each node
    highest: Floats

    def __init__(self, n_nodes: int, n_actions: int) -> None:
        self.states, self.parents, self.entered_by, self.siblings = np.zeros((4, n_nodes), np.int64)
        self.total_visits, self.lowest, self.highest = np.zeros((3, n_nodes))
        self.visits, self.means = np.zeros((2, n_nodes, n_actions))
        self.children = np.zeros((n_nodes, n_actions), np.int64)

    @compiled
    def add(self, parent: int, action: int, state: int) -> None:
        node = self.size
        self.size += 1
        self.states[node], self.parents[node], self.entered_by[node] = state, parent, action
        self.total_visits[node], self.lowest[node], self.highest[node] = 0.0, math.inf, -math.inf
        for own in range(self.children.shape[1]):
            self.children[node, own], self.visits[node, own], self.means[node, own] = NONE, 0.0, 0.0
        if parent != NONE:
            self.siblings[node], self.children[parent, action] = self.children[parent, action], node

    @compiled
    def child(self, node: int, action: int, state: int) -> int:
        child = self.children[node, action]
        while child != NONE and self.states[child] != state:
            child = self.siblings[child]
        return child

    @compiled
    def note(self, node: int, action: int, value: float) -> None:
        self.total_visits[node] += 1
        self.visits[node, action] += 1
        self.means[node, action] += (value - self.means[node, action]) / self.visits[node, action]
        self.lowest[node] = min(self.lowest[node], value)
        self.highest[node] = max(self.highest[node], value)


class MCTS(Rollout):
    """Grows a tree from the current state, a node per simulation, and keeps mean returns in it.

    In the tree it tries each action once, and then takes the highest upper confidence bound.

    Args:
        n_simulations: Simulations per decision.
        c: The weight of the bound (Equation 2.10), as a share of the range of a node's returns.
        epsilon: The chance of a random action in the tree. With `c=0` it is epsilon-greedy.
        choose_by: Take the action with the most `"visits"`, or the highest `"value"`.

    The other arguments are `Rollout`'s.
    """

    tree: Tree
    _c: float
    _epsilon: float
    _by_visits: bool
    _fewest_visits: float  # that the chosen action may have

    def __init__(
        self,
        env: envs.Env | str,
        n_simulations: int = 1000,
        *,
        c: float = 1.0,
        epsilon: float = 0.0,
        choose_by: str = "visits",
        **options: Any,
    ) -> None:
        super().__init__(env, n_simulations, **options)
        checks.count("n_simulations", n_simulations, 1, MAX_TREE_PAIRS // self._n_actions)
        self._c = checks.number("c", c, 0, 1e100)
        self._epsilon = checks.number("epsilon", epsilon, 0, 1)
        checks.choice("choose_by", choose_by, ("visits", "value"))
        self._by_visits = choose_by == "visits"
        self.tree = Tree(self._n_simulations + 1, self._n_actions)

    @compiled
    def _search(self, state: int) -> None:
        tree = self.tree
        tree.size, self._fewest_visits = 0, 0.0
        tree.add(NONE, NONE, state)
        for _ in range(self._n_simulations):
            self._simulate()
        for action in range(self._n_actions):
            visits = tree.visits[ROOT, action]
            self.scores[action] = tree.means[ROOT, action] if visits else -math.inf
            self._fewest_visits = max(self._fewest_visits, visits * self._by_visits)

    @compiled
    def _rank(self, action: int) -> float:
        return (
            -math.inf
            if self.tree.visits[ROOT, action] < self._fewest_visits
            else self.scores[action]
        )

    @compiled
    def _simulate(self) -> None:
        tree, model = self.tree, self.model
        node, steps_left = ROOT, self._max_depth
        while True:  # selection
            action = self._tree_action(node)
            state = model.sample(tree.states[node], action, self.search_rng)
            child, steps_left = tree.child(node, action, state), steps_left - 1
            if child == NONE:
                break
            node = child
        if steps_left and not model.terminal[state]:  # expansion
            tree.add(node, action, state)
        value = self._roll_out(state, steps_left)  # simulation
        while node != NONE:  # backup
            state = tree.states[node]
            value = self.sides[state] * model.rewards[state, action] + self.gamma * value
            tree.note(node, action, self.sides[state] * value)
            node, action = tree.parents[node], tree.entered_by[node]

    @compiled
    def _tree_action(self, node: int) -> int:
        tree, rng, state = self.tree, self.search_rng, self.tree.states[node]
        if self._epsilon and rng.random() < self._epsilon:
            return self.encoder.random_action(state, rng)
        weight = 0.0
        if tree.total_visits[node]:
            spread = tree.highest[node] - tree.lowest[node]
            weight = self._c * spread * math.sqrt(math.log(tree.total_visits[node]))
        choice, best, n_tied = 0, -math.inf, 0
        for action in range(self._n_actions):
            if self.encoder.allows(state, action):
                visits = tree.visits[node, action]
                bound = (
                    tree.means[node, action] + weight / math.sqrt(visits) if visits else math.inf
                )
                if bound >= best:
                    n_tied = n_tied + 1 if bound == best else 1
                    if n_tied == 1 or rng.below(n_tied) == 0:
                        choice, best = action, bound
        return choice
