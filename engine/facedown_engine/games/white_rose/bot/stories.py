"""The ways to explain one seat's deeds: a role, and a card for every card it laid."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose.bot.evidence import Deed, Evidence, Laid, Passed, Showed, TookGhost
from facedown_engine.games.white_rose.cards import (
    BELIEVER,
    GHOST,
    GREAT_BLADE,
    NO_CARD,
    Card,
    Cards,
    first_hand,
    with_cards,
    without,
)
from facedown_engine.games.white_rose.crystals import Duty

_COMMON = (BELIEVER, GHOST)
"""Any seat may hold these. Every other card belongs to the role of its name."""


class Part(NamedTuple):
    """A role, with the rounds in which its own cards were revealed. Some seat must have played it."""

    role: Card
    rounds: tuple[int, ...]


class Story(NamedTuple):
    part: Part
    hand: Cards
    likelihood: float = 1.0
    ghost_rounds: tuple[int, ...] = ()
    face_down: Card = NO_CARD


def parts(evidence: Evidence) -> Counter[Part]:
    found: Counter[Part] = Counter()
    for role, count in Counter(evidence.lineup).items():
        rounds = [r for r, cards in evidence.reveals.items() for card in cards if card == role]
        if role == BELIEVER:
            found[Part(role, ())] = count
        elif role == GREAT_BLADE:
            found.update([Part(role, (r,)) for r in rounds] + [Part(role, ())] * (count - len(rounds)))
        else:
            found[Part(role, tuple(rounds))] = count
    return found


@cache
def chances(hand: Cards, duty: Duty) -> dict[Card, float]:
    """How likely each answer is, with `NO_CARD` for a pass. Nothing legal is ruled out."""
    if not hand or duty is Duty.PASS:
        return {NO_CARD: 1.0}
    if duty is Duty.PLAY_DRAWN:
        return {card: hand.count(card) / len(hand) for card in hand}
    answers = dict.fromkeys((*hand, NO_CARD) if duty is Duty.FREE else hand)
    return dict.fromkeys(answers, 1 / len(answers))


def stories_of(seat: SeatNumber, all_parts: Counter[Part], evidence: Evidence) -> list[Story]:
    deeds = evidence.deeds[seat]
    played_in = {deed.round for deed in deeds if isinstance(deed, Laid)}
    stories = [
        Story(part, first_hand(part.role))
        for part in all_parts
        if part.role in evidence.roles[seat] and played_in.issuperset(part.rounds)
    ]
    for deed in deeds:
        stories = _continued(stories, deed, evidence)
    return stories


def _continued(stories: list[Story], deed: Deed, evidence: Evidence) -> list[Story]:
    match deed:
        case TookGhost():
            return [story._replace(hand=with_cards(story.hand, GHOST)) for story in stories]
        case Showed(card):
            return [_scaled(s, s.hand.count(card) / len(s.hand)) for s in stories if card in s.hand]
        case Passed(times):
            return [_scaled(s, chances(s.hand, Duty.FREE)[NO_CARD] ** times) for s in stories]
        case Laid():
            reveal = evidence.reveals.get(deed.round)
            return [longer for story in stories for longer in _after_laying(story, deed, reveal)]


def _scaled(story: Story, chance: float) -> Story:
    part, hand, likelihood, ghost_rounds, face_down = story
    return Story(part, hand, likelihood * chance, ghost_rounds, face_down)


def _after_laying(story: Story, laid: Laid, reveal: Cards | None) -> list[Story]:
    part, hand, likelihood, ghost_rounds, _ = story
    longer = []
    for card, chance in chances(hand, laid.duty).items():
        if card == NO_CARD or laid.card not in (NO_CARD, card):
            continue
        if reveal is None:
            longer.append(Story(part, without(hand, card), likelihood * chance, ghost_rounds, card))
        elif card in reveal and (card not in _COMMON) == (laid.round in part.rounds):
            ghosts = (*ghost_rounds, laid.round) if card == GHOST else ghost_rounds
            longer.append(Story(part, without(hand, card), likelihood * chance, ghosts))
    return longer
