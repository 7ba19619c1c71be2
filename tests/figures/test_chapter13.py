import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def typical(returns, episodes):
    """The median run, since a rare one collapses and would swamp the mean."""
    return np.median(returns.runs()[:, :, episodes].mean(axis=2), axis=1)


def test_the_corridors_values_follow_the_formula():
    data = FIGURES["example-13.1"]().data
    p = data["values"]["p_right"]
    assert data["values"]["value"] == pytest.approx(-2 * (2 - p) / (p * (1 - p)))
    assert data["marks"]["value"] == pytest.approx([-82.11, -11.657, -44.21], abs=0.01)


def test_reinforce_nears_the_best_policy_sooner_at_the_larger_step():
    returns = FIGURES["13.1"](runs=30, log2_rates=(-13, -14)).data["returns"]
    assert typical(returns, slice(900, None)) == pytest.approx((-12, -15), abs=2)
    larger, smaller = typical(returns, slice(100, 400))
    assert larger > smaller + 3


def test_a_baseline_is_much_faster():
    returns = FIGURES["13.2"](runs=30, episodes=150).data["returns"]
    with_baseline, plain = typical(returns, slice(100, None))
    assert with_baseline == pytest.approx(-12, abs=2)
    assert plain == pytest.approx(-28, abs=6)
