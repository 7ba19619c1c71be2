import numpy as np
import pytest

from rl_book.figures import FIGURES


def numbers(text):
    return np.array(text.split(), float)


def rows(table, **wanted):
    chosen = np.all([table[key] == value for key, value in wanted.items()], axis=0)
    return {key: column[chosen] for key, column in table.items()}


def initials(actions):
    return ["".join(name[0] for name in each.split()) for each in actions]


def test_3_2_has_the_printed_values():
    printed = """3.3 8.8 4.4 5.3 1.5   1.5 3.0 2.3 1.9 0.5   0.1 0.7 0.7 0.4 -0.4
        -1.0 -0.4 -0.4 -0.6 -1.2   -1.9 -1.3 -1.2 -1.4 -2.0"""
    assert FIGURES["3.2"]().data["values"]["value"] == pytest.approx(numbers(printed), abs=0.05)


def test_3_3_has_the_printed_values_at_the_tee_and_in_the_sand():
    values = FIGURES["3.3"]().data["values"]
    assert list(values["distance"][-2:]) == [12, "sand"]
    assert values["putter_only"][-2:] == pytest.approx([-6, -np.inf])
    assert values["driver_first"][-2:] == pytest.approx([-3, -2])


def test_3_5_has_the_printed_values_and_arrows():
    optimum = FIGURES["3.5"]().data["optimum"]
    printed = """22.0 24.4 22.0 19.4 17.5   19.8 22.0 19.8 17.8 16.0   17.8 19.8 17.8 16.0 14.4
        16.0 17.8 16.0 14.4 13.0   14.4 16.0 14.4 13.0 11.7"""
    assert optimum["value"] == pytest.approx(numbers(printed), abs=0.05)
    arrows = "r urdl l urdl l  ur u ul l l" + "  ur u ul ul ul" * 3
    assert initials(optimum["actions"]) == arrows.split()


def test_a_shift_changes_the_policy_of_the_episodic_task_alone():
    data = FIGURES["exercise-3.15"]().data
    plain, shifted = (rows(data["continuing"], shift=c) for c in (0, 2))
    assert shifted["value"] == pytest.approx(plain["value"] + 2 / (1 - 0.9))
    assert list(shifted["actions"]) == list(plain["actions"])
    plain, shifted = (rows(data["episodic"], shift=c, row=4, column=3) for c in (0, 2))
    assert (plain["value"][0], plain["actions"][0]) == (pytest.approx(-1), "right")
    assert (shifted["value"][0], shifted["actions"][0]) == (pytest.approx(10), "up down left")


@pytest.mark.parametrize(
    ("k", "printed"),
    [
        (1, "0 -1 -1 -1  -1 -1 -1 -1"),
        (2, "0 -1.7 -2 -2  -1.7 -2 -2 -2"),
        (3, "0 -2.4 -2.9 -3  -2.4 -2.9 -3 -2.9"),
        (10, "0 -6.1 -8.4 -9  -6.1 -7.7 -8.4 -8.4"),
        (np.inf, "0 -14 -20 -22  -14 -18 -20 -20"),
    ],
)
def test_4_1_has_the_printed_values(k, printed):
    sweep, half = rows(FIGURES["4.1"]().data["sweeps"], sweeps=k), numbers(printed)
    assert sweep["value"] == pytest.approx([*half, *half[::-1]], abs=0.051)
    if k >= 3:
        assert " ".join(initials(sweep["actions"][1:8])) == "l l dl u ul dl d"


@pytest.mark.parametrize(
    ("name", "corners", "with_20_first", "with_0_first"),
    [
        (
            "4.2",
            [421.414, 567.769, 554.948, 636.990],
            "5 5 5 5 4 4 3 3 3 3 2 2 2 2 2 1 1 1 0 0 0",
            "0 0 0 0 0 0 0 0 -1 -1 -2 -2 -2 -3 -3 -3 -3 -3 -4 -4 -4",
        ),
        (
            "exercise-4.7",
            [429.946, 563.864, 559.980, 603.537],
            "5 5 5 4 4 3 2 1 1 1 0 1 1 1 1 1 1 1 1 1 0",
            "0 0 0 0 0 0 0 -1 -1 -2 -2 -3 -3 -3 -4 -5 -4 -4 -5 -5 -5",
        ),
    ],
)
def test_car_rental_takes_four_improvements(name, corners, with_20_first, with_0_first):
    policies = FIGURES[name]().data["policies"]
    assert policies["policy"].max() == 4
    assert not rows(policies, policy=0)["cars_moved"].any()
    assert rows(policies, policy=4)["value"][[0, 20, 420, 440]] == pytest.approx(corners, abs=1e-3)
    for first, moves in ((20, with_20_first), (0, with_0_first)):
        assert list(rows(policies, policy=4, first=first)["cars_moved"]) == list(numbers(moves))


def test_4_3_has_the_printed_staircase_and_stakes():
    data = FIGURES["4.3"]().data
    first, second, third = (rows(data["sweeps"], sweep=k)["value"] for k in (1, 2, 3))
    assert first[[48, 49, 74, 87]] == pytest.approx([0, 0.4, 0.64, 0.784])
    assert [*second[23:25], *third[11:13]] == pytest.approx([0, 0.16, 0, 0.064])
    stakes = [min(s % 25, -s % 25) or min(s, 100 - s) for s in range(1, 100)]
    assert list(data["optimum"]["stake"]) == stakes


def test_exercise_4_9_has_the_values_of_bold_and_of_timid_play():
    optimum = FIGURES["exercise-4.9"]().data["optimum"]
    assert rows(optimum, p_heads=0.25)["value"][24::25] == pytest.approx([1 / 16, 1 / 4, 7 / 16])
    ratio = 0.45 / 0.55
    ruin = (1 - ratio ** np.arange(1, 100)) / (1 - ratio**100)
    assert rows(optimum, p_heads=0.55)["value"] == pytest.approx(ruin)
