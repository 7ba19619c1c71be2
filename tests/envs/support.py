"""What the environment tests share."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import gymnasium as gym
import numpy as np
from scipy import stats

import rl_envs

# Of one statistical check. Thousands of them together raise a false alarm about once in 100,000.
FALSE_ALARM = 1e-9


def make(env_id, **kwargs):
    """The bare env, which does not wait between frames."""
    env = gym.make(env_id, **kwargs).unwrapped
    env.metadata = env.metadata | {"render_fps": 10_000}
    return env


def play(env, n_steps, seed=0):
    """Take random actions, resetting as needed. Return all that the env said."""
    said = []
    for action in np.random.default_rng(seed).integers(env.action_space.n, size=n_steps):
        said.append(env.step(action))
        if said[-1][2] or said[-1][3]:
            said.append(env.reset())
    return said


def step_from(env, state, action):
    env.reset(options={"state": state})
    return env.step(action)


def assert_fits(samples, chances):
    """Exact binomial tests: of each outcome's count, and of each running total of the counts."""
    counts = Counter(samples)
    assert set(counts) <= {outcome for outcome, chance in chances.items() if chance > 0}
    seen = np.array([counts[outcome] for outcome in chances])
    expected = np.array(list(chances.values()))
    for k, p in ((seen, expected), (seen.cumsum(), expected.cumsum())):
        law = stats.binom(len(samples), p.clip(0, 1))
        assert np.minimum(law.cdf(k), law.sf(k - 1)).min() > FALSE_ALARM / (4 * len(chances))


def assert_mean(samples, mean):
    """Seven standard errors, and a little more for outcomes too rare to have been seen."""
    error = np.std(samples) / np.sqrt(len(samples)) + np.ptp(samples) / len(samples)
    assert abs(np.mean(samples) - mean) <= 7 * error + 1e-9


def run_python(code, without=()):
    """What a fresh interpreter prints, with some environment variables unset."""
    hidden = {"PYGAME_HIDE_SUPPORT_PROMPT", *without}
    variables = {name: value for name, value in os.environ.items() if name not in hidden}
    root = Path(rl_envs.__file__).parents[1]
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=variables, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
