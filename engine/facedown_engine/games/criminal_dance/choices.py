"""Who may do what, and which rule forbids the rest."""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine import contract
from facedown_engine.contract import SeatNumber
from facedown_engine.games.criminal_dance import cards
from facedown_engine.games.criminal_dance.cards import BOX, HAND_SIZE, Card, key_name, title
from facedown_engine.games.criminal_dance.state import NOBODY, State

Choice: TypeAlias = contract.Choice[pb.Action]

_NEED_A_CARD_FROM_THE_TARGET = (cards.DOG, cards.TRADE)


def _why_unplayable(card: Card, hand_size: int) -> str | None:
    if card == cards.CULPRIT and hand_size > 1:
        return "The Culprit can be played only as your last card."
    if card == cards.INSPECTOR and hand_size == HAND_SIZE:
        return "The Inspector can be played only from a hand of three cards or fewer."
    return None


def _takes_a_target(card: Card, hand_size: int) -> bool:
    if card == cards.DETECTIVE:
        return hand_size < HAND_SIZE
    if card == cards.TRADE:
        return hand_size > 1
    return card in (cards.WITNESS, cards.DOG, cards.INSPECTOR)


def waiting_on(state: State) -> tuple[SeatNumber, ...]:
    now = state.round
    return (now.turn,) if now.phase == pb.PHASE_PLAY else now.asked


def choices(state: State, seat: SeatNumber) -> list[Choice]:
    now = state.round
    hand = now.hand(seat)
    kinds = dict.fromkeys(hand)
    if now.phase == pb.PHASE_PICK:
        return [_GIVE[card] for card in kinds]
    if now.phase == pb.PHASE_DISCARD:
        return [_DISCARD[card] for card in kinds]
    offered = []
    for card in kinds:
        if _why_unplayable(card, len(hand)):
            continue
        if not _takes_a_target(card, len(hand)):
            offered.append(_play(card, NOBODY))
            continue
        anyone = card not in _NEED_A_CARD_FROM_THE_TARGET
        offered += [
            _play(card, other) for other in now.seats if other != seat and (anyone or now.hand(other))
        ]
    return offered


def clock_choices(offered: Sequence[Choice]) -> Sequence[Choice]:
    """The clock gives the Dog the Culprit only if there is no other card."""
    return [choice for choice in offered if choice.action.discard != cards.CULPRIT] or offered


def actions(players: int) -> tuple[Choice, ...]:
    plays = (_play(card, target) for card in BOX for target in range(players + 1))
    return (*plays, *_GIVE.values(), *_DISCARD.values())


def key(action: pb.Action) -> str:
    match action.WhichOneof("kind"):
        case "play":
            play = action.play
            return (
                f"play:{key_name(play.card)}:{play.target}" if play.target else f"play:{key_name(play.card)}"
            )
        case "give":
            return f"give:{key_name(action.give)}"
        case "discard":
            return f"discard:{key_name(action.discard)}"
    return ""


_ASKED_FOR = {
    pb.PHASE_PLAY: ("play", "It is your turn to play a card: answer with play."),
    pb.PHASE_PICK: ("give", "You are to pick a card to hand over: answer with give."),
    pb.PHASE_DISCARD: ("discard", "The Dog is waiting for you to drop a card: answer with discard."),
}


def broken_rule(view: pb.View, seat: SeatNumber, action: pb.Action) -> str:
    kind, request = _ASKED_FOR[view.board.phase]
    if action.WhichOneof("kind") != kind:
        return request
    card = action.play.card or action.give or action.discard
    hand = view.secrets.hand
    if card not in BOX:
        return f"No card has the number {card}." if card else "The action names no card."
    if card not in hand:
        return f"You hold no {title(card)}."
    return _why_unplayable(card, len(hand)) or _why_not_that_target(view, seat, card, action.play.target)


def _why_not_that_target(view: pb.View, seat: SeatNumber, card: Card, target: SeatNumber) -> str:
    if not _takes_a_target(card, len(view.secrets.hand)):
        if card == cards.DETECTIVE:
            return "A Detective played from a hand of four accuses nobody: leave out the target."
        if card == cards.TRADE:
            return "A Trade played as your last card swaps nothing: leave out the target."
        return f"The {title(card)} takes no target."
    if not target:
        return f"The {title(card)} needs a target."
    if target == seat:
        return "You cannot target yourself."
    if not 1 <= target <= len(view.board.seats):
        return f"There is no seat {target}: the seats are 1 to {len(view.board.seats)}."
    return f"The {title(card)} needs a target who holds a card, and seat {target} holds none."


def _keyed(action: pb.Action) -> Choice:
    return contract.Choice(key(action), action)


@cache
def _play(card: Card, target: SeatNumber) -> Choice:
    return _keyed(pb.Action(play=pb.Action.Play(card=card, target=target)))


_GIVE = {card: _keyed(pb.Action(give=card)) for card in BOX}
_DISCARD = {card: _keyed(pb.Action(discard=card)) for card in BOX}
