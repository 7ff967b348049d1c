"""White Rose of Blood and Blade in words."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.text.contract import Caption, Names
from facedown_engine.text.phrases import CACHE_SIZE, Phrases, catalogues_of

GLOSSARY = pb.Card.keys()[1:] + pb.Crystal.keys()[1:]
catalogue = catalogues_of(__name__)


def event(say: Phrases, names: Names, event: pb.Event, owner: str | None) -> str | None:
    match event.WhichOneof("kind"):
        case "decided":
            key = "event.played" if event.decided.stance == pb.STANCE_PLAYED else "event.passed"
            return say(key, player=names[event.decided.seat])
        case "laid":
            return say.told("private.laid", owner, card=say.card(pb.Card, event.laid))
        case "coin_passed":
            coin = event.coin_passed
            key = "event.coin_passed" if coin.giver else "event.coin_dealt"
            return say(key, player=names[coin.giver], target=names[coin.receiver])
        case "crystal_cast":
            cast = event.crystal_cast
            return say("event.crystal_cast", player=names[cast.seat], crystal=_crystal(say, cast.crystal))
        case "targeted":
            return say("event.targeted", players=say.people(names, event.targeted.seats))
        case "revealed":
            return _reveal(say, names, event.revealed.SerializeToString())
        case "dealt":
            dealt = event.dealt
            role, cards = _role(say, dealt.role), say.cards(pb.Card, dealt.hand)
            return say.told(
                "private.dealt", owner, role=role, cards=cards, crystal=_crystal(say, dealt.crystal)
            )
        case "woke":
            return say.told("private.woke", owner, players=say.people(names, event.woke.seats))
        case "drawn":
            return say.told("private.drawn", owner, card=say.card(pb.Card, event.drawn))
        case "glimpsed":
            return say.told("private.glimpsed", owner, players=say.people(names, event.glimpsed.seats))
        case "peeked":
            card = say.card(pb.Card, event.peeked.card)
            return say.told("private.peeked", owner, target=names[event.peeked.seat], card=card)
        case "swapped":
            seat = event.swapped.seat
            return say("event.swapped", target=names[seat]) if seat else say("event.swap_declined")
        case "ghost_given":
            return say("event.ghost_given", target=names[event.ghost_given])
        case "ended":
            return say(f"ending.{pb.Ending.Name(event.ended.ending)}")
    return None


def board(say: Phrases, names: Names, board: pb.Board) -> list[str]:
    seats, coin = board.seats[:], names[board.coin_seat]
    key = "board.round" if board.round else "board.first_coin"
    lines = [say(key, round=board.round, rounds=len(seats), player=coin)]
    lines += _piles(
        say, board.sacrifice_target, board.kill_target,
        tuple(board.roles[:]), tuple(board.altar[:]), tuple(board.dead[:]), tuple(board.spent_blades[:]),
    )  # fmt: skip
    lines += [_seat(say, names[seat.seat], seat.SerializeToString()) for seat in seats]
    if board.HasField("last_reveal"):
        lines.append(_reveal(say, names, board.last_reveal.SerializeToString()))
    if board.crystal:
        targets = board.targets[:]
        lines.append(_skill(say, board.crystal, say.people(names, targets) if targets else None))
    if board.phase == pb.PHASE_OVER:
        result = board.result
        for name, role, hand in zip(names[1:], result.roles, result.hands, strict=True):
            key = "board.role_and_hand" if hand.cards else "board.role"
            lines.append(say(key, player=name, role=_role(say, role), cards=say.cards(pb.Card, hand.cards)))
        lines.append(say(f"ending.{pb.Ending.Name(result.ending)}"))
    return lines


def secrets(say: Phrases, names: Names, secrets: pb.Secrets) -> list[str]:
    hand, crystal = secrets.hand, secrets.crystal
    lines = [
        say(f"secrets.{pb.Team.Name(secrets.team)}", role=_role(say, secrets.role)),
        say("secrets.hand", cards=say.cards(pb.Card, hand)) if hand else say("secrets.empty_hand"),
    ]
    if crystal:
        lines.append(
            say("secrets.crystal", crystal=_crystal(say, crystal), description=_description(say, crystal))
        )
    if secrets.face_down:
        lines.append(say("secrets.face_down", card=say.card(pb.Card, secrets.face_down)))
    if secrets.drawn:
        lines.append(say("secrets.drawn", card=say.card(pb.Card, secrets.drawn)))
    return lines


def prompt(say: Phrases, names: Names, view: pb.View, seat: int, actions: Sequence[pb.Action]) -> str:
    phase = view.board.phase
    if phase == pb.PHASE_CAST:
        return say(f"prompt.{_skill_key(view.board.crystal)}")
    if phase == pb.PHASE_PLAY and view.secrets.drawn:
        return say("prompt.drawn", card=say.card(pb.Card, view.secrets.drawn))
    if phase == pb.PHASE_PLAY and not any(action.HasField("skip") for action in actions):
        return say("prompt.must_play")
    return say(f"prompt.{pb.Phase.Name(phase)}")


def captions(say: Phrases, names: Names, view: pb.View, actions: Iterable[pb.Action]) -> Iterator[Caption]:
    phase, crystal = view.board.phase, view.board.crystal
    for action in actions:
        match action.WhichOneof("kind"):
            case "play":
                key = "label.play" if phase == pb.PHASE_PLAY else "label.replace"
                yield say(key, card=say.card(pb.Card, action.play)), ""
            case "skip":
                yield say("label.pass" if phase == pb.PHASE_PLAY else "label.decline"), ""
            case "pass_coin":
                yield say("label.pass_coin", target=names[action.pass_coin]), say("group.pass_coin")
            case "cast":
                label = say(f"label.{_skill_key(crystal)}", targets=say.people(names, action.cast.targets[:]))
                yield label, say("group.cast", skill=say.name(pb.Crystal, crystal))


def _role(say: Phrases, role: pb.Card.ValueType) -> str:
    return say(f"{pb.Card.Name(role)}.role")


def _skill_key(crystal: pb.Crystal.ValueType) -> str:
    return pb.Crystal.Name(pb.CRYSTAL_COMPEL if crystal == pb.CRYSTAL_COMPEL_TWIN else crystal)


def _crystal(say: Phrases, crystal: pb.Crystal.ValueType) -> str:
    return say("crystal", number=crystal, skill=say.name(pb.Crystal, crystal))


def _description(say: Phrases, crystal: pb.Crystal.ValueType) -> str:
    return say(f"{_skill_key(crystal)}.description")


def _skill(say: Phrases, crystal: pb.Crystal.ValueType, targets: str | None) -> str:
    key = "board.skill" if targets is None else "board.skill_on"
    return say(key, crystal=_crystal(say, crystal), targets=targets, description=_description(say, crystal))


@lru_cache(CACHE_SIZE)
def _piles(
    say: Phrases,
    sacrifice_target: int,
    kill_target: int,
    roles: tuple[int, ...],
    altar: tuple[int, ...],
    dead: tuple[int, ...],
    spent_blades: tuple[int, ...],
) -> tuple[str, ...]:
    def pile(key: str, cards: tuple[int, ...], target: int) -> str:
        buds = len(cards) - cards.count(pb.CARD_ROSE)
        held = say.cards(pb.Card, cards) if cards else say("board.empty_pile")
        return say(key, cards=held, buds=buds, target=target)

    lines = (
        say("board.roles", cards=say.cards(pb.Card, roles)),
        pile("board.altar", altar, sacrifice_target),
        pile("board.dead", dead, kill_target),
    )
    return (*lines, say("board.spent", cards=say.cards(pb.Card, spent_blades))) if spent_blades else lines


@lru_cache(CACHE_SIZE)
def _seat(say: Phrases, name: str, serialized: bytes) -> str:
    seat = pb.Board.SeatState.FromString(serialized)
    used = seat.used_crystal
    facts = [
        say("seat.hand", count=seat.hand_size),
        say("seat.used_crystal", crystal=_crystal(say, used)) if used else say("seat.has_crystal"),
    ]
    if seat.stance != pb.STANCE_UNDECIDED:
        facts.append(say("seat.played" if seat.stance == pb.STANCE_PLAYED else "seat.passed"))
    return say("seat.line", player=name, facts=say.join("facts", facts))


def _reveal(say: Phrases, names: Names, serialized: bytes) -> str:
    reveal = pb.Reveal.FromString(serialized)
    if not reveal.cards:
        return say("reveal.empty", round=reveal.round)
    if reveal.owners:
        owned = zip(reveal.cards, reveal.owners, strict=True)
        plays = [
            say("reveal.owned", card=say.card(pb.Card, card), player=names[seat]) for card, seat in owned
        ]
        cards = say.join("things", plays)
    else:
        cards = say.cards(pb.Card, reveal.cards)
    if reveal.sacrificed == reveal.cards:
        return say("reveal.all_safe", round=reveal.round, cards=cards, count=len(reveal.cards))
    flowers = reveal.killed or reveal.sacrificed
    if flowers:
        key = "reveal.killed" if reveal.killed else "reveal.sacrificed"
        outcome = say(key, count=len(flowers), cards=say.cards(pb.Card, flowers))
    else:
        outcome = say("reveal.wasted", count=len(reveal.spent)) if reveal.spent else say("reveal.nothing")
    return say("reveal.line", round=reveal.round, cards=cards, outcome=outcome)
