"""A window with a picture, a panel beside it, and the keyboard."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike


class Key(NamedTuple):
    """A line of help. `names` are pygame's, such as "a", "left" or "space"."""

    names: Sequence[str]
    meaning: str
    lit: bool = False
    usable: bool = True


class Curve(NamedTuple):
    """A line through the points (x, y), and perhaps a dashed level to compare it with."""

    title: str
    x_label: str
    x: ArrayLike
    y: ArrayLike
    level: float | None = None
    level_label: str = ""


class Panel(NamedTuple):
    """What stands beside the picture, from the top down. `pad` is keys in rows of 3 to 5."""

    title: str
    subtitle: str = ""
    message: str = ""
    facts: Mapping[str, str] = {}
    curve: Curve | None = None
    pad: Sequence[Key | None] = ()
    keys: Sequence[Key] = ()


class Dashboard:
    """Use it in a `with` block. It opens at the first `show`, and Esc closes it.

    pygame has one window, so do not render in "human" mode at the same time.

    Raises:
        RuntimeError: If there is no display.
    """

    def __init__(self) -> None:
        from rl_envs.render.screen import Screen

        self._screen = Screen()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._screen.is_open

    @property
    def held(self) -> list[str]:
        """The keys that were down at the last call of `presses`, the latest last."""
        return list(self._screen.held.values())

    def show(self, picture: ArrayLike, panel: Panel) -> None:
        """`picture` is an RGB image, such as `draw` or `env.render` returns."""
        from rl_envs.render.panel import beside

        pixels = np.asarray(picture)
        if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8 or not pixels.size:
            raise ValueError(
                "a picture must be a (height, width, 3) array of uint8, "
                f"not {pixels.shape} of {pixels.dtype}"
            )
        if self.is_open:
            self._screen.show(beside(pixels, panel, self._screen.sheet_size), panel.title)

    def presses(self, wait: float = 0.0) -> list[str]:
        """The keys pressed since the last call, after up to `wait` seconds for the first.

        A key that types something is named by that, in lower case. One that is held repeats.
        """
        return self._screen.presses(wait)

    def close(self) -> None:
        self._screen.close()
