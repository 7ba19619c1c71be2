"""The window of "human" mode, under SDL's dummy driver."""

import gc
import sys

import numpy as np
import pygame
import pytest
from envs.support import make, run_python


@pytest.fixture
def watch():
    envs = []

    def start(env_id="BookMountainCar-v0"):
        envs.append(make(env_id, render_mode="human"))
        envs[-1].reset(seed=0)
        return envs[-1]

    yield start
    for env in envs:
        env.close()


def screen():
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)


def shows(env):
    env.render_mode = "rgb_array"
    picture = env.render()
    env.render_mode = "human"
    return np.array_equal(screen(), picture)


def test_reset_and_step_draw_the_picture(watch):
    env = watch()
    assert shows(env)
    env.step(2)
    assert shows(env)
    assert pygame.display.get_caption()[0] == "BookMountainCar-v0"
    env.close()
    assert pygame.display.get_surface() is None


def test_every_frame_waits_for_render_fps(watch, monkeypatch):
    rates = []
    monkeypatch.setattr(pygame.time, "Clock", type("Clock", (), {"tick": rates.append}))
    env = watch()
    env.metadata["render_fps"] = 7
    env.step(0)
    assert rates[1:] == [7]


def test_closing_one_env_leaves_the_others_drawing(watch):
    grid, car = watch("WindyGrid-v0"), watch()
    before = screen()
    grid.step(1)
    left, right = np.array_split((screen() != before).any(axis=(0, 2)), 2)
    assert (left.any(), right.any()) == (True, False)
    grid.close()
    car.step(0)
    assert shows(car)


def test_the_run_goes_on_after_the_user_closes_the_window(watch):
    env = watch()
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert [env.step(0)[1] for _ in range(3)] == [-1] * 3
    env.reset()
    assert pygame.display.get_surface() is None
    assert shows(watch())


@pytest.mark.parametrize("restarted", [False, True])
def test_drawing_survives_someone_elses_pygame_quit(watch, restarted):
    env = watch()
    pygame.quit()
    if restarted:
        pygame.font.init()
    env.action_names = ("ñ", "ø", "é")  # letters that were never drawn
    env.step(int(restarted))
    assert shows(env)


def test_key_presses_are_left_for_the_program(watch):
    env = watch()
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_a))
    env.step(0)
    assert [event.key for event in pygame.event.get(pygame.KEYDOWN)] == [pygame.K_a]


def test_an_env_that_is_dropped_unclosed_gives_up_its_pane(watch):
    make("WindyGrid-v0", render_mode="human").reset()
    gc.collect()
    assert shows(watch())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_error_says_what_to_do():
    code = """
import gymnasium as gym
try:
    gym.make("rl_envs:WindyGrid-v0", render_mode="human").reset()
except RuntimeError as error:
    print(error)
"""
    unset = ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
    assert 'Use render_mode="rgb_array"' in run_python(code, without=unset)
