"""A checkpoint loses no finished work, and mixes in no other."""

import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rl_envs
from rl_agents import Linear, QLearning, Sarsa, TileCoding
from rl_agents.experiments import Make, RmsError, Vary, run_study
from rl_agents.experiments.bench import Bench
from rl_agents.experiments.fingerprint import describe
from rl_agents.experiments.settings import spread

gym.register_envs(rl_envs)
CLIFF = "BookCliffWalking-v0"
FIXTURE = Path(__file__).parents[1] / "fixtures" / "v1-study"


def study(folder, env=CLIFF, rates=(0.5,), **changes):
    agents = Make(QLearning, learning_rate=Vary(rates), epsilon=Linear(0.2, 0.1, 100))
    options = {"seeds": 3, "episodes": 5, "record": ["return", RmsError()], "keep_runs": True}
    return run_study(env, agents, n_jobs=1, checkpoint=folder, **options | changes)


@pytest.fixture
def ran(monkeypatch):
    """The number of seeds in each piece that was really run."""
    sizes, run = [], Bench.run

    def counted(bench, case, way, seeds):
        sizes.append(len(seeds))
        return run(bench, case, way, seeds)

    monkeypatch.setattr(Bench, "run", counted)
    return sizes


SCRIPT = """
import os, sys, time
from rl_agents import QLearning
from rl_agents.experiments import run_study

class Mine(QLearning):
    pass

def make(env, seed):
    if seed == 3 and os.path.exists("stall"):
        time.sleep(600)
    return Mine(env, seed=seed)

results = run_study("rl_envs:BookCliffWalking-v0", make, seeds=6, episodes=20, n_jobs=1,
                    checkpoint="kept")
print(results.summary().high.tolist())
"""


def test_a_killed_study_goes_on(tmp_path):
    def kept():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("kept/*.npz")}

    command = [sys.executable, "-c", f"import sys; sys.path[:] = {sys.path}\n{SCRIPT}"]
    (tmp_path / "stall").touch()
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while len(kept()) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    (tmp_path / "stall").unlink()
    before = kept()
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert (len(before), len(kept())) == (3, 6)
    assert before.items() < kept().items()
    whole = run_study(CLIFF, lambda env: QLearning(env), seeds=6, episodes=20, n_jobs=1)
    assert printed.strip() == str(whole.summary().high.tolist())


def test_a_grid_can_grow(tmp_path, ran):
    study(tmp_path, rates=[0.5])
    grown = study(tmp_path, rates=[0.1, 0.5])
    assert ran == [3, 3]
    np.testing.assert_array_equal(
        grown.runs("return"), study(None, rates=[0.1, 0.5]).runs("return")
    )


@pytest.mark.parametrize(
    "change",
    [
        {"env": Make(CLIFF, step_reward=-2)},
        {"env": Make(CLIFF, max_episode_steps=9)},
        {"rates": [0.5000001]},
        {"seeds": [0, 1, 4]},
        {"steps": 50},
        {"at": [1, 5]},
        {"average": True},
        {"keep_runs": False},
        {"record": ["return", RmsError(squared=True)]},
        {"record": [RmsError(), "return"]},
        {"until": lambda agent: False},
    ],
)
def test_other_settings_are_never_mixed_in(tmp_path, ran, change):
    study(tmp_path)
    study(tmp_path, **change)
    study(tmp_path)
    assert ran == [3, 3]


def defined(source, **names):
    exec(source, names := {"__name__": "__main__", "QLearning": QLearning} | names)
    return names["it"]


def registered(**kwargs):
    entry = gym.spec(CLIFF).entry_point
    return Make(gym.envs.registration.EnvSpec("Mine-v0", entry, kwargs=kwargs))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: lambda env: n,
        lambda n: defined(f"it = lambda env: {n}"),
        lambda n: defined(f"def it(env, k={n}): ..."),
        lambda n: defined("def helper(): return N\ndef it(env): return helper(), it", N=n),
        lambda n: defined(f"class it(QLearning):\n def update(self): super().update({n})"),
        lambda n: defined(f"class Base: k = {n}\nclass it(Base): ..."),
        lambda n: defined(f"class C: ...\nit = C()\nit.k = {n}"),
        lambda n: partial(Sarsa, n_steps=n),
        lambda n: np.eye(2000)[n],
        lambda n: TileCoding(gym.spaces.Box(0, n, (2,))),
        lambda n: gym.make(CLIFF, step_reward=-n),
        lambda n: registered(step_reward=-n),
        lambda n: spread(CLIFF, Make(Sarsa, policy={"net": [n]}))[0].agent,
    ],
)
def test_a_fingerprint_follows_the_contents(make):
    assert describe(make(1)) == describe(make(1)) != describe(make(2))


def test_a_fingerprint_follows_a_files_contents(tmp_path):
    path = tmp_path / "map.txt"
    path.write_text("S.G")
    before = describe(path)
    path.write_text("SG.")
    assert describe(path) != before


def test_a_damaged_piece_is_named_and_kept(tmp_path):
    study(tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.raises(ValueError, match=f"{path.name} is cut off.*Delete it"):
        study(tmp_path)
    assert path.exists()


def test_the_first_format_still_opens(tmp_path, ran):
    results = study(shutil.copytree(FIXTURE, tmp_path / "kept"))
    assert not ran
    assert results.runs("return")[0, 0].tolist() == [-1857, -378, -70, -59, -79]
    np.testing.assert_allclose(results.mean("return"), results.runs("return").mean(axis=1))
