"""What the windows do with keys, under SDL's dummy driver. tests/interop has them on a screen."""

import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pygame
import pytest
from PIL import Image

from rl_agents import Agent, solve
from rl_book.windows import games, playback
from rl_envs import CATALOG, Dashboard, Overlay, draw

WINDY_PATH = ["right"] * 9 + ["down"] * 4 + ["left"] * 2


def post(kind, key):
    typed = key if len(key) == 1 else ""
    pygame.event.post(pygame.event.Event(kind, key=pygame.key.key_code(key), unicode=typed))


@pytest.fixture
def user(rl_book, monkeypatch):
    """Runs a command and follows a script, then presses Esc.

    A script has keys to tap, "+key" to hold one down, and functions of the panel to wait for.
    """
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    show, presses = Dashboard.show, Dashboard.presses

    def run(command, *script):
        seen, script = SimpleNamespace(panels=[], overlay=None), [*script, "escape"]
        deadline = time.monotonic() + 300

        def note(window, picture, panel):
            seen.panels.append(panel)
            seen.picture, seen.panel = np.asarray(picture), panel
            show(window, picture, panel)

        def note_overlay(env, overlay):
            seen.overlay = overlay.arrays()
            return draw(env, overlay)

        def act(window, wait):
            assert time.monotonic() < deadline, f"stuck at {seen.panel}"
            if not callable(script[0]):
                key = script.pop(0)
                post(pygame.KEYDOWN, key.removeprefix("+"))
                if not key.startswith("+"):
                    post(pygame.KEYUP, key)
            elif script[0](seen.panel):
                script.pop(0)
            return presses(window, min(wait, 0.02))

        monkeypatch.setattr(Dashboard, "show", note)
        monkeypatch.setattr(Dashboard, "presses", act)
        monkeypatch.setattr(playback, "draw", note_overlay)
        seen.printed = rl_book(*command.split())
        assert pygame.display.get_surface() is None
        return seen

    return run


def says(words):
    return lambda panel: words in panel.message


def test_play_scores_episodes_and_starts_new_ones(user):
    seen = user("play WindyGrid", "x", *WINDY_PATH, "up", "n", "0", "1")
    assert seen.printed.splitlines() == [
        "Episode 1: Return -15 in 15 steps",
        "Left unfinished: Return -2 in 2 steps",
    ]
    assert list(seen.panel.facts.values()) == ["-1", "-2", "1", "-15"]
    shown = {key.meaning: list(key.names) for key in seen.panel.keys}
    assert (shown["up"], shown["new episode"]) == (["up"], ["n"])


@pytest.mark.parametrize("env_id", CATALOG)
def test_every_action_has_a_key_of_its_own(env_id):
    env = gym.make(env_id).unwrapped
    keys, codes = env.action_keys(), env.get_keys_to_action()
    assert len(codes) == sum(map(len, keys))
    assert all(keys) or env_id == "Gambler-v0"
    assert not {"n", "tab", "escape", "return"} & {key for own in keys for key in own}


def test_keys_lie_where_their_actions_point():
    def meaning(env_id, *keys):
        env = gym.make(env_id).unwrapped
        return env.action_names[env.get_keys_to_action()[keys]]

    assert meaning("WindyGridKings-v0", pygame.K_UP, pygame.K_LEFT) == "up-left"
    assert meaning("WindyGridKings-v0", pygame.K_c) == "down-right"
    assert meaning("RacetrackLeft-v0", pygame.K_e) == "up +1, right +1"
    assert meaning("RacetrackLeft-v0", pygame.K_DOWN) == "up -1, right 0"
    assert meaning("TicTacToe-v0", pygame.K_z) == "bottom left"
    assert meaning("BookBlackjack-v0", pygame.K_h) == "hit"
    assert [meaning("CarRental-v0", key) for key in b"3e"] == ["+3", "-3"]
    assert [meaning("Gambler-v0", key) for key in b"3e"] == ["3", "30"]


def test_a_stake_is_typed_or_dialled_and_must_be_legal(user, tmp_path):
    file = tmp_path / "lucky.json"
    file.write_text(json.dumps({"id": "Gambler-v0", "arguments": {"p_heads": 1.0}}))
    capital = gym.make("Gambler-v0").reset(seed=3)[0]
    seen = user(f"play {file} --seed 3", "0", "return", "9", "9", "return", "1", "2", "backspace")
    assert [panel.message for panel in seen.panels[2:6:3]] == [
        '"0" is not allowed here.',
        "There is no such action.",
    ]
    assert seen.panel.facts["your choice"] == "1_"
    seen = user(f"play {file} --seed 3", "right", "right", "return", *["up", "return"] * 7)
    assert seen.panels[3].facts["allowed now"] == f"1 to {min(capital + 3, 97 - capital)}"
    assert seen.printed.startswith("Episode 1: Return 1 in ")


def test_cars_are_moved_by_a_signed_number(user):
    env = gym.make("CarRental-v0")
    env.reset(seed=0)
    assert env.unwrapped.action_masks()[3]
    seen = user("play CarRental --seed 0", "-", "2", "return")
    assert seen.printed == f"Left unfinished: Return {env.step(3)[1]:g} in 1 step\n"


