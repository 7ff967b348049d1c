"""The options, the deal and the night."""

from collections import Counter

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import Step
from facedown_engine.errors import InvalidSetup, WrongPlayerCount
from facedown_engine.games.white_rose import events
from facedown_engine.games.white_rose.cards import (
    BLADES,
    FLOWERS,
    LINEUPS,
    NAMES,
    PLAYER_COUNTS,
    WAKE_AT_NIGHT,
    first_hand,
    roles_for,
)
from facedown_engine.games.white_rose.crystals import SKILLS
from facedown_engine.games.white_rose.state import NOBODY, Player, State
from facedown_engine.randomness import Rng

MAX_TARGET = 15


def check_options(options: pb.Options) -> None:
    for field in ("sacrifice_target", "kill_target"):
        target = getattr(options, field)
        if not 0 <= target <= MAX_TARGET:
            raise InvalidSetup(field, f"must be from 1 to {MAX_TARGET}, or left out, not {target}.")


def check_deal(deal: pb.Deal) -> int | None:
    if deal.roles:
        _check_roles(deal)
    if deal.crystals:
        _check_crystals(deal)
    seats = len(deal.roles) or len(deal.crystals) or None
    last_seat = seats or PLAYER_COUNTS[-1]
    if not 0 <= deal.coin_seat <= last_seat:
        raise InvalidSetup("coin_seat", f"must be a seat from 1 to {last_seat}, not {deal.coin_seat}.")
    return seats


def _check_roles(deal: pb.Deal) -> None:
    players = len(deal.roles)
    _check_one_per_seat("roles", players)
    for index, role in enumerate(deal.roles):
        if role not in FLOWERS | BLADES:
            raise InvalidSetup(f"roles[{index}]", "must be a role: any card but the Ghost.")
    if tuple(sorted(deal.roles)) != roles_for(players):
        wanted = ", ".join(f"{count} {NAMES[role]}" for role, count in Counter(roles_for(players)).items())
        raise InvalidSetup("roles", f"must be the roles for {players} players, in any order: {wanted}.")


def _check_crystals(deal: pb.Deal) -> None:
    count = len(deal.crystals)
    _check_one_per_seat("crystals", count)
    if deal.roles and count != len(deal.roles):
        raise InvalidSetup("crystals", f"must be as many as the roles, {len(deal.roles)}, not {count}.")
    for index, crystal in enumerate(deal.crystals):
        if crystal not in SKILLS:
            raise InvalidSetup(f"crystals[{index}]", f"must be a crystal from 1 to {len(SKILLS)}.")
        if crystal in deal.crystals[:index]:
            raise InvalidSetup(f"crystals[{index}]", f"repeats crystal {crystal}: there is one of each.")


def _check_one_per_seat(field: str, count: int) -> None:
    if count not in PLAYER_COUNTS:
        fewest, most = PLAYER_COUNTS[0], PLAYER_COUNTS[-1]
        raise InvalidSetup(field, f"must list one for each of {fewest} to {most} seats, not {count}.")


def start(players: int, options: pb.Options, deal: pb.Deal, rng: Rng) -> Step[State, pb.Event]:
    if deal.coin_seat > players:
        raise WrongPlayerCount(f"The rig gives the coin to seat {deal.coin_seat}, but {players} are playing.")
    roles = deal.roles or rng.shuffled(roles_for(players))
    crystals = deal.crystals or rng.sample(sorted(SKILLS), players)
    coin = deal.coin_seat or 1 + rng.below(players)
    state = State(
        players=tuple(Player(r, first_hand(r), crystal) for r, crystal in zip(roles, crystals, strict=True)),
        sacrifice_target=options.sacrifice_target or LINEUPS[players].sacrifice_target,
        kill_target=options.kill_target or LINEUPS[players].kill_target,
        drawn_card_optional=options.drawn_card_optional,
        coin=coin,
        deciding=coin,
    )
    awake = state.seats_of(*WAKE_AT_NIGHT)
    log = [events.dealt(seat, state.player(seat)) for seat in state.seats]
    log += [events.woke(seat, awake) for seat in awake]
    log.append(events.coin_passed(NOBODY, coin))
    return Step(state, log)
