"""Blackjack (Examples 5.1, 5.3 and 5.4)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from rl_envs.core import checks
from rl_envs.core.building import Outcome
from rl_envs.core.finite import FiniteEnv, read_only
from rl_envs.core.tabulating import tabulate

Hand = tuple[int, bool]  # the sum, and whether an ace in it counts 11

DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # the ace is 1
EMPTY: Hand = (0, False)
NATURAL = "natural"
PLAYING = list(product(range(12, 22), DECK, (False, True)))
NATURALS = [(NATURAL, showing) for showing in DECK]

# A terminal state says how the game ended. Any sum of the dealer's past 21 is written as 22.
ENDINGS = [
    *(("bust", total) for total in range(22, 32)),
    *(("dealer", total) for total in range(12, 23)),
    ("dealer", NATURAL),
    ("dealer", "no natural"),
]


def with_card(hand: Hand, card: int) -> Hand:
    total, usable = hand
    hard = total - 10 * usable + card
    return (hard + 10, True) if (usable or card == 1) and hard <= 11 else (hard, False)


@cache
def drawn_to(least: int, hand: Hand) -> dict[Hand, float]:
    """The probability of each final hand, for one who draws until the sum is at least `least`."""
    if hand[0] >= least:
        return {hand: 1.0}
    finals: dict[Hand, float] = defaultdict(float)
    for card, chance in DECK.items():
        for final, later in drawn_to(least, with_card(hand, card)).items():
            finals[final] += chance * later
    return finals


def deals(naturals: bool) -> dict[Any, float]:
    """The probability of each first state."""
    chances: dict[Any, float] = defaultdict(float)
    for first, second, showing in product(DECK, repeat=3):
        chance = DECK[first] * DECK[second] * DECK[showing]
        hand = with_card(with_card(EMPTY, first), second)
        for (total, usable), later in drawn_to(12, hand).items():
            is_natural = naturals and hand[0] == 21
            chances[(NATURAL, showing) if is_natural else (total, showing, usable)] += (
                chance * later
            )
    return chances


class Blackjack(FiniteEnv):
    """Stick or hit, to come closer to 21 than the dealer without going over. The deck is infinite.

    A state is `(sum, dealer's card, usable ace)`, with the ace as card 1. These are the first 200,
    so `values[:200].reshape(10, 10, 2)` is the book's table. Below 12 you draw automatically. Once
    you stick, the dealer draws to 17 or more. A win pays 1, a draw 0 and a loss -1. A natural, 21
    on the first two cards, wins unless the dealer has one too.

    A natural ends the game before any decision, which `reset` cannot say. We made it a state,
    `("natural", dealer's card)`, that either action settles. The dealer's natural only draws with
    a 21 that you drew to. The terminal states tell how the game ended.

    Args:
        start: The first state of every game, or None for a fresh deal.
        exploring_starts: Whether to start in any of the 200 states with equal probability.
        naturals: Whether a natural is more than an ordinary 21.
        dealer_sticks: The least sum on which the dealer sticks, soft or hard.
        target_sticks: The least sum on which `target_policy` sticks. With a `start`, there is
            also a `behaviour_policy`, which takes either action with probability 1/2.
    """

    scene = "cards:CardsScene"

    def __init__(
        self,
        start: Sequence[Any] | None = None,
        exploring_starts: bool = False,
        naturals: bool = True,
        dealer_sticks: int = 17,
        target_sticks: int = 20,
        gamma: float = 1.0,
        **options: Any,
    ) -> None:
        self.dealer_sticks = checks.integer("dealer_sticks", dealer_sticks, 12, 21)
        target_sticks = checks.integer("target_sticks", target_sticks, 12, 22)
        first: Any = deals(checks.flag("naturals", naturals))
        if checks.flag("exploring_starts", exploring_starts):
            first = PLAYING
        if start is not None:
            if exploring_starts:
                raise ValueError("exploring_starts=True needs start=None")
            first = tuple(start) if isinstance(start, Sequence) else None
            if first not in PLAYING + NATURALS:
                raise ValueError(
                    f"start must be (sum 12 to 21, card 1 to 10, usable ace), not {start!r}"
                )
        states = PLAYING + NATURALS + ENDINGS
        problem = tabulate(self._play, ["stick", "hit"], first, terminal=ENDINGS, states=states)
        super().__init__(*problem, gamma=gamma, **options)
        hits = np.array([len(state) == 3 and state[0] < target_sticks for state in self.states])
        self.target_policy = read_only(np.column_stack([~hits, hits]))
        if start is not None:  # Example 5.4 is off policy, and Example 5.1 is not
            self.behaviour_policy = read_only(np.full((len(states), 2), 0.5))

    def _play(self, state: Any, action: str) -> Iterator[Outcome]:
        total, showing = state[:2]
        dealer = with_card(EMPTY, showing)
        if total == NATURAL:
            ties = sum(DECK[card] for card in DECK if with_card(dealer, card)[0] == 21)
            yield ties, ("dealer", NATURAL), 0
            yield 1 - ties, ("dealer", "no natural"), 1
        elif action == "hit":
            for card, chance in DECK.items():
                drawn, usable = with_card((total, state[2]), card)
                if drawn > 21:
                    yield chance, ("bust", drawn), -1
                else:
                    yield chance, (drawn, showing, usable), 0
        else:
            for (theirs, _), chance in drawn_to(self.dealer_sticks, dealer).items():
                reward = 1 if theirs > 21 else (total > theirs) - (total < theirs)
                yield chance, ("dealer", min(theirs, 22)), reward
