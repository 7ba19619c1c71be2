"""Grids: the map, its wind and teleports, the agent and its trail."""

import math
from collections.abc import Hashable, Iterator
from string import ascii_uppercase
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.grid import Cell
from rl_envs.core.model_rules import INDEX
from rl_envs.core.trail import Trail
from rl_envs.problems.gridworld import GridWorld
from rl_envs.render.cells import LEGIBLE, MARGIN, CellScene
from rl_envs.render.geometry import curve
from rl_envs.render.palette import AGENT, AMBER, BLUE, GREEN, INK, MUTED, RED, WHITE, Colour, tint

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_FILLS = {"S": tint(AMBER, 0.4), "G": tint(GREEN, 0.45), "C": tint(INK, 0.8), "#": tint(INK, 0.55)}
_TRAIL_STEPS = 48
_WIND_PITCH = 28

Step = tuple[Cell, Cell | None, Cell]  # where it began, the cliff cell it fell from if any, its end


class GridScene(CellScene[GridWorld]):
    chart = "grid:GridChart"

    def __init__(self, env: GridWorld) -> None:
        grid = env.grid
        super().__init__(
            env, grid.cells.shape, footer=32 * any(grid.wind) + 22 * len(env.remarks())
        )
        self.wind = grid.wind
        self.letters: dict[Cell, str] = {}  # of the teleports, as in the book
        for letter, (cell, (end, _)) in zip(ascii_uppercase, grid.teleports.items(), strict=False):
            self.letters = {end: f"{letter}'"} | self.letters | {cell: letter}

    def backdrop(self) -> Hashable:
        return self.env.grid

    def background(self, canvas: Canvas) -> None:
        colours = self.ground()
        self.fill(canvas, colours)
        self.draw_footer(canvas)
        self._draw_wind(canvas)
        if self.side >= LEGIBLE:
            self.draw_links(canvas, BLUE)
            self.name_cliffs(canvas)
            exits = {cell for (cell, _), end in self.env.grid.passages.items() if end != cell}
            for (row, column), name in self.env.cell_names.items():
                y = row + (0.33 if (row, column) in exits else -0.33)  # clear of the arrows
                canvas.text(name, self.at(y, column - 0.3), self.side * 0.22, MUTED)
        for cell in self.badged():
            self.draw_badge(canvas, cell, colours)
        self._colours = colours

    def ground(self) -> NDArray[np.uint8]:
        """The colour of each cell."""
        grid = self.env.grid
        colours = np.full((*grid.cells.shape, 3), WHITE, np.uint8)
        strongest = max([2, *map(abs, self.wind)])
        for wind in set(self.wind):
            colours[:, np.equal(self.wind, wind)] = tint(BLUE, 0.22 * abs(wind) / strongest)
        colours[grid.goals] = tint(INK, 0.2)
        colours[grid.prizes > 0] = tint(GREEN, 0.2)
        for symbol, fill in _FILLS.items():
            colours[grid.cells == symbol] = fill
        colours[grid.prizes < 0] = tint(RED, 0.25)
        for cell in self.letters:
            colours[cell] = tint(BLUE, 0.3 if cell in grid.teleports else 0.12)
        return colours

    def draw_footer(self, canvas: Canvas) -> None:
        notes = [self._wind_legend()] * any(self.wind) + self.env.remarks()
        for i, note in enumerate(reversed(notes)):
            at = self.width / 2, self.height - 20 - 22 * i
            canvas.text(note, at, 15, MUTED, max_width=self.width - MARGIN)
        for x, wind in self._winds() if any(self.wind) else ():
            colour, room = BLUE if wind else MUTED, math.ceil(_WIND_PITCH / self.side) * self.side
            canvas.text(str(wind), (x, self.bottom + 18), 19, colour, max_width=room)

    def badged(self) -> list[Cell]:
        """The cells that have a letter or a prize."""
        grid = self.env.grid
        if self.side >= LEGIBLE:
            marked = ~np.isin(grid.cells, list(".#C")) | (grid.prizes != 0)
            cells = {(row, column) for row, column in np.argwhere(marked).tolist()}
            return sorted({*cells, *self.letters, *grid.teleports})
        # Badges are larger than small cells, so one stands for each kind.
        kinds = [cells for cells in map(np.argwhere, (grid.cells == "S", grid.goals)) if len(cells)]
        return [
            tuple(cells[abs(cells - cells.mean(axis=0)).sum(axis=1).argmin()]) for cells in kinds
        ]

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        width = max(2, self.side / 14)
        steps = self.draw_trail(canvas, trail, width)
        walked = {cell for step in steps for cell in step if cell}
        for cell in walked if self.side >= LEGIBLE else ():
            self.draw_badge(canvas, cell, self._colours)
        cell = self._cell(trail.states[-1, INDEX])
        here, radius = self.at(*cell), max(5, self.side * 0.27)
        if steps and (fall := steps[-1][1]):
            (x, y), lift = self.at(*fall), min(self.side, MARGIN + self.side / 2) * 1.3
            back = curve((x, y), (x, y - lift), (here[0] + radius, here[1] - lift), here)
            if back := [point for point in back if math.dist(point, here) > radius + 3]:
                canvas.arrow([(x, y), *back], RED, width * 0.6)
        for fall in {fall for _, fall, _ in steps if fall}:
            self.cross(canvas, fall, radius)
        canvas.disc(here, radius + 2, WHITE)
        canvas.disc(here, radius, AGENT)
        if self.side >= LEGIBLE:
            canvas.text(self.label(cell), here, self.side * 0.33, WHITE, max_width=1.7 * radius)

    def draw_trail(self, canvas: Canvas, trail: Trail, width: float, drop: float = 0) -> list[Step]:
        """Join the cells of the recent steps, `drop` of a cell below their middles."""
        steps = list(self._steps(trail))
        # A stretch walked twice is drawn once, at its latest age.
        ages = {(cell, fall or end): len(steps) - i for i, (cell, fall, end) in enumerate(steps)}
        for stretch, age in sorted(ages.items(), key=lambda item: -item[1]):
            if stretch[0] not in self.env.grid.teleports:
                colour = tint(AGENT, 0.85 - 0.05 * (12 * age // _TRAIL_STEPS))
                canvas.line([self.at(row + drop, column) for row, column in stretch], colour, width)
        return steps

    def text(self, trail: Trail) -> list[str]:
        cells, here = self.env.grid.cells, self._cell(trail.states[-1, INDEX])
        steps = list(self._steps(trail))
        marks = {cell: "*" for cell, _, _ in steps if cells[cell] == "."}
        marks |= {c: name[0].lower() if name[1:] else name for c, name in self.letters.items()}
        marks |= {fall: "X" for _, fall, _ in steps if fall}
        winds = [str(self.wind[column]) for column in self.window(here)[1]]
        pad = max(map(len, winds))
        lines = self.map_text(cells, marks, here, pad)
        if any(self.wind):
            lines.append(" ".join(wind.rjust(pad) for wind in winds) + f"  {self._wind_legend()}")
        lines += self.env.remarks() + self.window_text(here)
        if steps and steps[-1][1]:
            lines.append("fell off the cliff, and back to the start")
        return lines

    def _cell(self, state: float) -> Cell:
        return divmod(int(state), self.n_columns)

    def _steps(self, trail: Trail) -> Iterator[Step]:
        states = trail.states[-_TRAIL_STEPS - 1 :, INDEX].astype(int).tolist()
        for i, action in enumerate(trail.actions[-_TRAIL_STEPS:].tolist()):
            fall = self.env.grid.fall(states[i], action, states[i + 1])
            yield self._cell(states[i]), fall, self._cell(states[i + 1])

    def label(self, cell: Cell) -> str:
        symbol = self.env.grid.cells[cell]
        return self.letters.get(cell, "" if symbol in ".#C" else symbol)

    def draw_badge(self, canvas: Canvas, cell: Cell, colours: NDArray[np.uint8]) -> None:
        grid, label = self.env.grid, self.label(cell)
        prize = grid.teleports[cell][1] if cell in grid.teleports else grid.prizes[cell]
        (x, y), side = self.at(*cell), self.side if self.side >= LEGIBLE else 32
        fill: Colour = tuple(colours[cell].tolist())
        if label:
            canvas.disc((x, y), side * 0.3, fill)
        if prize and side >= 44:
            canvas.line([(x, y), (x, y + side * 0.42)], fill, side * 0.12)  # hides the trail
            canvas.text(f"{prize:+.3g}", (x, y + side * 0.33), side * 0.24, max_width=side * 0.9)
            y -= side * 0.07
        canvas.text(label, (x, y), max(12, side * 0.45), max_width=side * 0.8)

    def draw_links(self, canvas: Canvas, colour: Colour) -> None:
        """An arrow for each teleport and passage, and a bar across a passage that is shut."""
        grid, side = self.env.grid, self.side
        links = [(cell, end, 0.75) for cell, (end, _) in grid.teleports.items()]
        for (cell, action), end in grid.passages.items():
            if end != cell:
                links.append((cell, end, 0))
                continue
            middle = complex(*self.at(*cell + grid.moves[action] / 2))
            half = complex(*grid.moves[action] * (1, -1)) * side / 2
            canvas.line([(p.real, p.imag) for p in (middle - half, middle + half)], _FILLS["#"], 4)
        for cell, end, bow in links:
            a, b = complex(*self.at(*cell)), complex(*self.at(*end))
            bend = (b - a) / (abs(b - a) or 1) * side * -1j * bow
            arc = curve(*((p.real, p.imag) for p in (a, a + bend, b + bend, b)), pieces=40)
            ends = self.at(*cell), self.at(*end)
            arc = [p for p in arc if min(math.dist(p, tip) for tip in ends) > side * 0.3]
            if len(arc) > 1:
                canvas.arrow(arc, colour, 2.5)

    def _wind_legend(self) -> str:
        gusts = self.env.grid.gusts
        if not any(gusts):
            return "upward wind"
        return "upward wind, with gusts of " + ", ".join(f"{g:+d}" if g else "0" for g in gusts)

    def _winds(self) -> list[tuple[float, int]]:
        """The middle and the wind of each column. Narrow columns are sampled."""
        stride = math.ceil(_WIND_PITCH / self.side)
        columns = range(stride // 2, self.n_columns, stride)
        return [(self.at(0, column)[0], self.wind[column]) for column in columns]

    def _draw_wind(self, canvas: Canvas) -> None:
        middle = (MARGIN + self.bottom) / 2
        for x, wind in self._winds():
            reach = math.copysign(min(6 + 9 * abs(wind), 33, middle - MARGIN), wind)
            for y in np.linspace(MARGIN, self.bottom, 15)[[3, 11]] if wind else ():
                y = y if self.bottom > 240 else middle
                canvas.arrow([(x, y + reach), (x, y - reach)], tint(BLUE, 0.5), 3)

    def name_cliffs(self, canvas: Canvas) -> None:
        """Write a name across each level stretch of cliff."""
        edges = np.diff(self.env.cells == "C", axis=1, prepend=False, append=False)
        for (row, first), (_, end) in np.argwhere(edges).reshape(-1, 2, 2).tolist():
            name, size = ("The Cliff", 0.38) if end - first >= 3 else ("cliff", 0.3)
            at, room = self.at(row, (first + end - 1) / 2), (end - first) * self.side
            canvas.text(name, at, max(10, self.side * size), WHITE, max_width=room)
