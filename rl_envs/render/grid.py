"""Grids: the map, its wind and teleports, the agent and its trail."""

import math
from collections.abc import Hashable, Iterator
from string import ascii_uppercase
from typing import TYPE_CHECKING

import numpy as np

from rl_envs.core.finite import INDEX
from rl_envs.core.grid import Cell
from rl_envs.core.trail import Trail
from rl_envs.problems.gridworld import GridWorld
from rl_envs.render.cells import LEGIBLE, MARGIN, CellScene
from rl_envs.render.geometry import curve
from rl_envs.render.palette import AGENT, AMBER, BLUE, GREEN, INK, MUTED, RED, WHITE, Colour, tint

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_FILLS = {"S": tint(AMBER, 0.4), "G": tint(GREEN, 0.45), "C": tint(INK, 0.8), "#": tint(INK, 0.55)}
_TRAIL_STEPS = 48


class GridScene(CellScene[GridWorld]):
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

    def background(self, canvas: "Canvas") -> None:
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
        self.colours = colours
        self.fill(canvas, colours)
        if any(self.wind):
            self._draw_wind(canvas)
        for i, remark in enumerate(reversed(self.env.remarks())):
            at = self.width / 2, self.height - 20 - 22 * i
            canvas.text(remark, at, 15, MUTED, max_width=self.width - MARGIN)
        if self.side >= LEGIBLE:
            self._draw_links(canvas)
            self._name_cliffs(canvas)
            exits = {cell for (cell, _), end in grid.passages.items() if end != cell}
            for (row, column), name in self.env.cell_names.items():
                y = row + (0.33 if (row, column) in exits else -0.33)  # clear of the arrows
                canvas.text(name, self.at(y, column - 0.3), self.side * 0.22, MUTED)
            for row, column in np.ndindex(grid.cells.shape):
                self._draw_badge(canvas, (row, column))
        else:  # badges are larger than small cells, so one stands for each kind
            for marked in map(np.argwhere, (grid.cells == "S", grid.goals)):
                if len(marked):
                    row, column = marked[abs(marked - marked.mean(axis=0)).sum(axis=1).argmin()]
                    self._draw_badge(canvas, (row, column))

    def foreground(self, canvas: "Canvas", trail: Trail) -> None:
        steps = list(self._steps(trail))
        width = max(2, self.side / 14)
        # A stretch walked twice is drawn once, at its latest age.
        ages = {(cell, fall or end): len(steps) - i for i, (cell, fall, end) in enumerate(steps)}
        for (cell, end), age in sorted(ages.items(), key=lambda item: -item[1]):
            if cell not in self.env.grid.teleports:
                colour = tint(AGENT, 0.85 - 0.05 * (12 * age // _TRAIL_STEPS))
                canvas.line([self.at(*cell), self.at(*end)], colour, width)
        for cell in {cell for stretch in ages for cell in stretch if self.side >= LEGIBLE}:
            self._draw_badge(canvas, cell)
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
            canvas.text(self._label(cell), here, self.side * 0.33, WHITE, max_width=1.7 * radius)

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

    def _steps(self, trail: Trail) -> Iterator[tuple[Cell, Cell | None, Cell]]:
        """For each recent step: where it began, the cliff cell it fell from if any, its end."""
        states = trail.states[-_TRAIL_STEPS - 1 :, INDEX].astype(int).tolist()
        for i, action in enumerate(trail.actions[-_TRAIL_STEPS:].tolist()):
            fall = self.env.grid.fall(states[i], action, states[i + 1])
            yield self._cell(states[i]), fall, self._cell(states[i + 1])

    def _label(self, cell: Cell) -> str:
        symbol = self.env.grid.cells[cell]
        return self.letters.get(cell, "" if symbol in ".#C" else symbol)

    def _draw_badge(self, canvas: "Canvas", cell: Cell) -> None:
        grid, label = self.env.grid, self._label(cell)
        prize = grid.teleports[cell][1] if cell in grid.teleports else grid.prizes[cell]
        (x, y), side = self.at(*cell), self.side if self.side >= LEGIBLE else 32
        fill: Colour = tuple(self.colours[cell].tolist())
        if label:
            canvas.disc((x, y), side * 0.3, fill)
        if prize and side >= 44:
            canvas.line([(x, y), (x, y + side * 0.42)], fill, side * 0.12)  # hides the trail
            canvas.text(f"{prize:+.3g}", (x, y + side * 0.33), side * 0.24, max_width=side * 0.9)
            y -= side * 0.07
        canvas.text(label, (x, y), max(12, side * 0.45), max_width=side * 0.8)

    def _draw_links(self, canvas: "Canvas") -> None:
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
                canvas.arrow(arc, BLUE, 2.5)

    def _wind_legend(self) -> str:
        gusts = self.env.grid.gusts
        if not any(gusts):
            return "upward wind"
        return "upward wind, with gusts of " + ", ".join(f"{g:+d}" if g else "0" for g in gusts)

    def _draw_wind(self, canvas: "Canvas") -> None:
        stride = math.ceil(28 / self.side)  # narrow columns are sampled
        middle = (MARGIN + self.bottom) / 2
        for column in range(stride // 2, self.n_columns, stride):
            wind, x = self.wind[column], self.at(0, column)[0]
            colour = BLUE if wind else MUTED
            canvas.text(str(wind), (x, self.bottom + 18), 19, colour, max_width=stride * self.side)
            reach = math.copysign(min(6 + 9 * abs(wind), 33, middle - MARGIN), wind)
            for y in np.linspace(MARGIN, self.bottom, 15)[[3, 11]] if wind else ():
                y = y if self.bottom > 240 else middle
                canvas.arrow([(x, y + reach), (x, y - reach)], tint(BLUE, 0.5), 3)
        at = self.width / 2, self.bottom + 44
        canvas.text(self._wind_legend(), at, 15, MUTED, max_width=self.width - MARGIN)

    def _name_cliffs(self, canvas: "Canvas") -> None:
        """Write a name across each level stretch of cliff."""
        edges = np.diff(self.env.cells == "C", axis=1, prepend=False, append=False)
        for (row, first), (_, end) in np.argwhere(edges).reshape(-1, 2, 2).tolist():
            name, size = ("The Cliff", 0.38) if end - first >= 3 else ("cliff", 0.3)
            at, room = self.at(row, (first + end - 1) / 2), (end - first) * self.side
            canvas.text(name, at, max(10, self.side * size), WHITE, max_width=room)
