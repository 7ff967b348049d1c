"""The box, and which of its cards a round is dealt from."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb

Card: TypeAlias = pb.Card.ValueType
Hand: TypeAlias = tuple[Card, ...]
"""Always sorted, so that no card can be followed by its place."""

NO_CARD = pb.CARD_UNSPECIFIED
FIRST_DISCOVERER = pb.CARD_FIRST_DISCOVERER
CULPRIT = pb.CARD_CULPRIT
ALIBI = pb.CARD_ALIBI
ACCOMPLICE = pb.CARD_ACCOMPLICE
DETECTIVE = pb.CARD_DETECTIVE
WITNESS = pb.CARD_WITNESS
BYSTANDER = pb.CARD_BYSTANDER
DOG = pb.CARD_DOG
EXCHANGE = pb.CARD_EXCHANGE
RUMOR = pb.CARD_RUMOR
TRADE = pb.CARD_TRADE
BOY = pb.CARD_BOY
INSPECTOR = pb.CARD_INSPECTOR

PLAYER_COUNTS = range(3, 9)
HAND_SIZE = 4

BOX: Mapping[Card, int] = {
    FIRST_DISCOVERER: 1,
    CULPRIT: 1,
    ALIBI: 5,
    ACCOMPLICE: 2,
    DETECTIVE: 4,
    WITNESS: 3,
    BYSTANDER: 2,
    DOG: 1,
    EXCHANGE: 4,
    RUMOR: 5,
    TRADE: 4,
    BOY: 1,
    INSPECTOR: 1,
}

_ALWAYS_DEALT: Mapping[Card, tuple[int, ...]] = {
    # Players:         3  4  5  6  7  8
    FIRST_DISCOVERER: (1, 1, 1, 1, 1, 1),
    CULPRIT:          (1, 1, 1, 1, 1, 1),
    ALIBI:            (1, 1, 2, 2, 3, 5),
    ACCOMPLICE:       (0, 1, 1, 2, 2, 2),
    DETECTIVE:        (1, 1, 1, 2, 2, 4),
}  # fmt: skip

_STANDARD_FILLER = (WITNESS, BYSTANDER, DOG, EXCHANGE, RUMOR, TRADE)


def fixed_cards(players: int) -> tuple[Card, ...]:
    """The cards that are in every round for this many players."""
    column = PLAYER_COUNTS.index(players)
    return tuple(card for card, counts in _ALWAYS_DEALT.items() for _ in range(counts[column]))


def filler_pool(
    players: int, specials: pb.Specials.ValueType, filler: pb.Filler.ValueType
) -> tuple[Card, ...]:
    """The cards from which the deck is filled up, unseen, to four a player."""
    pool = Counter({card: BOX[card] for card in _STANDARD_FILLER})
    if filler == pb.FILLER_ALL_REMAINING:
        pool += Counter({card: BOX[card] for card in _ALWAYS_DEALT}) - Counter(fixed_cards(players))
    if specials in (pb.SPECIALS_ADD, pb.SPECIALS_REPLACE):
        pool += Counter((BOY, INSPECTOR))
    if specials == pb.SPECIALS_REPLACE:
        pool -= Counter((WITNESS, DOG))
    return tuple(sorted(pool.elements()))


_NAMES: Mapping[int, str] = {number: name.removeprefix("CARD_").lower() for name, number in pb.Card.items()}


def key_name(card: Card) -> str:
    """As in a choice's key: `first_discoverer`, or the bare number of an unknown card."""
    return _NAMES.get(card) or str(card)


def title(card: Card) -> str:
    """As in a sentence: `First Discoverer`."""
    return key_name(card).replace("_", " ").title()
