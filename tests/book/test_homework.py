"""`rl-book variant` and `rl-book check`."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rl_agents import check_answer, solve
from rl_book.problems import find
from rl_book.variants import make_variant

KEY = Path(__file__).parents[1] / "fixtures" / "answer_v1.json"
CAPITALS = np.arange(101)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["WindyGrid", "DynaMaze", "CarRentalModified", "Gambler"])
def test_a_key_passes_its_own_variant_and_no_other(rl_book, name):
    for seed in (1, 2):
        assert f"rl-book check {name}-{seed}.json FILE" in rl_book("variant", name, "--seed", seed)
    assert "PASS" in rl_book("check", f"{name}-1.json", f"{name}-1-key.json")
    assert rl_book("check", f"{name}-1.json", f"{name}-2-key.json") in (1, 2)
    assert np.isfinite(solve(find(f"{name}-1.json").make()).values).all()
    with Image.open(f"{name}-1.png") as picture:
        assert picture.width > 500
    assert "An optimal policy" in rl_book("solve", f"{name}-1.json")


def test_a_variant_can_be_trained_on(rl_book):
    rl_book("variant", "DynaMaze", "--out", "sheet/maze.json")
    assert "exact value" in rl_book("train", "sheet/maze.json", "--agent", "QLearning")


def test_a_seed_keeps_its_variant_and_a_key_of_format_version_1_opens():
    problem = make_variant("WindyGrid-v0", 7)
    assert problem.arguments["wind"] == [0, 0, 1, 2, 3, 3, 3, 2, 1, 1, 0]
    assert check_answer(problem.make(), KEY).n_judged == 87
    assert check_answer(problem.make(), KEY, "values")
    gambler = make_variant("Gambler-v0", 7).arguments
    assert (gambler["p_heads"], gambler["goal"]) == (0.646, 89)


def test_a_file_that_differs_is_replaced_only_by_force(rl_book):
    Path("Gambler-0-key.json").write_text("my notes")
    assert "Nothing was written" in rl_book("variant", "Gambler")
    assert [path.name for path in Path().iterdir()] == ["Gambler-0-key.json"]
    assert "For the student" in rl_book("variant", "Gambler", "--force")
    assert "For the student" in rl_book("variant", "Gambler")
    assert "has no variants" in rl_book("variant", "Golf")


def test_the_status_tells_right_from_wrong_from_unreadable(rl_book, capsys):
    bold = np.minimum(CAPITALS, 100 - CAPITALS)
    np.save("bold.npy", bold)
    assert json.loads(rl_book("check", "Gambler", "bold.npy", "--json"))["passed"]
    np.savetxt("idle.csv", np.where(CAPITALS == 50, 0, bold))
    assert rl_book("check", "Gambler", "idle.csv", "--json") == 1
    (mistake,) = json.loads(capsys.readouterr().out)["mistakes"]
    assert (mistake["label"], mistake["reason"]) == (50, "illegal")
    assert rl_book("check", "Gambler", "bold.npy", "--as", "Values") == 1
    for words, message in (
        (("Gambler", "missing.npy"), "no such file"),
        (("Gambler", "bold.npy", "--as", "plan"), "no kind 'plan'"),
        (("WindyGrid", "bold.npy"), "its shape is (101,)"),
        (("BookMountainCar", "bold.npy"), "no finite model"),
        (("FrozenLake-v1", "bold.npy"), "pass --gamma"),
    ):
        assert rl_book("check", *words) == 2
        assert message in capsys.readouterr().err
