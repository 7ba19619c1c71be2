"""A virtual screen, and programs on it that get real key presses."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from PIL import ImageGrab

PATIENCE = 60  # seconds; the first run compiles kernels


@contextmanager
def virtual_screen(size="1920x1080"):
    """Yields the environment in which a program finds it. Xvfb picks a free display."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]
    with subprocess.Popen([*command, f"{size}x24"], stdout=subprocess.PIPE, text=True) as server:
        try:
            display = f":{int(server.stdout.readline())}"
            yield {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        finally:
            server.terminate()


class Program:
    """Runs Python with these arguments. A `with` block ends it, whatever happens."""

    def __init__(self, screen, *arguments):
        self._screen = screen
        self.process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], env=screen, stdout=subprocess.PIPE, text=True
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def wait_for(self, is_there):
        deadline = time.monotonic() + PATIENCE
        while not (found := is_there()):
            assert self.process.poll() is None, self.process.stdout.read()
            assert time.monotonic() < deadline, "the window never showed it"
            time.sleep(0.1)
        return found

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self._screen, capture_output=True, text=True).stdout

    def window(self):
        search = "search", "--onlyvisible", "--pid", self.process.pid
        return self.wait_for(lambda: self.xdotool(*search).split())[-1]

    def press(self, *keys, how="key"):
        """By X's names. With no window manager, the focus is ours to give."""
        self.xdotool("windowfocus", "--sync", self.window(), how, "--delay", 30, *keys)

    def screenshot(self):
        def box():
            lines = self.xdotool("getwindowgeometry", "--shell", self.window()).split()
            return {name: int(value) for name, value in (line.split("=") for line in lines)}

        at = self.wait_for(box)
        corners = at["X"], at["Y"], at["X"] + at["WIDTH"], at["Y"] + at["HEIGHT"]
        return ImageGrab.grab(corners, xdisplay=self._screen["DISPLAY"]).convert("RGB")

    def shows(self, picture):
        """Waits until the window holds this picture, pixel for pixel. Returns the screenshot."""

        def look():
            shot = self.screenshot()
            return shot if _contains(np.asarray(shot), np.asarray(picture)) else None

        return self.wait_for(look)

    def printed(self):
        """Waits for the end, which must be a clean one."""
        output = self.process.communicate(timeout=PATIENCE)[0]
        assert self.process.returncode == 0, output
        return output


def _contains(whole, part):
    """Finds where the part's busiest row lies, and compares the rest there."""
    rows, columns, _ = part.shape
    busiest = np.count_nonzero(np.diff(part, axis=1), axis=(1, 2)).argmax()
    place = -1
    while (place := whole.tobytes().find(part[busiest].tobytes(), place + 1)) >= 0:
        row, left = divmod(place // 3, whole.shape[1])
        if np.array_equal(whole[row - busiest :][:rows, left : left + columns], part):
            return True
    return False
