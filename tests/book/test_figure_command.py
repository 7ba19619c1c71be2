import csv
import json
import sys

import pytest
from PIL import Image

from rl_book.cli import main
from rl_book.figures import FIGURES
from rl_book.figures.naming import find


@pytest.fixture
def figure(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder, and returns what it printed or its error."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["rl-book", "figure", *words])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code or capsys.readouterr().out

    return run


def test_it_writes_the_plot_the_data_and_the_settings(figure, tmp_path):
    assert "2.1.png" in figure("2.1", "Figure", "2.2", "--quick")
    folder = tmp_path / "figures"
    with Image.open(folder / "2.2.png") as plot:
        assert plot.width > 1000
    with (folder / "2.2-curves.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    curves = FIGURES["2.2"](quick=True).data["curves"]
    rewards = [float(row["mean"]) for row in rows if row["measure"] == "reward"]
    assert rewards == curves.mean("reward").ravel().tolist()
    assert (folder / "2.1-arms.csv").read_text("utf-8-sig").startswith("action,true_value,mean")
    first, second = (json.loads((folder / f"{n}.json").read_text()) for n in ("2.1", "2.2"))
    assert first["settings"]["seed"] == {"value": 0, "source": "ours"}
    assert first["differences"] == FIGURES["2.1"].differences
    assert second["settings"]["runs"] == {"value": 200, "source": "changed"}
    assert second["settings"]["steps"] == {"value": 1000, "source": "book"}


@pytest.mark.parametrize(("typed", "start"), [("pdf", b"%PDF"), (".SVG", b"<?xml")])
def test_it_writes_other_formats(figure, tmp_path, typed, start):
    figure("3.2", "--format", typed, "--out", "my slides/week 1")
    plot = tmp_path / "my slides" / "week 1" / f"3.2.{typed[-3:].lower()}"
    assert plot.read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["3.2", "3.9"], "no figure '3.9': chapter 3 has 3.2, 3.3, 3.5"),
        (["all", "cliff"], "rl-book figure list"),
        (["4.7"], "did you mean exercise-4.7?"),
        (["3.2", "--format", "bmp"], "png, pdf, svg"),
    ],
)
def test_a_mistake_is_named_before_anything_is_made(figure, tmp_path, words, cause):
    assert cause in figure(*words)
    assert not list(tmp_path.iterdir())


def test_list_names_every_figure(figure):
    assert [line.split()[0] for line in figure("List").splitlines()] == list(FIGURES)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((t, "2.5") for t in ("figure-2.5", "Figure 2.5", "Fig. 2.5", "fig2.5", "figure_2_5")),
        *((t, "exercise-2.5") for t in ("Exercise 2.5", "EXERCISE_2.5", "exercise2.5.")),
        ("Example\N{NO-BREAK SPACE}6.6", "example-6.6"),
        ("2.2, 2.1 2.2", "2.2 2.1"),
        ("2.5 Exercise 2.5 figure 2.6", "2.5 exercise-2.5 2.6"),
        ("Exercise 5.12", "5.5"),
    ],
)
def test_names_are_understood_as_typed(typed, meant):
    assert find([typed]) == find(typed.split(" ")) == meant.split()


@pytest.mark.parametrize(
    "typed",
    [
        *("2.11", "2.10", "2.20", "22", "2", "2,2", "2.2.2", "-2.2", "", "figure"),
        *("example-2.5", "Example 2.2", "exercise-2.1", "ex 2.5", "figure-exercise-2.1"),
        *("Exercise 2.5 2.6", "Exercises 2.5 2.6", "exercise 2.5, 2.6"),
    ],
)
def test_a_near_miss_never_gives_another_figure(typed):
    with pytest.raises(ValueError, match=r"no figure|unclear"):
        find(typed.split(" "))


def test_every_figure_answers_to_its_name_and_its_heading():
    assert find(["ALL"]) == list(FIGURES)
    for name, each in FIGURES.items():
        assert find([name]) == find(each.heading.split()) == [name]
        assert not set(each.also) & set(FIGURES)


@pytest.mark.parametrize("name", FIGURES)
def test_what_is_ours_or_quick_is_a_setting(name):
    assert {*FIGURES[name].ours, *FIGURES[name].quick} <= set(FIGURES[name].defaults)


def test_an_unknown_setting_is_refused():
    with pytest.raises(TypeError, match="no setting run: choose from runs, steps, epsilons"):
        FIGURES["2.2"](run=10)


def test_legends_have_the_books_symbols():
    legend = FIGURES["2.2"](runs=2, epsilons=[0, 0.5]).plot.axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["ε = 0", "ε = 0.5"]
