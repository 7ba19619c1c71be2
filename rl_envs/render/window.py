"""The window of "human" mode. pygame has only one, so envs share it, each in a pane."""

import gc
import math
import os
from weakref import WeakKeyDictionary

import numpy as np
import pygame
from numpy.typing import NDArray

from rl_envs.render.palette import PAPER

# The latest picture of each open pane. Weak, so an env that is dropped unclosed leaves too.
_pictures: WeakKeyDictionary[Pane, pygame.Surface] = WeakKeyDictionary()


class Pane:
    """One env's part of the window. Once the user closes the window, the env runs on unseen."""

    def __init__(self, title: str) -> None:
        _start_human_mode()
        self.title = title
        self._clock = pygame.time.Clock()
        if _pictures:
            gc.collect()
        _pictures[self] = pygame.Surface((1, 1))

    @property
    def is_open(self) -> bool:
        return self in _pictures

    def show(self, pixels: NDArray[np.uint8], fps: float) -> None:
        self._clock.tick(fps)
        _start_human_mode()  # again, as closing one of Gymnasium's own envs shuts it down
        _pictures[self] = surface_of(pixels)
        _paint(list(_pictures))
        # Keys stay in the queue, for the program that shows us.
        events = pygame.event.get(exclude=(pygame.KEYDOWN, pygame.KEYUP))
        if any(event.type == pygame.QUIT for event in events):
            for pane in list(_pictures):
                pane.close()

    def close(self) -> None:
        if self.is_open:
            del _pictures[self]
            if not _pictures:
                pygame.display.quit()


def start_display() -> None:
    try:
        pygame.display.init()
    except pygame.error as error:
        raise RuntimeError(str(error)) from None
    # With no screen, SDL quietly picks a driver that shows nothing.
    driver = pygame.display.get_driver()
    if driver in ("dummy", "offscreen") and not os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise RuntimeError("no display was found")
    os.environ.setdefault("SDL_VIDEO_CENTERED", "1")  # or a window would grow off the screen


def zoom_to_fit(width: int, height: int) -> float:
    """At most 1, and less if a window of this size would not fit on the screen."""
    screen_width, screen_height = pygame.display.get_desktop_sizes()[0]
    return min(1, 0.95 * screen_width / width, 0.9 * screen_height / height)


def surface_of(pixels: NDArray[np.uint8]) -> pygame.Surface:
    return pygame.image.frombuffer(pixels.data, pixels.shape[1::-1], "RGB")


def _start_human_mode() -> None:
    try:
        start_display()
    except RuntimeError as error:
        raise RuntimeError(
            f'render_mode="human" cannot open a window: {error}. Use render_mode="rgb_array" for '
            'pictures or "ansi" for text, or set SDL_VIDEODRIVER=dummy to run with nothing shown.'
        ) from None


def _paint(panes: list[Pane]) -> None:
    """Tile the panes, shrunk if they would not fit on the screen."""
    pictures = [_pictures[pane] for pane in panes]
    n_columns = math.ceil(math.sqrt(len(panes)))
    n_rows = math.ceil(len(panes) / n_columns)
    width = max(picture.get_width() for picture in pictures)
    height = max(picture.get_height() for picture in pictures)
    sheet = pygame.Surface((n_columns * width, n_rows * height), depth=32)
    sheet.fill(PAPER)
    for i, picture in enumerate(pictures):
        row, column = divmod(i, n_columns)
        centre = (column * width + width // 2, row * height + height // 2)
        sheet.blit(picture, picture.get_rect(center=centre))
    if (zoom := zoom_to_fit(*sheet.get_size())) < 1:
        sheet = pygame.transform.smoothscale_by(sheet, zoom)

    window = pygame.display.get_surface()
    if window is None or window.get_size() != sheet.get_size():
        window = pygame.display.set_mode(sheet.get_size())
    pygame.display.set_caption(", ".join(pane.title for pane in panes))
    window.blit(sheet, (0, 0))
    pygame.display.flip()
