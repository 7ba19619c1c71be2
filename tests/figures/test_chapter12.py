import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def test_the_three_lambda_returns_on_the_random_walk():
    sizes = {"runs": 100, "trace_decays": (0, 0.8, 0.95), "top_rates": (1, 0.8, 0.4), "n_rates": 5}
    offline, backward, online = (
        FIGURES[name](**sizes).data["errors"].mean().reshape(3, -1)
        for name in ("12.3", "12.6", "12.8")
    )
    assert offline[:, 0] == pytest.approx(0.5477, abs=0.01)
    assert offline.min(axis=1) == pytest.approx([0.347, 0.262, 0.323], abs=0.025)
    assert backward[0] == pytest.approx(offline[0])
    assert online[0] == pytest.approx(offline[0])
    assert backward[1].min() == pytest.approx(offline[1].min(), abs=0.015)
    assert not backward[2, -1] < 0.55  # NaN if a run diverged
    assert online[1].min() < offline[1].min()


def test_a_trace_raises_the_whole_path_and_fades_backwards():
    table = FIGURES["example-12.1"]().data["increases"]
    assert np.count_nonzero(table["one-step Sarsa"]) == 1
    assert np.count_nonzero(table["10-step Sarsa"]) == 10
    assert table["Sarsa(λ), λ = 0.9"][::-1] == pytest.approx(0.1 * (0.9 * 0.95) ** np.arange(17))


def test_replacing_traces_beat_one_step_and_n_steps():
    lengths = FIGURES["12.10"](quick=True, runs=10).data["lengths"].mean()
    assert lengths.reshape(2, -1).min(axis=1) == pytest.approx([229, 185], abs=18)


def test_true_online_sarsa_is_best():
    sizes = {"runs": 40, "scaled_rates": (0.8,), "accumulating_rates": (0.2,)}
    true_online, replacing, clearing, accumulating = (
        FIGURES["12.11"](**sizes).data["returns"].mean()
    )
    assert true_online > replacing > max(clearing, accumulating)
    assert true_online == pytest.approx(-250, abs=35)


def test_lambda_1_is_worse_than_one_between():
    sizes = {
        "runs": 6,
        "trace_decays": (0.7, 1),
        "learning_rates": (0.03, 0.3),
        "pole_steps": 30_000,
    }
    table = FIGURES["12.14"](**sizes).data["best"]
    curves = {name: c for name, c in table.items() if not name.endswith(("lambda", "best rate"))}
    assert len(curves) == 6
    assert [name for name, (between, one) in curves.items() if one <= between] == []
