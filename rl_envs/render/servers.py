"""Access control: the queue, the customer at its head, and the servers."""

import math
from typing import TYPE_CHECKING

from rl_envs.core.trail import Trail
from rl_envs.problems.access_control import AccessControl
from rl_envs.render import wording
from rl_envs.render.geometry import Box, Point
from rl_envs.render.palette import AGENT, BLUE, GREEN, INK, MUTED, RED, RULE, WHITE, Colour, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_HEAD = 270, 170
_LEFT, _TOP, _WIDTH, _HEIGHT = 450, 76, 318, 200


class ServersScene(Scene[AccessControl]):
    chart = "planes:ServersChart"
    height = 380

    def background(self, canvas: Canvas) -> None:
        x, y = _HEAD
        canvas.text("Queue", (32, 42), 22, align=0)
        canvas.text("Servers", (_LEFT, 42), 22, align=0)
        for place in range(3):
            _draw_customer(canvas, (60 + 62 * place, y + 8), 22, RULE, "?", MUTED)
        canvas.text("priority", (x, y - 78), 16, MUTED)
        canvas.box((_LEFT - 6, _TOP - 6, _WIDTH + 12, _HEIGHT + 12), RULE, 10)
        odds = f"a busy server comes free with p {wording.chance(self.env.p_free)}"
        canvas.text(odds, (_LEFT + _WIDTH / 2, _TOP + _HEIGHT + 28), 15, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        env, (x, y) = self.env, _HEAD
        free, priority = env.states[wording.visited(trail)[-1]]
        _draw_customer(canvas, _HEAD, 32, AGENT, f"{priority:g}", WHITE)
        canvas.text(f"{free} free", (_LEFT + _WIDTH, 42), 22, GREEN if free else RED, align=1)
        for server in range(env.n_servers):
            self._draw_server(canvas, server, is_busy=server < env.n_servers - free)
        accepted, report = self._last_step(trail)
        for name, path, colour, at, was_done in (
            ("accept", [(x + 50, y + 10), (x + 160, y + 10)], GREEN, (x + 100, y - 16), accepted),
            ("reject", [(x, y + 62), (x, y + 140)], RED, (x + 42, y + 96), not accepted),
        ):
            is_lit = was_done and trail.steps
            canvas.arrow(path, colour if is_lit else RULE, 5)
            canvas.text(name, at, 18, colour if is_lit else MUTED)
        if trail.steps:  # the lit arrow is about this customer, not the one now at the head
            last = env.states[wording.visited(trail)[0]][1]
            at = (x + 100, y + 68) if accepted else (x - 40, y + 108)
            _draw_customer(canvas, at, 20, GREEN if accepted else RED, f"{last:g}", WHITE)
        canvas.text(report, (self.width / 2, 350), 18, INK)

    def text(self, trail: Trail) -> list[str]:
        free, priority = self.env.states[wording.visited(trail)[-1]]
        n_marks = min(self.env.n_servers, 60)
        servers = ("." * -(-free * n_marks // self.env.n_servers)).rjust(n_marks, "#")
        line = f"queue ? ? ? [{priority:g}]   servers [{servers}] {free} free"
        return [line, *[self._last_step(trail)[1]] * bool(trail.steps)]

    def _last_step(self, trail: Trail) -> tuple[bool, str]:
        """Whether the last customer got a server, and the step in words."""
        if not trail.steps:
            return False, ""
        (was_free, priority), (free, _) = (self.env.states[s] for s in wording.visited(trail))
        accepted = bool(trail.actions[-1] and was_free)
        freed = free - was_free + accepted
        report = f"the last customer, of priority {priority:g}, was "
        report += "accepted" if accepted else "rejected"
        return accepted, report + f"; {freed} server{'s' * (freed > 1)} came free" * (freed > 0)

    def _place(self, server: int) -> Box:
        n_rows = math.ceil(math.sqrt(self.env.n_servers / 2.5))
        n_columns = math.ceil(self.env.n_servers / n_rows)
        width, height = _WIDTH / n_columns, _HEIGHT / n_rows
        row, column = divmod(server, n_columns)
        return _LEFT + column * width, _TOP + row * height, width, height

    def _draw_server(self, canvas: Canvas, server: int, is_busy: bool) -> None:
        left, top, width, height = self._place(server)
        gap = min(width, height) / 16
        body = left + gap, top + gap, width - 2 * gap, height - 2 * gap
        canvas.box(body, BLUE if is_busy else WHITE, 1.5 * gap)
        for slot in (0.22, 0.36, 0.5):
            vent = left + 0.22 * width, top + slot * height, 0.56 * width, height / 20
            canvas.box(vent, tint(BLUE, 0.55) if is_busy else RULE)
        light = left + width / 2, top + 0.75 * height
        canvas.disc(light, 1.6 * gap, WHITE if is_busy else GREEN)


def _draw_customer(
    canvas: Canvas, centre: Point, size: float, colour: Colour, badge: str, ink: Colour
) -> None:
    x, y = centre
    canvas.disc((x, y - 1.15 * size), 0.6 * size, colour)
    canvas.box((x - size, y - 0.45 * size, 2 * size, 2 * size), colour, 0.5 * size)
    canvas.text(badge, (x, y + 0.55 * size), 1.15 * size, ink, max_width=1.7 * size)
