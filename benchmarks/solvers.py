"""`solve` beside QuantEcon's modified policy iteration, both to within 1e-6 of the optimum."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.timing import Row, best_seconds, with_peak
from rl_agents.exact import solve
from rl_envs import FiniteEnv

TOL = 1e-6


def random_mdp(n_states: int = 100_000, n_actions: int = 4, successors: int = 5) -> FiniteEnv:
    rng = np.random.default_rng(0)
    matrices = [
        _matrix(
            rng.integers(n_states, size=(n_states, successors)),
            rng.dirichlet(np.ones(successors), n_states),
        )
        for _ in range(n_actions)
    ]
    return FiniteEnv.from_arrays(matrices, rng.random((n_states, n_actions)), None)


def slippery_grid(size: int = 300, slip: float = 0.1, goal: int | None = -1) -> FiniteEnv:
    """A move slips to either side with chance `slip`. With no goal, rewards are random."""
    row, column = np.divmod(np.arange(size**2), size)
    landings = [
        (row + down).clip(0, size - 1) * size + (column + right).clip(0, size - 1)
        for down, right in [(-1, 0), (0, 1), (1, 0), (0, -1)]
    ]
    matrices = [
        _matrix(
            np.column_stack([landings[(action + turn) % 4] for turn in (-1, 0, 1)]),
            np.tile([slip, 1 - 2 * slip, slip], (size**2, 1)),
        )
        for action in range(4)
    ]
    rewards, terminal = np.full((size**2, 4), -1.0), np.zeros(size**2, bool)
    if goal is None:
        rewards = np.random.default_rng(0).random(rewards.shape)
    else:
        terminal[goal] = True
    return FiniteEnv.from_arrays(matrices, rewards, None, terminal=terminal)


PROBLEMS: list[tuple[str, Callable[[], Any], float]] = [
    ("car rental", partial(gym.make, "CarRental-v0"), 0.9),
    ("100,000 random states, gamma 0.95", random_mdp, 0.95),
    ("100,000 random states, gamma 0.99", random_mdp, 0.99),
    ("a 300x300 slippery grid with a goal", slippery_grid, 0.99),
    ("the same grid with random rewards", partial(slippery_grid, goal=None), 0.99),
]


def rows() -> Iterator[Row]:
    for name, make, gamma in PROBLEMS:
        yield from _compare(name, make, gamma)
    for name, make, gamma in (
        ("random states", random_mdp, 0.99),
        ("cells of the grid, gamma 1", lambda n: slippery_grid(math.isqrt(n)), 1),
    ):
        few, many = (_peak_bytes(make(n), gamma) for n in (100_000, 1_000_000))
        work = f"Peak memory per transition, a million {name}"
        yield Row(work, f"{many:.0f} bytes", f"100,000, {few:.0f} bytes", few / many, None)


def _peak_bytes(env: FiniteEnv, gamma: float) -> float:
    """Beyond the model, per transition."""
    solve(slippery_grid(30), gamma, TOL)  # compiles
    _, peak = with_peak(lambda: solve(env, gamma, TOL))
    return peak / len(env.model.next_states)


def _compare(name: str, make: Callable[[], Any], gamma: float) -> Iterator[Row]:
    env = make()
    # QuantEcon's epsilon is twice its bound on the values. Building its model is not timed.
    peers = [
        partial(form.modified_policy_iteration, epsilon=2 * TOL, max_iter=100_000)
        for form in _peer_forms(env.unwrapped.model, gamma)
    ]
    if abs(solve(env, gamma, TOL).values - peers[0]().v).max() > 2 * TOL:
        raise AssertionError(f"{name}: the two solvers disagree")
    with threadpool_limits(1):  # idle BLAS threads would count towards its CPU time
        theirs = min(best_seconds(peer, repeats=3) for peer in peers)
    fresh = iter([make() for _ in range(4)])
    again = best_seconds(lambda: solve(env, gamma, TOL))
    first = best_seconds(lambda: solve(next(fresh), gamma, TOL), repeats=3)
    for work, ours in [(f"Solve {name}", again), ("The same, first call on a model", first)]:
        yield Row(
            work, f"{ours * 1e3:.1f} ms", f"QuantEcon, {theirs * 1e3:.1f} ms", theirs / ours, 2
        )


def _peer_forms(model: Any, gamma: float) -> Iterator[DiscreteDP]:
    """The legal pairs as a sparse matrix and, if that is small, as a dense one."""
    states, actions = np.nonzero(model.legal)
    by_row = sparse.csr_matrix((model.probabilities, model.next_states, model.starts))
    by_row.resize(len(model.starts) - 1, model.n_states)
    transitions, rewards = by_row[model.rows[states, actions]], model.rewards[states, actions]
    yield DiscreteDP(rewards, transitions, gamma, states, actions)
    if model.n_states < 1000:
        yield DiscreteDP(rewards, transitions.toarray(), gamma, states, actions)


def _matrix(landings: np.ndarray, chances: np.ndarray) -> sparse.csr_array:
    n_states, width = landings.shape
    starts = np.arange(n_states + 1) * width
    return sparse.csr_array((chances.ravel(), landings.ravel(), starts), (n_states, n_states))
