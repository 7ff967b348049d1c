"""Follows the Culprit through the events of a round that reached one seat."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine import contract
from facedown_engine.contract import SeatNumber
from facedown_engine.games.criminal_dance import cards
from facedown_engine.games.criminal_dance.cards import BOX, HAND_SIZE, Card, filler_pool, fixed_cards
from facedown_engine.games.criminal_dance.layouts import Layouts, MoreOf

Knowledge: TypeAlias = contract.Knowledge[pb.View, pb.Event, pb.Action]

_RIGGED = 0.001
"""A rig may deal any card in the box, and no observation says whether there is one."""


class Suspects(NamedTuple):
    """Chances, indexed by seat."""

    culprit: Sequence[float]
    catchable: Sequence[float]
    """That it holds the Culprit and no Alibi."""


def beliefs(observation: Knowledge) -> pb.Beliefs:
    """Who holds the Culprit; once the match is over, who held it last."""
    board = observation.view.board
    if board.phase == pb.PHASE_OVER:
        return pb.Beliefs(culprit=[other.seat == board.last_round.culprit for other in board.seats])
    return pb.Beliefs(culprit=track(observation).culprit[1:])


def track(observation: Knowledge) -> Suspects:
    """For a round that is still being played."""
    options, players = observation.options, len(observation.view.board.seats)
    more_of = _expected_cards(players, options.specials, options.filler)
    events = tuple(event.SerializeToString() for event in observation.events)
    return _track(observation.seat, players, more_of, events)


@lru_cache(1)  # A hint asks twice: for the beliefs, and for the suggestion.
def _track(me: SeatNumber, players: int, more_of: MoreOf, serialized: tuple[bytes, ...]) -> Suspects:
    events = [pb.Event.FromString(event) for event in serialized]
    layouts = Layouts(players, more_of)
    for index, event in enumerate(events):
        match event.WhichOneof("kind"):
            case "dealt":
                layouts.holds(me, event.dealt.cards)
            case "boy_announced":
                layouts.holds(event.boy_announced.seat, [cards.BOY])
            case "culprit_seen":
                layouts.holds(event.culprit_seen.seat, [cards.CULPRIT])
            case "inspector_shown":
                layouts.holds(event.inspector_shown.seat, [cards.INSPECTOR])
            case "hand_seen":
                layouts.holds(event.hand_seen.seat, event.hand_seen.cards)
            case "played":
                layouts.loses(event.played.seat, event.played.card, face_up=True)
            case "discarded":
                layouts.loses(event.discarded.seat, event.discarded.card, face_up=True)
            case "accused":
                layouts.missed(event.accused.target)
            case "cards_moved":
                _follow(layouts, me, event.cards_moved, events[index + 1 :])
    return Suspects(layouts.culprit(), layouts.catchable())


def _follow(layouts: Layouts, me: SeatNumber, moved: pb.Event.CardsMoved, later: Sequence[pb.Event]) -> None:
    receivers = {transfer.giver: transfer.receiver for transfer in moved.transfers}
    if moved.cause == cards.DOG:
        layouts.gains(moved.transfers[0].receiver, cards.DOG)
        return
    givers = {receiver: giver for giver, receiver in receivers.items()}
    seen: dict[SeatNumber, Card] = {}
    for event in takewhile(lambda event: not event.HasField("played"), later):
        if event.HasField("inspector_shown"):
            seen[givers[event.inspector_shown.seat]] = cards.INSPECTOR
        if event.hand_changed.gave:
            seen[me] = event.hand_changed.gave
        if event.hand_changed.got:
            seen[givers[me]] = event.hand_changed.got
    for giver, card in seen.items():
        layouts.loses(giver, card)
    layouts.move_unseen({giver: receiver for giver, receiver in receivers.items() if giver not in seen})
    for giver, card in seen.items():
        layouts.gains(receivers[giver], card)


@cache
def _expected_cards(players: int, specials: pb.Specials.ValueType, filler: pb.Filler.ValueType) -> MoreOf:
    fixed, pool = Counter(fixed_cards(players)), Counter(filler_pool(players, specials, filler))
    drawn = (HAND_SIZE * players - fixed.total()) / pool.total()
    chances = {
        card: [1] * fixed[card] + [drawn] * pool[card] + [_RIGGED] * (copies - fixed[card] - pool[card])
        for card, copies in BOX.items()
    }
    return cache(lambda card, accounted_for: sum(chances[card][accounted_for:]))
