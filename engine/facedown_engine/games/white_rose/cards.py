"""The cards, the teams, and what each player count calls for."""

from typing import NamedTuple, TypeAlias

from facedown.whiterose.v1 import white_rose_pb2 as pb

Card: TypeAlias = pb.Card.ValueType
Cards: TypeAlias = tuple[Card, ...]
"""Always sorted, so that no order tells where a card came from."""

NO_CARD = pb.CARD_UNSPECIFIED
ROSE = pb.CARD_ROSE
BISHOP = pb.CARD_BISHOP
BELIEVER = pb.CARD_BELIEVER
GHOST = pb.CARD_GHOST
DOUBLE_BLADE = pb.CARD_DOUBLE_BLADE
GREAT_BLADE = pb.CARD_GREAT_BLADE
DARK_BLADE = pb.CARD_DARK_BLADE

NAMES = {
    ROSE: "Rose",
    BISHOP: "Bishop",
    BELIEVER: "Believer",
    GHOST: "Ghost",
    DOUBLE_BLADE: "Double Blade",
    GREAT_BLADE: "Great Blade",
    DARK_BLADE: "Dark Blade",
}

BUDS = frozenset({BISHOP, BELIEVER})
FLOWERS = BUDS | {ROSE}
BLADES = frozenset({DOUBLE_BLADE, GREAT_BLADE, DARK_BLADE})
WAKE_AT_NIGHT = frozenset({ROSE, BISHOP, DOUBLE_BLADE, GREAT_BLADE})


class Lineup(NamedTuple):
    believers: int
    great_blades: int
    sacrifice_target: int
    kill_target: int


LINEUPS = {
    5: Lineup(believers=1, great_blades=0, sacrifice_target=3, kill_target=4),
    6: Lineup(believers=2, great_blades=0, sacrifice_target=4, kill_target=5),
    7: Lineup(believers=2, great_blades=1, sacrifice_target=4, kill_target=6),
    8: Lineup(believers=3, great_blades=1, sacrifice_target=5, kill_target=6),
    9: Lineup(believers=3, great_blades=2, sacrifice_target=5, kill_target=7),
    10: Lineup(believers=4, great_blades=2, sacrifice_target=6, kill_target=7),
}
PLAYER_COUNTS = range(min(LINEUPS), max(LINEUPS) + 1)


def roles_for(players: int) -> Cards:
    lineup = LINEUPS[players]
    believers, great_blades = (BELIEVER,) * lineup.believers, (GREAT_BLADE,) * lineup.great_blades
    return (ROSE, BISHOP, *believers, DOUBLE_BLADE, *great_blades, DARK_BLADE)


def team_of(role: Card) -> pb.Team.ValueType:
    return pb.TEAM_BLADE if role in BLADES else pb.TEAM_ROSE


def first_hand(role: Card) -> Cards:
    """The hand after the night, in which the Double Blade trades its Ghost for a second blade."""
    return with_cards((BELIEVER, role), DOUBLE_BLADE if role == DOUBLE_BLADE else GHOST)


def with_cards(cards: Cards, *more: Card) -> Cards:
    return tuple(sorted(cards + more))


def without(cards: Cards, card: Card) -> Cards:
    index = cards.index(card)
    return cards[:index] + cards[index + 1 :]


def count_buds(cards: Cards) -> int:
    return cards.count(BELIEVER) + cards.count(BISHOP)
