"""Backward induction, against hand calculations and the infinite horizon."""

import numpy as np
import pytest
from exact.problems import END, ToyText, moves, random_env, small_grid

from rl_agents import policy_value, solve, solve_finite_horizon


def test_the_best_action_depends_on_the_time_left():
    env = moves([(0, 1), (1, 0)], [(END, 5), (END, 5)])
    best = solve_finite_horizon(env, 3, gamma=1)
    assert best.values.tolist() == [[6, 5], [5, 5], [1, 5], [0, 0]]
    assert best.policy[:, 0].tolist() == [0, 1, 0]
    assert best.optimal_actions[:, 1].all()
    assert solve_finite_horizon(env, 1, 0.5, final_values=[0, 8]).values[0].tolist() == [4, 5]
    assert policy_value(env, [0, 0], 0.5, horizon=3).tolist() == [1.75, 5]


def test_the_horizon_defaults_to_the_time_limit():
    best = solve_finite_horizon("FrozenLake-v1", gamma=1)
    assert best.policy.shape == (100, 16)
    assert best.start_value == pytest.approx(0.74, abs=5e-3)  # as Gymnasium's registry notes


@pytest.mark.parametrize("seed", range(5))
def test_it_is_the_problem_with_a_clock_in_its_state(seed):
    rng = np.random.default_rng(seed)
    env = random_env(rng, 6, 3, 2, rng.normal(size=(6, 3)))
    clocked = {
        6 * t + state: {
            action: [(p, (6 * t + 6 + to) % 24, r, ends or t == 3) for p, to, r, ends in outcomes]
            for action, outcomes in env.P[state].items()
        }
        for t in range(4)
        for state in range(6)
    }
    best = solve_finite_horizon(env, 4)
    assert best.values[:4].ravel() == pytest.approx(solve(ToyText(clocked), 1).values, abs=1e-12)
    assert env.model.legal[np.arange(6), best.policy].all()
    long = solve_finite_horizon(env, 400, 0.9)
    assert long.values[0] == pytest.approx(solve(env, 0.9).values, abs=1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no time limit"),
        ({"horizon": -1}, "horizon must be between"),
        ({"horizon": 10**12}, "horizon must be between"),
        ({"horizon": 2, "final_values": [1, 2]}, "final_values"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        solve_finite_horizon(small_grid(), **options)
