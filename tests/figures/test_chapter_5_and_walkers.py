import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def test_5_1_nears_the_exact_values_and_later_with_a_usable_ace():
    values = FIGURES["5.1"]().data["values"]
    early, late, exact = (
        values[key].reshape(10, 10, 2) for key in ("after_10000", "after_500000", "exact")
    )
    assert exact[8:, [0, 9], 0].ravel() == pytest.approx([0.146, 0.435, 0.638, 0.889], abs=1e-3)
    without_ace, with_ace = np.sqrt(np.mean((early - exact) ** 2, axis=(0, 1)))
    assert with_ace > 1.5 * without_ace
    assert np.sqrt(np.mean((late - exact) ** 2)) < 0.04
    assert (late[8] > late[7] + 0.3).all()


def test_5_2_finds_the_printed_policy_but_for_near_ties():
    policy = FIGURES["5.2"](episodes=3_000_000).data["policy"]
    least_to_stick = 12 + policy["optimal_hits"].reshape(10, 10, 2).sum(axis=0).T
    assert least_to_stick.tolist() == [
        [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
        [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
    ]
    assert (policy["hits"] != policy["optimal_hits"]).sum() <= 8
    assert policy["value"] == pytest.approx(policy["optimal_value"], abs=0.06)


def test_5_3_weighted_sampling_has_the_smaller_early_error():
    errors = FIGURES["5.3"](runs=2000, episodes=1000).data["errors"]
    ordinary, weighted = (dict(zip(errors.points, row, strict=True)) for row in errors.mean())
    assert ordinary[1] > 3
    assert ordinary[10] == pytest.approx(1.1, abs=0.4)
    # The printed 0.6 is a mean of 100 runs. Over 100,000 it is 0.50.
    assert weighted[1] < weighted[7] == pytest.approx(0.5, abs=0.06)
    assert [ordinary[100], weighted[100]] == pytest.approx([0.1, 0.1], abs=0.04)
    assert max(ordinary[1000], weighted[1000]) < 0.02


def test_5_4_only_the_weighted_estimate_settles():
    def finals(kind):
        estimates = FIGURES["5.4"](episodes=10_000, importance_sampling=kind).data["estimates"]
        return estimates["estimate"][estimates["episodes"] == 10_000]

    assert list(finals("weighted")) == [1] * 10
    assert np.median(abs(finals("ordinary") - 1)) > 0.05


def test_5_5_the_cars_finish_in_nearly_the_fewest_steps():
    data = FIGURES["5.5"](episodes=500_000).data
    steps, paths = data["steps"], data["paths"]
    assert steps["optimal_steps"] == pytest.approx([10.4, 8.5], abs=0.005)
    assert (steps["optimal_steps"] - 1e-9 <= steps["mean_steps"]).all()
    assert (steps["mean_steps"] < 1.5 * steps["optimal_steps"]).all()
    for track, finish in (("left", 16), ("right", 31)):
        on_track = paths["track"] == track
        assert (paths["column"][on_track] == finish).sum() == len(
            set(paths["start_column"][on_track])
        )


@pytest.fixture(scope="module")
def walkers():
    return FIGURES["tutorial-walkers"](runs=100).data


@pytest.mark.parametrize(
    ("shape", "shortest", "by_size"), [("line", 9, [4, 9, 19]), ("square", 8, [4, 8, 14])]
)
def test_the_walkers_learn_short_paths(walkers, shape, shortest, by_size):
    def ends(topic):
        return walkers[f"{shape}-{topic}"].mean()[:, -5:].mean(axis=1)

    for topic in ("start", "reward", "decay"):
        assert ends(topic) / shortest == pytest.approx([1.15] * 3, abs=0.15 + 1e-9)
    assert ends("size") / by_size == pytest.approx([1.2] * 3, abs=0.2)
    greedy, mild, wild = ends("exploration")
    assert shortest <= greedy < mild < wild
    at_goal, per_step, _ = walkers[f"{shape}-reward"].mean()[:, 0]
    assert per_step < at_goal  # a cost drives the first search away from where it has been
