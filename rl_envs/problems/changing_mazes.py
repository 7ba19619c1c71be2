"""Mazes whose walls move once, while the agent learns (Examples 8.2 and 8.3)."""

from collections import namedtuple
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from rl_envs.core import building, checks
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.grid import Grid
from rl_envs.core.layout import Layout
from rl_envs.core.model import FiniteModel, ToyText
from rl_envs.core.model_rules import ModelRules, rules_of
from rl_envs.core.rules import Buffer, Rules
from rl_envs.problems.mazes import Maze

_LAYOUT = """
    . . . . . . . . G
    . . . . . . . . .
    . . . . . . . . .
    {}
    . . . . . . . . .
    . . . S . . . . .
"""
GAP_RIGHT = _LAYOUT.format("# # # # # # # # .")
GAP_LEFT = _LAYOUT.format(". # # # # # # # #")
BOTH_GAPS = _LAYOUT.format(". # # # # # # # .")

CLOCK = FiniteEnv.state_size  # the state vector ends with the steps taken, over all episodes

_model_step = ModelRules.step


class ChangingRules(namedtuple("Fields", [*ModelRules._fields, "change_step"])):  # type: ignore[misc]
    """The rules of a model that has every action twice: before the change, then after it."""

    reset = ModelRules.reset

    def step(self: Any, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        if state[CLOCK] >= self.change_step:
            action += self.n_actions // 2
        state[CLOCK] += 1
        return _model_step(self, state, action, rng)


class BlockingMaze(Maze):
    """After 1000 steps the short way to G closes, and a longer one opens. Only G pays.

    The steps count across episodes: a plain `reset` keeps the count, and a seeded one restarts it.
    `model`, `P`, `cells` and the picture are those of the maze now in force. The book does not
    say what happens to an agent on which a wall comes down. Ours can walk out, but not back in.

    Args:
        layout: The first map.
        later_layout: The second, which differs only in its walls.
        change_step: How many steps are taken on the first map.
        **options: Any other keyword of `GridWorld-v0`, such as `goal_reward`.
    """

    state_size = CLOCK + 1

    def __init__(
        self,
        layout: Layout = GAP_RIGHT,
        later_layout: Layout = GAP_LEFT,
        change_step: int = 1000,
        **options: Any,
    ) -> None:
        self._change_step = checks.integer("change_step", change_step, 0, 2**62)
        self._later_layout = later_layout
        self._shift = checks.number("reward_shift", options.get("reward_shift", 0.0))
        self._toy_texts: dict[bool, ToyText] = {}
        super().__init__(layout, **options)

    @property
    def has_changed(self) -> bool:
        """Whether the next step is taken on the second map."""
        clock = self._state[CLOCK] if hasattr(self, "_state") else 0
        return clock >= self._change_step

    @property
    def grid(self) -> Grid:
        return self._grids[self.has_changed]

    @property
    def model(self) -> FiniteModel:
        return self._models[self.has_changed]

    @model.setter
    def model(self, model: FiniteModel) -> None:
        if hasattr(self, "_state"):  # the base class sets it once, before there is a state
            raise AttributeError("the model of a changing maze follows its clock")

    @property
    def P(self) -> ToyText:  # noqa: N802
        if self.has_changed not in self._toy_texts:
            self._toy_texts[self.has_changed] = self.model.to_toy_text()
        return self._toy_texts[self.has_changed]

    def remarks(self) -> list[str]:
        verb = "changed" if self.has_changed else "will change"
        return [*super().remarks(), f"the walls {verb} after {self._change_step} steps in all"]

    def _make_model(self) -> FiniteModel:
        first = self._grid.cells
        try:
            later = self._read_cells(self._later_layout, required="")
        except (TypeError, ValueError) as error:
            raise type(error)(f"later_layout: {error}") from None
        if not np.array_equal(
            np.where(first == "#", ".", first), np.where(later == "#", ".", later)
        ):
            raise ValueError("later_layout must differ from layout only in its walls")
        self._later_layout = later
        starts = self._grid.starts & (later != "#")
        self._grids = [replace(self._grid, cells=cells, starts=starts) for cells in (first, later)]
        solid = (first == "#") & (later == "#")
        self._models = [grid.model(solid).shifted(self._shift) for grid in self._grids]
        return self.model

    def _can_start(self) -> NDArray[np.bool_]:
        return super()._can_start() & (self._grids[1].cells != "#").ravel()

    def _make_rules(self) -> Rules:
        first, later = self._models
        both = building.from_rows(
            np.hstack([first.rows, later.rows + len(first.starts) - 1]),
            np.append(first.starts[:-1], later.starts + first.starts[-1]),
            np.append(first.next_states, later.next_states),
            np.append(first.probabilities, later.probabilities),
            outcome_rewards=np.append(first.outcome_rewards, later.outcome_rewards),
            pair_rewards=np.hstack([first.pair_rewards, later.pair_rewards]),
            terminal=first.terminal,
            initial=first.initial,
        )
        return cast(Rules, ChangingRules._make([*rules_of(both), self._change_step]))


class ShortcutMaze(BlockingMaze):
    """After 3000 steps a shorter way to G opens, and the old one stays open. Only G pays.

    The steps count across episodes: a plain `reset` keeps the count, and a seeded one restarts it.
    `model`, `P`, `cells` and the picture are those of the maze now in force.

    Args:
        layout: The first map.
        later_layout: The second, which differs only in its walls.
        change_step: How many steps are taken on the first map.
        **options: Any other keyword of `GridWorld-v0`, such as `goal_reward`.
    """

    def __init__(
        self,
        layout: Layout = GAP_LEFT,
        later_layout: Layout = BOTH_GAPS,
        change_step: int = 3000,
        **options: Any,
    ) -> None:
        super().__init__(layout, later_layout, change_step, **options)
