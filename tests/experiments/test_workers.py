"""The same bits from any number of workers, on any backend."""

import os
import subprocess
import sys
from unittest.mock import patch

import gymnasium as gym
import joblib
import pytest
from distributed import Client, LocalCluster

import rl_envs
from rl_agents import QLearning
from rl_agents.experiments import Make, Vary, run_study, workers

gym.register_envs(rl_envs)


def study(**options):
    """Three pieces per setting, on an id that only this process has registered."""
    agents = Make(QLearning, learning_rate=Vary([0.1, 0.5]))
    with patch.dict(gym.registry):
        gym.register("Local-v0", gym.spec("BookCliffWalking-v0").entry_point)
        results = run_study("Local-v0", agents, seeds=150, episodes=200, keep_runs=True, **options)
    return [array.tobytes() for array in (*results.summary(), results.runs())]


def processes(**options):
    """The processes that ran a study's seeds."""
    record = {"process": lambda agent: os.getpid()}
    options |= {"seeds": 40, "steps": 1000, "at": range(0, 1001, 10), "keep_runs": True}
    return set(run_study("BookCliffWalking-v0", QLearning, record=record, **options).runs().flat)


@pytest.fixture(scope="module")
def expected():
    return study(n_jobs=1)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_the_number_of_workers_changes_nothing(expected, n_jobs):
    assert study(n_jobs=n_jobs) == expected


def test_a_long_study_moves_to_the_workers(expected, monkeypatch):
    here = processes(n_jobs=1)
    monkeypatch.setattr(workers, "_PATIENCE", 0.0)
    assert study() == expected
    assert processes() != here or joblib.effective_n_jobs(-1) == 1


def test_the_order_of_arrival_changes_nothing(expected, monkeypatch):
    def backwards(plan, pieces, n_jobs):
        yield from workers._work(plan, pieces[::-1])

    monkeypatch.setattr(workers, "_through_joblib", backwards)
    assert study(n_jobs=2) == expected


def test_a_backend_without_generators(expected):
    class Plain(joblib.parallel.ThreadingBackend):
        supports_return_generator = False

    with joblib.parallel_config(backend=Plain(), n_jobs=2):
        assert study() == expected


@pytest.mark.slow
def test_a_dask_cluster(expected):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Without an address of its own, the scheduler's status server listens on every interface.
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        assert study() == expected
        assert processes() == set(client.run(os.getpid).values())


def test_a_workers_error_comes_back():
    record = {"x": lambda agent: 1 / (5 - agent.num_timesteps)}
    with pytest.raises(ZeroDivisionError):
        run_study("BookCliffWalking-v0", QLearning, seeds=2, steps=9, record=record, n_jobs=2)


def test_progress_is_shown(capsys):
    run_study("BookCliffWalking-v0", QLearning, seeds=7, steps=9, progress_bar=True)
    assert "7/7" in capsys.readouterr().err


def test_importing_loads_no_joblib_or_matplotlib():
    code = "import sys, rl_agents.experiments; print({'joblib', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
