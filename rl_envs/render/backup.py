"""The branching tasks, as the book's backup diagram of one state."""

from typing import TYPE_CHECKING

from rl_envs.core.finite import FiniteEnv
from rl_envs.core.trail import Trail
from rl_envs.problems.branching import BranchingState
from rl_envs.render import wording
from rl_envs.render.diagram import LINE
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, BLUE, INK, MUTED, RULE, WHITE, Colour
from rl_envs.render.scene import Scene, short
from rl_envs.render.ways import Way, listed, way_taken, ways_from

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_ROOT, _ACTIONS, _LEAVES = (432, 84), 180, 306
_LEFT, _WIDTH = 96, 672
_MAX_LEAVES, _MAX_LABELLED = 60, 14


class BackupScene(Scene[FiniteEnv]):
    """The state that the last step left, its actions, and all that they might have led to."""

    height = 404
    amount_name = "reward"

    def background(self, canvas: Canvas) -> None:
        canvas.text(wording.task(self.env), (32, 24), 15, MUTED, align=0)
        size = f"{len(self.env.states) - 1:,} states"
        canvas.text(size, (self.width - 32, 24), 15, MUTED, align=1)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        root, ways, taken = self._last_step(trail)
        shown = ways[:: -(-len(ways) // _MAX_LEAVES) or 1]
        if taken and taken not in shown:
            shown[ways.index(taken) * len(shown) // len(ways)] = taken
        if len(shown) < len(ways):
            canvas.text(f"{len(shown)} of {len(ways):,} outcomes", (self.width / 2, 372), 16, MUTED)
        pitch = _WIDTH / max(len(shown), 1)
        leaves = [(_LEFT + pitch * (i + 0.5), _LEAVES) for i in range(len(shown))]
        radius, is_labelled = min(24, pitch * 0.44), len(shown) <= _MAX_LABELLED
        for action in dict.fromkeys(way.actions[0] for way in shown):
            fan = [pair for pair in zip(shown, leaves, strict=True) if pair[0].actions[0] == action]
            dot = (fan[0][1][0] + fan[-1][1][0]) / 2, _ACTIONS
            canvas.line([_ROOT, dot], LINE)
            for way, leaf in sorted(fan, key=lambda pair: pair[0] is taken):
                if way is taken:
                    canvas.line([_ROOT, dot, leaf], AGENT, 3.5)
                else:
                    canvas.line([dot, leaf], LINE, 2 if is_labelled else 1)
            canvas.disc(dot, 8, INK)
            if is_labelled and len(self.env.action_names) > 1:
                side = float(dot[0] < _ROOT[0])
                at = dot[0] + 18 - 36 * side, dot[1] - 8
                canvas.text(f"action {self.env.action_names[action]}", at, 16, align=side)
        for way, (x, y) in zip(shown, leaves, strict=True):
            self._draw_node(canvas, way.target, (x, y), radius, way is taken)
            if is_labelled:
                canvas.text(wording.chance(way.chance), (x, y + 44), 15, MUTED, max_width=pitch - 4)
                canvas.text(self.amount(way), (x, y + 68), 16, BLUE, max_width=pitch - 4)
        if is_labelled:
            canvas.text("chance", (32, _LEAVES + 44), 15, MUTED, align=0)
            canvas.text(self.amount_name, (32, _LEAVES + 68), 16, BLUE, align=0)
        self._draw_node(canvas, root, _ROOT, 32, taken is None)

    def text(self, trail: Trail) -> list[str]:
        onward = listed(self.env, ways_from(self.env, wording.visited(trail)[-1]), _MAX_LABELLED)
        return [wording.history(self.env, trail), *(f"  {line}" for line in onward)]

    def amount(self, way: Way) -> str:
        return f"{way.reward:+.2f}" if way.reward else "0"

    def _last_step(self, trail: Trail) -> tuple[int, list[Way], Way | None]:
        for root in wording.visited(trail):
            ways = ways_from(self.env, root)
            if taken := way_taken(ways, trail):
                break
        return root, ways, taken

    def _draw_node(
        self, canvas: Canvas, state: int, centre: Point, radius: float, is_current: bool
    ) -> None:
        is_end, (x, y) = self.env.model.terminal[state], centre
        fill: Colour = AGENT if is_current else RULE if is_end else WHITE
        for size, colour in ((radius, INK), (radius - min(2, radius / 4), fill)):
            if is_end:
                half = size - radius / 5
                canvas.box((x - half, y - half, 2 * half, 2 * half), colour)
            else:
                canvas.disc(centre, size, colour)
        if radius > 12 and not is_end:
            name, ink = short(self.env.states[state]), WHITE if is_current else INK
            canvas.text(name, centre, radius * 0.7, ink, max_width=1.6 * radius)


class SuccessorsScene(BackupScene):
    """Always the one state that branches, with its successors' values."""

    env: BranchingState
    amount_name = "value"

    def __init__(self, env: BranchingState) -> None:
        super().__init__(env)
        self._ways = ways_from(env, 0)

    def amount(self, way: Way) -> str:
        return f"{self.env.successor_values[way.target - 1]:+.2f}"

    def _last_step(self, trail: Trail) -> tuple[int, list[Way], Way | None]:
        recent = wording.visited(trail)
        return 0, self._ways, next((way for way in self._ways if way.target in recent), None)
