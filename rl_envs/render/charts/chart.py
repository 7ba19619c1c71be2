"""What a problem must supply to be drawn with an overlay."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Discrete

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.model_rules import INDEX, OBSERVATION
from rl_envs.core.trail import Trail
from rl_envs.overlay import Overlay
from rl_envs.render.charts.scale import figure
from rl_envs.render.charts.tables import Domain, Floats, Tables, read
from rl_envs.render.scene import Scene, short

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

FAINT = 0.05  # an action that is less likely than this share of the likeliest gets no mark


class Chart[Plain: Scene[Any]](ABC):
    """Stands in for a scene while there is an overlay. Its size does not depend on the overlay."""

    width, height = 960, 500

    def __init__(self, scene: Plain) -> None:
        self.scene, self.env = scene, scene.env
        self.domain = self.find_domain()
        self._backdrop: Hashable = scene.backdrop()

    def read(self, overlay: Overlay) -> Tables:
        if self._backdrop != self.scene.backdrop():
            type(self).__init__(self, self.scene)
        return read(overlay, self.domain)

    def find_domain(self) -> Domain:
        env, n_actions = self.env, len(self.env.action_names)
        if isinstance(env, FiniteEnv):
            model = env.model
            parts = ~model.terminal, model.legal, model.observations
            return Domain((model.n_states,), n_actions, *parts, lambda i: short(env.states[i]))
        if not isinstance(space := env.observation_space, Discrete):
            raise ValueError(f"{env} takes no overlay: its states fit neither a table nor a plane")
        return Domain((int(space.n),), n_actions, np.ones(space.n, bool))

    def here(self, trail: Trail | None) -> int | None:
        """The row of the tables that the episode is in."""
        entry = INDEX if isinstance(self.env, FiniteEnv) else OBSERVATION
        return None if trail is None else int(trail.states[-1, entry])

    def shown_state(self, trail: Trail | None) -> int:
        """For a chart that shows one state: the current one, or else the likeliest start."""
        state = self.here(trail)
        return int(self.env.model.initial.argmax()) if state is None else state

    def background(self, canvas: Canvas) -> None:  # noqa: B027
        """Draw what depends on neither the overlay nor the episode."""

    @abstractmethod
    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        """Draw the overlay, and the episode if there is one."""

    def text(self, tables: Tables, trail: Trail) -> list[str]:
        """What follows the scene's text: the overlay in the current state."""
        state = self.here(trail)
        if state is None or not self.domain.shown[state]:
            return []
        parts = [
            f"{layer.title} {figure(layer.numbers[state]) or '?'}" for layer in tables.layers()
        ]
        if tables.policy is not None:
            names = [self.env.action_names[a] for a in np.flatnonzero(favour(tables.policy[state]))]
            parts.append(f"{tables.policy_title} {short(', '.join(names), 60) or '?'}")
        return ["   ".join(parts)] * bool(parts)


def favour(policy: Floats) -> Floats:
    """Each action's probability over that of the state's likeliest, or 0 if that is faint."""
    shares = policy / np.maximum(policy.max(axis=-1, keepdims=True), 1e-300)
    return np.where(shares < FAINT, 0, shares)
