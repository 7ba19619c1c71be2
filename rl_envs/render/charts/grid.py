"""An overlay on a grid: colours, numbers and arrows in its cells."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.trail import Trail
from rl_envs.render.cells import LEGIBLE, MARGIN
from rl_envs.render.charts import legend, marks
from rl_envs.render.charts.amounts import draw_amount
from rl_envs.render.charts.chart import Chart, favour
from rl_envs.render.charts.scale import HIGHEST, Scale, action_scale, figure
from rl_envs.render.charts.tables import Domain, Floats, Layer, Tables
from rl_envs.render.grid import GridScene
from rl_envs.render.palette import AGENT, AMBER, PAPER, WHITE

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

# The smallest cells, in pixels, that have room for:
_ARROWS, _WEDGES, _ONE_NUMBER, _FOUR_NUMBERS = 12, 20, 34, 60
_DROP = 0.12  # of a cell: how far arrows move down to clear its number
_HUB = 0.25  # of a cell: the radius of the disc for a state's value, amid its action values
_SEAM, _CLEAR = HIGHEST + 1, 255
_ARROW_LETTERS = dict(
    zip([(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1)], "↖↑↗←·→↙↓↘", strict=True)
)


class GridChart(Chart[GridScene]):
    """It has the size of the plain picture, as the legend fits in the margin."""

    def __init__(self, scene: GridScene) -> None:
        super().__init__(scene)
        self.width, self.height, self.side = scene.width, scene.height, scene.side
        self.moves, self._middles = self.env.grid.moves, scene.middles
        self.live = np.flatnonzero(self.domain.shown)
        self.ground, self.badged = scene.ground(), scene.badged()

    def find_domain(self) -> Domain:
        domain, cells = super().find_domain(), self.env.cells
        shown = domain.shown & ~np.isin(cells, ["#", "C"]).ravel()
        return domain._replace(shape=cells.shape, shown=shown)

    def background(self, canvas: Canvas) -> None:
        self.scene.draw_footer(canvas)

    def foreground(self, canvas: Canvas, tables: Tables, trail: Trail | None) -> None:
        layers = tables.layers()
        if tables.q_values is not None and self.side >= _WEDGES:
            keys = self._draw_action_values(canvas, tables, trail)
        else:
            keys = self._draw_states(canvas, tables, layers[0] if layers else None, trail)
        legend.draw_legend(canvas, keys, (self.width / 2, MARGIN / 2), self.width - 16)

    def text(self, tables: Tables, trail: Trail) -> list[str]:
        """A map of the first layer and one of the policy."""
        rows, columns = self.scene.window(divmod(self.here(trail) or 0, self.scene.n_columns))
        states = np.add.outer(np.multiply(rows, self.scene.n_columns), columns).ravel()
        maps = {layer.title: list(map(figure, layer.numbers[states])) for layer in tables.layers()}
        if tables.policy is not None:
            letters = np.array([_ARROW_LETTERS[down, right] for down, right in self.moves.tolist()])
            maps[tables.policy_title] = [
                "".join(letters[row > 0]) for row in favour(tables.policy[states])
            ]
        lines = []
        for title, entries in maps.items():
            cells = np.where(self.domain.shown[states], entries, self.env.cells.flat[states])
            pad = max(map(len, cells))
            lines.append(f"{title}:")
            lines += [" ".join(c.rjust(pad) for c in row) for row in cells.reshape(len(rows), -1)]
        return lines

    def _draw_states(
        self, canvas: Canvas, tables: Tables, layer: Layer | None, trail: Trail | None
    ) -> list[legend.Key]:
        """One colour for each cell, with its number above its arrows."""
        colours, side, keys = self._colours(layer is not None), self.side, []
        is_white = np.zeros(len(self.domain.shown), bool)
        if layer is not None:
            scale = Scale(*layer)
            levels = scale.levels(layer.numbers)[self.live]
            colours.reshape(-1, 3)[self.live] = scale.colours[levels]
            is_white[self.live] = _is_white(scale)[levels]
            keys += legend.scale_keys(scale)
        arrows, title = (
            None if tables.policy is None else favour(tables.policy),
            tables.policy_title,
        )
        if arrows is None and tables.traces is not None and tables.traces.shape[1] > 1:
            arrows, title = marks.shares_of(tables.traces), "trace"
        has_numbers = layer is not None and side >= _ONE_NUMBER
        drop = _DROP if has_numbers and arrows is not None else 0
        self.scene.fill(canvas, colours)
        amounts = self._draw_amounts(canvas, tables)
        self._draw_map(canvas, colours, trail, drop, 0.24)
        if layer is not None and has_numbers:
            places = self._middles[self.live] - (0, side * 0.33 * bool(drop))
            size = max(11, round(side * (0.22 if drop else 0.27)))
            self._write(canvas, scale, layer.numbers[self.live], places, size, side - 4)
        if arrows is not None:
            stride = 1 if side >= _ARROWS else math.ceil(1.5 * _ARROWS / side)
            rows, columns = (
                np.arange(min(stride // 2, n // 2), n, stride) for n in colours.shape[:2]
            )
            states = np.add.outer(rows * colours.shape[1], columns).ravel()
            hubs, reach = self._middles[states] + np.array((0, side * drop)), 0.33 if drop else 0.44
            parts = self.moves, arrows[states], is_white[states, None], reach * side * stride
            marks.draw_arrows(canvas, hubs, *parts)
            keys.append(legend.arrow_key(title + f", every {stride} cells" * (stride > 1)))
        return keys + amounts

    def _draw_action_values(
        self, canvas: Canvas, tables: Tables, trail: Trail | None
    ) -> list[legend.Key]:
        """A wedge for each action. Their numbers go round the rim, or the state's in the middle."""
        assert tables.q_values is not None
        assert tables.values is not None
        assert tables.policy is not None
        side, scale, n_actions = int(self.side), action_scale(tables.q_values), len(self.moves)
        has_rim = n_actions <= 4 and side >= _FOUR_NUMBERS and "values" not in tables.given
        has_hub = not has_rim and side >= 1.3 * _ONE_NUMBER and n_actions < 9
        scale.infinities = sorted({*scale.infinities, *Scale("", tables.values).infinities})
        levels = np.full((len(tables.values), n_actions + 2), _SEAM, np.uint8)
        levels[:, :n_actions] = scale.levels(tables.q_values)
        levels[:, n_actions] = scale.levels(tables.values)
        levels[~self.domain.shown] = _CLEAR
        colours = self._colours(True)
        self.scene.fill(canvas, colours)
        parts = self._parts_with_hub if has_hub else self._parts
        tiles = levels.take(parts, axis=1).reshape(*colours.shape[:2], side, side)
        pixels = np.ascontiguousarray(tiles.swapaxes(1, 2)).reshape(-1, side * colours.shape[1])
        canvas.paletted((self.scene.left, MARGIN), pixels, np.vstack([scale.colours, PAPER]))
        amounts = self._draw_amounts(canvas, tables)
        self._draw_map(canvas, colours, trail, 0, 0.15 if has_rim else _HUB)
        middles, levels = self._middles[self.live], levels[self.live]
        if has_rim:
            rim = middles[:, None] + self.moves[:, ::-1] * (0.32, 0.35) * side
            numbers = tables.q_values[self.live].ravel()
            self._write(canvas, scale, numbers, rim.reshape(-1, 2), round(side / 6), 0.34 * side)
        if has_hub:
            numbers = tables.values[self.live]
            self._write(canvas, scale, numbers, middles, round(side / 5), 2 * _HUB * side - 2)
        reach, gap = (0.16, 0) if has_rim else (0.47, _HUB + 0.03) if has_hub else (0.42, 0)
        shares, is_white = favour(tables.policy[self.live]), _is_white(scale)[levels[:, :n_actions]]
        marks.draw_arrows(canvas, middles, self.moves, shares, is_white, reach * side, gap * side)
        return [*legend.scale_keys(scale), legend.arrow_key(tables.policy_title), *amounts]

    def _draw_map(
        self,
        canvas: Canvas,
        colours: NDArray[np.uint8],
        trail: Trail | None,
        drop: float,
        radius: float,
    ) -> None:
        """The landmarks and the episode, which go under the numbers and the arrows."""
        scene, side = self.scene, self.side
        if side >= LEGIBLE:
            scene.draw_links(canvas, AMBER)
            scene.name_cliffs(canvas)
        steps = [] if trail is None else scene.draw_trail(canvas, trail, 2.5, drop)
        for cell in self.badged:
            if side < LEGIBLE or not self.domain.shown.reshape(colours.shape[:2])[cell]:
                scene.draw_badge(canvas, cell, colours if side >= LEGIBLE else self.ground)
            elif label := scene.label(cell):
                at = scene.at(cell[0] + 0.33, cell[1] - 0.33)
                marks.draw_letter(canvas, label, at, max(9, side * 0.22))
        for fall in {fall for _, fall, _ in steps if fall}:
            scene.cross(canvas, fall, max(5, side * 0.27))
        if (state := self.here(trail)) is not None:
            row, column = divmod(state, scene.n_columns)
            is_live, reach = self.domain.shown[state], max(5, side * radius)
            at = scene.at(row + drop * is_live, column)
            canvas.disc(at, reach + 2, WHITE)
            canvas.disc(at, reach, AGENT)
            if not is_live and side >= LEGIBLE:
                canvas.text(scene.label((row, column)), at, 1.3 * reach, WHITE)

    def _draw_amounts(self, canvas: Canvas, tables: Tables) -> list[legend.Key]:
        return [
            draw_amount(canvas, layer, self._middles, self.side) for layer in tables.layers()[1:]
        ]

    def _write(
        self,
        canvas: Canvas,
        scale: Scale,
        numbers: Floats,
        places: Floats,
        size: int,
        room: float,
    ) -> None:
        """With fewer digits or in smaller type if the longest would be wider than `room`."""
        ends = [scale.low * 1.001, scale.high * 1.001]
        digits = 3 if 0.53 * size * max(map(len, scale.figures(ends))) <= room else 2
        figures = scale.figures(numbers, digits)
        longest = max(figures, key=len, default="")
        size = max(6, min(size, int(size * room / max(canvas.text_width(longest, size), 1))))
        colours = [scale.inks[level] for level in scale.levels(numbers).tolist()]
        canvas.texts(zip(figures, places.tolist(), colours, strict=True), size)

    def _colours(self, has_scale: bool) -> NDArray[np.uint8]:
        """The plain ones, but an end's tint would pass for a value."""
        colours = self.ground.copy()
        colours[self.env.grid.goals & has_scale] = WHITE
        return colours

    @cached_property
    def _parts(self) -> NDArray[Any]:
        """For each pixel of a cell, the action whose move is nearest, or the seam between cells."""
        side, n_actions = int(self.side), len(self.moves)
        places = (np.indices((side, side)).transpose(1, 2, 0) - side / 2) * 3 / side
        parts = np.linalg.norm(places[:, :, None] - self.moves, axis=3).argmin(axis=2)
        parts[[0, -1]] = parts[:, [0, -1]] = n_actions + 1
        return parts

    @cached_property
    def _parts_with_hub(self) -> NDArray[Any]:
        reach = np.hypot(*np.indices(self._parts.shape) - self.side / 2) / self.side
        return np.where(reach < _HUB, len(self.moves), self._parts)


def _is_white(scale: Scale) -> NDArray[np.bool_]:
    return np.array([ink == WHITE for ink in scale.inks])
