"""Blackjack against the book's policy, exact values, and games dealt card by card."""

import numpy as np
import pytest
from envs.support import assert_fits, make

from rl_agents import policy_value, solve
from rl_envs.problems.blackjack import EMPTY, with_card

STICK, HIT = range(2)


@pytest.mark.parametrize(
    ("cards", "hand"),
    [
        ((1, 10, 1), (12, False)),
        ((2, 9, 1), (12, False)),
        ((2, 3, 1), (16, True)),
        ((1, 1), (12, True)),
        ((1, 6, 10), (17, False)),
    ],
)
def test_aces_count_eleven_while_they_can(cards, hand):
    held = EMPTY
    for card in cards:
        held = with_card(held, card)
    assert held == hand


def test_the_optimal_policy_is_figure_5_2():
    sticks = solve(make("BookBlackjack-v0")).policy[:200].reshape(10, 10, 2) == STICK
    least = [[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]]
    assert np.array_equal(sticks, np.arange(12, 22)[:, None, None] >= np.transpose(least))


def test_values_of_sticking_on_20():
    env = make("BookBlackjack-v0")
    values = policy_value(env, env.target_policy)
    known = {(20, 10): 0.43496, (21, 10): 0.88858, (20, 1): 0.14609, (21, 1): 0.63844}
    for hand, value in (known | {(19, 10): -0.74434, (12, 2): -0.54487}).items():
        assert values[env.states.index((*hand, False))] == pytest.approx(value, abs=6e-6)


@pytest.mark.parametrize(
    ("naturals", "on_20", "best"), [(True, -0.35011, -0.04311), (False, -0.35355, -0.04656)]
)
def test_the_value_of_a_deal(naturals, on_20, best):
    env = make("BookBlackjack-v0", naturals=naturals)
    value = env.initial_state_distrib @ policy_value(env, env.target_policy)
    assert [value, solve(env).start_value] == pytest.approx([on_20, best], abs=6e-6)


def test_a_natural_is_more_than_a_drawn_21():
    env = make("BookBlackjack-v0")
    rewards, index = env.model.rewards, env.states.index
    assert rewards[index(("natural", 10))] == pytest.approx([12 / 13] * 2)
    assert rewards[index(("natural", 1))] == pytest.approx([9 / 13] * 2)
    assert rewards[index((21, 10, True)), STICK] == pytest.approx(0.88858, abs=6e-6)


def test_the_fixed_start_of_example_5_4():
    env = make("BookBlackjackFixedStart-v0")
    start, _ = env.reset(seed=0)
    assert env.states[start] == (13, 2, True)
    assert policy_value(env, env.target_policy)[start] == pytest.approx(-0.277204, abs=6e-7)
    assert (env.behaviour_policy == 0.5).all()
    assert not hasattr(make("BookBlackjack-v0"), "behaviour_policy")


def test_exploring_starts_are_uniform_over_the_books_states():
    starts = make("BookBlackjack-v0", exploring_starts=True).initial_state_distrib
    np.testing.assert_allclose(starts[:200], 1 / 200)


@pytest.mark.parametrize(("showing", "dealer_sticks"), [(1, 17), (6, 17), (10, 15)])
def test_the_dealer_plays_as_one_with_real_cards(showing, dealer_sticks):
    def count(cards):
        return sum(cards) + 10 * (1 in cards and sum(cards) <= 11)

    finals = []
    for deck in np.random.default_rng(0).integers(1, 14, (5000, 16)).clip(max=10).tolist():
        cards = [showing]
        while count(cards) < dealer_sticks:
            cards.append(deck.pop())
        finals.append(("dealer", min(count(cards), 22)))
    env = make("BookBlackjack-v0", dealer_sticks=dealer_sticks)
    row = env.model.to_dense()[0][STICK, env.states.index((18, showing, False))]
    assert_fits(finals, dict(zip(env.states, row, strict=True)))
