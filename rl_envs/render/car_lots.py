"""Car rental: the two lots, the night's move and the day's rentals."""

import math
from typing import TYPE_CHECKING, NamedTuple

from rl_envs.core.model_rules import INDEX
from rl_envs.core.trail import Trail
from rl_envs.problems.car_rental import RENTED, CarRental
from rl_envs.render.geometry import Box
from rl_envs.render.palette import AGENT, AMBER, BLUE, GREEN, MUTED, RULE, WHITE, Colour, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_LEFTS, _TOP, _LOT_WIDTH, _LOT_HEIGHT = (32, 478), 64, 290, 250


class _Day(NamedTuple):
    """One site's cars, since the last decision."""

    dawn: int
    rented: int
    night: int

    @property
    def returned(self) -> int:
        """The returns that found a place."""
        return self.night - self.dawn + self.rented


class CarLotsScene(Scene[CarRental]):
    chart = "planes:CarRentalChart"
    height = 436

    def background(self, canvas: Canvas) -> None:
        env = self.env
        for site, left in enumerate(_LEFTS):
            canvas.text(f"Site {site + 1}", (left, 38), 22, align=0)
            canvas.box((left - 6, _TOP - 6, _LOT_WIDTH + 12, _LOT_HEIGHT + 12), RULE, 10)
            for place in range(env.max_cars):
                x, y, width, height = self._place(site, place)
                colour = tint(AMBER, 0.35) if self._pays_fee(place + 1) else WHITE
                canvas.box((x + 1.5, y + 1.5, width - 3, height - 3), colour, 4)
        if self._pays_fee(env.max_cars):
            canvas.text(self._fee_legend(), (self.width / 2, 418), 15, MUTED)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        moved, days = self._last_step(trail)
        for site, (left, day) in enumerate(zip(_LEFTS, days, strict=True)):
            right = left + _LOT_WIDTH
            canvas.text(_cars(day.night), (right, 38), 22, BLUE, align=1)
            for place in range(day.night):
                returned = place >= day.night - day.returned
                _draw_car(canvas, self._place(site, place), tint(BLUE, 0.55) if returned else BLUE)
            if not trail.steps:
                continue
            fee = ", fee paid" if self._pays_fee(day.dawn) else ""
            canvas.text(f"{day.dawn} at dawn{fee}", (left, 340), 16, MUTED, align=0)
            canvas.text(f"{day.returned} returned", (right, 340), 16, tint(BLUE, 0.8), align=1)
            canvas.text(f"{day.rented} rented", (left, 379), 18, GREEN, align=0)
            pitch = min(26, (_LOT_WIDTH - 98) / max(day.rented, 1))
            for i in range(day.rented):
                _draw_car(canvas, (left + 98 + i * pitch, 358, pitch, 42), GREEN)
        x, y = self.width / 2, _TOP + _LOT_HEIGHT / 2
        if moved:
            reach = math.copysign(54, moved)
            canvas.arrow([(x - reach, y), (x + reach, y)], AGENT, 8)
            canvas.text(_cars(abs(moved)), (x, y - 32), 22, AGENT)
        if trail.steps:
            canvas.text("overnight" if moved else "no move", (x, y + 28 * bool(moved)), 16, MUTED)

    def text(self, trail: Trail) -> list[str]:
        moved, days = self._last_step(trail)
        lines = []
        for site, day in enumerate(days):
            lot = ("#" * day.night).ljust(self.env.max_cars, ".")
            if self._pays_fee(self.env.max_cars):
                lot = f"{lot[: self.env.parking_limit]}|{lot[self.env.parking_limit :]}"
            lines.append(f"site {site + 1} [{lot}] {_cars(day.night)}")
            if trail.steps:
                lines[-1] += f": {day.dawn} at dawn, {day.rented} rented, {day.returned} returned"
                lines[-1] += ", fee paid" * self._pays_fee(day.dawn)
        if trail.steps:
            way = "from site 1 to site 2" if moved > 0 else "from site 2 to site 1"
            lines.append(f"moved {_cars(abs(moved))} {way}" if moved else "moved no cars")
        return lines

    def _last_step(self, trail: Trail) -> tuple[int, list[_Day]]:
        """The cars really moved, which may be fewer than asked for, and each site's day."""
        env, now = self.env, trail.states[-1].astype(int).tolist()
        night = env.states[now[INDEX]]
        if not trail.steps:
            return 0, [_Day(cars, 0, cars) for cars in night]
        before, action = int(trail.states[-2, INDEX]), int(trail.actions[-1])
        first, second = env.states[before]
        assert env.model.afterstates is not None
        dawn = env.states[env.model.afterstates[before, action]]
        moved = min(max(action - env.max_move, -second), first)
        return moved, list(map(_Day, dawn, now[RENTED:], night, strict=False))

    def _place(self, site: int, place: int) -> Box:
        n_columns = math.ceil(math.sqrt(self.env.max_cars * 1.25))
        n_rows = math.ceil(self.env.max_cars / n_columns)
        width, height = _LOT_WIDTH / n_columns, _LOT_HEIGHT / n_rows
        row, column = divmod(place, n_columns)
        return _LEFTS[site] + column * width, _TOP + row * height, width, height

    def _pays_fee(self, cars: int) -> bool:
        return self.env.parking_fee != 0 and cars > self.env.parking_limit

    def _fee_legend(self) -> str:
        fee, limit = self.env.parking_fee, self.env.parking_limit
        return f"A site with more than {_cars(limit)} after the move pays a fee of {fee:g}"


def _cars(count: int) -> str:
    return "1 car" if count == 1 else f"{count} cars"


def _draw_car(canvas: Canvas, place: Box, colour: Colour) -> None:
    """A car seen from above, in the middle of its place."""
    left, top, width, height = place
    x, y, unit = left + width / 2, top + height / 2, min(width / 7, height / 11.5)
    canvas.box((x - 2.5 * unit, y - 4.5 * unit, 5 * unit, 9 * unit), colour, 1.6 * unit)
    for down, depth in ((-2.3, 1.6), (2.2, 1.1)):
        window = x - 1.8 * unit, y + down * unit, 3.6 * unit, depth * unit
        canvas.box(window, tint(colour, 0.25), 0.45 * unit)
