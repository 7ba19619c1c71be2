"""Any problem without a scene of its own: the entries of its state vector over time."""

from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.env import BookEnv
from rl_envs.core.trail import Trail
from rl_envs.render.palette import AGENT, MUTED, RULE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

MAX_ENTRIES = 6
_LEFT, _TOP, _WIDTH, _HEIGHT, _STEPS = 220, 20, 540, 360, 90


class ReadingsScene(Scene[BookEnv]):
    def background(self, canvas: Canvas) -> None:
        at = _LEFT + _WIDTH / 2, _TOP + _HEIGHT + 16
        canvas.text(f"the last {_STEPS} steps", at, 15, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        recent = np.nan_to_num(trail.states[-_STEPS - 1 :, :MAX_ENTRIES]).T
        band = _HEIGHT / len(recent)
        for i, (values, line) in enumerate(zip(recent, self.text(trail), strict=True)):
            middle = _TOP + band * (i + 0.5)
            canvas.text(line, (20, middle), 18, align=0, max_width=_LEFT - 36)
            canvas.box((_LEFT, middle, _WIDTH, 1), RULE)
            heights = middle - 0.4 * band * values / (abs(values).max() or 1)
            points = [(_LEFT + _WIDTH * step / _STEPS, y) for step, y in enumerate(heights)]
            for point in points:
                canvas.disc(point, 3, tint(AGENT, 0.7))
            canvas.disc(points[-1], 6, AGENT)

    def text(self, trail: Trail) -> list[str]:
        return [f"state[{i}] = {x:.4g}" for i, x in enumerate(trail.states[-1, :MAX_ENTRIES])]
