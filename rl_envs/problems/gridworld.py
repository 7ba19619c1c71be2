"""A gridworld from a text map. The book's grids and mazes are this, with their own maps."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import checks
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.grid import MOVES, Cell, Grid, checked_cell, standing_room
from rl_envs.core.layout import MAX_CELLS, Layout, read_layout
from rl_envs.core.model import FiniteModel
from rl_envs.core.states import Coordinates

LAYOUT = """
    . . . . . . .
    . # # . # # .
    . . # . . # G
    S . . C . . .
"""


class GridWorld(FiniteEnv):
    """Walk from S to G on a map of your own.

    The state is `row * columns + column`, with row 0 on top. Walls (`#`) and edges block a move.
    The wind of the column being left then pushes you up, as far as a wall. Only the cell where
    the step ends counts: `G` and `T` end the episode, and the cliff (`C`) sends you back to a
    start. Walls have state numbers too; where episodes end, the model lists them as terminal.

    Args:
        layout: The map, in `.`, `#`, `S`, `G`, `T`, `C` and any symbols of `rewards` and
            `terminals`: a list of rows, one string or a `Path`.
        step_reward: The reward of an ordinary step.
        goal_reward: What is added to it on reaching a `G`. The map must then have one.
        rewards: What is added to it when a step ends on a symbol or a cell, such as
            `{"M": -5, (0, 3): 2}`.
        bump_reward: The reward, in place of `step_reward`, of a move that a wall or an edge blocks.
        cliff_reward: The whole reward of a fall.
        terminals: The symbols that end an episode. With none on the map, the task is continuing.
        random_start: Start on any cell that is not a wall, a cliff or an end, and not just on `S`.
        n_actions: 4 for the plain moves, 8 for king's moves, 9 to be able to stay as well.
        wind: The upward push of each column.
        gusts: Equally likely additions to the wind, in the columns that have any.
        slip: The probability of making another move than the one chosen.
        slip_to: "sideways" for either move at a right angle, "others" for any other action's.
        teleports: `{cell: (destination, reward)}`. Every action in the cell leads there.
        passages: `{(cell, action): destination}`, for single moves that lead somewhere else.

    Attributes:
        cells: The map, as a read-only (rows, columns) array of symbols.
    """

    scene = "grid:GridScene"
    move_names: ClassVar[Mapping[int, Sequence[str]]] = {n: list(MOVES)[:n] for n in (4, 8, 9)}
    cell_names: Mapping[Cell, str] = {}  # for the picture
    _implies_goal_reward = False  # and so may have one on a map without a G

    def __init__(
        self,
        layout: Layout = LAYOUT,
        *,
        step_reward: float = -1.0,
        goal_reward: float = 0.0,
        rewards: Mapping[str | Cell, float] | None = None,
        bump_reward: float | None = None,
        cliff_reward: float = -100.0,
        terminals: str = "GT",
        random_start: bool = False,
        n_actions: int = 4,
        wind: Sequence[int] | None = None,
        gusts: Sequence[int] = (0,),
        slip: float = 0.0,
        slip_to: str = "sideways",
        teleports: Mapping[Cell, tuple[Cell, float]] | None = None,
        passages: Mapping[tuple[Cell, int], Cell] | None = None,
        gamma: float | None = 1.0,
        **options: Any,
    ) -> None:
        if checks.integer("n_actions", n_actions) not in self.move_names:
            raise ValueError(f"n_actions must be one of {list(self.move_names)}, not {n_actions}")
        names = self.move_names[n_actions]
        rewards, teleports = (
            checks.mapping("rewards", rewards),
            checks.mapping("teleports", teleports),
        )
        terminals = _symbols("terminals", terminals)
        paying = "".join(_symbols("rewards", key) for key in rewards if isinstance(key, str))
        self._symbols = "".join(dict.fromkeys(".#SGTC" + terminals + paying))
        random_start = checks.flag("random_start", random_start)
        cells = self._read_cells(layout, required="" if random_start else "S")
        goals = np.isin(cells, list(terminals))
        if terminals and not (goals.any() or rewards or teleports):
            raise ValueError(
                f'the layout has no {terminals[0]} cell: add one, or pass terminals="" for a '
                "continuing task"
            )
        starts = standing_room(cells, goals) if random_start else cells == "S"
        if not starts.any() or (starts & goals).any():
            raise ValueError("the layout has no cell to start on, outside the terminals")
        goal_reward = checks.number("goal_reward", goal_reward)
        if goal_reward and "G" not in cells and not self._implies_goal_reward:
            raise ValueError(
                "goal_reward is paid on a G cell, and the layout has none: "
                f'to pay on another symbol, pass rewards={{"T": {goal_reward:g}}}'
            )
        gusts = checks.each(checks.integer, "gusts", gusts, None, **_ANY_PUSH)
        if wind is None and any(gusts):
            raise ValueError("gusts blow only in the columns that have wind: pass wind= too")
        wind = [0] * cells.shape[1] if wind is None else wind
        bump_reward = step_reward if bump_reward is None else bump_reward
        self._grid = Grid(
            cells,
            starts,
            goals,
            _prizes(cells, goal_reward, rewards),
            np.array([MOVES[name] for name in names], np.int32),
            checks.number("step_reward", step_reward),
            checks.number("bump_reward", bump_reward),
            checks.number("cliff_reward", cliff_reward),
            checks.each(checks.integer, "wind", wind, cells.shape[1], **_ANY_PUSH),
            gusts,
            checks.number("slip", slip, 0, 1),
            checks.choice("slip_to", slip_to, ("sideways", "others")),
            _teleports(teleports, cells),
            _passages(checks.mapping("passages", passages), cells, n_actions),
        )
        states = Coordinates(*map(range, cells.shape))
        super().__init__(self._make_model(), states, names, gamma=gamma, **options)

    @property
    def grid(self) -> Grid:
        return self._grid

    @property
    def cells(self) -> NDArray[np.str_]:
        return np.broadcast_to(self.grid.cells, self.grid.cells.shape)  # a read-only view

    def remarks(self) -> list[str]:
        """What the picture should say that the map does not show."""
        way = "sideways" if self.grid.slip_to == "sideways" else "another way"
        slip = self.grid.slip
        return [f"a move slips {way} with probability {slip:.3g}"] if slip else []

    def _read_cells(self, layout: Layout, required: str) -> NDArray[np.str_]:
        return read_layout(layout, self._symbols, required)

    def _make_model(self) -> FiniteModel:
        return self._grid.model()

    def _can_start(self) -> NDArray[np.bool_]:
        return standing_room(self._grid.cells, self._grid.goals).ravel()


def refuse_layout(options: Mapping[str, Any]) -> None:
    """For the grids that draw their own map."""
    if "layout" in options:
        raise TypeError("this grid takes no layout: for a map of your own, make GridWorld-v0")


_ANY_PUSH = {"low": -MAX_CELLS, "high": MAX_CELLS}


def _pair(name: str, value: Any, form: str) -> Sequence[Any]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"{name} needs a pair {form}, not {value!r}")
    return value


def _symbols(name: str, symbols: Any) -> str:
    if not isinstance(symbols, str):
        raise TypeError(f"{name} must be a string of symbols, not {symbols!r}")
    if not symbols.isprintable() or set(symbols.upper()) & set('#C ,;|"'):
        raise ValueError(f"{name} cannot use {symbols!r}: #, C and separators have other meanings")
    return symbols.upper()


def _prizes(cells: NDArray[np.str_], goal_reward: float, rewards: Mapping[Any, Any]) -> Any:
    prizes = np.where(cells == "G", goal_reward, 0.0)
    for key, amount in rewards.items():
        if isinstance(key, str):
            place: Any = cells == key.upper()
            if not place.any():
                raise ValueError(f"rewards names {key!r}, but the layout has no such cell")
        elif cells[place := checked_cell("rewards", key, cells)] == "C":
            raise ValueError(f"rewards: {place} is on the cliff, which pays cliff_reward")
        prizes[place] += checks.number(f"rewards[{key!r}]", amount)
    return prizes


def _teleports(given: Mapping[Any, Any], cells: NDArray[np.str_]) -> dict[Cell, tuple[Cell, float]]:
    teleports = {}
    for cell, jump in given.items():
        end, reward = _pair("teleports", jump, "(destination, reward)")
        end, reward = checked_cell("teleports", end, cells), checks.number("teleports", reward)
        teleports[checked_cell("teleports", cell, cells)] = end, reward
    return teleports


def _passages(
    given: Mapping[Any, Any], cells: NDArray[np.str_], n_actions: int
) -> dict[tuple[Cell, int], Cell]:
    passages = {}
    for move, end in given.items():
        cell, action = _pair("passages", move, "(cell, action)")
        action = checks.integer("an action in passages", action, 0, n_actions - 1)
        cell = checked_cell("passages", cell, cells)
        passages[cell, action] = checked_cell("passages", end, cells)
    return passages
