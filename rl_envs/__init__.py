"""The problems of Sutton and Barto's book. Importing this registers them with Gymnasium."""

from rl_envs.catalog import CATALOG, register_all, register_games
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.model import FiniteModel
from rl_envs.dashboard import Curve, Dashboard, Key, Panel
from rl_envs.drawing import draw
from rl_envs.overlay import Overlay
from rl_envs.vector import vectorize

__all__ = [
    "CATALOG",
    "Curve",
    "Dashboard",
    "FiniteEnv",
    "FiniteModel",
    "Key",
    "Overlay",
    "Panel",
    "draw",
    "vectorize",
]

register_all()
register_games()
