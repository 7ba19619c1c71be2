"""What a problem must supply to be drawn."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING

from rl_envs.core.env import BookEnv
from rl_envs.core.trail import Trail

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas


class Scene[Env: BookEnv](ABC):
    """A picture of a problem, and the same as text. The viewer adds the caption to both.

    A scene draws only through the canvas that it is given, so its text needs no pygame.
    """

    width, height = 800, 420
    chart = "general:any_chart"  # "module:Class" under `charts`, for an overlay

    def __init__(self, env: Env) -> None:
        self.env = env

    def backdrop(self) -> Hashable:
        """What the background depends on, in a problem whose map can change."""
        return None

    @abstractmethod
    def background(self, canvas: Canvas) -> None:
        """Draw what stays as it is. This runs once, and again whenever `backdrop` changes."""

    @abstractmethod
    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        """Draw the episode so far."""

    @abstractmethod
    def text(self, trail: Trail) -> list[str]:
        """The lines of the text form."""


def short(label: object, limit: int = 24) -> str:
    """A user's label as one short line, free of control characters."""
    words = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return words if len(words) <= limit else words[: limit - 3] + "..."
