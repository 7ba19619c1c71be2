"""The claims of chapter 8's figures."""

import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def slopes(rewards, first, last):
    curves = rewards.mean()
    return (curves[:, last - 1] - curves[:, first - 1]) / (last - first)


def test_planning_finds_the_way_in_fewer_episodes():
    none, some, much = lengths = FIGURES["8.2"](runs=200).data["lengths"].mean()
    assert none[0] == some[0] == much[0]
    assert none[1] > 2 * some[1] > 4 * much[1]
    assert (lengths < 25).argmax(axis=1) + 1 == pytest.approx([25, 5, 3], rel=0.25)
    assert lengths[:, -10:].mean(axis=1) == pytest.approx(17, abs=3)


def test_only_planning_spreads_the_first_reward():
    drawn = [FIGURES["8.3"](seed=seed).data.values() for seed in range(9)]
    without, planned = (
        [set(table["state"]) for table in each] for each in zip(*drawn, strict=True)
    )
    assert without.count({17}) > 4
    assert np.median(list(map(len, planned))) > 12


def test_the_bonus_finds_the_way_round_a_new_wall_sooner():
    rewards = FIGURES["8.4"](runs=100).data["rewards"]
    plain, plus = rewards.mean()
    assert plus[999] > plain[999]
    assert plus[-1] > 1.4 * plain[-1]
    assert slopes(rewards, 1020, 1150) == pytest.approx(0, abs=0.005)


def test_only_the_bonus_finds_the_shortcut():
    rewards = FIGURES["8.5"](runs=40).data["rewards"]
    before, after = slopes(rewards, 2500, 3000), slopes(rewards, 5000, 6000)
    assert after[0] == pytest.approx(before[0], rel=0.1)
    assert max(*before, after[0]) < 1 / 16 < after[1] < 1 / 10


def test_a_bonus_in_actions_alone_adapts_worse():
    data = FIGURES["exercise-8.4"](runs=20).data
    _, plus, in_actions = slopes(data["blocking"], 1000, 2000)
    assert in_actions < plus
    _, plus, in_actions = slopes(data["shortcut"], 5000, 6000)
    assert in_actions < 1 / 16 < plus


def test_prioritized_sweeping_needs_far_fewer_updates():
    updates = FIGURES["example-8.4"](scales=[(1, 1), (2, 2)]).data["updates"]
    assert not updates.unfinished.any()
    dyna, prioritized = updates.mean()[:, -1].reshape(2, 2).T
    assert (dyna > 3 * prioritized).all()


def test_the_rod_takes_62_moves():
    poses = np.column_stack(list(FIGURES["example-8.5"]().data["poses"].values())).tolist()
    assert (poses[0], poses[-1], len(poses) - 1) == ([3, 13, 8], [16, 6, 27], 62)


def test_rtdp_makes_fewer_updates_and_concentrates_them():
    table = FIGURES["example-8.6"](runs=3, last_episodes=200).data["table"]
    dp, rtdp = (dict(zip(table["measure"], table[name], strict=True)) for name in ("DP", "RTDP"))
    assert rtdp["Updates"] < dp["Updates"] / 2
    assert rtdp["% of states updated ≤ 100 times"] == pytest.approx(98.45, abs=1)
    assert rtdp["% of states updated ≤ 10 times"] == pytest.approx(80.51, abs=7)
    assert rtdp["% of states never updated"] > 0
    assert dp["Steps per episode in the end"] == pytest.approx(13.32, abs=0.01)
    assert rtdp["Steps per episode in the end"] == pytest.approx(13.32, abs=1)


def test_sample_updates_follow_the_formula():
    errors = FIGURES["8.7"](branching=[2], runs=400).data["errors"]
    assert errors["formula"] == pytest.approx([1, 0.707, 0.5, 0.408, 0.354], abs=1e-3)
    assert errors["simulated"] == pytest.approx(errors["formula"], rel=0.25)


def test_skew_makes_sample_updates_better():
    errors = FIGURES["exercise-8.6"](skews=[0, 4], runs=200).data["errors"]
    even, skewed = errors["simulated"].reshape(2, -1)[:, 1:]
    assert skewed.mean() < 0.7 * even.mean()
    assert errors["simulated"] == pytest.approx(errors["formula"], abs=0.12)


@pytest.fixture(scope="module")
def sampled():
    sizes = {"states": 300, "updates": 10_000, "large_states": 1000, "large_updates": 2000}
    return FIGURES["8.8"](tasks=30, points=6, **sizes).data


def test_on_policy_updates_lead_at_first_and_uniform_ones_later(sampled):
    on_policy, uniform = (
        sampled["small"][name].reshape(3, -1) for name in ("on-policy", "uniform")
    )
    assert on_policy[0, 1] > uniform[0, 1]
    assert (on_policy[:, -1] < uniform[:, -1]).all()
    assert (np.diff(uniform[:, -1]) < 0).all()
    assert (sampled["large"]["on-policy"] - sampled["large"]["uniform"]).mean() > 0


def test_more_branches_shrink_the_on_policy_lead():
    values = FIGURES["exercise-8.8"](tasks=30, states=2000, updates=8000, points=5).data["values"]
    one, three = (values["on-policy"] - values["uniform"]).reshape(2, -1).max(axis=1)
    assert one > three > 0
