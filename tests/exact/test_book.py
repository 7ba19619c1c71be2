"""The book's answers, and those of Gymnasium's toy-text problems."""

from functools import cache
from itertools import compress

import gymnasium as gym
import numpy as np
import pytest
from exact.problems import SOLVERS, ToyText, gambler, small_grid

from rl_agents.exact import (
    episode_length,
    policy_iteration,
    policy_loss,
    policy_q_values,
    policy_value,
    solve,
)

# Cars moved. Rows are 20 down to 0 cars at the first site, columns 0 to 20 at the second.
RENTAL_POLICY = """
20 |  5  5  5  5  4  4  3  3  3  3  2  2  2  2  2  1  1  1  0  0  0
19 |  5  5  5  4  4  3  3  2  2  2  2  1  1  1  1  1  0  0  0  0  0
18 |  5  5  5  4  3  3  2  2  1  1  1  1  0  0  0  0  0  0  0  0  0
17 |  5  5  5  4  3  2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0
16 |  5  5  5  4  3  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0
15 |  5  5  5  4  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
14 |  5  5  4  4  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
13 |  5  5  4  3  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
12 |  5  5  4  3  2  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
11 |  5  4  4  3  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0
10 |  4  4  3  3  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
 9 |  4  3  3  2  2  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
 8 |  3  3  2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
 7 |  3  2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
 6 |  2  2  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
 5 |  1  1  1  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0
 4 |  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0 -1 -1
 3 |  0  0  0  0  0  0  0  0  0  0  0  0  0  0  0 -1 -1 -1 -1 -1 -2
 2 |  0  0  0  0  0  0  0  0  0  0  0 -1 -1 -1 -1 -1 -2 -2 -2 -2 -2
 1 |  0  0  0  0  0  0  0  0  0 -1 -1 -1 -2 -2 -2 -2 -2 -3 -3 -3 -3
 0 |  0  0  0  0  0  0  0  0 -1 -1 -2 -2 -2 -3 -3 -3 -3 -3 -4 -4 -4
"""
MODIFIED_RENTAL_POLICY = """
20 |  5  5  5  4  4  3  2  1  1  1  0  1  1  1  1  1  1  1  1  1  0
19 |  5  5  5  4  3  3  2  1  1  1  0 -1  1  1  1  1  1  1  1  1  0
18 |  5  5  5  4  3  2  2  1  1  1  0 -1  1  1  1  1  1  1  1  1  0
17 |  5  5  5  4  3  2  1  1  1  1  0 -1  1  1  1  1  1  1  1  1  0
16 |  5  5  4  4  3  2  1  1  1  1  0 -1  1  1  1  1  1  1  1  1  0
15 |  5  5  5  5  5  5  1  1  1  1  0 -1  1  1  1  1  1  1  1  1  0
14 |  5  5  4  4  4  4  4  1  1  1  0 -1  1  1  1  1  1  1  1  1  0
13 |  5  4  4  3  3  3  3  3  1  1  0 -1  3  3  3  3  3  3  1  1  0
12 |  5  4  3  3  2  2  2  2  2  1  0  2  2  2  2  2  2  2  2  2  0
11 |  4  4  3  2  2  1  1  1  1  1  1  1  1  1  1  1  1  1  1  1  1
10 |  4  3  3  2  1  1  1  1  1  1  0  1  0  0  0  0  0  0  0  0  0
 9 |  3  3  2  2  1  1  1  1  1  1  0 -1  0  0  0  0  0  0  0  0  0
 8 |  3  2  2  1  1  1  1  1  1  1  0 -1  0  0  0  0  0  0  0  0  0
 7 |  2  2  1  1  1  1  1  1  1  0  0 -1 -2  0  0  0  0  0  0  0  0
 6 |  2  1  1  1  1  1  1  1  0  0  0 -1 -2  0  0  0  0  0  0  0  0
 5 |  1  1  1  1  1  1  0  0  0  0  0 -1 -2 -3  0  0  0  0  0  0 -1
 4 |  1  1  1  1  1  0  0  0  0  0  0 -1 -2 -3 -4 -1 -1 -1 -1 -1 -1
 3 |  1  1  1  1  0  0  0  0  0  0  0 -1 -2 -3 -4 -5 -2 -2 -2 -2 -2
 2 |  1  1  0  0  0  0  0  0  0 -1 -1 -1 -2 -3 -4 -5 -3 -3 -3 -3 -3
 1 |  1  0  0  0  0  0  0  0 -1 -1 -2 -2 -2 -3 -4 -5 -3 -4 -4 -4 -4
 0 |  0  0  0  0  0  0  0 -1 -1 -2 -2 -3 -3 -3 -4 -5 -4 -4 -5 -5 -5
"""

