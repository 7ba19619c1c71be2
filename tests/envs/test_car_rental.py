"""The book's facts about Jack's car rental."""

from itertools import product

import numpy as np
import pytest
from envs.support import assert_mean, make, step_from
from scipy.stats import poisson

NO_CUSTOMERS = {"request_rates": (0, 0), "return_rates": (0, 0)}


def one_site(cars, request_rate, return_rate):
    """A day, by listing requests and returns: the chances of each stock, and the mean income."""
    chances, income = np.zeros(21), 0
    requests, returns = (poisson.pmf(range(50), rate) for rate in (request_rate, return_rate))
    for asked, returned in product(range(50), repeat=2):
        rented, chance = min(asked, cars), requests[asked] * returns[returned]
        chances[min(cars - rented + returned, 20)] += chance
        income += 10 * rented * chance
    return chances, income


def test_the_task_is_continuing_and_discounted():
    env = make("CarRental-v0")
    assert (env.observation_space.n, env.action_space.n) == (441, 11)
    assert (env.gamma, env.continuing) == (0.9, True)
    assert env.states[3 * 21 + 7] == (3, 7)


@pytest.mark.parametrize(
    ("first", "second", "moved"), [(0, 0, 0), (10, 10, 3), (20, 18, 5), (2, 20, -4), (20, 20, 0)]
)
def test_the_model_equals_a_listing_of_requests_and_returns(first, second, moved):
    transitions, rewards = make("CarRental-v0").model.to_dense()
    chances_1, income_1 = one_site(min(first - moved, 20), 3, 3)
    chances_2, income_2 = one_site(min(second + moved, 20), 4, 2)
    state, action = first * 21 + second, moved + 5
    expected = np.outer(chances_1, chances_2).ravel()
    np.testing.assert_allclose(transitions[action, state], expected, atol=1e-14)
    assert rewards[state, action] == pytest.approx(income_1 + income_2 - 2 * abs(moved))


def test_step_pays_for_the_days_rentals_and_not_their_mean():
    env = make("CarRental-v0")
    env.reset(seed=0)
    rewards = [step_from(env, (4, 4), 6)[1] for _ in range(5000)]
    assert len(set(rewards)) > 5
    assert set(rewards) <= set(range(-2, 79, 10))
    assert_mean(rewards, one_site(3, 3, 3)[1] + one_site(5, 4, 2)[1] - 2)


def test_returned_cars_wait_for_the_next_day():
    env = make("CarRental-v0", request_rates=(200, 200), return_rates=(200, 200))
    assert step_from(env, (1, 2), 5)[:2] == (440, 30)


def test_only_cars_that_are_there_can_be_moved():
    env = make("CarRental-v0", **NO_CUSTOMERS)
    _, info = env.reset(options={"state": (2, 1)})
    assert (np.flatnonzero(info["action_mask"]) - 5).tolist() == [-1, 0, 1, 2]
    assert env.step(10)[:2] == (3, -4)


@pytest.mark.parametrize(
    ("state", "moved", "cost"),
    [
        ((12, 12), 0, 8),
        ((10, 10), 0, 0),
        ((11, 9), 1, 0),
        ((10, 10), 1, 4),
        ((5, 5), 3, 4),
        ((5, 5), -1, 2),
    ],
)
def test_the_exercise_has_a_free_move_and_a_fee_per_site(state, moved, cost):
    assert step_from(make("CarRentalModified-v0", **NO_CUSTOMERS), state, moved + 5)[1] == -cost
