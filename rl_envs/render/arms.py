"""Bandits: each arm's rewards as in Figure 2.1, or a table of values by case."""

import math
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.problems.bandits import CASE, VALUES, AssociativeBandit, TenArmedBandit
from rl_envs.render.palette import AGENT, BLUE, GREEN, INK, MUTED, RULE, WHITE, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFT, _RIGHT, _TOP, _FLOOR = 92, 768, 52, 324
_RECENT = 100  # pulls
_MAX_ARMS, _MAX_CASES, _MAX_CASE_ARMS = 20, 4, 6  # shown at once
_BELL = [(z / 6, math.exp(-z * z / 72)) for z in range(-18, 19)]


def _window(count: int, focus: int, size: int) -> range:
    """The page of at most `size` items that holds `focus`."""
    first = focus - focus % size
    return range(first, min(first + size, count))


def _last_arm(trail: Trail) -> int:
    return int(trail.actions[-1]) if trail.steps else -1


class TestbedScene(Scene[TenArmedBandit]):
    def background(self, canvas: Canvas) -> None:
        canvas.text("Each arm's rewards, about its true value", (32, 24), 18, align=0)
        for x, colour, words in ((560, GREEN, "best arm"), (672, AGENT, "last reward")):
            canvas.disc((x, 24), 6, colour)
            canvas.text(words, (x + 12, 24), 16, MUTED, align=0)
        for i, heading in enumerate(("arm", "value", "pulls")):
            canvas.text(heading, (32, _FLOOR + 24 * (i + 1)), 16, MUTED, align=0)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        values, pulled = trail.states[-1, VALUES:], _last_arm(trail)
        std = self.env.rules.reward_std
        low, high = values.min() - 3 * std, values.max() + 3 * std
        span = max(high - low, 1e-3 * abs(high), 1e-3)
        tick = 10.0 ** math.floor(math.log10(span / 2))
        tick *= 2 if span / tick > 10 else 1
        first, last = math.floor(low / tick), math.floor(high / tick) + 1

        def y_of(value: float) -> float:
            share = (value / tick - first) / (last - first)
            return _FLOOR - (_FLOOR - _TOP) * min(max(share, 0), 1)

        for level in range(first, last + 1):
            y = round(y_of(level * tick))
            canvas.box((_LEFT, y, _RIGHT - _LEFT, 1), RULE if level else MUTED)
            canvas.text(f"{level * tick:.4g}", (_LEFT - 12, y), 15, MUTED, align=1, max_width=70)
        arms = _window(len(values), max(pulled, 0), _MAX_ARMS)
        slot = (_RIGHT - _LEFT) / len(arms)
        half, shares = min(0.38 * slot, 40), _shares(trail, len(values))
        for i, arm in enumerate(arms):
            x, value = _LEFT + slot * (i + 0.5), values[arm]
            colour = GREEN if value == values.max() else BLUE
            side = [(half * bell, y_of(value + z * std)) for z, bell in _BELL]
            outline = [(x + dx, y) for dx, y in side] + [(x - dx, y) for dx, y in side[::-1]]
            canvas.shape(outline, tint(colour, 0.35))
            canvas.line([(x - half, y_of(value)), (x + half, y_of(value))], colour, 3)
            canvas.text(f"{value:.2f}", (x, _FLOOR + 48), 16, colour, max_width=slot)
            ink = AGENT if arm == pulled else INK
            canvas.text(str(arm), (x, _FLOOR + 24), 18, ink, max_width=slot - 4)
            canvas.text(f"{shares[arm]:.0%}", (x, _FLOOR + 72), 16, MUTED, max_width=slot)
            if arm == pulled:
                canvas.disc((x, y_of(trail.reward)), 8, WHITE)
                canvas.disc((x, y_of(trail.reward)), 6, AGENT)

    def text(self, trail: Trail) -> list[str]:
        values, pulled = trail.states[-1, VALUES:], _last_arm(trail)
        lines, shares = ["   arm  true value  recent pulls"], _shares(trail, len(values))
        for arm in _window(len(values), max(pulled, 0), _MAX_ARMS):
            mark = "@" if arm == pulled else " "
            best = "  best" if values[arm] == values.max() else ""
            lines.append(f"{mark}{arm:5}{values[arm]:+12.3f}{shares[arm]:14.0%}{best}")
        return lines


def _shares(trail: Trail, n_arms: int) -> list[float]:
    recent = trail.actions[-_RECENT:]
    return (np.bincount(recent, minlength=n_arms) / max(len(recent), 1)).tolist()


class CasesScene(Scene[AssociativeBandit]):
    def background(self, canvas: Canvas) -> None:
        told = "told" if self.env.rules.is_observed else "not told"
        canvas.text(f"True values in each case. The agent is {told} the case.", (400, 24), 18)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        values, now, pull = self.env.rules.values, int(trail.states[-1, CASE]), _last_pull(trail)
        low, high = min(values.min(), 0), max(values.max(), 0)
        scale = 190 / (high - low or 1)
        zero = 330 + low * scale
        cases, arms = self._shown(trail)
        panel = 752 / len(cases)
        slot = (panel - 48) / len(arms)
        for i, case in enumerate(cases):
            left = 32 + i * panel
            canvas.box((left, 52, panel - 16, 344), INK if case == now else RULE, 12)
            canvas.box((left + 2, 54, panel - 20, 340), WHITE, 10)
            title = _case_name(case) + (": next pull" if case == now else "")
            canvas.text(title, (left + panel / 2 - 8, 80), 20, max_width=panel - 32)
            for j, arm in enumerate(arms):
                x, value = left + 16 + slot * (j + 0.5), values[case, arm]
                colour = GREEN if value == values[case].max() else tint(BLUE, 0.6)
                top, width = zero - max(value, 0) * scale, min(0.6 * slot, 90)
                canvas.box((x - width / 2, top, width, max(abs(value) * scale, 1)), colour)
                canvas.text(f"{value:.3g}", (x, top - 14), 17, max_width=slot)
                ink = AGENT if (case, arm) == pull else INK
                canvas.text(f"arm {arm}", (x, 350), 17, ink, max_width=slot - 4)
                if (case, arm) == pull:
                    canvas.text("last pull", (x, 373), 15, AGENT, max_width=slot)

    def text(self, trail: Trail) -> list[str]:
        values, now, pull = self.env.rules.values, int(trail.states[-1, CASE]), _last_pull(trail)
        cases, arms = self._shown(trail)
        lines = [" " * 9 + "".join(f"{f'arm {arm}':>10} " for arm in arms)]
        for case in cases:
            cells = (f"{values[case, a]:10.3g}{'@' if (case, a) == pull else ' '}" for a in arms)
            lines.append(f"{_case_name(case):9}{''.join(cells)}{'  next pull' * (case == now)}")
        return lines + ["the case is hidden"] * (not self.env.rules.is_observed)

    def _shown(self, trail: Trail) -> tuple[range, range]:
        n_cases, n_arms = self.env.rules.values.shape
        cases = _window(n_cases, int(trail.states[-1, CASE]), _MAX_CASES)
        return cases, _window(n_arms, max(_last_arm(trail), 0), _MAX_CASE_ARMS)


def _last_pull(trail: Trail) -> tuple[int, int] | None:
    return (int(trail.states[-2, CASE]), _last_arm(trail)) if trail.steps else None


def _case_name(case: int) -> str:
    return f"case {chr(ord('A') + case) if case < 26 else case}"
