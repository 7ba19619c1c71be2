"""Statistics against SciPy's, and the tables and plots."""

import csv
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import rl_envs
from rl_agents import DivergenceError, QLearning
from rl_agents.experiments import Make, Vary, run_study

gym.register_envs(rl_envs)
CLIFF = "BookCliffWalking-v0"


class Noisy:
    """Its score is `level`, plus noise that depends on the seed and on `level`."""

    def __init__(self, env, seed, level=0.0, rate=1, fails=False):
        self.env, self.fails = env, fails and seed % 3 == 0
        noise = np.random.default_rng(seed).normal(size=2)
        self.score = level + noise[0] + np.sin(level) * noise[1] - (rate - 2) ** 2
        self.pair = self.score * np.array([1, 2])

    def learn(self, steps):
        self.env.reset()
        for step in range(steps):
            if self.fails and step == 3:
                raise DivergenceError
            self.env.step(0)


def study(agents, **options):
    defaults = {"seeds": 12, "steps": 400, "at": [1, 2, 400], "record": "score", "keep_runs": True}
    return run_study(CLIFF, agents, n_jobs=1, **defaults | options)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("level", [0, 1e9])
def test_intervals_equal_scipys_over_several_pieces(level):
    results = study(Make(Noisy, level=level))
    summary, scores = results.summary(confidence=0.9), results.runs()[0, :, -1]
    low, high = stats.ttest_1samp(scores, 0).confidence_interval(0.9)
    expected = [scores.mean(), low, high, stats.sem(scores), 12]
    np.testing.assert_allclose([part[0, -1] for part in summary], expected, rtol=1e-7)


def test_one_run_has_no_interval():
    summary = study(Noisy, seeds=1).summary()
    assert np.isfinite(summary.mean).all()
    assert np.isnan(summary.low).all()


def test_a_comparison_is_scipys_paired_test():
    results = study({"a": Make(Noisy, level=0.1), "b": Noisy})
    found, expected = results.compare("a", {"agent": "b"}), stats.ttest_rel(*results.runs(), axis=0)
    np.testing.assert_allclose(found.p_value[0], expected.pvalue)
    np.testing.assert_allclose([found.low[0], found.high[0]], expected.confidence_interval())
    assert (results.compare("a", "a").p_value == 1).all()
    with pytest.raises(ValueError, match="keep_runs=True"):
        study({"a": Noisy, "b": Noisy}, keep_runs=False).compare("a", "b")


def test_select_and_best():
    results = study(Make(Noisy, level=Vary(np.linspace(0, 1, 11)[[3, 6]]), rate=Vary([1, 2, 4])))
    assert [s["rate"] for s in results.select(level=0.3, rate=[1, 4]).settings] == [1, 4]
    assert [s["rate"] for s in results.best("rate").settings] == [2, 2]
    assert [s["rate"] for s in results.best("rate", lowest=True).settings] == [4, 4]
    np.testing.assert_allclose(results.compare({"rate": 2}, {"rate": 1}).mean, np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"no setting has rate=3: it is one of \[1, 2, 4\]"):
        results.select(rate=3)


def test_a_setting_that_lost_runs_is_never_best():
    results = study({"safe": Noisy, "wild": Make(Noisy, level=99, fails=True)})
    assert results.diverged.tolist() == [0, 4]
    assert results.best("agent").settings == [{"agent": "safe"}]
    assert np.isnan(results.compare("wild", "safe").p_value).tolist() == [[False, False, True]]


def test_the_csv_is_tidy_and_exact(tmp_path):
    results = study(Make(Noisy, fails=Vary([False, True])), record=["score", "pair"])
    results.to_csv(tmp_path / "means.csv")
    rows = read(tmp_path / "means.csv")
    assert len(rows) == 2 * 3 * 3
    wanted = [r for r in rows if (r["fails"], r["measure"], r["index"]) == ("False", "pair", "1")]
    assert [float(r["high"]) for r in wanted] == results.summary("pair").high[0, :, 1].tolist()
    last = [rows[-1][key] for key in ("step", "mean", "n_runs", "n_diverged")]
    assert last == ["400", "", "8", "4"]
    results.to_csv(tmp_path / "runs.csv", each_run=True)
    rows = read(tmp_path / "runs.csv")
    assert [float(row["value"]) for row in rows[:12]] == results.runs("score")[0, :, 0].tolist()
    assert len(rows) == 2 * 3 * 3 * 12


def test_a_failed_write_leaves_the_old_csv(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    with pytest.raises(ValueError, match="keep_runs"):
        study(Noisy, keep_runs=False).to_csv(tmp_path / "old.csv", each_run=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_text_stays_text(tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2+3", " +1", "\tx", 'a,"b"\nc', "_$\\frac{$ \u03b5"]
    agents = dict.fromkeys(names, Make(Noisy, level=Vary([-1.5])))
    results = study(agents, seeds=2, at=None, average=True, record={"=x": "score"})
    results.to_csv(tmp_path / "text.csv")
    rows = read(tmp_path / "text.csv")
    assert [row["agent"] for row in rows] == [f"'{name}" for name in names[:5]] + names[5:]
    assert {(r["level"], r["measure"], r["first_step"]) for r in rows} == {("-1.5", "'=x", "1")}
    ax = results[5:].plot_parameter("level", ax=Figure().subplots())
    ax.figure.savefig(tmp_path / "text.png")
    assert len(ax.get_legend().get_texts()) == 2


def test_a_curve_shows_where_runs_were_lost():
    results = study(Make(Noisy, fails=Vary([False, True])))
    ax = results.plot(ax=Figure().subplots(), xscale="log")
    whole, cut, survivors, _ = (line.get_ydata() for line in ax.lines)
    np.testing.assert_array_equal([whole, cut], results.mean())
    assert survivors[-1] == results.mean(survivors=True)[1, -1]
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert legend[:2] == ["fails = False", "fails = True (4 of 12 runs diverged)"]
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xscale()) == ("Steps", "Score", "log")


def test_a_parameter_study_with_a_parameter_per_agent():
    agents = {"a": Make(Noisy, rate=Vary([4, 1, 2])), "b": Make(Noisy, level=Vary([1, 3]))}
    results = study(agents, seeds=2, at=None, average=True)
    first, second = results.plot_parameter(["rate", "level"], ax=Figure().subplots()).lines
    assert first.get_xydata().T.tolist() == [[1, 2, 4], results.mean()[[1, 2, 0]].tolist()]
    assert (first.get_label(), second.get_label()) == ("a (rate)", "b (level)")


def test_memory_does_not_grow_with_the_runs():
    def peak(seeds):
        tracemalloc.start()
        run_study(CLIFF, QLearning, seeds=seeds, steps=2000, n_jobs=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    run_study(CLIFF, QLearning, seeds=1, steps=1, n_jobs=1)
    assert peak(10_000) < 1.5 * peak(1500)