every_solver = pytest.mark.parametrize("solver", SOLVERS)
model_and_p = pytest.mark.parametrize("view", [lambda env: env, ToyText.of], ids=["model", "P"])


@every_solver
@model_and_p
@pytest.mark.parametrize(
    ("name", "steps"),
    [("", 15), ("Kings", 7), ("KingsStay", 7), ("KingsStochastic", 10.9646)],
)
def test_windy_grids(solver, view, name, steps):
    env = view(gym.make(f"WindyGrid{name}-v0"))
    best = solver(env, gamma=1)
    assert best.start_value == pytest.approx(-steps, abs=5e-5)
    assert best.error_bound < 1e-10
    assert policy_value(env, best.policy, gamma=1) == pytest.approx(best.values, abs=1e-10)


@every_solver
@pytest.mark.parametrize(
    ("name", "table", "known"),
    [
        ("CarRental-v0", RENTAL_POLICY, [421.414, 567.769, 574.948, 554.948, 636.990]),
        (
            "CarRentalModified-v0",
            MODIFIED_RENTAL_POLICY,
            [429.946, 563.864, 580.964, 559.980, 603.537],
        ),
    ],
    ids=["plain", "modified"],
)
def test_car_rental(solver, name, table, known):
    moves = np.array([line.split()[2:] for line in table.strip().splitlines()], int)[::-1].ravel()
    env = gym.make(name)
    best = solver(env)
    assert (best.policy - 5).tolist() == moves.tolist()
    assert best.values[[0, 20, 220, 420, 440]] == pytest.approx(known, abs=5e-4)
    assert not (best.optimal_actions & ~env.unwrapped.model.legal).any()
    if solver is solve:
        # P has no mask, so a move of cars that are not there ties with the one it acts as.
        from_p = solve(ToyText.of(env), gamma=0.9)
        first, second = np.divmod(np.arange(441), 21)
        assert (from_p.policy - 5).clip(-second, first).tolist() == moves.tolist()
        assert from_p.values == pytest.approx(best.values, abs=1e-8)


def test_the_returns_of_exercises_3_8_and_3_9():
    line = {t: {0: [(1, t + 1, reward, t == 4)]} for t, reward in enumerate([-1, 2, 6, 3, 2])}
    assert policy_value(line, gamma=0.5) == pytest.approx([2, 6, 8, 4, 2])
    sevens = {0: {0: [(1, 1, 2, False)]}, 1: {0: [(1, 1, 7, False)]}}
    assert policy_value(sevens, gamma=0.9) == pytest.approx([65, 70])


@pytest.mark.parametrize("name", ["CarRental-v0", "CarRentalModified-v0"])
def test_rental_policy_changes_four_times_from_moving_nothing(name):
    assert policy_iteration(name, initial_policy=np.full(441, 5)).iterations == 5


@every_solver
def test_gambler_shows_its_ties_and_takes_the_smallest_stake(solver):
    best = solver(gambler(0.4))
    assert best.values[[0, 25, 50, 99, 100]] == pytest.approx([0, 0.16, 0.4, 0.964333, 0], abs=5e-7)
    stakes = {s: np.flatnonzero(best.optimal_actions[s]).tolist() for s in (50, 51, 64)}
    assert stakes == {50: [50], 51: [1, 49], 64: [11, 14, 36]}
    smallest = [min(s % 25, -s % 25) or min(s, 100 - s) for s in range(1, 100)]
    assert best.policy[1:100].tolist() == smallest
    assert best.error_bound is None
    assert best.residual < 1e-14


@every_solver
def test_a_lead_of_1e_minus_10_is_no_tie(solver):
    best = solver(gambler(0.55))
    assert np.argwhere(best.optimal_actions[1:100])[:, 1].tolist() == [1] * 99
    odds = 0.45 / 0.55
    assert best.values[:100] == pytest.approx((1 - odds ** np.arange(100)) / (1 - odds**100), 1e-12)


@every_solver
@pytest.mark.parametrize("p_heads", [0.25, 0.4, 0.5, 0.55])
def test_a_stake_of_nothing_ties_but_is_never_the_policy(solver, p_heads):
    env = gambler(p_heads, least_stake=0)
    best = solver(env)
    assert best.optimal_actions[:, 0].all()
    assert best.policy[1:100].all()
    assert policy_value(env, best.policy) == pytest.approx(solve(gambler(p_heads)).values, 1e-11)


def test_small_grid_under_the_random_policy():
    figure = [0, -14, -20, -22, -14, -18, -20, -20, -20, -20, -18, -14, -22, -20, -14, 0]
    assert policy_value(small_grid(), np.full((16, 4), 0.25)) == pytest.approx(figure, abs=1e-12)


