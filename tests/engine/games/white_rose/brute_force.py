"""Every deal of roles that fits what a seat has seen, found by trying all of them with no cleverness."""

from itertools import permutations

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.games.white_rose.cards import BISHOP, GHOST, ROSE, WAKE_AT_NIGHT, first_hand


def possible_deals(seen):
    worlds = {(roles, tuple(map(first_hand, roles))) for roles in permutations(seen.view.board.roles)}
    players, own_card = [], None
    for event in seen.events:
        match event.WhichOneof("kind"):
            case "dealt":
                worlds = {w for w in worlds if w[0][seen.seat - 1] == event.dealt.role}
            case "woke":
                worlds = {w for w in worlds if _seats_of(w[0], WAKE_AT_NIGHT) == event.woke.seats}
            case "glimpsed":
                worlds = {w for w in worlds if _seats_of(w[0], (ROSE, BISHOP)) == event.glimpsed.seats}
            case "peeked":
                worlds = {w for w in worlds if event.peeked.card in w[1][event.peeked.seat - 1]}
            case "ghost_given":
                worlds = {(roles, _give(hands, event.ghost_given, GHOST)) for roles, hands in worlds}
            case "decided" if event.decided.stance == pb.STANCE_PLAYED:
                players.append(event.decided.seat)
            case "laid":
                own_card = event.laid
            case "revealed":
                known = dict(zip(event.revealed.owners, event.revealed.cards, strict=False))
                known |= {seen.seat: own_card}
                cards = list(event.revealed.cards)
                worlds = {(r, left) for r, hands in worlds for left in _lay(hands, players, cards, known)}
                players = []
            case "ended":
                worlds = {w for w in worlds if list(w[0]) == event.ended.roles}
    return {roles for roles, _ in worlds}


def _seats_of(roles, wanted):
    return [seat for seat, role in enumerate(roles, 1) if role in wanted]


def _lay(hands, players, cards, known):
    if not players:
        yield hands
        return
    seat, *others = players
    for card in set(cards) & set(hands[seat - 1]):
        if known.get(seat, card) == card:
            left = _with_hand(hands, seat, _less(hands[seat - 1], card))
            yield from _lay(left, others, _less(cards, card), known)


def _less(cards, card):
    rest = list(cards)
    rest.remove(card)
    return rest


def _give(hands, seat, card):
    return _with_hand(hands, seat, [*hands[seat - 1], card])


def _with_hand(hands, seat, hand):
    return (*hands[: seat - 1], tuple(sorted(hand)), *hands[seat:])
