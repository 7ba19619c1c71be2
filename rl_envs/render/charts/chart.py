"""What a problem must supply to be drawn with an overlay."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from gymnasium.spaces import Discrete

from rl_envs.core.trail import Trail
from rl_envs.overlay import Overlay
from rl_envs.render.charts.tables import Domain, Tables, read
from rl_envs.render.scene import Scene, short

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

Plain = TypeVar("Plain", bound=Scene[Any])


class Chart(ABC, Generic[Plain]):
    """Stands in for a scene while there is an overlay. Its size does not depend on the overlay."""

    width, height = 960, 500

    def __init__(self, scene: Plain) -> None:
        self.scene, self.env = scene, scene.env

    def read(self, overlay: Overlay) -> Tables:
        return read(overlay, self.domain())

    def domain(self) -> Domain:
        env, n_actions = self.env, len(self.env.action_names)
        if not hasattr(env, "model"):
            if not isinstance(space := env.observation_space, Discrete):
                raise ValueError(f"{env} takes no overlay: its states fit no table and no plane")
            return Domain((int(space.n),), n_actions, np.ones(space.n, bool))
        model = env.model
        parts = ~model.terminal, model.legal, model.observations
        return Domain((model.n_states,), n_actions, *parts, lambda i: short(env.states[i]))

    def background(self, canvas: "Canvas") -> None:
        """Draw what depends on neither the overlay nor the episode."""

    @abstractmethod
    def foreground(self, canvas: "Canvas", tables: Tables, trail: Trail | None) -> None:
        """Draw the overlay, and the episode if there is one."""
