import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def test_the_three_representations():
    data = FIGURES["14.1"](interval=6).data
    time, *compound = data["serial_compound"].values()
    assert [time[x > 0].tolist() for x in compound] == [[t] for t in range(6)]
    assert data["presence"]["x1"] == pytest.approx(sum(compound))
    heights = [x.max() for name, x in data["microstimuli"].items() if name != "time"]
    assert heights == sorted(set(heights))


def test_the_effects_of_timing():
    data = FIGURES["section-14.2.4"](quick=True).data
    for curve in "CS until the US", "CS of 4 steps":
        before, together, short, long = data["interval"][curve]
        assert max(before, together) <= 0 < long < short
    assert data["remote"]["A, with B filling the gap"][-1] > data["remote"]["A alone"][-1]
    blocked = data["egger-miller"]
    assert blocked["B, with A starting earlier"][-1] < blocked["B alone"][-1] / 2


def test_the_earlier_stimulus_takes_over():
    table = FIGURES["14.2"]().data["strengths"]
    assert table["A"][0] == 0
    assert table["B"][-1] < table["B"][0] / 2 < table["A"][-1]


def test_a_second_order_association_rises_and_falls():
    table = FIGURES["14.3"]().data["strengths"]
    assert table["B"][0] == pytest.approx(1.65, abs=0.005)
    assert (np.diff(table["B"]) < 0).all()
    assert table["A"][0] == 0 < table["A"][-1] < table["A"].max() / 2


def test_the_prediction_rises_to_the_us_unless_it_rests_on_presence():
    data = FIGURES["14.4"]().data
    during = np.isin(data["presence"]["time"], range(25))
    compound, micro, presence = (table["trial 200"][during] for table in data.values())
    assert compound[[0, 12, 24]] == pytest.approx([0.48, 0.69, 1], abs=0.01)
    assert presence == pytest.approx(0.84, abs=0.01)
    assert micro[0] < micro[12] < micro[20]


def test_only_the_planner_switches_at_once():
    table = FIGURES["14.5"]().data["values"]
    assert table["cached"] == pytest.approx([4, 3, 0, 4, 2, 3], abs=0.01)
    assert table["planned"] == pytest.approx([1, 3, 0, 1, 2, 3])
    assert table["relearned"] == pytest.approx(table["planned"], abs=0.01)


def test_the_td_error_moves_from_the_reward_to_the_cue():
    table = FIGURES["15.4"]().data["signals"]
    cue, reward = (1.0 * (table["time"] == t) for t in (0, 5))
    assert table["Early in learning: TD error"] == pytest.approx(reward, abs=0.11)
    assert table["Learning complete: TD error"] == pytest.approx(cue, abs=1e-6)
    assert table["Reward omitted: TD error"] == pytest.approx(cue - reward, abs=1e-6)
