"""The windows on a real X server, with real key presses. Each test leaves a screenshot."""

import json
import os
import pty

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import RecordVideo
from interop.desktop import Program, virtual_screen

from rl_agents import Agent, policy_iteration, solve
from rl_envs import Overlay, draw

WINDY_PATH = ["Right"] * 9 + ["Down"] * 4 + ["Left"] * 2


@pytest.fixture(scope="module")
def screen():
    with virtual_screen() as screen:
        yield screen


@pytest.fixture
def rl_book(screen):
    return lambda *words: Program(screen, "-m", "rl_book", *words)


def played(env_id, actions, seed=0, **arguments):
    env = gym.make(env_id, render_mode="rgb_array", **arguments)
    env.reset(seed=seed)
    for action in actions:
        env.step(action)
    return env


def test_arrows_cross_the_windy_grid_and_tab_shows_the_way(rl_book, tmp_path):
    env = played("WindyGrid-v0", [1] * 9)
    best = solve(env)
    with rl_book("play", "WindyGrid") as program:
        program.press(*WINDY_PATH[:9])
        program.shows(env.render())
        program.press("Tab")
        answer = Overlay(values=best.values, policy=best.optimal_actions)
        program.shows(draw(env, answer)).save(tmp_path / "play.png")
        program.press(*WINDY_PATH[9:], "Escape")
        assert program.printed() == "Episode 1: Return -15 in 15 steps\n"


def test_a_stake_is_typed_on_a_variant(rl_book, tmp_path):
    file = tmp_path / "lucky.json"
    file.write_text(json.dumps({"id": "Gambler-v0", "arguments": {"start": 30}}))
    with rl_book("play", file, "--seed", 3) as program:
        program.press("0", "Return", "1", "9", "BackSpace", "0", "KP_Enter")
        env = played("Gambler-v0", [10], seed=3, start=30)
        program.shows(env.render()).save(tmp_path / "gambler.png")


def test_a_held_key_drives_the_car_until_it_is_let_go(screen):
    code = """
from rl_book.windows import games, playing
def step(game, action, step=games.Game.step):
    print(action, flush=True)
    step(game, action)
games.Game.step = step
playing.play("BookMountainCar", 0)
"""
    with Program(screen, "-c", code) as program:
        actions = map(int, program.process.stdout)
        program.press("Left", how="keydown")
        assert [next(actions) for _ in range(20)] == [0] * 20
        program.press("Left", how="keyup")
        assert next(action for action in actions if action) == 1


def test_the_trained_opponent_beats_careless_tic_tac_toe(rl_book, tmp_path):
    with rl_book("play", "TicTacToe", "--seed", 0) as program:
        program.press("w")
        program.screenshot().save(tmp_path / "tic-tac-toe.png")
        program.press(*"xadqezcs", "Escape")
        assert "Episode 1: You lose" in program.printed()


def test_learning_is_paused_stepped_and_hurried_to_the_same_end(rl_book, tmp_path):
    words = "train", "WindyGrid", "--decay", "--save"
    with rl_book(*words, tmp_path / "plain.npz") as program:
        printed = program.printed()
    plain = Agent.load(tmp_path / "plain.npz")
    values = plain.q_values.max(axis=1)
    learned = Overlay(values=values, policy=plain.q_values == values[:, None])
    with rl_book(*words, tmp_path / "watched.npz", "--watch") as program:
        program.press("space", "Right", "Right", "Up", "Down", "space", "f")
        program.shows(draw(played("WindyGrid-v0", [1] * 9 + [2] * 4 + [3] * 2), learned)).save(
            tmp_path / "train.png"
        )
        program.press("Escape")
        assert program.printed() == printed.replace("plain.npz", "watched.npz")
    assert np.array_equal(Agent.load(tmp_path / "watched.npz").q_values, plain.q_values)


def test_policy_iteration_goes_through_figure_4_2(rl_book, tmp_path):
    env = gym.make("CarRental-v0")
    history = policy_iteration(env, initial_policy=np.full(441, 5), history=True).history
    with rl_book("solve", "CarRental", "--watch", "--method", "policy-iteration") as program:
        for key, k in ("Home", 0), ("Right", 1), ("End", 4), ("Left", 3), ("space", 4):
            program.press(key)
            expected = draw(env, Overlay(values=history.values[k], policy=history.policies[k]))
            program.shows(expected).save(tmp_path / f"policy-{k}.png")
        program.press("Escape")
        assert "Optimal value from the start" in program.printed()


def test_solve_opens_its_picture_only_when_typed_at_a_prompt(screen, rl_book):
    with rl_book("solve", "SmallGrid") as program:
        assert "An optimal policy" in program.printed()
    # A login gives the terminal to the process itself, as a prompt does.
    code = """
import os, sys
os.login_tty(os.open(sys.argv[1], os.O_RDWR))
os.execv(sys.executable, [sys.executable, "-m", "rl_book", "solve", "SmallGrid"])
"""
    env = gym.make("SmallGrid-v0")
    best, ends = solve(env), pty.openpty()
    with Program(screen, "-c", code, os.ttyname(ends[1])) as program:
        program.shows(draw(env, Overlay(values=best.values, policy=best.optimal_actions)))
        program.press("Escape")
        program.printed()
    assert b"An optimal policy" in os.read(ends[0], 4096)
    for end in ends:
        os.close(end)


def test_a_window_fits_a_small_screen_and_follows_a_resize(tmp_path):
    with (
        virtual_screen("1024x768") as screen,
        Program(screen, "-m", "rl_book", "solve", "BookBlackjack", "--window") as program,
    ):
        small = program.screenshot()
        assert 900 < small.width <= 1024
        program.xdotool("windowsize", "--sync", program.window(), 500, 400)
        program.xdotool("windowmove", "--sync", program.window(), 0, 0)

        def is_letterboxed():
            pixels = np.asarray(program.screenshot())
            return pixels[:50].min() > 240 and pixels[100:300].min() < 100

        program.wait_for(is_letterboxed)
        program.screenshot().save(tmp_path / "resized.png")


def test_gymnasiums_play_finds_our_keys(screen, tmp_path):
    code = """
import gymnasium as gym
from gymnasium.utils.play import play
env = gym.make("rl_envs:WindyGridKings-v0", render_mode="rgb_array")
names = env.unwrapped.action_names
play(env, wait_on_player=True, callback=lambda *step: print(names[step[2]], flush=True))
"""
    with Program(screen, "-c", code) as program:
        program.shows(played("WindyGridKings-v0", []).render())
        actions = map(str.strip, program.process.stdout)
        program.press("Right", how="keydown")
        assert next(actions) == "right"
        program.press("Up", how="keydown")
        assert next(action for action in actions if action != "right") == "up-right"
        program.press("Up", "Right", how="keyup")
        program.press("Escape")
        program.printed()


@pytest.mark.filterwarnings("ignore:Setting the shape:DeprecationWarning:moviepy.*")
@pytest.mark.parametrize("env_id", ["WindyGrid-v0", "BookMountainCar-v0", "BookBlackjack-v0"])
def test_record_video_films_our_envs(env_id, tmp_path):
    from moviepy import VideoFileClip

    env = RecordVideo(gym.make(env_id, render_mode="rgb_array"), str(tmp_path / "films"))
    env.reset(seed=0)
    env.step(1)
    last = env.unwrapped.render()
    env.close()
    with VideoFileClip(tmp_path / "films" / "rl-video-episode-0.mp4") as film:
        *_, frame = film.iter_frames()
        assert film.fps == env.metadata["render_fps"]
    assert np.abs(frame.astype(int) - last).mean() < 2  # of 255: the encoder loses a little
