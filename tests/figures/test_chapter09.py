import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def test_gradient_monte_carlo_nears_the_best_fit():
    table = FIGURES["9.1"]().data["values"]
    assert table["limit"][[0, -1]] == pytest.approx([-0.830, 0.830], abs=1e-3)
    assert table["estimate"] == pytest.approx(table["limit"], abs=0.07)
    assert table["distribution"][[499, 500]] == pytest.approx([0.0137, 0.0017], abs=5e-5)


def test_td_nears_its_fixed_point_and_a_middling_n_is_best():
    data = FIGURES["9.2"](quick=True, runs=60, td_episodes=100_000).data
    assert data["values"]["limit"][[0, -1]] == pytest.approx([-0.693, 0.731], abs=1e-3)
    assert data["values"]["estimate"] == pytest.approx(data["values"]["limit"], abs=0.07)
    one, four, many = data["errors"].mean().reshape(3, -1).min(axis=1)
    assert (one, four) == pytest.approx((0.355, 0.29), abs=0.03)
    assert four < one < many


def test_fourier_features_are_the_cosines():
    line = FIGURES["9.3"]().data["features"]
    assert line["x3"] == pytest.approx(np.cos(3 * np.pi * line["s"]))
    plane = FIGURES["9.4"]().data["features"]
    assert plane["c = (2, 5)"] == pytest.approx(np.cos(np.pi * (2 * plane["s1"] + 5 * plane["s2"])))


def test_fourier_beats_polynomials():
    polynomial, fourier = FIGURES["9.5"](quick=True, runs=10).data["errors"].mean()
    assert fourier[0] == pytest.approx(0.4054, abs=1e-4)
    assert (polynomial[-50:].mean(), fourier[-50:].mean()) == pytest.approx((0.13, 0.06), abs=0.03)


def test_broad_features_generalize_further_and_end_alike():
    fits = FIGURES["9.8"](quick=True).data["fits"]
    reached = [np.count_nonzero(fits[f"width {width} after 10"]) for width in (0.08, 0.56)]
    assert reached[0] < reached[1]
    for width in 0.08, 0.2, 0.56:
        assert abs(fits[f"width {width} after 10240"] - fits["target"]).mean() < 0.1


def test_many_tilings_pass_the_floor_of_one():
    one, many = FIGURES["9.10"](runs=10).data["errors"].mean()
    assert one[10] == pytest.approx(many[10], abs=0.02)
    assert many[-1] < 0.1 < one[-1] < 0.14


def test_emphasis_fits_the_state_of_interest():
    table = FIGURES["example-9.4"]().data["values"]
    limits = {
        "Monte Carlo, plain": [3.5, 1.5],
        "2-step TD, plain": [3.5, 1.5],
        "Monte Carlo, emphatic": [4, 0],
        "2-step TD, emphatic": [4, 2],
    }
    for name, weights in limits.items():
        assert table[name][::2] == pytest.approx(weights, abs=0.005)