def test_the_car_runs_by_the_clock_once_a_key_is_held(user):
    def lit(panel):
        return [key.meaning for key in panel.keys if key.lit]

    def has_run(steps):
        return lambda panel: int(panel.facts["return"]) <= -steps

    seen = user("play BookMountainCar", "x", "x", "+left", has_run(4), "left", has_run(8))
    assert [panel.facts["return"] for panel in seen.panels[:3]] == ["0"] * 3
    assert [lit(panel) for panel in seen.panels if panel.facts["return"] == "-3"] == [["reverse"]]
    assert lit(seen.panel) == ["coast"]


def test_a_bandit_hides_its_values_until_asked(user):
    env = gym.make("TenArmedBandit-v0", render_mode="rgb_array")
    env.reset(seed=0)
    reward = env.step(7)[1]
    hidden = user("play TenArmedBandit --seed 0", "7")
    assert hidden.panel.facts["reward"] == f"{reward:.4g}"
    assert not np.array_equal(hidden.picture, env.render())
    assert np.array_equal(user("play TenArmedBandit --seed 0", "7", "tab").picture, env.render())


def test_tic_tac_toe_punishes_careless_play_and_takes_turns_to_open(user, monkeypatch):
    monkeypatch.setattr(games, "_SELF_PLAY_GAMES", 3000)
    seen = user("play TicTacToe --seed 0", "1", "1", *"735086241735", "n")
    assert "not allowed" in seen.panels[2].message
    assert "Episode 1: You lose" in seen.printed
    assert [sum(key.usable for key in seen.panels[i].pad) for i in (0, -1)] == [9, 8]


@pytest.mark.parametrize(
    "command",
    [
        "WindyGrid --steps 3000 --decay",
        "BookCliffWalking --episodes 20",
        "FrozenLake-v1 --steps 300",
    ],
)
def test_watching_changes_no_result(user, rl_book, tmp_path, command):
    plain, watched = tmp_path / "plain.npz", tmp_path / "watched.npz"
    printed = rl_book("train", *command.split(), "--seed", 4, "--save", plain)
    script = "right", "q", "n", "return", lambda panel: "paused" in panel.facts["speed"], "right"
    script += "space", "up", "up", "f", says("This is its greedy policy"), "right"
    seen = user(f"train {command} --seed 4 --save {watched} --watch", *script)
    assert seen.printed == printed.replace("plain.npz", "watched.npz")
    first, second = Agent.load(plain), Agent.load(watched)
    assert np.array_equal(first.weights, second.weights)
    assert np.array_equal(first.episode_returns, second.episode_returns)
    assert np.array_equal(seen.panel.curve.y, first.episode_returns)


def test_steps_are_single_layers_switch_and_closing_keeps_the_agent(user, tmp_path):
    saved = tmp_path / "agent.npz"
    script = "space", "right", "right", "q", "v", "n", "return"
    script += lambda panel: "paused" in panel.facts["speed"], "right"
    seen = user(f"train WindyGrid --watch --save {saved}", *script)
    assert [panel.facts["steps"].split()[0] for panel in seen.panels[:7]] == list("0012222")
    assert "until the window was closed" in seen.printed
    agent = Agent.load(saved)
    assert agent.num_timesteps == agent.episode_lengths.item() + 1
    assert set(seen.overlay) == {"q_values", "policy", "visits"}
    assert np.array_equal(seen.overlay["q_values"], agent.q_values)
    assert seen.overlay["visits"].sum() == agent.num_timesteps + 2  # and the two starts


def test_sweeps_go_forward_and_back_to_the_solution(user):
    seen = user("solve SmallGrid --watch --method policy-evaluation", *["right"] * 3, "left")
    assert seen.overlay["values"][:4].tolist() == [0, -1.75, -2, -2]  # Figure 4.1, k = 2
    seen = user("solve SmallGrid --watch", "space", says("done after"))
    assert seen.overlay["values"][:4].tolist() == [0, -1, -2, -3]
    assert "paused" in seen.panel.facts["speed"]
    assert "pass --gamma" in user("solve AccessControl --watch").printed


def test_the_picture_of_a_solution_has_every_optimal_action(user, rl_book, tmp_path):
    env, file = gym.make("WindyGrid-v0"), tmp_path / "new" / "windy.PNG"
    best = solve(env)
    expected = draw(env, Overlay(values=best.values, policy=best.optimal_actions))
    assert "Wrote the picture" in rl_book("solve", "WindyGrid", "--picture", file)
    with Image.open(file) as picture:
        assert np.array_equal(picture, expected)
    assert np.array_equal(user("solve WindyGrid --window").picture, expected)
    assert not user("solve WindyGrid").panels  # as this is no terminal


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_each_command_says_what_to_do_before_it_loads_the_agents():
    code = """
import sys
from rl_book.cli import main
for command in ("play", "train --watch", "solve --watch"):
    sys.argv = ["rl-book", *command.split(), "WindyGrid"]
    try:
        main()
    except SystemExit as leaving:
        print(leaving.code)
print("numba" in sys.modules)
"""
    unset = ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
    bare = {name: value for name, value in os.environ.items() if name not in unset}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=bare, text=True, timeout=120
    )
    play, train, solving, has_numba = printed.splitlines()
    assert "cannot open a window" in play
    assert ("--gif FILE" in train, "--picture FILE" in solving, has_numba) == (True, True, "False")
