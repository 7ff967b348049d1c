"""Every way that the cards may lie, as far as one seat can tell, each with a weight.

A layout lists only the cards that the seat has noticed. The rest of each hand is unknown, and may
be anything left in the box. The Culprit and the Inspector are never among the unknown cards.

The weights suppose that others pick their cards at random, but only the rules remove a layout.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import TypeAlias

from facedown_engine.contract import SeatNumber
from facedown_engine.games.criminal_dance.cards import (
    ALIBI,
    CULPRIT,
    HAND_SIZE,
    INSPECTOR,
    NO_CARD,
    Card,
    Hand,
)
from facedown_engine.games.criminal_dance.state import NOBODY

Layout: TypeAlias = tuple[Hand, ...]
"""Indexed by seat, so the first hand is always empty."""

MoreOf: TypeAlias = Callable[[Card, int], float]
"""How many more copies of a card to expect in play, once so many are accounted for."""

_MOST_LAYOUTS = {3: 300, 4: 200, 5: 100, 6: 40, 7: 30, 8: 25}
"""By players, to bound a decision's time. Before a move could make more, some cards are forgotten."""


class Layouts:
    def __init__(self, players: int, more_of: MoreOf) -> None:
        self._more_of = more_of
        self._most = _MOST_LAYOUTS[players]
        self._sizes = [0] + [HAND_SIZE] * players
        self._in_no_hand: Counter[Card] = Counter()
        nothing: Layout = ((),) * (players + 1)
        self._weights = {_with(nothing, seat, (CULPRIT,)): 1.0 for seat in range(1, players + 1)}

    def culprit(self) -> list[float]:
        """By seat: the chance that it holds the Culprit."""
        return self._by_culprit(lambda layout, seat: 1)

    def catchable(self) -> list[float]:
        """By seat: the chance that it holds the Culprit and no Alibi."""
        return self._by_culprit(lambda layout, seat: 1 - self._chance_of_alibi(layout, seat))

    def holds(self, seat: SeatNumber, cards: Sequence[Card]) -> None:
        """The seat's hand has at least these cards."""
        for card in cards:
            self.loses(seat, card)
        self.gains(seat, *cards)

    def missed(self, seat: SeatNumber) -> None:
        """A Detective missed the seat: it has no Culprit, or an Alibi too."""

        def revised(layout: Layout) -> tuple[Layout, float]:
            hand = layout[seat]
            if CULPRIT not in hand or ALIBI in hand:
                return layout, 1
            return _with(layout, seat, _plus(hand, ALIBI)), self._chance_of_alibi(layout, seat)

        self._revise(revised)

    def loses(self, seat: SeatNumber, card: Card, *, face_up: bool = False) -> None:
        """This card leaves the seat's hand."""
        size = self._sizes[seat]

        def revised(layout: Layout) -> tuple[Layout, float]:
            hand = layout[seat]
            unknown = size - len(hand)
            copies = hand.count(card) + (unknown and unknown * self._share(layout, card))
            # A culprit cannot lay the Culprit, so has one card fewer to choose from.
            chance = copies / (size - 1 if face_up and size > 1 and CULPRIT in hand else size)
            # If it was an unknown copy that left, the noticed one now counts as unknown.
            return _with(layout, seat, _minus(hand, card)) if card in hand else layout, chance

        self._revise(revised)
        self._sizes[seat] -= 1
        self._in_no_hand[card] += 1

    def gains(self, seat: SeatNumber, *cards: Card) -> None:
        """Cards that some hand lost join this one."""
        self._revise(lambda layout: (_with(layout, seat, _plus(layout[seat], *cards)), 1))
        self._sizes[seat] += len(cards)
        self._in_no_hand.subtract(cards)

    def move_unseen(self, receivers: Mapping[SeatNumber, SeatNumber]) -> None:
        """Each giver hands its receiver some card other than the Inspector, all at once."""
        for reach in (2, 1, 0):
            if self._count_outcomes(receivers) <= self._most:
                break
            self._forget(reach, receivers)
        moved: defaultdict[Layout, float] = defaultdict(float)
        for layout, weight in self._weights.items():
            for outcome, chance in self._outcomes(layout, receivers):
                moved[outcome] += weight * chance
        self._weights = moved
        for giver, receiver in receivers.items():
            self._sizes[giver] -= 1
            self._sizes[receiver] += 1

    def _outcomes(
        self, layout: Layout, receivers: Mapping[SeatNumber, SeatNumber]
    ) -> list[tuple[Layout, float]]:
        outcomes = [(layout, 1.0)]
        for giver, receiver in receivers.items():
            if layout[giver]:
                outcomes = [
                    (_handed(so_far, giver, card, receiver), chance * share)
                    for card, share in _gifts(layout[giver], self._sizes[giver])
                    for so_far, chance in outcomes
                ]
        return outcomes

    def _count_outcomes(self, receivers: Mapping[SeatNumber, SeatNumber]) -> int:
        return sum(
            prod([len(_gifts(layout[giver], self._sizes[giver])) for giver in receivers if layout[giver]])
            for layout in self._weights
        )

    def _forget(self, reach: int, receivers: Mapping[SeatNumber, SeatNumber]) -> None:
        """Keeps only `reach` hands: the culprit's, then its receiver's. That rules nothing out."""

        def revised(layout: Layout) -> tuple[Layout, float]:
            culprit = _culprit(layout)
            kept = (culprit, receivers.get(culprit))[:reach]
            hands = [hand if seat in kept else _unforgettable(hand) for seat, hand in enumerate(layout)]
            return tuple(hands), 1

        self._revise(revised)

    def _revise(self, revised: Callable[[Layout], tuple[Layout, float]]) -> None:
        weights: defaultdict[Layout, float] = defaultdict(float)
        for before, weight in self._weights.items():
            after, chance = revised(before)
            if chance:
                weights[after] += weight * chance
        self._weights = weights

    def _share(self, layout: Layout, card: Card) -> float:
        """Roughly the chance that an unknown card is this one. It is 0 only if the box has no more."""
        noticed = sum(layout, ())
        more = self._more_of(card, self._in_no_hand[card] + noticed.count(card))
        return more / (sum(self._sizes) - len(noticed))

    def _chance_of_alibi(self, layout: Layout, seat: SeatNumber) -> float:
        if ALIBI in layout[seat]:
            return 1
        unknown = self._sizes[seat] - len(layout[seat])
        return unknown and 1 - (1 - min(self._share(layout, ALIBI), 1)) ** unknown

    def _by_culprit(self, chance: Callable[[Layout, SeatNumber], float]) -> list[float]:
        weights = [0.0] * len(self._sizes)
        total = 0.0
        for layout, weight in self._weights.items():
            seat = _culprit(layout)
            weights[seat] += weight * chance(layout, seat)
            total += weight
        return [weight / total for weight in weights]


