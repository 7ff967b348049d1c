"""What each card does, and how a match moves on. `choices` has already said that the move is legal."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine.contract import SeatNumber, Step
from facedown_engine.games.criminal_dance import cards, events
from facedown_engine.games.criminal_dance.cards import Card
from facedown_engine.games.criminal_dance.scoring import judge
from facedown_engine.games.criminal_dance.setup import deal_hands, set_up
from facedown_engine.games.criminal_dance.state import NOBODY, Hands, Piles, Round, Setup, State
from facedown_engine.randomness import Rng


class _Referee(Struct):
    """What a rule can do besides changing the round: draw at random, and tell of events."""

    rng: Rng
    tell: Callable[[events.Event], None]


class _Ended(Struct):
    final: Round
    ending: pb.Ending.ValueType
    culprit: SeatNumber


_Effect: TypeAlias = Callable[[Round, SeatNumber, _Referee], Round | _Ended]
"""Gets the round with the card already played, and the card's target."""


def _nothing(now: Round, target: SeatNumber, referee: _Referee) -> Round:
    return _next_turn(now)


def _culprit(now: Round, target: SeatNumber, referee: _Referee) -> _Ended:
    return _Ended(now, pb.ENDING_CULPRIT_PLAYED, now.turn)


def _detective(now: Round, target: SeatNumber, referee: _Referee) -> Round | _Ended:
    if not target:
        return _next_turn(now)
    caught = cards.CULPRIT in now.hand(target) and cards.ALIBI not in now.hand(target)
    referee.tell(events.accused(now.turn, target, caught))
    return _Ended(now, pb.ENDING_DETECTIVE, target) if caught else _next_turn(now)


def _witness(now: Round, target: SeatNumber, referee: _Referee) -> Round:
    referee.tell(events.hand_seen(now.turn, target, now.hand(target)))
    return _next_turn(now)


def _dog(now: Round, target: SeatNumber, referee: _Referee) -> Round:
    return replace(now, phase=pb.PHASE_DISCARD, pending=cards.DOG, target=target, asked=(target,))


def _trade(now: Round, target: SeatNumber, referee: _Referee) -> Round:
    if not target:
        return _next_turn(now)
    both = tuple(sorted((now.turn, target)))
    return replace(now, phase=pb.PHASE_PICK, pending=cards.TRADE, target=target, asked=both)


def _exchange(now: Round, target: SeatNumber, referee: _Referee) -> Round:
    holding = tuple(seat for seat in now.seats if now.hand(seat))
    return replace(now, phase=pb.PHASE_PICK, pending=cards.EXCHANGE, asked=holding)


def _rumor(now: Round, target: SeatNumber, referee: _Referee) -> Round:
    drawn = [(seat, referee.rng.choice(now.hand(seat))) for seat in now.seats if now.hand(seat)]
    moves = [(seat, card, now.left_of(seat)) for seat, card in drawn]
    return _next_turn(_move_cards(now, cards.RUMOR, moves, referee))


def _inspector(now: Round, target: SeatNumber, referee: _Referee) -> Round:
    return _next_turn(replace(now, inspector_by=now.turn, inspector_on=target))


_EFFECTS: Mapping[Card, _Effect] = {
    cards.FIRST_DISCOVERER: _nothing,
    cards.CULPRIT: _culprit,
    cards.ALIBI: _nothing,  # It protects only while it is held.
    cards.ACCOMPLICE: _nothing,  # Scoring finds it among the played cards.
    cards.DETECTIVE: _detective,
    cards.WITNESS: _witness,
    cards.BYSTANDER: _nothing,
    cards.DOG: _dog,
    cards.EXCHANGE: _exchange,
    cards.RUMOR: _rumor,
    cards.TRADE: _trade,
    cards.BOY: _nothing,  # It has its effect when it is dealt.
    cards.INSPECTOR: _inspector,
}


def start(players: int, options: pb.Options, deal: pb.Deal, rng: Rng) -> Step[State, pb.Event]:
    told: list[events.Event] = []
    setup = set_up(players, options, deal)
    return Step(State(setup, _start_round(setup, 1, _Referee(rng, told.append)), (0,) * players), told)


def apply(state: State, seat: SeatNumber, action: pb.Action, rng: Rng) -> Step[State, pb.Event]:
    told: list[events.Event] = []
    referee = _Referee(rng, told.append)
    now = state.round
    if now.phase == pb.PHASE_PLAY:
        card, target = action.play.card, action.play.target
        after = _EFFECTS[card](_play(now, card, target, referee), target, referee)
    elif now.phase == pb.PHASE_PICK:
        after = _pick(now, seat, action.give, referee)
    else:
        after = _discard(now, seat, action.discard, referee)
    if isinstance(after, _Ended):
        return Step(_end_round(state, after, referee), told)
    return Step(replace(state, round=after), told)


