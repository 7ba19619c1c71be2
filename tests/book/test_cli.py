import sys

import pytest
from PIL import Image

from rl_agents import Sarsa
from rl_book import showing
from rl_book.cli import main
from rl_book.recipes import RECIPES
from rl_envs import CATALOG


@pytest.fixture
def rl_book(monkeypatch, capsys):
    """Runs the command, and returns what it printed or the message that it left with."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["rl-book", *map(str, words)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code or capsys.readouterr().out

    return run


def test_list_names_every_id_and_its_place(rl_book):
    lines = rl_book("list").splitlines()
    assert [line.split()[0] for line in lines] == list(CATALOG)
    assert all(entry.place in line for entry, line in zip(CATALOG.values(), lines, strict=True))


def test_solve_prints_the_value_and_the_policy(rl_book):
    assert "from the start: -10.9646" in rl_book("solve", "windygridkingsstochastic")
    last_row = rl_book("solve", "CarRental-v0").splitlines()[-1].split()
    assert last_row[:6] == ["20", "+5", "+5", "+5", "+5", "+4"]
    assert "from the start: 0.823529" in rl_book("solve", "FrozenLake-v1", "--gamma", 1)


def test_the_demo_writes_its_episode(rl_book, tmp_path):
    gif, saved = tmp_path / "demo.gif", tmp_path / "agent.npz"
    printed = rl_book("train", "WindyGrid-v0", "--decay", "--gif", gif, "--save", saved)
    assert "on the compiled path" in printed
    with Image.open(gif) as movie:
        assert f"Path length: {movie.n_frames - 1} steps (optimal: 15)" in printed
    assert Sarsa.load(saved).num_timesteps == 100_000


@pytest.mark.parametrize("env_id", RECIPES)
def test_every_recipe_trains_and_is_judged(rl_book, env_id):
    assert "Greedy policy's" in rl_book("train", env_id, "--steps", 2000)


def test_an_endless_policy_is_reported_and_cut_off(rl_book, tmp_path):
    printed = rl_book("train", "WindyGrid", "--steps", 1, "--gif", tmp_path / "stuck.gif")
    assert "exact value: -inf (optimal: -15)" in printed
    assert "cut off after 80 steps" in printed


def test_watch_draws_every_step(rl_book, monkeypatch):
    shown = []
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(showing, "_FINAL_PAUSE", 0)
    monkeypatch.setattr("rl_envs.render.window.Pane.show", lambda *frame: shown.append(frame))
    assert "-13 (optimal: -13)" in rl_book("train", "BookCliffWalking-v0", "--watch")
    assert len(shown) == 1 + 14  # the check for a display, then the episode


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["solve", "WindyGird"], "did you mean WindyGrid-v0?"),
        (["solve", "BookMountainCar-v0"], "finite model"),
        (["train", "WindyGrid-v0", "--agent", "PPO"], "choose from"),
        (["train", "WindyGrid-v0", "--epsilon", 2], "epsilon must be between 0 and 1"),
        (["train", "CarRental-v0", "--episodes", 2], "continuing"),
        (["train", "WindyGrid-v0", "--gif", "."], "is a folder"),
        (["train", "BookMountainCar-v0", "--learning-rate", 1], "diverged"),
    ],
)
def test_mistakes_get_a_message(rl_book, words, message):
    assert message in rl_book(*words)
