import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def test_the_cost_to_go_rises_to_the_length_of_an_episode():
    costs = FIGURES["10.1"](episodes=(12, 1000), resolution=20).data["costs"]
    early, middle, late = (costs[k].max() for k in ("Step 428", "Episode 12", "Episode 1000"))
    assert 0 < 3 * early < middle < late / 2
    assert late == pytest.approx(115, abs=25)


def test_the_larger_step_size_is_faster():
    lengths = FIGURES["10.2"](runs=8).data["lengths"].mean()
    slow, middle, fast = lengths[:, :200].mean(axis=1)
    assert slow > middle > fast
    assert lengths[:, -50:].mean(axis=1) == pytest.approx([135, 125, 117], abs=12)


def test_eight_steps_beat_one():
    one, eight = FIGURES["10.3"](runs=15, episodes=120).data["lengths"].mean()[:, 80:].mean(axis=1)
    assert (one, eight) == pytest.approx((142, 120), abs=12)
    assert eight < one


def test_the_best_step_size_falls_as_n_grows():
    one, four, sixteen = FIGURES["10.4"](quick=True, runs=15).data["lengths"].mean().reshape(3, 2)
    assert (one[1], four[1], sixteen[0]) == pytest.approx((230, 222, 234), abs=20)
    assert one[1] < one[0]
    assert not sixteen[1] < sixteen[0]  # NaN if a run diverged


def test_the_queue_learns_to_keep_servers_for_those_who_pay():
    data = FIGURES["10.5"]().data
    table, rates = data["policy"], data["rates"]
    is_well_visited = (table["free"] >= 1) & (table["free"] <= 6)
    assert table["accept"][is_well_visited & (table["priority"] == 8)].all()
    assert 2.18 < rates["learned policy"][0] <= rates["optimal policy"][0] + 1e-9
    assert rates["optimal policy"][0] == pytest.approx(2.7476, abs=1e-4)
