"""Conditioning: the phases of an experiment, and the time line of a trial."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.trail import Trail
from rl_envs.problems.conditioning import PHASE, TIME, TRIALS, Conditioning, RealTimeConditioning
from rl_envs.render.palette import AGENT, AMBER, BLUE, INK, MUTED, RULE, WHITE, tint
from rl_envs.render.scene import Scene, short

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_MAX_PHASES, _MAX_STIMULI, _MAX_CURVES = 4, 6, 40  # shown at once
_LEFT, _RIGHT, _TOP, _AXIS = 120, 744, 56, 348
_TEXT_COLUMNS = 60


def _where(env: Conditioning, trail: Trail) -> tuple[int, int, str]:
    """The phase, the time, and a heading that counts from 1."""
    phase, time, trials = (int(trail.states[-1, i]) for i in (PHASE, TIME, TRIALS))
    is_over = env.rules.first_rows[phase] + time + 1 == env.rules.first_rows[phase + 1]
    return phase, time, f"trial {trials + (not is_over)}, phase {phase + 1} of {len(env.phases)}"


def _shown(env: Conditioning, phase: int) -> list[str]:
    """The stimuli to draw. If there are too many, those of the phase come first."""
    ranked = sorted(env.stimuli, key=lambda name: name not in env.phases[phase].stimuli)
    return sorted(ranked[:_MAX_STIMULI])


class TrialsScene(Scene[Conditioning]):
    height = 380

    def background(self, canvas: Canvas) -> None:
        canvas.text("conditioned stimuli", (290, 66), 16, MUTED)
        canvas.text("unconditioned stimulus", (670, 66), 16, MUTED)
        canvas.arrow([(548, 142), (604, 142)], MUTED, 3)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        now, time, heading = _where(self.env, trail)
        phase, names = self.env.phases[now], _shown(self.env, now)
        canvas.text(heading, (400, 26), 20)
        slot = min(480 / len(names), 130)
        for i, name in enumerate(names):
            centre, is_on = (290 + slot * (i - (len(names) - 1) / 2), 142), name in phase.stimuli
            canvas.disc(centre, 0.38 * slot, BLUE if is_on else RULE)
            canvas.text(short(name), centre, 34, WHITE if is_on else MUTED, max_width=0.64 * slot)
        canvas.disc((670, 142), 49, AMBER if time and phase.us else RULE)
        canvas.text(f"{phase.us:g}" if time else "?", (670, 142), 34, max_width=80)
        listed = self._listed(now)
        width = 748 / len(listed)
        for i, (number, trials, kind) in enumerate(listed):
            left, middle = 32 + i * width, 26 + (i + 0.5) * width
            canvas.box((left, 240, width - 12, 112), AGENT if number == now else RULE, 10)
            canvas.box((left + 2, 242, width - 16, 108), WHITE, 8)
            canvas.text(f"phase {number + 1}", (middle, 262), 16, MUTED)
            canvas.text(kind, (middle, 296), 22, max_width=width - 28)
            canvas.text(trials, (middle, 330), 16, MUTED, max_width=width - 28)

    def text(self, trail: Trail) -> list[str]:
        now, _, heading = _where(self.env, trail)
        return [heading] + [
            f"{'@' if number == now else ' '} phase {number + 1}: {kind} ({trials})"
            for number, trials, kind in self._listed(now)
        ]

    def _listed(self, now: int) -> list[tuple[int, str, str]]:
        phases, listed = self.env.phases, []
        first = now - now % _MAX_PHASES
        for number, phase in enumerate(phases[first : first + _MAX_PHASES], first):
            is_endless = number == len(phases) - 1 and not self.env.rules.cycles
            trials = f"{phase.n_trials} trial{'s' * (phase.n_trials > 1)}{' or more' * is_endless}"
            stimuli = short(" + ".join(phase.stimuli) or "nothing")
            ending = f"US {phase.us:g}" if phase.us else "no US"
            listed.append((number, trials, f"{stimuli}, then {ending}"))
        return listed


class TimelineScene(Scene[RealTimeConditioning]):
    height = 400

    def background(self, canvas: Canvas) -> None:
        canvas.line([(_LEFT, _AXIS), (_RIGHT, _AXIS)], MUTED)
        canvas.text("time", (32, _AXIS + 20), 16, MUTED, align=0)
        kind = self.env.representation.replace("_", " ")
        canvas.text(f"features: {kind}", (768, 26), 16, MUTED, align=1)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        now, time, heading = _where(self.env, trail)
        phase, names, rows = self.env.phases[now], _shown(self.env, now), self._rows(now)
        canvas.text(heading, (32, 26), 20, align=0)
        xs = np.linspace(_LEFT, _RIGHT, len(rows)).tolist()
        lane = (_AXIS - _TOP) / (len(names) + 1)
        rise = 0.62 * lane
        for i, name in enumerate([*names, "US"]):
            floor = _TOP + lane * (i + 0.84)
            canvas.text(short(name), (32, floor - rise / 2), 22, align=0, max_width=76)
            canvas.box((_LEFT, floor, _RIGHT - _LEFT, 1), MUTED)
            if i < len(names) and name in phase.stimuli:
                onset, offset = (xs[moment] for moment in phase.stimuli[name])
                canvas.box((onset, floor - rise, offset - onset, rise), tint(BLUE, 0.16))
                self._features(canvas, name, rows, time, floor, rise)
        if phase.us:
            canvas.box((xs[phase.us_time] - 5, floor - rise, 10, rise), AMBER, 2)
            canvas.text(f"{phase.us:g}", (xs[phase.us_time] - 14, floor - rise / 2), 18, align=1)
        events = [moment for span in phase.stimuli.values() for moment in span]
        for moment in {0, phase.us_time, len(rows) - 1, *events}:
            canvas.line([(xs[moment], _AXIS), (xs[moment], _AXIS + 6)], MUTED)
            canvas.text(str(moment), (xs[moment], _AXIS + 20), 16, MUTED)
        canvas.line([(xs[time], _TOP), (xs[time], _AXIS)], AGENT, 3)
        canvas.disc((xs[time], _AXIS), 6, AGENT)

    def text(self, trail: Trail) -> list[str]:
        now, time, heading = _where(self.env, trail)
        phase, n_times = self.env.phases[now], len(self._rows(now))
        n_columns = min(n_times, _TEXT_COLUMNS)

        def lane(name: str, first: int, end: int, letter: str, blank: str = ".") -> str:
            left, right = (moment * n_columns // n_times for moment in (first, end))
            filled = letter * max(right - left, end > first)
            return f"{short(name, 8):9}{(blank * left + filled).ljust(n_columns, blank)}"

        lines = [
            lane(name, *phase.stimuli.get(name, (0, 0)), "#") for name in _shown(self.env, now)
        ]
        lines.append(lane("US", phase.us_time, phase.us_time + bool(phase.us), "!"))
        return [heading, *lines, lane(f"t {time}", time, time + 1, "@", " ")]

    def _rows(self, phase: int) -> NDArray[np.float64]:
        first, end = self.env.rules.first_rows[phase : phase + 2]
        return self.env.rules.features[first:end]

    def _features(
        self, canvas: Canvas, name: str, rows: NDArray[Any], time: int, floor: float, rise: float
    ) -> None:
        """Each feature of a stimulus as a curve over time; the strongest now is dark."""
        curves = rows[:, [owner == name for owner in self.env.feature_stimuli]].T
        curves = curves / (curves.max() or 1)
        strongest = int(curves[:, time].argmax())
        xs = np.linspace(_LEFT, _RIGHT, len(rows))
        stride = -(-len(curves) // _MAX_CURVES)
        for i in [*range(0, len(curves), stride), strongest]:
            ys = floor - rise * curves[i]
            is_now = i == strongest and curves[i, time] > 0.01
            # A feature holds for a whole step, so the curves are stairs.
            stairs = np.column_stack([xs.repeat(2)[1:], ys.repeat(2)[:-1]])
            moves = np.flatnonzero(np.diff(np.rint(2 * stairs[:, 1])))
            corners = stairs[np.union1d(moves, [0, *moves + 1])]
            canvas.line(corners.tolist(), INK if is_now else tint(BLUE, 0.7), 2)
