"""Values that no argument expects, and what counts as a clear refusal of one."""

import dis
import math
import warnings
from contextlib import contextmanager

import gymnasium as gym
import numpy as np

import rl_agents as rl

ODD = [
    *(None, True, "", "greedy", b"1", 1j, object(), int, len, lambda: 0, lambda _: math.nan),
    *(0, -1, 1, 2, 0.5, 1e-320, 10**12, -(2**63), 2**64, 10**400, 1e308),
    *(math.nan, math.inf, -math.inf, np.float32(0.5), np.uint8(1), np.array(1), np.array(0.5)),
    *([], (), {}, {1}, [None], [[0], [0, 1]], ["a"] * 9, [math.nan] * 9, [-1] * 9, [10**30] * 9),
    *(np.zeros(0), np.zeros((0, 5)), np.ones(5), np.ones(9, int), np.ones((3, 3, 3, 3))),
    *(np.zeros((9, 5)), np.full((9, 5), 1e308), np.full((9, 5), np.nan), np.ones((5, 9)).T / 5),
    *(np.ones((9, 5), bool), np.full((9, 5), 10**9), np.ones((9, 5), object), {0: 99}),
    *(range(10**13), np.broadcast_to(0.0, (10**7, 10**6))),
    *(rl.Linear(1e300, -1, 2), rl.Linear(0, 1, 2), rl.Uniform(-1e307, 1e307), rl.SampleAverage(0)),
    *(rl.UCB(), rl.EpsilonGreedy(1), rl.TileCoding(gym.spaces.Box(0, 1, (3,))), gym.spaces.Text(2)),
]

_REFUSALS = TypeError, ValueError, rl.DivergenceError


@contextmanager
def result_or_clear_error():
    """Clear means that we raised it on purpose, or that Python names a misfit keyword."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            yield
    except gym.error.Error:  # an id that Gymnasium does not know
        pass
    except _REFUSALS as error:
        last = error.__traceback__
        while last.tb_next:
            last = last.tb_next
        code = last.tb_frame.f_code
        is_raised = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        is_ours = last.tb_frame.f_globals["__name__"].startswith(("rl_agents.", "rl_envs."))
        if not (is_raised and is_ours) and "keyword argument" not in str(error):
            raise