def _start_round(setup: Setup, number: int, referee: _Referee) -> Round:
    no_piles = ((),) * setup.players
    now = Round(number, deal_hands(setup, number, referee.rng), no_piles, no_piles, NOBODY)
    referee.tell(events.round_started(number))
    for seat in now.seats:
        referee.tell(events.dealt(seat, now.hand(seat)))
    if boy := now.holder(cards.BOY):
        referee.tell(events.boy_announced(boy))
        referee.tell(events.culprit_seen(boy, now.holder(cards.CULPRIT)))
    if inspector := now.holder(cards.INSPECTOR):
        referee.tell(events.inspector_shown(inspector))
    now = replace(now, turn=now.holder(cards.FIRST_DISCOVERER))
    return _next_turn(_play(now, cards.FIRST_DISCOVERER, NOBODY, referee))


def _end_round(state: State, ended: _Ended, referee: _Referee) -> State:
    result = judge(ended.final, ended.ending, ended.culprit)
    scores = tuple(score + won for score, won in zip(state.scores, result.points, strict=True))
    referee.tell(events.round_ended(result, scores))
    if max(scores) >= state.setup.target_score:
        following = _hand_over(ended.final, NOBODY, pb.PHASE_OVER)
    else:
        following = _start_round(state.setup, result.round + 1, referee)
    return State(state.setup, following, scores, result)


def _play(now: Round, card: Card, target: SeatNumber, referee: _Referee) -> Round:
    referee.tell(events.played(now.turn, card, target))
    return replace(now, hands=_take(now.hands, now.turn, card), played=_lay(now.played, now.turn, card))


def _pick(now: Round, seat: SeatNumber, card: Card, referee: _Referee) -> Round:
    referee.tell(events.picked(seat))
    picks = tuple(sorted((*now.picks, (seat, card))))
    if asked := tuple(other for other in now.asked if other != seat):
        return replace(now, asked=asked, picks=picks)
    if now.pending == cards.TRADE:
        moves = [(giver, card, now.target if giver == now.turn else now.turn) for giver, card in picks]
    else:
        moves = [(giver, card, now.left_of(giver)) for giver, card in picks]
    return _next_turn(_move_cards(now, now.pending, moves, referee))


def _discard(now: Round, seat: SeatNumber, card: Card, referee: _Referee) -> Round | _Ended:
    referee.tell(events.discarded(seat, card))
    referee.tell(events.cards_moved(cards.DOG, ((now.turn, seat),)))
    referee.tell(events.hand_changed(seat, None, cards.DOG))
    hands = _give(_take(now.hands, seat, card), seat, cards.DOG)
    now = replace(now, hands=hands, discarded=_lay(now.discarded, seat, card))
    return _Ended(now, pb.ENDING_DOG, seat) if card == cards.CULPRIT else _next_turn(now)


def _move_cards(
    now: Round, cause: Card, moves: list[tuple[SeatNumber, Card, SeatNumber]], referee: _Referee
) -> Round:
    """Moves each (giver, card, receiver) at once."""
    hands = now.hands
    gave, got = {}, {}
    for giver, card, receiver in moves:
        hands = _give(_take(hands, giver, card), receiver, card)
        gave[giver] = got[receiver] = card
    referee.tell(events.cards_moved(cause, tuple((giver, receiver) for giver, _, receiver in moves)))
    for seat in sorted(gave.keys() | got.keys()):
        referee.tell(events.hand_changed(seat, gave.get(seat), got.get(seat)))
    for receiver, card in got.items():
        if card == cards.INSPECTOR:
            referee.tell(events.inspector_shown(receiver))
    return replace(now, hands=hands)


def _next_turn(now: Round) -> Round:
    """Someone holds the Culprit, so there is always a seat with cards."""
    seat = now.left_of(now.turn)
    while not now.hand(seat):
        seat = now.left_of(seat)
    return _hand_over(now, seat, pb.PHASE_PLAY)


def _hand_over(now: Round, turn: SeatNumber, phase: pb.Phase.ValueType) -> Round:
    return replace(now, turn=turn, phase=phase, pending=cards.NO_CARD, target=NOBODY, asked=(), picks=())


def _take(hands: Hands, seat: SeatNumber, card: Card) -> Hands:
    hand = hands[seat - 1]
    place = hand.index(card)
    return (*hands[: seat - 1], hand[:place] + hand[place + 1 :], *hands[seat:])


def _give(hands: Hands, seat: SeatNumber, card: Card) -> Hands:
    return (*hands[: seat - 1], tuple(sorted((*hands[seat - 1], card))), *hands[seat:])


def _lay(piles: Piles, seat: SeatNumber, card: Card) -> Piles:
    return (*piles[: seat - 1], (*piles[seat - 1], card), *piles[seat:])
