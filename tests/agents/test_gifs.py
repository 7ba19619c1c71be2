import base64
import io

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

import rl_envs  # noqa: F401
from rl_agents import record_gif, solve

WAY = {"layout": ["S . . G"]}


class Rightwards:
    def predict(self, observation, deterministic=True):
        return 1, None


@pytest.fixture(autouse=True)
def _no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


def test_the_film_has_the_envs_own_frames(tmp_path):
    env = gym.make("WindyGrid-v0")
    gif = record_gif(solve(env).policy, env, tmp_path / "way.gif")
    assert (gif.steps, gif.episode_return, gif.cut_off, env.render_mode) == (15, -15, False, None)
    twin = gym.make("WindyGrid-v0", render_mode="rgb_array")
    twin.reset()
    with Image.open(tmp_path / "way.gif") as film:
        assert film.n_frames == 16
        assert np.abs(np.asarray(film.convert("RGB"), int) - twin.render()).mean() < 1


def test_every_form_of_a_policy_gives_the_same_film():
    forms = [1] * 4, np.eye(4)[[1] * 4], np.eye(4, dtype=bool)[[1] * 4], dict.fromkeys(range(3), 1)
    env = gym.make("GridWorld-v0", **WAY)
    assert len({record_gif(form, env).data for form in (*forms, lambda _: 1, Rightwards())}) == 1


def test_a_notebook_gets_the_film_inline():
    gif = record_gif(Rightwards(), gym.make("GridWorld-v0", render_mode="human", **WAY))
    encoded = gif._repr_html_().split("base64,")[1].split('"')[0]
    assert Image.open(io.BytesIO(base64.b64decode(encoded))).n_frames == 4


def test_an_endless_episode_of_anyones_env_is_cut_off_and_says_so():
    with pytest.warns(UserWarning, match="cut off after 3 steps"):
        gif = record_gif(lambda _: 0, "CliffWalking-v1", max_steps=3)
    assert (gif.steps, gif.cut_off) == (3, True)


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        ([1, 1], {}, r"shape \(4,\)"),
        ([9] * 4, {}, "neither an action"),
        ({0: 1}, {}, "no action for 1"),
        ("right", {}, "cannot read this str"),
        ([1] * 4, {"max_steps": 10**6}, "max_steps"),
        ([1] * 4, {"fps": 0}, "fps"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(policy, options, message, tmp_path):
    env = gym.make("GridWorld-v0", **WAY)
    with pytest.raises((TypeError, ValueError), match=message):
        record_gif(policy, env, tmp_path / "way.gif", **options)
    assert (list(tmp_path.iterdir()), env.render_mode) == ([], None)
