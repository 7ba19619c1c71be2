"""Turns an env's scene into what its render mode asks for."""

from collections.abc import Hashable
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.env import BookEnv
from rl_envs.core.trail import Trail
from rl_envs.overlay import Overlay
from rl_envs.render.palette import MUTED, PAPER, RULE
from rl_envs.render.scene import Scene, short

if TYPE_CHECKING:
    from rl_envs.render.charts.chart import Chart
    from rl_envs.render.window import Pane

_CAPTION_HEIGHT = 68
_CAPTION = ("step", "action", "reward", "return")
_MARGIN = 32


class Viewer:
    """Renders one env. pygame is imported for the first picture, and never for text."""

    def __init__(self, env: BookEnv) -> None:
        self._env = env
        self._scene: Scene[Any] = resolve_name(f"rl_envs.render.{env.scene}")(env)
        self._pane: Pane | None = None
        self._drawn: dict[Hashable, NDArray[np.uint8]] = {}  # the last background, by its key

    @cached_property
    def _chart(self) -> Chart[Any]:
        return resolve_name(f"rl_envs.render.charts.{self._scene.chart}")(self._scene)

    def check(self, overlay: Overlay) -> None:
        if not isinstance(overlay, Overlay):
            raise TypeError(
                f"an overlay must be None or an rl_envs.Overlay, such as Overlay(values=...), "
                f"not {type(overlay).__name__}"
            )
        self._chart.read(overlay)

    def render(
        self, trail: Trail, overlay: Overlay | None = None
    ) -> str | NDArray[np.uint8] | None:
        if self._env.render_mode == "ansi":
            return self._text(trail, overlay)
        if self._env.render_mode == "rgb_array":
            return self.picture(trail, overlay)
        if self._pane is None:
            from rl_envs.render.window import Pane

            self._pane = Pane(self._env.spec.id if self._env.spec else type(self._env).__name__)
        if self._pane.is_open:
            self._pane.show(self.picture(trail, overlay), self._env.metadata["render_fps"])
        return None

    def picture(
        self, trail: Trail | None, overlay: Overlay | None, captioned: bool = True
    ) -> NDArray[np.uint8]:
        from rl_envs.render.canvas import Canvas

        view = self._scene if overlay is None else self._chart
        if (key := (view, captioned, self._scene.backdrop())) not in self._drawn:
            self._drawn = {key: _background(view, captioned)}
        canvas = Canvas(self._drawn[key].copy())
        if overlay is not None:
            self._chart.foreground(canvas, self._chart.read(overlay), trail)
        elif trail is not None:
            self._scene.foreground(canvas, trail)
        for i, value in enumerate(self._caption(trail) if trail and captioned else ()):
            at = _column(i, view.width), view.height + 44
            canvas.text(value, at, 21, max_width=view.width / 4.8)
        return canvas.pixels

    def close(self) -> None:
        if self._pane is not None:
            self._pane.close()

    def _caption(self, trail: Trail) -> list[str]:
        """The value under each heading of `_CAPTION`."""
        if not trail.steps:
            return ["0", "-", "-", "0"]
        action = short(self._env.action_names[trail.actions[-1]])
        return [str(trail.steps), action, _amount(trail.reward), _amount(trail.episode_return)]

    def _text(self, trail: Trail, overlay: Overlay | None) -> str:
        caption = "   ".join(map(" ".join, zip(_CAPTION, self._caption(trail), strict=True)))
        lines = self._scene.text(trail)
        if overlay is not None:
            lines += self._chart.text(self._chart.read(overlay), trail)
        return "".join(f"{line.rstrip()}\n" for line in (*lines, caption))


def _background(view: Scene[Any] | Chart[Any], captioned: bool) -> NDArray[np.uint8]:
    from rl_envs.render.canvas import Canvas

    width, top = view.width, view.height
    height = top + _CAPTION_HEIGHT * captioned
    # Video encoders want even sides.
    canvas = Canvas(np.full((height + height % 2, width + width % 2, 3), PAPER, np.uint8))
    view.background(canvas)
    if captioned:
        canvas.box((_MARGIN, top, width - 2 * _MARGIN, 1), RULE)
        for i, heading in enumerate(_CAPTION):
            canvas.text(heading, (_column(i, width), top + 19), 15, MUTED)
    return canvas.pixels


def _column(i: int, width: int) -> float:
    return _MARGIN + (width - 2 * _MARGIN) * (i + 0.5) / len(_CAPTION)


def _amount(value: float) -> str:
    """Four digits or so, but a long episode's return in full."""
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"
