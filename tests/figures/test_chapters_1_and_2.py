"""Levels are read from the printed figures, so they get the slack of the eye besides sampling's."""

import numpy as np
import pytest

from rl_book.figures import FIGURES

pytestmark = pytest.mark.slow


def last(curves, measure, points=50):
    return curves.mean(measure)[:, -points:].mean(axis=1)


def test_the_tic_tac_toe_learner_wins_more_and_more():
    wins = FIGURES["section-1.5"](runs=1, games=3000, looks=1, exercises=["1.1"]).data["wins"]
    before, after = wins["chance_to_win"].reshape(2, 2).T
    assert (after > before + 0.04).all()
    assert (after <= 191 / 192 + 1e-12).all()  # the best against a random player


def test_2_1_rewards_have_unit_variance_about_the_true_values():
    arms = FIGURES["2.1"](pulls=2000).data["arms"]
    assert arms["std"] == pytest.approx(np.ones(10), abs=0.08)
    assert arms["mean"] == pytest.approx(arms["true_value"], abs=0.1)


def test_2_2_exploring_beats_greed():
    curves = FIGURES["2.2"]().data["curves"]
    assert last(curves, "reward") == pytest.approx([1.04, 1.30, 1.40], abs=0.07)
    # 0.60 is from a separate simulation; the printed curve is a few points lower.
    assert last(curves, "is_optimal") == pytest.approx([0.36, 0.60, 0.81], abs=0.05)
    assert curves.mean("is_optimal").max() < 0.91


def test_2_3_optimism_spikes_at_step_11_and_ends_ahead():
    curves = FIGURES["2.3"]().data["curves"]
    optimistic, realistic = curves.mean()
    assert optimistic[10] == pytest.approx(0.42, abs=0.06)
    assert optimistic[10] > optimistic[[9, 12]].max() + 0.1
    assert optimistic[30:80].mean() < realistic[30:80].mean()
    assert last(curves, "is_optimal") == pytest.approx([0.86, 0.75], abs=0.05)


def test_2_4_ucb_spikes_at_step_11_and_ends_ahead():
    curves = FIGURES["2.4"]().data["curves"]
    ucb, _ = curves.mean()
    assert ucb[:10].mean() == pytest.approx(0, abs=0.05)
    assert ucb[10] == pytest.approx(1.1, abs=0.15)
    assert ucb[12] < ucb[10] - 0.1
    assert last(curves, "reward") == pytest.approx([1.48, 1.36], abs=0.07)


def test_2_5_the_baseline_matters():
    curves = FIGURES["2.5"](runs=1000).data["curves"]
    assert last(curves, "is_optimal") == pytest.approx([0.85, 0.73, 0.48, 0.28], abs=0.07)
    slow, fast = curves.mean()[:2, 20:100].mean(axis=1)
    assert fast > slow + 0.1


def test_2_6_the_peaks_are_in_the_books_order():
    best = FIGURES["2.6"](runs=500).data["rewards"]
    names = ["UCB", "Optimistic greedy", "Gradient bandit", "ε-greedy"]
    peaks = [best.select(agent=name).mean().max() for name in names]
    assert peaks == sorted(peaks, reverse=True)
    assert peaks == pytest.approx([1.47, 1.44, 1.38, 1.32], abs=0.1)


def test_exercise_2_5_a_constant_step_size_tracks_the_drift():
    curves = FIGURES["exercise-2.5"](runs=200).data["curves"]
    for measure in ("reward", "is_optimal"):
        averaging, constant = last(curves, measure)
        assert constant > averaging + 0.1


def test_exercise_2_11_a_constant_step_size_with_little_exploration_is_best():
    grid = {"epsilons": [1 / 64, 1 / 4], "learning_rates": [1 / 32], "cs": [2]}
    rewards = FIGURES["exercise-2.11"](runs=20, steps=100_000, initial_values=[1], **grid)
    study = rewards.data["rewards"]
    best = study.settings[study.mean().argmax()]
    assert best["agent"] == "Constant-step ε-greedy"
    assert best["epsilon"] == 1 / 64
