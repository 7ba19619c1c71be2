"""Each example runs as it stands, and gets what it should."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, *arguments):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))["main"](*arguments)


def test_dqn_crosses_the_windy_grid():
    assert run("dqn_windy_grid") >= -17  # the mean of the book's epsilon-greedy Sarsa


def test_maskable_ppo_gains_half_of_what_moving_cars_can():
    idle, optimal = 536.0, 563.7
    assert (idle + optimal) / 2 < run("maskable_ppo_car_rental") < optimal


@pytest.mark.parametrize(
    ("env_id", "ends"),
    [("CarRental-v0", [421.414, 636.990]), ("CarRentalModified-v0", [429.946, 603.537])],
)
def test_quantecon_finds_the_known_values(env_id, ends):
    assert run("quantecon_car_rental", env_id)[[0, -1]] == pytest.approx(ends, abs=1e-3)
