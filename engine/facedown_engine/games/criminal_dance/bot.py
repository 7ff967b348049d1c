"""The deductive bot. A choice is worth what it does less what its card is worth keeping, in rough points."""

from collections.abc import Mapping
from typing import ClassVar

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine.contract import Choice, SeatNumber
from facedown_engine.games.criminal_dance import cards
from facedown_engine.games.criminal_dance.cards import Card
from facedown_engine.games.criminal_dance.tracking import Knowledge, beliefs, track
from facedown_engine.randomness import Rng

__all__ = ["beliefs", "deduce"]


def deduce(observation: Knowledge, rng: Rng) -> Choice[pb.Action]:
    choices = observation.choices
    if len(choices) == 1:
        return choices[0]
    player = (_Culprit if cards.CULPRIT in observation.view.secrets.hand else _Hunter)(observation)
    # Rounded, so that equals are drawn by lot and not told apart by floating point.
    worths = [round(player.worth(choice.action), 6) for choice in choices]
    best = max(worths)
    return rng.choice([choice for choice, worth in zip(choices, worths, strict=True) if worth == best])


class _Culprit:
    """Hides the Culprit behind an Alibi and sheds what could move it, or passes it on when found out."""

    _KEEP: ClassVar[Mapping[Card, float]] = {
        cards.ALIBI: 1.0,
        cards.EXCHANGE: -0.3,
        cards.TRADE: -0.1,
        cards.RUMOR: -0.6,
    }

    def __init__(self, observation: Knowledge) -> None:
        hand = observation.view.secrets.hand
        self._cards_after_play = len(hand) - 1
        inspected = observation.view.board.inspector_on == observation.seat
        self._found_out = inspected or (cards.ALIBI not in hand and _spotted(observation))
        self._losing_it = 2 if self._found_out else -2

    def worth(self, action: pb.Action) -> float:
        if action.discard == cards.CULPRIT:
            return -10
        if action.give == cards.CULPRIT:
            return self._losing_it
        return self._effect(action.play.card) - self._KEEP.get(_card(action), 0)

    def _effect(self, card: Card) -> float:
        if card == cards.RUMOR:
            # Half, as a Rumor that is kept must be played later, from a smaller hand.
            return self._losing_it / self._cards_after_play / 2
        if card in (cards.EXCHANGE, cards.TRADE) and (self._found_out or self._cards_after_play == 1):
            return self._losing_it
        return 0


class _Hunter:
    """Looks for the Culprit, then catches its holder or takes it. An accomplice aims to miss."""

    _KEEP: ClassVar[Mapping[Card, float]] = {
        cards.DOG: 0.7,
        cards.INSPECTOR: 0.7,
        cards.DETECTIVE: 0.5,
        cards.ACCOMPLICE: 0.4,
        cards.TRADE: 0.2,
        cards.WITNESS: 0.2,
        cards.ALIBI: 0.2,
    }

    def __init__(self, observation: Knowledge) -> None:
        seats, me = observation.view.board.seats, observation.seat
        self._culprit, self._catchable = track(observation)
        self._sizes = [0, *(other.hand_size for other in seats)]
        self._right = me - 1 or len(seats)
        self._side = -1 if seats[me - 1].accomplice else 1

    def worth(self, action: pb.Action) -> float:
        return self._effect(action.play.card, action.play.target) - self._KEEP.get(_card(action), 0)

    def _effect(self, card: Card, target: SeatNumber) -> float:
        suspicion = self._culprit[target]
        match card:
            case cards.DETECTIVE:
                return self._side * 2 * self._catchable[target]
            case cards.DOG:
                return self._side * 3 * self._parts_with_it(target)
            case cards.INSPECTOR:
                return self._side * 2 * suspicion
            case cards.WITNESS:
                return 0.3 + suspicion * (1 - suspicion)
            case cards.ACCOMPLICE:
                return 0.9 - max(self._catchable)
            case cards.TRADE:
                return 1.5 * self._parts_with_it(target)
            case cards.EXCHANGE | cards.RUMOR:
                return 1.5 * self._parts_with_it(self._right)
        return 0

    def _parts_with_it(self, seat: SeatNumber) -> float:
        """The chance that a card from this seat is the Culprit."""
        return self._culprit[seat] / max(self._sizes[seat], 1)


def _card(action: pb.Action) -> Card:
    return action.play.card or action.give or action.discard


def _spotted(observation: Knowledge) -> bool:
    """Whether the Boy or a Witness has seen the Culprit in this seat's hand, where it still is."""
    me = observation.seat
    for event in reversed(observation.events):
        if event.hand_changed.got == cards.CULPRIT:
            return False
        if event.played.card == cards.WITNESS and event.played.target == me:
            return True
        if event.HasField("boy_announced") and event.boy_announced.seat != me:
            return True
    return False
