"""A dashboard's window: it scales a sheet to whatever size the user gives it, and reads keys."""

import math
import time

import numpy as np
import pygame
from numpy.typing import NDArray

from rl_envs.render.palette import PAPER
from rl_envs.render.window import start_display, surface_of, zoom_to_fit

_REPEAT_AFTER, _REPEAT_EVERY = 0.4, 0.08  # seconds
_NAP = 0.005
_REPAINTS = (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED)


class Screen:
    def __init__(self) -> None:
        start_display()
        self.is_open = True
        self.held: dict[int, str] = {}
        self.sheet_size = (0, 0)
        self._sheet: NDArray[np.uint8] | None = None
        self._own_size: tuple[int, int] | None = None  # the window's, as we last set it
        self._next_repeat = math.inf

    def show(self, sheet: NDArray[np.uint8], title: str) -> None:
        height, width, _ = sheet.shape
        start_display()  # again, as closing one of Gymnasium's own envs shuts it down
        window = pygame.display.get_surface()
        has_grown = (width, height) != self.sheet_size
        if window is None or (has_grown and self._own_size in (None, window.get_size())):
            zoom = zoom_to_fit(width, height)
            self._own_size = round(zoom * width), round(zoom * height)
            pygame.display.set_caption(title)
            pygame.display.set_mode(self._own_size, pygame.RESIZABLE)
        self._sheet, self.sheet_size = sheet, (width, height)
        self._paint()

    def presses(self, wait: float) -> list[str]:
        until = time.monotonic() + wait
        while self.is_open:
            names = self._read_events() or self._repeat()
            if names or (left := until - time.monotonic()) <= 0:
                return names
            time.sleep(min(left, _NAP))
        return []

    def close(self) -> None:
        if self.is_open:
            self.is_open, self.held = False, {}
            pygame.display.quit()

    def _read_events(self) -> list[str]:
        names = []
        for event in pygame.event.get():
            is_press = event.type == pygame.KEYDOWN
            if event.type == pygame.QUIT or (is_press and event.key == pygame.K_ESCAPE):
                self.close()
                break
            if is_press:
                self.held[event.key] = _name(event)
                self._next_repeat = time.monotonic() + _REPEAT_AFTER
                names.append(self.held[event.key])
            elif event.type == pygame.KEYUP:
                self.held.pop(event.key, None)
                self._next_repeat = math.inf
            elif event.type in _REPAINTS:
                self._paint()
        return names

    def _repeat(self) -> list[str]:
        """pygame's own repeats would pile up during a slow step, long after the key was let go."""
        if time.monotonic() < self._next_repeat:
            return []
        self._next_repeat = time.monotonic() + _REPEAT_EVERY
        return list(self.held.values())[-1:]

    def _paint(self) -> None:
        window = pygame.display.get_surface()
        if window is None or self._sheet is None:
            return
        sheet = surface_of(self._sheet)
        place = sheet.get_rect().fit(window.get_rect())
        if window.get_size() != sheet.get_size():
            sheet = pygame.transform.smoothscale(sheet.convert(32), place.size)
            window.fill(PAPER)
        window.blit(sheet, place)
        pygame.display.flip()


def _name(event: pygame.event.Event) -> str:
    typed = event.unicode.strip()
    if typed and typed.isprintable():
        return typed.lower()
    return "return" if event.key == pygame.K_KP_ENTER else pygame.key.name(event.key)
