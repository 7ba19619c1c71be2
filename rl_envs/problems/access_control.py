"""The access-control queuing task (Example 10.2)."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from rl_envs.core import checks
from rl_envs.core.building import Outcome
from rl_envs.core.finite import FiniteEnv
from rl_envs.core.tabulating import tabulate

MAX_STATES = 4000  # the model has about the square of this many outcomes
MAX_SERVERS = 999


class AccessControl(FiniteEnv):
    """Reject or accept the customer at the head of an endless queue, for the best reward rate.

    Accepting pays the customer's priority and takes a server, so it is illegal when none is free.
    Each busy server then comes free by chance, and the next customer has any priority with equal
    probability. A state is `(free servers, priority)`, with index `free * 4 + the priority's rank`.

    The book leaves the start and the order of events open. We start with every server free, and
    let the server just taken come free in the same step.

    Args:
        n_servers: How many servers there are.
        p_free: The probability that a busy server comes free in a step.
        priorities: What each kind of customer pays.
        frees_at_once: Whether the server just taken can come free in the same step.
    """

    scene = "servers:ServersScene"

    def __init__(
        self,
        n_servers: int = 10,
        p_free: float = 0.06,
        priorities: Sequence[float] = (1, 2, 4, 8),
        frees_at_once: bool = True,
        gamma: float | None = None,
        **options: Any,
    ) -> None:
        payments = checks.each(checks.number, "priorities", priorities)
        if len(set(payments)) < len(payments) or len(payments) > 100:
            raise ValueError(f"priorities must be up to 100 different numbers, not {priorities}")
        self.priorities = tuple(int(pay) if pay.is_integer() else pay for pay in payments)
        most = min(MAX_SERVERS, MAX_STATES // len(payments) - 1)
        self.n_servers = checks.integer("n_servers", n_servers, 1, most)
        self.p_free = checks.number("p_free", p_free, 0, 1)
        self.frees_at_once = checks.flag("frees_at_once", frees_at_once)
        problem = tabulate(
            self._serve,
            ["reject", "accept"],
            [(self.n_servers, priority) for priority in self.priorities],
            legal=lambda state, action: action == "reject" or state[0] > 0,
            states=product(range(self.n_servers + 1), self.priorities),
        )
        super().__init__(*problem, gamma=gamma, **options)

    def _serve(self, state: tuple[int, float], action: str) -> Iterator[Outcome]:
        free, priority = state
        taken, p = action == "accept", self.p_free
        busy = self.n_servers - free + (taken and self.frees_at_once)
        for freed in range(busy + 1):
            chance = math.comb(busy, freed) * p**freed * (1 - p) ** (busy - freed)
            for following in self.priorities:
                landing = free - taken + freed, following
                yield chance / len(self.priorities), landing, taken * priority
