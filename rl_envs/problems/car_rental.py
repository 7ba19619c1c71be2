"""Jack's car rental (Example 4.2) and its modified form (Exercise 4.7)."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import building, checks
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.model import FiniteModel
from rl_envs.core.model_rules import INDEX, OBSERVATION
from rl_envs.core.rules import Buffer, Rules, cumulative_rows, draw
from rl_envs.core.states import States

MAX_CARS = 80  # the model has (max_cars + 1) ** 4 outcomes
RENTED = 2  # the state vector ends with the day's rentals at each site, for the picture


def capped_poisson(rate: float, cap: int) -> NDArray[np.float64]:
    """The distribution of min(N, cap): the whole tail lands on `cap`."""
    chances = math.exp(-rate) * np.cumprod(np.append(1.0, rate / np.arange(1, cap + 1)))
    chances[cap] = max(0.0, 1 - chances[:cap].sum())
    return chances


def site_table(max_cars: int, request_rate: float, return_rate: float) -> NDArray[np.float64]:
    """One site's day: the probability of [cars rented, cars at night] given [cars at dawn]."""
    returns = [capped_poisson(return_rate, max_cars - left) for left in range(max_cars + 1)]
    table = np.zeros((max_cars + 1,) * 3)
    for cars in range(max_cars + 1):
        for rented, chance in enumerate(capped_poisson(request_rate, cars)):
            table[cars, rented, cars - rented :] = chance * returns[cars - rented]
    return table


class CarRentalRules(NamedTuple):
    """Rules that sample each site's day from its table."""

    size: int  # max_cars + 1
    price: float
    mornings: Buffer  # (states, actions, 2): where each site's row of `days` begins
    night_rewards: Buffer  # (states, actions)
    days: Buffer  # both site tables, flat, as running sums for each site and stock at dawn
    results: Buffer  # (size * size, 2): the cars rented and left at night, for each entry of a row

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        state[OBSERVATION] = state[INDEX] = int(rng.random() * self.size * self.size)
        state[RENTED] = state[RENTED + 1] = 0

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        size, reward, night = self.size, self.night_rewards[state[INDEX], action], 0
        for site in range(2):
            first = self.mornings[state[INDEX], action, site]
            day = draw(self.days, first, first + size * size, rng) - first
            rented, cars = self.results[day, 0], self.results[day, 1]
            reward += self.price * rented
            night = night * size + cars
            state[RENTED + site] = rented
        state[OBSERVATION] = state[INDEX] = night
        return reward, False


class CarRental(FiniteEnv):
    """Move cars overnight between two rental sites, to meet the next day's requests.

    The state is the cars at each site at night, `first * (max_cars + 1) + second`. The action is
    the number moved from the first site to the second, plus `max_move`. Moving cars that are not
    there is illegal, and moves those that are.

    The book gives no start; ours is uniform. The Poisson tails land on the boundary outcomes, so
    no probability is lost.

    Args:
        max_cars: What a site can hold. Further cars disappear.
        max_move: How many cars can be moved in a night.
        request_rates: The Poisson mean of each site's daily requests.
        return_rates: The same for returns, which can be rented from the next day.
        price: What a rental earns.
        move_cost: What moving a car costs.
        free_moves: How many cars go from the first site to the second for nothing.
        parking_limit: A site with more cars than this after the move pays `parking_fee`.
        parking_fee: The flat fee for a second parking lot.
    """

    scene = "car_lots:CarLotsScene"
    state_size = RENTED + 2

    def __init__(
        self,
        max_cars: int = 20,
        max_move: int = 5,
        request_rates: Sequence[float] = (3, 4),
        return_rates: Sequence[float] = (3, 2),
        price: float = 10.0,
        move_cost: float = 2.0,
        free_moves: int = 0,
        parking_limit: int = 10,
        parking_fee: float = 0.0,
        gamma: float | None = 0.9,
        **options: Any,
    ) -> None:
        self.max_cars = checks.integer("max_cars", max_cars, 1, MAX_CARS)
        self.max_move = checks.integer("max_move", max_move, 0, MAX_CARS)
        self.price = checks.number("price", price)
        self.move_cost = checks.number("move_cost", move_cost)
        self.free_moves = checks.integer("free_moves", free_moves, 0, MAX_CARS)
        self.parking_limit = checks.integer("parking_limit", parking_limit, 0, MAX_CARS)
        self.parking_fee = checks.number("parking_fee", parking_fee)
        requests = checks.each(checks.number, "request_rates", request_rates, 2, low=0, high=500)
        returns = checks.each(checks.number, "return_rates", return_rates, 2, low=0, high=500)
        self._sites = np.array(
            list(map(site_table, [self.max_cars] * 2, requests, returns, strict=True))
        )
        states = States(product(range(self.max_cars + 1), repeat=2))
        moves = range(-self.max_move, self.max_move + 1)
        names = [f"{move:+d}" if move else "0" for move in moves]
        super().__init__(self._make_model(), states, names, gamma=gamma, **options)

    def _make_model(self) -> FiniteModel:
        size = self.max_cars + 1
        first, second = np.divmod(np.arange(size**2)[:, None], size)
        moved = np.arange(-self.max_move, self.max_move + 1)
        dawn = np.clip([first - moved, second + moved], 0, self.max_cars)
        cost = self.move_cost * (abs(moved) - np.clip(moved, 0, self.free_moves))
        cost = cost + self.parking_fee * (dawn > self.parking_limit).sum(axis=0)
        mornings = dawn[0] * size + dawn[1]

        # Per site, from dawn to night: the probability, and the mean income on that way.
        chances = self._sites.sum(axis=2)
        income = self.price * np.einsum("sdrn,r->sdn", self._sites, np.arange(size))
        income /= np.where(chances > 0, chances, 1)
        ones = np.ones((size, size))
        return building.from_rows(
            mornings,
            np.arange(size**2 + 1) * size**2,
            np.tile(np.arange(size**2, dtype=np.int32), size**2),
            np.kron(chances[0], chances[1]).ravel(),
            outcome_rewards=(np.kron(income[0], ones) + np.kron(ones, income[1])).ravel(),
            pair_rewards=-cost,
            legal=(moved <= first) & (-moved <= second),
            initial=np.full(size**2, 1 / size**2),
            afterstates=mornings,
        )

    def _make_rules(self) -> Rules:
        size = self.max_cars + 1
        days = cumulative_rows(self._sites.ravel(), np.arange(2 * size + 1) * size**2)
        results = np.column_stack(np.divmod(np.arange(size**2), size))
        mornings = (results[self.model.afterstates] + (0, size)) * size**2
        parts = mornings.astype(np.uint32), self.model.pair_rewards, days, results
        return CarRentalRules(size, self.price, *parts)
