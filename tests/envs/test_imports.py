"""Heavy libraries load only when they are needed, and quietly."""

from envs.support import run_python

RUN_EVERY_ID = """
import sys, gymnasium as gym, rl_envs
for env_id in rl_envs.CATALOG:
    env = gym.make(env_id, render_mode={mode!r})
    env.reset(seed=0), env.step(0), env.render()
"""


def test_importing_stepping_and_text_load_no_heavy_library():
    report = "print({'numba', 'scipy', 'pygame', 'matplotlib'} & set(sys.modules))"
    assert run_python(RUN_EVERY_ID.format(mode="ansi") + report) == "set()\n"


def test_pictures_need_no_display_and_print_nothing():
    code = RUN_EVERY_ID.format(mode="rgb_array") + "print(sys.modules['pygame'].display.get_init())"
    assert run_python(code, without=("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY")) == "False\n"
