"""Criminal Dance in words."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine.text.contract import Caption, Names
from facedown_engine.text.phrases import CACHE_SIZE, Phrases, catalogues_of

GLOSSARY = pb.Card.keys()[1:]
catalogue = catalogues_of(__name__)

_IDLE_WITHOUT_TARGET = (pb.CARD_DETECTIVE, pb.CARD_TRADE)
_ACT_WITHOUT_TARGET = (pb.CARD_CULPRIT, pb.CARD_ACCOMPLICE, pb.CARD_EXCHANGE, pb.CARD_RUMOR)


def event(say: Phrases, names: Names, event: pb.Event, owner: str | None) -> str | None:
    match event.WhichOneof("kind"):
        case "played":
            play = event.played
            card, target = say.card(pb.Card, play.card), names[play.target]
            return say(
                f"played.{_effect(play.card, play.target)}", player=names[play.seat], card=card, target=target
            )
        case "picked":
            return say("event.picked", player=names[event.picked.seat])
        case "hand_changed":
            return _hand_changed(say, event.hand_changed, owner)
        case "cards_moved":
            return _cards_moved(say, names, event.cards_moved)
        case "accused":
            accused = event.accused
            key = "event.caught" if accused.caught else "event.missed"
            return say(key, player=names[accused.seat], target=names[accused.target])
        case "discarded":
            card = say.card(pb.Card, event.discarded.card)
            return say("event.discarded", player=names[event.discarded.seat], card=card)
        case "hand_seen":
            target, cards = names[event.hand_seen.seat], event.hand_seen.cards[:]
            key = "private.hand_seen" if cards else "private.empty_hand_seen"
            return say.told(key, owner, target=target, cards=say.cards(pb.Card, cards))
        case "round_started":
            return say("event.round_started", round=event.round_started.round)
        case "dealt":
            return say.told("private.dealt", owner, cards=say.cards(pb.Card, event.dealt.cards[:]))
        case "boy_announced":
            return say("event.boy_announced", player=names[event.boy_announced.seat])
        case "culprit_seen":
            return say.told("private.culprit_seen", owner, target=names[event.culprit_seen.seat])
        case "inspector_shown":
            return say("event.inspector_shown", player=names[event.inspector_shown.seat])
        case "round_ended":
            return _result(say, names, event.round_ended.SerializeToString())
    return None


def board(say: Phrases, names: Names, board: pb.Board) -> list[str]:
    lines = [say("board.round", round=board.round, count=board.target_score)]
    lines += [_seat(say, names[seat.seat], seat.SerializeToString()) for seat in board.seats[:]]
    if board.inspector_holder:
        lines.append(say("board.inspector_held", player=names[board.inspector_holder]))
    if board.inspector_on:
        lines.append(
            say("board.inspector_on", player=names[board.inspector_by], target=names[board.inspector_on])
        )
    if board.HasField("last_round"):
        lines.append(_result(say, names, board.last_round.SerializeToString()))
    if board.HasField("pending"):
        player, target = names[board.turn_seat], names[board.pending.target]
        lines.append(say(f"pending.{pb.Card.Name(board.pending.card)}", player=player, target=target))
    if board.phase == pb.PHASE_OVER:
        hands = enumerate(board.last_round.hands, 1)
        lines += [
            say("board.hand", player=names[seat], cards=say.cards(pb.Card, hand.cards))
            for seat, hand in hands
            if hand.cards
        ]
    return lines


def secrets(say: Phrases, names: Names, secrets: pb.Secrets) -> list[str]:
    hand = secrets.hand[:]
    lines = [say("secrets.hand", cards=say.cards(pb.Card, hand)) if hand else say("secrets.empty_hand")]
    if secrets.picked:
        lines.append(say("secrets.picked", card=say.card(pb.Card, secrets.picked)))
    return lines


def prompt(say: Phrases, names: Names, view: pb.View, seat: int, actions: Sequence[pb.Action]) -> str:
    board = view.board
    if board.phase == pb.PHASE_PLAY:
        return say("prompt.play")
    if board.phase == pb.PHASE_DISCARD:
        return say("prompt.discard", player=names[board.turn_seat])
    if board.pending.card == pb.CARD_TRADE:
        partner = board.pending.target if seat == board.turn_seat else board.turn_seat
        return say("prompt.trade", player=names[partner])
    return say("prompt.exchange", player=names[seat % len(board.seats) + 1])


def captions(say: Phrases, names: Names, view: pb.View, actions: Iterable[pb.Action]) -> Iterator[Caption]:
    for action in actions:
        match action.WhichOneof("kind"):
            case "play":
                play = action.play
                yield _play_caption(say, play.card, play.target, names[play.target])
            case "give":
                yield say("label.give", card=say.card(pb.Card, action.give)), ""
            case "discard":
                yield say("label.discard", card=say.card(pb.Card, action.discard)), ""


def _play_caption(say: Phrases, card: pb.Card.ValueType, target: int, target_name: str) -> Caption:
    one_card = say.card(pb.Card, card)
    label = say(f"label.{_effect(card, target)}", card=one_card, target=target_name)
    return label, say("group.play", card=one_card) if target else ""


def _effect(card: pb.Card.ValueType, target: int) -> str:
    """Names what a play does, as the catalogues' `played` and `label` tables do."""
    if target or card in _ACT_WITHOUT_TARGET:
        return pb.Card.Name(card)
    return "idle" if card in _IDLE_WITHOUT_TARGET else "plain"


