"""The problems whose states the book lays out on a plane."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rl_envs.core.trail import Trail
from rl_envs.overlay import Overlay
from rl_envs.problems.blackjack import PLAYING
from rl_envs.render.charts.axes import Axes, count_axis, number_axis
from rl_envs.render.charts.panels import PanelChart, Plane
from rl_envs.render.charts.tables import Domain, Layer, Tables, read, row_shapes
from rl_envs.render.palette import AGENT, BLUE, WHITE, Colour, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_NAVY, _BROWN, _SAND = (30, 72, 138), (150, 76, 14), (246, 208, 130)
_TRAIL_STEPS = 200


class CarRentalChart(PanelChart[Scene[Any]]):
    """Figure 4.2"""

    height = 520
    action_title = "cars moved to site 2"

    def find_domain(self) -> Domain:
        return super().find_domain()._replace(shape=(self.env.max_cars + 1,) * 2)

    def planes(self) -> list[Plane]:
        size = self.env.max_cars + 1
        x, y = (count_axis(f"cars at site {site}", size) for site in (2, 1))
        return [Plane("", np.arange(size**2).reshape(size, size).T, x, y)]

    def action_colours(self) -> list[Colour]:
        most = self.env.max_move
        return [
            tint(_BROWN if move < 0 else _NAVY, 0.12 + 0.88 * abs(move) / most) if move else WHITE
            for move in range(-most, most + 1)
        ]

    def action_marks(self) -> list[str]:
        return [str(move or "") for move in range(-self.env.max_move, self.env.max_move + 1)]


class BlackjackChart(PanelChart[Scene[Any]]):
    """Figure 5.2. A natural offers no choice, and is left out."""

    height = 720

    def planes(self) -> list[Plane]:
        states = np.arange(len(PLAYING)).reshape(10, 10, 2)  # the sum, the dealer's card, the ace
        x = count_axis("dealer showing", 10, lambda i: str(i + 1) if i else "A", most=10)
        y = count_axis("player sum", 10, lambda i: str(i + 12), most=10)
        return [
            Plane("usable ace", states[:, :, 1].T, x, y),
            Plane("no usable ace", states[:, :, 0].T, x, y),
        ]

    def action_colours(self) -> list[Colour]:
        return [_SAND, BLUE]


class ServersChart(PanelChart[Scene[Any]]):
    """Figure 10.5"""

    height, has_surface = 380, False

    def planes(self) -> list[Plane]:
        priorities = self.env.priorities
        states = np.arange(len(self.env.states)).reshape(-1, len(priorities))
        y = count_axis("priority", len(priorities), lambda i: f"{priorities[i]:g}")
        return [Plane("", states, count_axis("free servers", len(states), most=11), y)]

    def action_colours(self) -> list[Colour]:
        return [_SAND, BLUE]


class BoxChart(PanelChart[Scene[Any]]):
    """States that are two numbers. An overlay's arrays cut their box into equal cells."""

    height = 520
    titles: tuple[str, str]

    def find_domain(self, shape: tuple[int, ...] = (1, 1)) -> Domain:
        def label(state: int) -> object:
            return divmod(state, shape[1])

        shown = np.ones(shape[0] * shape[1], bool)
        return Domain(shape, len(self.env.action_names), shown, label=label)

    def read(self, overlay: Overlay) -> Tables:
        shapes = {name: array.shape for name, array in overlay.arrays().items()}
        cells = next(iter(shapes.values()), (1, 1))[:2]
        for name, shape in shapes.items():
            tails = row_shapes(name, self.domain.n_actions)
            if len(cells) < 2 or 0 in cells or shape not in [cells + tail for tail in tails]:
                x, y = (f"{title} cells" for title in self.titles)
                forms = [f"({', '.join([x, y, *map(str, tail)])})" for tail in tails]
                raise ValueError(
                    f"the overlay's {name} must have the shape {' or '.join(forms)}, with the same "
                    f"cells in every array, not {shape}"
                )
        self.domain = self.find_domain(cells)
        return read(overlay, self.domain)

    def here(self, trail: Trail | None) -> int | None:
        if trail is None:
            return None
        space, shape = self.env.observation_space, self.domain.shape
        cell = (trail.states[-1, :2] - space.low) / (space.high - space.low) * shape
        return int(np.ravel_multi_index(cell.astype(int), shape, mode="clip"))

    def planes(self) -> list[Plane]:
        space = self.env.observation_space
        x, y = map(number_axis, self.titles, space.low.tolist(), space.high.tolist(), strict=True)
        return [Plane("", np.arange(len(self.domain.shown)).reshape(self.domain.shape), x, y)]

    def draw_episode(self, canvas: Canvas, axes: Axes, plane: Plane, trail: Trail | None) -> None:
        if trail is not None:
            path = np.column_stack(axes.at(*trail.states[-_TRAIL_STEPS:, :2].T))
            for colour, width in ((WHITE, 4.5), (AGENT, 2.5)) if len(path) > 1 else ():
                canvas.graph(path, colour, width)
            canvas.disc(path[-1], 8, WHITE)
            canvas.disc(path[-1], 6, AGENT)


class MountainCarChart(BoxChart):
    """Figure 10.1"""

    titles = "position", "velocity"

    def layers(self, tables: Tables) -> list[Layer]:
        return [
            layer if layer.is_amount else Layer("cost to go", -layer.numbers, False)
            for layer in tables.layers()
        ]

    def action_colours(self) -> list[Colour]:
        return [_SAND, WHITE, BLUE]


class PuddleChart(BoxChart):
    titles, has_surface = ("x", "y"), False

    def action_colours(self) -> list[Colour]:
        return [tint(BLUE, 0.5), _NAVY, _BROWN, _SAND]