def _culprit(layout: Layout) -> SeatNumber:
    """Nobody, while the Culprit is on its way from one hand to another."""
    for seat, hand in enumerate(layout):
        if CULPRIT in hand:
            return seat
    return NOBODY


def _with(layout: Layout, seat: SeatNumber, hand: Hand) -> Layout:
    return (*layout[:seat], hand, *layout[seat + 1 :])


def _handed(layout: Layout, giver: SeatNumber, card: Card, receiver: SeatNumber) -> Layout:
    if card == NO_CARD:
        return layout
    hands = list(layout)
    hands[giver] = _minus(hands[giver], card)
    hands[receiver] = _plus(hands[receiver], card)
    return tuple(hands)


@lru_cache(4096)
def _plus(hand: Hand, *cards: Card) -> Hand:
    return tuple(sorted(hand + cards))


@lru_cache(4096)
def _minus(hand: Hand, card: Card) -> Hand:
    place = hand.index(card)
    return hand[:place] + hand[place + 1 :]


@lru_cache(4096)
def _unforgettable(hand: Hand) -> Hand:
    return tuple(card for card in hand if card in (CULPRIT, INSPECTOR))


@lru_cache(4096)
def _gifts(hand: Hand, size: int) -> tuple[tuple[Card, float], ...]:
    """What a hand may give unseen, with its chance. `NO_CARD` stands for an unknown card."""
    cards = Counter(hand + (NO_CARD,) * (size - len(hand)))
    return tuple((card, count / size) for card, count in cards.items() if card != INSPECTOR)
