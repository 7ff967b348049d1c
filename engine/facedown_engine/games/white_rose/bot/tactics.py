"""What each answer is worth to the bot's team. Only the order of the scores matters; a pass scores 0.

The constants are rough shares of a win, chosen by playing seeded games.
"""

from collections.abc import Callable, Container, Sequence

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose.bot.outlook import Outlook
from facedown_engine.games.white_rose.cards import BLADES, BUDS, FLOWERS, GHOST, NO_CARD, ROSE, Card

_BOLDEST_RISK = 0.5
"""The chance of a blade that a flower accepts, short of the last round."""
_AFFORDABLE_KILLS = 3
"""With the Blade team fewer kills than this from its target, buds grow wary."""
_ROSE_IN_BUDS = 10
_KEEP_AS_SHIELD = -0.01

_BLADE_KEPT = 0.25
_LAST_BLADE_KEPT = 0.6
"""On top of that, since the last blade is all that keeps the Rose in hand."""
_RITUAL = 0.5
_SECOND_ORDER = 0.3
"""Discounts the altar while the Rose is in hand, and the last blade once the Rose is safe."""


def scores(outlook: Outlook, actions: Sequence[pb.Action]) -> list[float]:
    match outlook.board.phase:
        case pb.PHASE_PASS_COIN:
            stakes = {seat: _stake(outlook, seat) for seat in outlook.seats}
            return [_worth_starting_at(action.pass_coin, stakes) for action in actions]
        case pb.PHASE_CAST | pb.PHASE_SWAP_TARGET:
            aim = _AIMS.get(outlook.board.crystal, _worth_compelling)
            named = {seat for action in actions for seat in action.cast.targets}
            worth = {seat: aim(outlook, seat) for seat in named}
            return [sum(worth[seat] for seat in action.cast.targets) for action in actions]
        case _:
            by_card = _blade_team_cards(outlook) if outlook.for_blades else _rose_team_cards(outlook)
            return [by_card[action.play] for action in actions]


# Laying a card. A Ghost that ties with a pass is a bluff half of the time.


def _rose_team_cards(outlook: Outlook) -> dict[Card, float]:
    """Lays a flower when the chance of a blade is below what the rounds left can be hoped to offer."""
    blade, _, buds = outlook.others_lay()
    spare_rounds = max(0, outlook.rounds_after + 1 - sum(card in FLOWERS for card in outlook.hand))
    rose_risk = _BOLDEST_RISK / (1 + spare_rounds) if outlook.rounds_after else 1.0
    bud_risk = max(rose_risk, _BOLDEST_RISK * min(1.0, (outlook.buds_to_kill - buds) / _AFFORDABLE_KILLS))
    return {
        NO_CARD: 0.0,
        GHOST: _KEEP_AS_SHIELD if ROSE in outlook.hand else 0.0,
        ROSE: _ROSE_IN_BUDS * (rose_risk - blade),
        **dict.fromkeys(BUDS, bud_risk - blade),
    }


def _blade_team_cards(outlook: Outlook) -> dict[Card, float]:
    """Strikes when the flowers are worth more than a blade kept, and feeds a Believer to a friend's blade.

    Blades do not know each other, so they keep from striking together by rank: the highest one
    unspent is trusted to strike, and the others to wait.
    """
    unspent = outlook.unspent_blades
    blade, rose, buds = outlook.others_lay(blades=unspent[:1])
    per_kill = 1 / outlook.buds_to_kill
    per_sacrifice = _RITUAL / max(1, outlook.buds_to_sacrifice)
    if not outlook.rose_is_safe:
        per_sacrifice *= _SECOND_ORDER
    harvest = rose + buds * (per_kill + per_sacrifice)
    kept = _worth_keeping_a_blade(outlook, len(unspent))
    if unspent and unspent[0] not in outlook.hand and harvest > kept:
        blade = max(blade, outlook.may_lay(unspent[0]))
    return {
        NO_CARD: 0.0,
        GHOST: 0.0,
        **dict.fromkeys(BLADES, (1 - blade) * harvest - kept),
        **dict.fromkeys(BUDS, blade * per_kill - (1 - blade) * per_sacrifice),
    }


def _worth_keeping_a_blade(outlook: Outlook, unspent: int) -> float:
    if not 0 < unspent <= outlook.rounds_after:
        return 0.0
    return _BLADE_KEPT + _LAST_BLADE_KEPT / unspent**2 * (_SECOND_ORDER if outlook.rose_is_safe else 1)


# Naming a seat.


def _stake(outlook: Outlook, seat: SeatNumber) -> float:
    """Above 0 for a friend who holds the Rose or a blade, and below 0 for a foe who does."""
    for_rose_team = outlook.holds(seat, (ROSE,)) - outlook.holds(seat, BLADES)
    return -for_rose_team if outlook.for_blades else for_rose_team


def _worth_starting_at(caster: SeatNumber, stakes: dict[SeatNumber, float]) -> float:
    """Whoever decides late has seen who passed."""
    return sum(stake * ((seat - caster) % len(stakes)) for seat, stake in stakes.items())


def _worth_compelling(outlook: Outlook, seat: SeatNumber) -> float:
    """The smaller a foe's hand, the likelier it must give up the card that counts."""
    return -_stake(outlook, seat) / outlook.hand_size(seat)


def _worth_peeking(outlook: Outlook, seat: SeatNumber) -> float:
    blade = outlook.has_role(seat, BLADES)
    return blade * (1 - blade)


def _worth_swapping(outlook: Outlook, seat: SeatNumber) -> float:
    """The Blade team wants the Rose and a blade on the table together, and the Rose team does not."""

    def gained(cards: Container[Card]) -> float:
        return outlook.holds(seat, cards) / outlook.hand_size(seat) - outlook.laid(seat, cards)

    blade = min(1.0, sum(outlook.laid(other, BLADES) for other in outlook.seats))
    rose = sum(outlook.laid(other, (ROSE,)) for other in outlook.seats)
    for_blade_team = gained((ROSE,)) * (2 * blade - 1) + gained(BLADES) * rose
    return for_blade_team if outlook.for_blades else -for_blade_team


_AIMS: dict[int, Callable[[Outlook, SeatNumber], float]] = {
    pb.CRYSTAL_GIVE_GHOST: _stake,
    pb.CRYSTAL_PEEK: _worth_peeking,
    pb.CRYSTAL_SWAP: _worth_swapping,
}
