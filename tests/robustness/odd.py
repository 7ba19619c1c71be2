"""Values that no argument expects, and what counts as a clear refusal of one."""

import dis
import math
import random
import warnings
from contextlib import contextmanager

import gymnasium as gym
import numpy as np
import pettingzoo

import rl_agents as rl

ODD = [
    *(None, True, "", "greedy", b"1", 1j, object(), lambda *_: math.nan),
    *(0, -1, 1, 2, 0.5, 1e-320, 10**12, -(2**63), 2**64, 10**400, 1e99),
    *(math.nan, math.inf, -math.inf, np.float32(0.5), np.uint8(1), np.array(1), np.array(0.5)),
    *([], (), {}, {1}, [None], [[0], [0, 1]], ["a"] * 9, [math.nan] * 9, [-1] * 9, [10**30] * 9),
    *(np.zeros(0), np.zeros((0, 5)), np.ones(5), np.ones(9, int), np.ones((3, 3, 3, 3))),
    *(np.zeros((9, 5)), np.full((9, 5), 1e99), np.full((9, 5), np.nan), np.ones((5, 9)).T / 5),
    *(np.ones((9, 5), bool), np.full((9, 5), 10**9), np.ones((9, 5), object), {0: 99}),
    *(rl.Linear(1e300, -1, 2), rl.Linear(0, 1, 2), rl.Uniform(-1e99, 1e99), rl.SampleAverage(0)),
    *(rl.UCB(), rl.EpsilonGreedy(1), rl.TileCoding(gym.spaces.Box(0, 1, (3,))), gym.spaces.Text(2)),
]
HUGE = [range(10**13), np.broadcast_to(0.0, (10**7, 10**6))]

# 10**12 of these would take long, but was asked for.
_LENGTHS = {
    *("total_timesteps", "total_episodes", "n_eval_episodes", "n_episodes", "max_episode_steps"),
    *("steps", "episodes"),
}
_REFUSALS = TypeError, ValueError, rl.DivergenceError
# Python's own words for a misfit argument, and for an array in place of a flag or a name.
_PLAIN = "keyword argument", "positional argument", "truth value of an"


def some_inputs(names, count, values=ODD):
    """Seeded pairs of an argument's name and a value for it."""
    pairs = [
        (name, value)
        for name in names
        for value in values
        if not (name in _LENGTHS and type(value) is int and value == 10**12)
    ]
    return random.Random(str(names)).sample(pairs, min(count, len(pairs)))


@contextmanager
def result_or_clear_error(name, value):
    """Clear means that we raised it on purpose."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            yield
    except Exception as error:
        if not _is_clear(error):
            error.add_note(f"For {name}={value!r:.60}")
            raise


def _is_clear(error):
    if isinstance(error, gym.error.Error) or type(error).__module__.startswith(pettingzoo.__name__):
        return True  # an id that is not registered
    if not (isinstance(error, _REFUSALS) or "is not above" in str(error)):  # a reward_threshold
        return False
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    is_raised = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    is_ours = last.tb_frame.f_globals["__name__"].startswith(("rl_agents.", "rl_envs."))
    return (is_raised and is_ours) or any(words in str(error) for words in _PLAIN)
