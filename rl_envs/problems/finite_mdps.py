"""The small MDPs of chapter 3: the recycling robot, golf and the two loops."""

from collections.abc import Sequence
from typing import Any

from rl_envs.core import checks
from rl_envs.core.building import Outcome
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.tabulating import from_table, tabulate

HOLE, SAND = 0, "sand"


class RecyclingRobot(FiniteEnv):
    """A robot with a high or low battery searches for cans, waits for them, or recharges.

    Searching pays best but drains the battery, and a robot that runs flat has to be rescued.
    Recharging is legal only when the battery is low. The task is continuing.

    The book gives no number but the rescue's -3. The others are ours, and so is the start at high.

    Args:
        alpha: The probability that a high battery stays high after a search.
        beta: The probability that a low battery lasts through a search.
        search_reward: The reward of a search.
        wait_reward: The reward of waiting.
        rescue_reward: The reward of a search that ends with a flat battery.
    """

    def __init__(
        self,
        alpha: float = 0.8,
        beta: float = 0.4,
        search_reward: float = 2.0,
        wait_reward: float = 0.5,
        rescue_reward: float = -3.0,
        gamma: float | None = 0.9,
        **options: Any,
    ) -> None:
        alpha, beta = checks.number("alpha", alpha, 0, 1), checks.number("beta", beta, 0, 1)
        search = checks.number("search_reward", search_reward)
        wait = checks.number("wait_reward", wait_reward)
        rescue = checks.number("rescue_reward", rescue_reward)
        high: dict[str, list[Outcome]] = {
            "search": [(alpha, "high", search), (1 - alpha, "low", search)],
            "wait": [(1, "high", wait)],
        }
        low: dict[str, list[Outcome]] = {
            "search": [(beta, "low", search), (1 - beta, "high", rescue)],
            "wait": [(1, "low", wait)],
            "recharge": [(1, "high", 0)],
        }
        super().__init__(*from_table({"high": high, "low": low}, "high"), gamma=gamma, **options)


class Golf(FiniteEnv):
    """Hole the ball in the fewest strokes, with the putter or the driver. A stroke pays -1.

    A putt is short, holes out from anywhere on the green, and cannot leave the sand. A drive is
    long, and holes out only from very close.

    The book has only a sketch. We made the state the distance to the hole, with lengths that give
    every value that it prints. The sand is one more state, and only `reset` can put the ball there.

    Args:
        tee: The distance at which play starts.
        putt: The length of a putt, and so the radius of the green.
        drive: The length of a drive, which stops short of the hole rather than pass it.
        sure_drive: The distance from which the driver holes out.
        from_sand: The distance that is left after a drive out of the sand.
    """

    scene = "golf:GolfScene"

    def __init__(
        self,
        tee: int = 12,
        putt: int = 2,
        drive: int = 5,
        sure_drive: int = 1,
        from_sand: int = 2,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        self.tee = checks.integer("tee", tee, 1, 10_000)
        self.putt = checks.integer("putt", putt, 1)
        self.drive = checks.integer("drive", drive, 1)
        self.sure_drive = checks.integer("sure_drive", sure_drive, 0)
        self.from_sand = checks.integer("from_sand", from_sand, 0, self.tee)
        places = [*range(self.tee + 1), SAND]
        clubs = ["putter", "driver"]
        problem = tabulate(self._stroke, clubs, self.tee, terminal=HOLE, states=places)
        super().__init__(*problem, gamma=gamma, **options)

    def _stroke(self, ball: Any, club: str) -> list[Outcome]:
        if ball == SAND:
            return [(1, SAND if club == "putter" else self.from_sand, -1)]
        if club == "putter":
            return [(1, max(HOLE, ball - self.putt), -1)]
        return [(1, HOLE if ball <= self.sure_drive else max(1, ball - self.drive), -1)]


class TwoLoop(FiniteEnv):
    """At the top, choose between a small reward now and a larger one a step later, for ever.

    The only choice is at the top: in L and R both actions lead back to it.

    Args:
        left_rewards: The rewards of the two steps round the left loop.
        right_rewards: The same for the right loop.
    """

    def __init__(
        self,
        left_rewards: Sequence[float] = (1, 0),
        right_rewards: Sequence[float] = (0, 2),
        gamma: float | None = 0.9,
        **options: Any,
    ) -> None:
        left = checks.each(checks.number, "left_rewards", left_rewards, 2)
        right = checks.each(checks.number, "right_rewards", right_rewards, 2)
        problem = from_table(
            {
                "top": {"left": [(1, "L", left[0])], "right": [(1, "R", right[0])]},
                "L": {"left": [(1, "top", left[1])], "right": [(1, "top", left[1])]},
                "R": {"left": [(1, "top", right[1])], "right": [(1, "top", right[1])]},
            },
            start="top",
        )
        super().__init__(*problem, gamma=gamma, **options)
