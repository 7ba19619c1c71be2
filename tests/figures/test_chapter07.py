"""The claims of chapter 7's figures."""

import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def test_an_intermediate_n_is_best():
    errors = FIGURES["7.2"](n_steps=[1, 2, 4, 8, 16, 64]).data["errors"]
    best = errors.best("learning_rate", lowest=True)
    assert best.mean() == pytest.approx([0.347, 0.280, 0.267, 0.280, 0.313, 0.41], abs=0.02)
    assert best.mean().argmin() == 2
    rates = [labels["learning_rate"] for labels in best.settings]
    assert rates == pytest.approx([0.8, 0.58, 0.37, 0.23, 0.14, 0.05], rel=0.3)
    assert errors.select(learning_rate=0.001).mean() == pytest.approx(0.548, abs=0.015)


def test_n_step_sarsa_raises_the_last_n_values():
    one, ten = FIGURES["7.4"]().data.values()
    assert (one["state"].tolist(), one["action"].tolist()) == ([56], [0])
    assert len(ten["state"]) == 10
    assert (ten["state"][ten["value"].argmin()], ten["action"][ten["value"].argmin()]) == (15, 1)


def test_summed_errors_differ_only_past_one_step_and_most_at_large_step_sizes():
    drawing = FIGURES["exercise-7.2"](n_steps=[1, 8], learning_rates=[0.01, 0.4])
    returns, summed = drawing.data["errors"].mean().reshape(2, 2, 2)
    assert summed[0] == pytest.approx(returns[0])
    assert summed[1, 0] == pytest.approx(returns[1, 0], abs=0.002)
    assert summed[1, 1] > returns[1, 1] + 0.02


def test_a_smaller_walk_favours_a_smaller_n():
    errors = FIGURES["exercise-7.3"](learning_rates=np.arange(1, 10) / 10).data["errors"]
    lowest = errors.best("learning_rate", lowest=True).mean().reshape(2, 2, -1)
    (small_from_0, small), (large_from_0, large) = 2 ** lowest.argmin(axis=2)
    assert (small, large) == (1, 4)
    assert max(small_from_0, large) < large_from_0


def test_control_variates_need_less_data():
    data = FIGURES["exercise-7.10"](runs=300).data
    plain, controlled = data["mean-errors"].best("learning_rate", lowest=True).mean()
    assert controlled < 0.95 * plain
