"""The book's figures. `FIGURES["6.3"](runs=100)` makes one, with any of its settings changed."""

import gymnasium as gym

import rl_envs
from rl_book.figures.registry import FIGURES, Drawing, Figure, load_all

__all__ = ["FIGURES", "Drawing", "Figure"]

gym.register_envs(rl_envs)
load_all(__name__)
