"""What only a new process can show."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import rl_agents

ROOT = Path(rl_agents.__file__).parents[1]


def run(code, folder=ROOT, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


FOREIGN = """
import sys, gymnasium as gym
from rl_agents import Exponential, Linear, QLearning, evaluate_policy, policy_value, solve

for name, steps in [("FrozenLake-v1", 300_000), ("Taxi-v4", 150_000)]:
    env = gym.make(name)
    agent = QLearning(env, Exponential(0.5, 0.02, steps), Linear(1, 0.1, steps), seed=0)
    agent.learn(steps)
    starts = env.unwrapped.initial_state_distrib
    print(policy_value(env, agent, gamma=0.99) @ starts / solve(env, gamma=0.99).start_value)
agent = QLearning("Blackjack-v1", Exponential(0.2, 0.005, 60_000), 0.5, seed=0).learn(60_000)
print(evaluate_policy(agent, "Blackjack-v1", 10_000, seed=0)[0], "rl_envs" in sys.modules)
"""


@pytest.mark.slow
def test_q_learning_learns_gymnasiums_own_problems_without_our_envs():
    lake, taxi, blackjack, imported = run(FOREIGN)
    assert min(float(lake), float(taxi)) > 0.9
    assert float(blackjack) > -0.12  # the best is about -0.04, and random play -0.39
    assert imported == "False"


COUNTING = """
from numba.core import event
with event.install_recorder("numba:run_pass") as passes:
    import rl_envs
    from rl_agents import QLearning
    agent = QLearning("WindyGrid-v0", seed=0).learn(5000)
print(len(passes.buffer), agent.q_values.sum())
"""


@pytest.fixture
def install(tmp_path):
    for package in ("rl_envs", "rl_agents"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__py*"))
    return tmp_path


@pytest.mark.slow
def test_processes_share_a_cold_cache_and_an_edit_is_never_missed(install):
    def train(_=None):
        passes, total = run(COUNTING, install, NUMBA_CACHE_DIR=str(install / "cache"))
        return int(passes), float(total)

    def edit(path, old, new):
        source = (install / path).read_text()
        assert old in source
        (install / path).write_text(source.replace(old, new))

    with ThreadPoolExecutor(2) as pool:
        (passes, total), (other_passes, other_total) = pool.map(train, range(2))
    assert passes + other_passes > 0
    assert other_total == total
    assert train() == (0, total)
    edit("rl_agents/td/q_learning.py", "target = reward", "target = 2 * reward")
    edit(
        "rl_envs/core/model_rules.py",
        "return reward, self.terminal",
        "return 4 * reward, self.terminal",
    )
    _, edited = train()
    assert edited == 8 * total


EVERY_KIND_OF_KERNEL = """
import gymnasium as gym, rl_envs
from rl_agents import QLearning, solve
print(QLearning("WindyGrid-v0").learn(50).ran_compiled, solve(gym.make("WindyGrid-v0")).start_value)
"""


@pytest.mark.slow
def test_an_install_where_nothing_can_be_written(install):
    # A file in each cache folder's place, since permissions do not bind root.
    for package in list(install.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    before = set(install.rglob("*"))
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), os.devnull)
    assert run(EVERY_KIND_OF_KERNEL, install, **nowhere) == ["True", "-15.0"]
    assert set(install.rglob("*")) == before