def test_always_up_is_trapped_yet_policy_iteration_recovers():
    env, up = small_grid(), np.zeros(16, int)
    expected = np.full(16, -np.inf)
    expected[[0, 4, 8, 12, 15]] = 0, -1, -2, -3, 0
    assert policy_value(env, up).tolist() == expected.tolist()
    best = policy_iteration(env, initial_policy=up)
    assert (-best.values).tolist() == [0, 1, 2, 3, 1, 2, 3, 2, 2, 3, 2, 1, 3, 2, 1, 0]
    assert best.optimal_actions[6].all()
    assert best.iterations <= 4


@every_solver
@pytest.mark.parametrize(
    ("name", "gamma", "value"),
    [
        ("FrozenLake-v1", 1, 14 / 17),
        ("FrozenLake-v1", 0.99, 0.542026),
        ("FrozenLake8x8-v1", 1, 1),
        ("CliffWalking-v1", 1, -13),
        ("CliffWalking-v1", 0.9, -(1 - 0.9**13) / 0.1),
        (max(name for name in gym.registry if name.startswith("Taxi-")), 1, 7.93),
    ],
)
def test_gymnasiums_toy_text(solver, name, gamma, value):
    best = solver(name, gamma)
    assert best.start_value == pytest.approx(value, abs=1e-6)
    assert policy_value(name, best.policy, gamma) == pytest.approx(best.values, abs=1e-10)


def test_figures_3_2_and_3_5():
    random_moves = [
        [3.3, 8.8, 4.4, 5.3, 1.5],
        [1.5, 3.0, 2.3, 1.9, 0.5],
        [0.1, 0.7, 0.7, 0.4, -0.4],
        [-1.0, -0.4, -0.4, -0.6, -1.2],
        [-1.9, -1.3, -1.2, -1.4, -2.0],
    ]
    assert policy_value("TeleportGrid-v0").round(1).reshape(5, 5).tolist() == random_moves
    optimal = [
        [22.0, 24.4, 22.0, 19.4, 17.5],
        [19.8, 22.0, 19.8, 17.8, 16.0],
        [17.8, 19.8, 17.8, 16.0, 14.4],
        [16.0, 17.8, 16.0, 14.4, 13.0],
        [14.4, 16.0, 14.4, 13.0, 11.7],
    ]
    arrows = "E NESW W NESW W NE N NW W W" + " NE N NW NW NW" * 3
    for best in (solver("TeleportGrid-v0") for solver in SOLVERS):
        assert best.values.round(1).reshape(5, 5).tolist() == optimal
        assert " ".join("".join(compress("NESW", row)) for row in best.optimal_actions) == arrows


def test_golf():
    env = gym.make("Golf-v0").unwrapped
    putter, driver = (env.action_names.index(club) for club in ("putter", "driver"))
    tee, sand = env.model.initial.argmax(), env.states.index("sand")
    putting = policy_value(env, np.full(len(env.states), putter))
    assert (putting[tee], putting[sand], solve(env).q_values[tee, driver]) == (-6, -np.inf, -3)


def test_exercises_4_1_and_4_2():
    assert policy_q_values("SmallGrid-v0")[[11, 7], 2] == pytest.approx([-1, -15])
    env = gym.make("SmallGridExtended-v0")
    assert policy_value(env)[env.unwrapped.states.index((4, 1))] == pytest.approx(-20)


@every_solver
def test_blackjack(solver):
    best = solver("BookBlackjack-v0")
    sticks = best.policy[:200].reshape(10, 10, 2) == 0
    assert (sticks[1:] >= sticks[:-1]).all()
    assert (12 + sticks.argmax(axis=0)).T.tolist() == [
        [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
        [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
    ]
    assert best.start_value == pytest.approx(-0.04311, abs=5e-6)


@every_solver
@pytest.mark.parametrize(("name", "steps"), [("Left", 11.69), ("Right", 8.90)])
def test_racetracks(solver, name, steps):
    env = racetrack(name)
    best = solver(env)
    assert -best.start_value == pytest.approx(steps, abs=5e-3)
    assert episode_length(env, best.policy) == pytest.approx(-best.start_value)
    assert policy_loss(env, best.policy).max() < 1e-10


@cache
def racetrack(name):
    return gym.make(f"Racetrack{name}-v0")


@pytest.mark.parametrize("p", [0.05, 2 - 2**0.5, 0.95])
def test_the_short_corridor_under_a_policy_of_its_one_observation(p):
    value = -2 * (2 - p) / (p * (1 - p))
    assert policy_value("ShortCorridor-v0", [[1 - p, p]])[0] == pytest.approx(value)
    assert policy_loss("ShortCorridor-v0", [[1 - p, p]])[0] == pytest.approx(-3 - value)
