"""Blackjack: the two hands. Cards that the state knows only by their sum lie in a pile."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from rl_envs.core.trail import Trail
from rl_envs.problems.blackjack import DECK, NATURAL, Blackjack, with_card
from rl_envs.render import wording
from rl_envs.render.geometry import Point
from rl_envs.render.palette import AGENT, AMBER, BLUE, GREEN, INK, RED, WHITE, Colour, tint
from rl_envs.render.scene import Scene

if TYPE_CHECKING:
    from rl_envs.render.canvas import Canvas

_FELT = (38, 104, 76)
_LEFT, _ROOM, _DEALER, _PLAYER = 230, 520, 44, 250
_CARD = 88, 124
_SPADE = [(0, -1), (0.78, 0.1), (0.7, 0.5), (0.3, 0.6), (0.08, 0.4), (0.28, 0.95)]


class _Table(NamedTuple):
    """What the episode's states tell of the game."""

    dealt: str  # the sum that the player began with
    drawn: list[int]
    player: str
    showing: int
    dealer: str  # how the dealer finished, if it has played
    result: str


class CardsScene(Scene[Blackjack]):
    chart = "planes:BlackjackChart"

    def background(self, canvas: Canvas) -> None:
        canvas.box((24, 20, self.width - 48, self.height - 40), _FELT, 28)
        for name, top in (("Dealer", _DEALER), ("Player", _PLAYER)):
            canvas.text(name, (56, top + 26), 18, tint(GREEN, 0.4), align=0)

    def foreground(self, canvas: Canvas, trail: Trail) -> None:
        table = self._table(trail)
        if table is None:
            canvas.text("the game is over", (self.width / 2, 210), 24, WHITE)
            return
        _draw_card(canvas, (_LEFT, _DEALER), table.showing)
        if table.dealer:
            _draw_pile(canvas, (_LEFT + 104, _DEALER), "comes to", table.dealer)
        else:
            _draw_blank(canvas, (_LEFT + 104, _DEALER), BLUE)
        _draw_pile(canvas, (_LEFT, _PLAYER), "dealt", table.dealt)
        pitch = min(100, (_ROOM - 208) / max(len(table.drawn) - 1, 1))
        for i, card in enumerate(table.drawn):
            _draw_card(canvas, (_LEFT + 120 + i * pitch, _PLAYER), card)
        dealer = table.dealer or f"shows {_rank(table.showing)}"
        canvas.text(dealer, (56, _DEALER + 62), 30, WHITE, align=0, max_width=160)
        canvas.text(table.player, (56, _PLAYER + 62), 30, tint(AGENT, 0.6), align=0, max_width=160)
        if "soft" in table.player:
            canvas.text("usable ace", (56, _PLAYER + 96), 16, tint(GREEN, 0.4), align=0)
        rule = f"the dealer sticks on {self.env.dealer_sticks} or more"
        size, colour = (30, tint(AMBER, 0.7)) if table.result else (17, tint(GREEN, 0.6))
        canvas.text(table.result or rule, (self.width / 2, 208), size, colour)

    def text(self, trail: Trail) -> list[str]:
        table = self._table(trail)
        if table is None:
            return ["the game is over"]
        cards = "".join(f" [{_rank(card)}]" for card in table.drawn)
        return [
            f"dealer [{_rank(table.showing)}] " + (f"-> {table.dealer}" if table.dealer else "[?]"),
            f"player ({table.dealt}){cards} -> {table.player}",
            *[table.result] * bool(table.result),
        ]

    def _table(self, trail: Trail) -> _Table | None:
        """None if the episode has no state but terminal ones."""
        states = [self.env.states[state] for state in wording.visited(trail, len(trail.states))]
        hands = [state for state in states if state[0] not in ("bust", "dealer")]
        if not hands:
            return None
        how, total = states[-1][:2]
        sums = [(hand[0], hand[-1]) for hand in hands] + [(total, False)] * (how == "bust")
        drawn = [
            card
            for before, after in pairwise(sums)
            for card in DECK
            if before[0] != NATURAL and with_card(before, card) == after
        ]
        player, dealer, result = _sum(hands[-1]), "", ""
        if how == "bust":
            player, result = f"{total}, bust", "the player loses"
        elif how == "dealer":
            dealer = "bust" if total == 22 else str(total)
            lead = self._lead(hands[-1][0], total)
            result = "a draw" if not lead else f"the player {'wins' if lead > 0 else 'loses'}"
        return _Table(_sum(hands[0]), drawn, player, hands[-1][1], dealer, result)

    def _lead(self, player: Any, dealer: Any) -> int:
        """Taken from the hands, since `reward_shift` moves the rewards."""
        if isinstance(player, str) or isinstance(dealer, str):
            return int(dealer != NATURAL)
        return 1 if dealer > 21 else player - dealer


def _rank(card: int) -> str:
    return "A" if card == 1 else str(card)


def _sum(state: tuple[Any, ...]) -> str:
    return NATURAL if state[0] == NATURAL else "soft " * state[2] + str(state[0])


def _draw_blank(canvas: Canvas, corner: Point, face: Colour) -> None:
    (x, y), (width, height) = corner, _CARD
    canvas.box((x - 1, y - 1, width + 2, height + 2), INK, 9)
    canvas.box((x, y, width, height), WHITE, 8)
    canvas.box((x + 6, y + 6, width - 12, height - 12), face, 4)


def _draw_card(canvas: Canvas, corner: Point, card: int) -> None:
    x, y = corner
    _draw_blank(canvas, corner, WHITE)
    canvas.text(_rank(card), (x + 9, y + 22), 28, INK, align=0)
    outline = [*_SPADE, *((-across, down) for across, down in _SPADE[:0:-1])]
    canvas.shape([(x + 48 + 24 * across, y + 76 + 24 * down) for across, down in outline], INK, 2)


def _draw_pile(canvas: Canvas, corner: Point, heading: str, amount: str) -> None:
    x, y = corner
    for offset in (12, 6, 0):
        _draw_blank(canvas, (x + offset, y), tint(BLUE, 0.15))
    middle = x + _CARD[0] / 2
    canvas.text(heading, (middle, y + 40), 16, BLUE)
    canvas.text(amount, (middle, y + 70), 30, RED if amount == "bust" else INK, max_width=70)
