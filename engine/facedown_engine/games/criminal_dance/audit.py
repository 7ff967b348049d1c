"""The table of who learns what, and the odds of each draw, for the test kit to hold the rules to."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine.audit import Audit, Draw, Move
from facedown_engine.contract import SeatNumber
from facedown_engine.games.criminal_dance import cards
from facedown_engine.games.criminal_dance.cards import Card
from facedown_engine.games.criminal_dance.state import Round, State


def _cards(state: State) -> list[Card]:
    now = state.round
    played = [card for card in chain(*now.played) if card != cards.DOG]  # The Dog moves on to its target.
    waiting = [cards.DOG] if now.pending == cards.DOG else []
    return [*chain(*now.hands), *chain(*now.discarded), *played, *waiting]


def _learns(viewer: SeatNumber, move: Move[State]) -> Iterator[object]:
    if move.before:
        yield from _from_the_action(viewer, move, move.before.round)
        if move.after.last_result != move.before.last_result:
            yield "the final hands", move.before.round.hands
    if _dealt(move):
        yield from _from_the_deal(viewer, move.after.round)


def _from_the_deal(viewer: SeatNumber, now: Round) -> Iterator[object]:
    hands = _as_dealt(now)
    holder = {card: seat for seat, hand in hands.items() for card in hand}
    yield "my hand", hands.get(viewer)
    for card in (cards.FIRST_DISCOVERER, cards.BOY, cards.INSPECTOR):
        yield card, holder.get(card)
    if viewer == holder.get(cards.BOY):
        yield "the culprit", holder[cards.CULPRIT]


def _from_the_action(viewer: SeatNumber, move: Move[State], now: Round) -> Iterator[object]:
    action: pb.Action = move.action
    card, target = action.play.card, action.play.target
    yield "face up", card, target, action.discard
    if card == cards.DETECTIVE and target:
        yield "caught", cards.CULPRIT in now.hand(target) and cards.ALIBI not in now.hand(target)
    elif card == cards.WITNESS and viewer == move.seat:
        yield "their hand", now.hand(target)
    elif card == cards.RUMOR:
        yield from _from_moving_cards(
            viewer, now, dict(zip(_rumor_hands(move, now), move.drawn, strict=True))
        )
    elif action.give and now.asked == (move.seat,):
        yield from _from_moving_cards(viewer, now, {**dict(now.picks), move.seat: action.give})


def _from_moving_cards(viewer: SeatNumber, now: Round, given: dict[SeatNumber, Card]) -> Iterator[object]:
    traders = {now.turn: now.target, now.target: now.turn}
    for giver, card in sorted(given.items()):
        receiver = traders[giver] if now.pending == cards.TRADE else now.left_of(giver)
        if viewer in (giver, receiver) or card == cards.INSPECTOR:
            yield giver, card


def _draws(move: Move[State]) -> Iterator[Draw]:
    if move.before and move.action.play.card == cards.RUMOR:
        for hand, card in zip(_rumor_hands(move, move.before.round).values(), move.drawn, strict=True):
            yield Draw("the Rumor", [card], hand)
    if _dealt(move):
        setup, hands = move.after.setup, _as_dealt(move.after.round)
        deck = list(chain(*hands.values()))
        filler = Counter(deck) - Counter(cards.fixed_cards(setup.players))
        pool = cards.filler_pool(setup.players, setup.specials, setup.filler)
        yield Draw("the filler", list(filler.elements()), pool)
        for seat, hand in hands.items():
            yield Draw(f"the hand of seat {seat}", hand, deck)


def _dealt(move: Move[State]) -> bool:
    return move.before is None or move.before.round.number != move.after.round.number


def _as_dealt(now: Round) -> dict[SeatNumber, list[Card]]:
    return {seat: sorted(now.hand(seat) + now.played[seat - 1]) for seat in now.seats}


def _rumor_hands(move: Move[State], now: Round) -> dict[SeatNumber, list[Card]]:
    hands = {seat: list(now.hand(seat)) for seat in now.seats}
    hands[move.seat].remove(cards.RUMOR)
    return {seat: hand for seat, hand in hands.items() if hand}


AUDIT = Audit(
    options={
        "default": pb.Options(),
        "all-filler": pb.Options(filler=pb.FILLER_ALL_REMAINING, target_score=3),
        "specials-added": pb.Options(specials=pb.SPECIALS_ADD, target_score=3),
        "specials-replacing": pb.Options(specials=pb.SPECIALS_REPLACE, target_score=3),
        "all-filler-specials-replacing": pb.Options(
            specials=pb.SPECIALS_REPLACE, filler=pb.FILLER_ALL_REMAINING, target_score=3
        ),
        "all-filler-specials-added": pb.Options(
            specials=pb.SPECIALS_ADD, filler=pb.FILLER_ALL_REMAINING, target_score=3
        ),
    },
    cards=_cards,
    learns=_learns,
    draws=_draws,
)
