"""The compiled form of `rules.locate`."""

from typing import Any

from numba.extending import overload

from rl_envs.core.rules import Buffer, locate


def _locate(sums: Buffer, chance: float, first: int, last: int) -> int:
    """Counts sums, and never branches on them: a processor would often guess wrong."""
    spare = last - first  # the answer is at most this far past `first`
    while spare > 2:
        quarter = (spare + 1) >> 2
        edge = first + quarter - 1
        first += quarter * (
            (sums[edge] <= chance)
            + (sums[edge + quarter] <= chance)
            + (sums[edge + 2 * quarter] <= chance)
        )
        spare -= 3 * quarter
    return first + (sums[first] <= chance) + (sums[first + (spare > 0)] <= chance)


def allow_locate(jit_options: dict[str, Any]) -> None:
    overload(locate, jit_options=jit_options, strict=False)(lambda *arguments: _locate)
