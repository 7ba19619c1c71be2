"""The claims of chapter 6's figures."""

import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def test_monte_carlo_aims_at_the_outcome_and_td_at_the_next_prediction():
    table = FIGURES["6.1"]().data["predictions"]
    assert table["predicted_total"] == pytest.approx([30, 40, 35, 40, 43, 43])
    assert table["Monte Carlo"] == pytest.approx([43] * 6)
    assert table["TD"] == pytest.approx([40, 35, 40, 43, 43, 43])


def test_td_beats_monte_carlo_on_the_random_walk():
    data = FIGURES["example-6.2"](runs=500).data
    first = data["estimates"]["after 1 episode"].round(12).tolist()
    assert first in ([0.45, 0.5, 0.5, 0.5, 0.5], [0.5, 0.5, 0.5, 0.5, 0.55])
    td, mc = (data["errors"].select(agent=name).mean() for name in ("TD", "MC"))
    assert data["errors"].mean()[:, 0] == pytest.approx(0.2357, abs=1e-4)
    assert td[:, -1] == pytest.approx([0.035, 0.055, 0.07], abs=0.008)
    assert mc[:, -1] == pytest.approx(0.092, abs=0.025)
    assert 15 < td[2].argmin() < 30


def test_batch_td_beats_batch_monte_carlo():
    td, mc = FIGURES["6.2"](runs=80, episodes=25).data["errors"].mean()
    assert [td[-1], mc[-1]] == pytest.approx([0.075, 0.11], abs=0.025)
    assert td[10:].mean() < mc[10:].mean()


def test_no_step_size_lets_monte_carlo_win():
    for errors in FIGURES["exercise-6.4"](quick=True).data.values():
        td, mc = (
            errors.select(agent=name).best("learning_rate", lowest=True) for name in ("TD", "MC")
        )
        assert td.mean().flat[-1] < 0.7 * mc.mean().flat[-1]


def test_the_error_dips_only_from_the_middle_value():
    curves = FIGURES["exercise-6.5"](learning_rates=[0.15]).data["errors"].mean()
    low, middle, high = curves[:, -50:].mean(axis=1) - curves.min(axis=1)
    assert middle > 0.009
    assert max(low, high) < 0.005


def test_sarsa_finishes_ever_more_episodes_in_the_wind():
    data = FIGURES["example-6.5"]().data
    (episodes,) = data["episodes"].mean()
    assert episodes[-1] > 2 * episodes[3999] > 0
    assert len(data["path"]["state"]) - 1 == 15


def test_kings_moves_shorten_the_path_and_staying_does_not():
    data = FIGURES["exercise-6.9"]().data
    assert data["shortest"]["steps"] == [15, 7, 7]
    four, eight, _ = data["episodes"].mean()[:, -1]
    assert four == pytest.approx(170, abs=20)
    assert eight > four


def test_sarsa_improves_in_stochastic_wind_but_cannot_pass_the_optimum():
    data = FIGURES["exercise-6.10"](quick=True).data
    (lengths,) = data["lengths"].mean()
    assert data["optimum"]["steps"] == pytest.approx([10.965], abs=1e-3)
    assert 10.965 < lengths[-200:].mean() < lengths[:100].mean() / 2


def test_sarsa_earns_more_on_the_cliff_by_a_longer_path():
    data = FIGURES["example-6.6"](runs=200).data
    assert data["returns"].mean()[:, -200:].mean(axis=1) == pytest.approx([-25, -48], abs=5)
    sarsa, q_learning = data["paths"]["steps"]
    assert 13 == q_learning < sarsa <= 17


def test_expected_sarsa_is_best_at_every_step_size():
    sizes = {"interim_runs": 200, "asymptotic_runs": 2, "asymptotic_episodes": 30_000}
    data = FIGURES["6.3"](learning_rates=[0.1, 0.5, 1.0], **sizes).data
    book = [[-140, -73, -72], [-150, -80, -75], [-134, -56, -44]]
    assert data["interim"].mean() == pytest.approx(np.ravel(book), abs=5)
    sarsa, q_learning, expected = data["asymptotic"].mean().reshape(3, 3)
    assert expected == pytest.approx(-21, abs=1.5)
    assert q_learning == pytest.approx(-51, abs=2)
    assert sarsa[:2] == pytest.approx([-22, -27], abs=3)
    assert sarsa[2] < -160


def test_only_q_learning_is_drawn_to_the_left():
    left = FIGURES["6.5"](runs=4000).data["left"]
    single, double = left["Q-learning"], left["Double Q-learning"]
    assert single[[0, 19, 99, 299]] == pytest.approx([50, 94, 47, 12], abs=5)
    assert double[[0, 99, 299]] == pytest.approx([50, 10, 7], abs=4)
    assert double.max() < 55
