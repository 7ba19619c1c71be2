"""Pictures and text of the problems. Only `canvas` and `window` import pygame."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# Otherwise SDL turns SIGTERM into a request to close the window, and the program runs on.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
