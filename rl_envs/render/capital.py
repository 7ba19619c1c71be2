"""The gambler: the capital over the last flips, and the last stake."""

from itertools import pairwise
from typing import TYPE_CHECKING

from rl_envs.core.trail import Trail
from rl_envs.problems.gambler import Gambler
from rl_envs.render import wording
from rl_envs.render.palette import AGENT, AMBER, GREEN, INK, MUTED, RED, RULE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _TOP, _WIDTH, _HEIGHT, _FLIPS = 84, 56, 470, 310, 16
_PITCH = _WIDTH / (_FLIPS + 1)
_COIN = 680, 220
_BAR = 50


class CapitalScene(Scene[Gambler]):
    chart = "series:GamblerChart"

    def background(self, canvas: Canvas) -> None:
        goal = self.env.goal
        for capital in {round(goal * quarter / 4) for quarter in range(5)}:
            colour = {0: RED, goal: GREEN}.get(capital)
            canvas.box((_LEFT, self._y(capital), _WIDTH, 2 if colour else 1), colour or RULE)
            canvas.text(str(capital), (_LEFT - 12, self._y(capital)), 17, colour or MUTED, align=1)
        canvas.text("goal: reward +1", (_LEFT, _TOP - 18), 17, GREEN, align=0)
        canvas.text("ruin", (_LEFT, _TOP + _HEIGHT + 22), 17, RED, align=0)
        at = _LEFT + _WIDTH, _TOP + _HEIGHT + 22
        canvas.text(f"capital over the last {_FLIPS} flips", at, 15, MUTED, align=1)
        canvas.text("capital", (_COIN[0], _TOP + 4), 17, MUTED)
        canvas.disc(_COIN, 56, AMBER)
        canvas.disc(_COIN, 49, tint(AMBER, 0.45))
        odds = f"heads: p {wording.chance(self.env.p_heads)}"
        canvas.text(odds, (_COIN[0], _TOP + _HEIGHT + 22), 15, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        recent = wording.visited(trail, _FLIPS + 1)
        self._draw_bar(canvas, 0, 0, recent[0], tint(AMBER, 0.45))
        for i, (before, after) in enumerate(pairwise(recent), 1):
            self._draw_bar(canvas, i, 0, min(before, after), tint(AMBER, 0.45))
            self._draw_bar(canvas, i, before, after, GREEN if after > before else tint(RED, 0.4))
        canvas.disc((_LEFT + _PITCH * (len(recent) - 0.5), self._y(recent[-1])), 8, AGENT)
        canvas.text(str(recent[-1]), (_COIN[0], _TOP + 48), 50, AGENT)
        gain = self._gain(trail)
        canvas.text("heads" if gain > 0 else "tails" if gain < 0 else "?", _COIN, 26, INK)
        if trail.steps:
            colour = GREEN if gain > 0 else RED if gain < 0 else MUTED
            canvas.text(self._result(gain), (_COIN[0], _COIN[1] + 88), 20, colour, max_width=200)

    def text(self, trail: Trail) -> list[str]:
        capital, goal = wording.visited(trail)[-1], self.env.goal
        bar = ("$" * -(-capital * _BAR // goal)).ljust(_BAR, ".")
        result = f": {self._result(self._gain(trail))}" * bool(trail.steps)
        return [f"[{bar}] {capital} of {goal}", wording.history(self.env, trail) + result]

    def _gain(self, trail: Trail) -> int:
        """Its size is the stake really made, which an illegal action is not."""
        recent = wording.visited(trail)
        return recent[-1] - recent[0]

    def _result(self, gain: int) -> str:
        return f"staked {abs(gain)} and {'won' if gain > 0 else 'lost'}" if gain else "staked 0"

    def _y(self, capital: int) -> float:
        return _TOP + _HEIGHT * (1 - capital / self.env.goal)

    def _draw_bar(
        self, canvas: Canvas, flip: int, start: int, end: int, colour: tuple[int, int, int]
    ) -> None:
        top, bottom = sorted((self._y(start), self._y(end)))
        if start != end:
            canvas.box((_LEFT + _PITCH * flip + 3, top, _PITCH - 6, bottom - top), colour)
