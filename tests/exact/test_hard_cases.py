"""Loops, ties and scales on which solvers hang or go quietly wrong."""

import signal
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import END, SOLVERS, grid, moves
from scipy import sparse

from rl_agents.exact import policy_iteration, policy_value, solve, value_iteration
from rl_envs import FiniteEnv
from rl_envs.core.building import from_rows

every_solver = pytest.mark.parametrize("solver", SOLVERS)


def corridor(n_states, gamma):
    """A step left or right, which fails one time in ten. State 0 is the way out."""
    states = np.arange(n_states)
    stays = 0.1 * sparse.eye_array(n_states)
    matrices = [
        stays + 0.9 * sparse.eye_array(n_states, format="csr")[(states + way).clip(0, n_states - 1)]
        for way in (1, -1)
    ]
    return FiniteEnv.from_arrays(matrices, -np.ones((n_states, 2)), gamma, terminal=states == 0)


@every_solver
def test_a_free_loop_beats_a_costly_end(solver):
    best = solver(moves([(END, -1), (0, 0)]), gamma=1)
    assert (best.values.tolist(), best.policy.tolist()) == ([0], [1])


@every_solver
def test_waiting_cannot_put_off_a_cost_for_ever(solver):
    # Sweeps from zero settle on 2 here: they take the prize just before the horizon.
    best = solver(moves([(0, 0), (1, 2)], [(END, -1), (END, -1)]), gamma=1)
    assert (best.values.tolist(), best.policy.tolist()) == ([1, -1], [1, 0])


@every_solver
@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_of_equal_policies_the_one_that_ends_is_chosen(solver, gamma):
    best = solver(moves([(0, 0), (1, 0)], [(0, 0), (END, 0)]), gamma)
    assert best.optimal_actions.all()
    assert best.policy.tolist() == [1, 1]


@every_solver
def test_a_prize_is_collected_even_if_the_episode_never_ends(solver):
    best = solver(moves([(0, 0), (1, 5)], [(1, 0), (1, -1)]), gamma=1)
    assert (best.values.tolist(), best.policy.tolist()) == ([5, 0], [1, 0])


@every_solver
def test_trapped_states_are_worth_minus_infinity(solver):
    env = moves([(1, 100), (END, -3)], [(1, -1), (1, -2)])
    env.initial_state_distrib = [1, 0]
    best = solver(env, gamma=1)
    assert best.q_values.tolist() == [[-np.inf, -3], [-np.inf, -np.inf]]
    assert (best.values.tolist(), best.start_value, best.policy[0]) == ([-3, -np.inf], -3, 1)


@every_solver
@pytest.mark.parametrize("way_out", [END, 0])
@pytest.mark.parametrize("gain", [1, 1e-9])
def test_a_rewarding_loop_is_named(solver, way_out, gain):
    env = moves([(1, 0), (1, 0)], [(2, 1 + gain), (way_out, -5)], [(1, -1), (1, -1)])
    with pytest.raises(ValueError, match="rewarding loop through states 1, 2 can"):
        solver(env, gamma=1)


@every_solver
def test_rewards_that_cancel_for_ever_have_no_total(solver):
    with pytest.raises(ValueError, match="state 0 has no limit"):
        solver(moves([(1, 1)], [(0, -1)]), gamma=1)
    best = solver(moves([(1, 1), (1, 1)], [(0, -1), (END, 2)]), gamma=1)
    assert (best.values.tolist(), best.policy.tolist()) == ([3, 2], [0, 1])


@every_solver
@pytest.mark.parametrize("gamma", [0.999, 1 - 1e-6, 1 - 1e-12])
def test_a_periodic_chain_with_gamma_near_one(solver, gamma):
    best = solver(moves([(1, 1), (2, 0)], [(0, 0), (0, 0)], [(0, 2), (0, 2)]), gamma)
    assert best.values[0] == pytest.approx(2 * gamma / (1 - gamma) / (1 + gamma), rel=1e-10)
    assert best.optimal_actions[0].tolist() == [False, True]


@every_solver
@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_unit_of_reward_does_not_matter(solver, gamma, scale):
    plain = solver(grid(6, [35], 0.2), gamma)
    scaled = solver(grid(6, [35], 0.2, step_reward=-scale), gamma)
    assert scaled.values / scale == pytest.approx(plain.values, rel=1e-10)
    assert (scaled.optimal_actions == plain.optimal_actions).all()


@every_solver
def test_a_loose_tolerance_still_gives_a_true_bound_and_a_policy_that_ends(solver):
    env = grid(12, [143], 0.3)
    exact, rough = solve(env), solver(env, tol=5)
    assert abs(rough.values - exact.values).max() <= rough.error_bound <= 5
    assert (rough.optimal_actions >= exact.optimal_actions).all()
    assert np.isfinite(policy_value(env, rough.policy)).all()


@pytest.mark.parametrize("gamma", [0.99, 1])
def test_memory_is_proportional_to_the_transitions(gamma):
    solve(corridor(100, gamma))  # compiles
    env = corridor(200_000, gamma)
    tracemalloc.start()
    best = solve(env)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * len(env.model.probabilities)
    assert best.values[-1] == pytest.approx(-199_999 / 0.9 if gamma == 1 else -100)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_stops_a_solver():
    value_iteration(corridor(10, 0.9))  # compiles
    env = corridor(100_000, 0.9999)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            value_iteration(env)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_a_row_that_all_states_share_is_not_copied(gamma):
    def shuffled(n):
        """Every step leads to any state. State 0 is the end."""
        model = from_rows(
            np.zeros((n, 2), int),
            [0, n],
            np.arange(n),
            np.full(n, 1 / n),
            pair_rewards=np.tile([-2.0, -1.0], (n, 1)),
            terminal=np.arange(n) == 0,
            initial=np.full(n, 1 / n),
        )
        return FiniteEnv(model, gamma=gamma)

    policy_iteration(shuffled(50))  # compiles
    env, n = shuffled(3000), 3000
    tracemalloc.start()
    found = [policy_iteration(env).values, policy_value(env, np.ones(n))]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * n
    for values in found:
        assert values[1:] == pytest.approx(-1 / (1 - gamma * (1 - 1 / n)), rel=1e-10)


def test_a_far_prize_does_not_take_an_improvement_per_step():
    best = solve(gym.make("LineWalker-v0", n_cells=2000, gamma=0.999))
    assert best.start_value == pytest.approx(0.999**1998)
    assert best.iterations < 100


def test_a_far_prize_among_free_loops_does_not_either():
    best = solve(gym.make("EscapeMaze-v0", scale=(1, 40)))
    assert best.start_value == pytest.approx(1)
    assert best.iterations < 100


def test_where_discounting_hides_the_goal_the_policy_still_heads_for_it():
    best = solve(gym.make("LineWalker-v0", n_cells=500, slip=0.2))
    assert best.optimal_actions[0].all()
    assert best.policy[:-1].all()
