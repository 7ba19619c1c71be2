"""The gallery is up to date. Pictures are compared by size alone, since fonts render variously."""

import inspect
import runpy
from pathlib import Path

import gymnasium as gym
import pytest
from PIL import Image

from rl_envs import CATALOG

GALLERY = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_gallery.py"))
STALE = "run `make gallery`"


def test_the_page_is_what_the_catalog_and_the_docstrings_give():
    assert GALLERY["PAGE"].read_text("utf-8") == GALLERY["page"](), STALE


def test_each_id_has_one_picture():
    assert {path.stem for path in GALLERY["PICTURES"].glob("*.png")} == set(CATALOG), STALE


@pytest.mark.parametrize("env_id", CATALOG)
def test_the_picture_has_the_scenes_size(env_id):
    env = gym.make(env_id, render_mode="rgb_array")
    env.reset(seed=0)
    with Image.open(GALLERY["PICTURES"] / f"{env_id}.png") as picture:
        assert picture.size == env.render().shape[1::-1], STALE


@pytest.mark.parametrize("env_id", CATALOG)
def test_the_answer_and_every_argument_are_described(env_id):
    env_class = type(gym.make(env_id).unwrapped)
    shared = {"gamma", "render_mode", "reward_shift", "options"}
    assert CATALOG[env_id].answer.endswith(".")
    described = GALLERY["_listed"](env_class, "Args")
    assert set(inspect.signature(env_class).parameters) - shared <= set(described)
