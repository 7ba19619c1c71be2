"""The compiled form of `rules.locate`."""

from typing import Any

import numpy as np
from numba.extending import overload

from rl_envs.core.rules import Buffer, locate


def _locate(sums: Buffer, chance: float, first: int, last: int) -> int:
    """Counts sums, and never branches on them: a processor would often guess wrong."""

    def is_passed(place: int) -> Any:
        """Floats that are not negative compare as their bits do, and those compare sooner."""
        return np.float64(sums[place]).view(np.int64) <= np.float64(chance).view(np.int64)

    spare = last - first  # the answer is at most this far past `first`
    while spare > 2:
        quarter = (spare + 1) >> 2
        edge = first + quarter - 1
        first += quarter * (
            is_passed(edge) + is_passed(edge + quarter) + is_passed(edge + 2 * quarter)
        )
        spare -= 3 * quarter
    return first + is_passed(first) + is_passed(first + (spare > 0))


def allow_locate(jit_options: dict[str, Any]) -> None:
    overload(locate, jit_options=jit_options, strict=False)(lambda *arguments: _locate)