def _hand_changed(say: Phrases, change: pb.Event.HandChanged, owner: str | None) -> str:
    if change.gave and change.got:
        gave, got = say.card(pb.Card, change.gave), say.card(pb.Card, change.got)
        return say.told("private.gave_and_got", owner, gave=gave, got=got)
    key = "private.gave" if change.gave else "private.got"
    return say.told(key, owner, card=say.card(pb.Card, change.gave or change.got))


def _cards_moved(say: Phrases, names: Names, moved: pb.Event.CardsMoved) -> str:
    key, transfers = f"moved.{pb.Card.Name(moved.cause)}", moved.transfers[:]
    if moved.cause in (pb.CARD_TRADE, pb.CARD_DOG):
        return say(key, giver=names[transfers[0].giver], receiver=names[transfers[0].receiver])
    givers = [transfer.giver for transfer in transfers]
    if len(givers) == len(names) - 1:
        return say(f"{key}.everyone")
    return say(f"{key}.some", count=len(givers), players=say.people(names, givers))


@lru_cache(CACHE_SIZE)
def _seat(say: Phrases, name: str, serialized: bytes) -> str:
    seat = pb.Board.SeatState.FromString(serialized)
    facts = [say("seat.score", count=seat.score), say("seat.hand", count=seat.hand_size)]
    if seat.accomplice:
        facts.append(say("seat.accomplice"))
    clauses = [say.join("facts", facts)]
    if seat.played:
        clauses.append(say("seat.played", cards=_in_order(say, seat.played)))
    if seat.discarded:
        clauses.append(say("seat.discarded", cards=_in_order(say, seat.discarded)))
    return say("seat.line", player=name, facts=say.join("clauses", clauses))


def _in_order(say: Phrases, cards: Sequence[int]) -> str:
    return say.join("series", [say.name(pb.Card, card) for card in cards])


@lru_cache(CACHE_SIZE)
def _result(say: Phrases, names: Names, serialized: bytes) -> str:
    result = pb.RoundResult.FromString(serialized)
    culprit, catcher, inspector = names[result.culprit], names[result.catcher], names[result.inspector]
    if result.ending == pb.ENDING_CULPRIT_PLAYED:
        key = "result.escaped" if result.escaped else "result.escape_spoiled"
        clauses = [say(key, culprit=culprit, inspector=inspector)]
    else:
        clauses = [say(f"result.{pb.Ending.Name(result.ending)}", culprit=culprit, catcher=catcher)]
        if result.inspector:
            clauses.append(say("result.inspector_hit", inspector=inspector))
    for points in sorted(set(result.points) - {0}, reverse=True):
        seats = [seat for seat, won in enumerate(result.points, 1) if won == points]
        score = say("result.points", count=points)
        clauses.append(say("result.scored", count=len(seats), players=say.people(names, seats), points=score))
    return say("result.line", round=result.round, clauses=say.join("clauses", clauses))
