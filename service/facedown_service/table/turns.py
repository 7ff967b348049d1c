"""Playing a match at a table: the deal, decisions with their deadlines, and moves."""

import secrets
from collections.abc import Sequence
from typing import Any

from msgspec import structs

from facedown.v1 import table_pb2
from facedown_engine import Choice, Match, SeatNumber, WrongPlayerCount, envelope, seed_hash
from facedown_service.base.errors import ApiError, Reason, invalid_field
from facedown_service.table import messages
from facedown_service.table.draft import Draft
from facedown_service.table.model import Activity, Decision, LoggedEvent, LoggedMove, Mover, Table, stamp

DEFAULT_BOT_DELAY_MS = 1000


def start(draft: Draft, seat_order: Sequence[str]) -> None:
    if draft.table.started_at:
        return
    if seat_order:
        _reseat(draft, seat_order)

    table = draft.table
    rig = table.rig or table_pb2.Rig()
    seats = range(1, len(table.players) + 1)
    options, deal = envelope.unwrap(table.settings, table.game), envelope.unwrap(rig, table.game)
    try:
        match = Match.start(table.game, len(seats), rig.seed or secrets.token_hex(32), options, deal)
    except WrongPlayerCount as error:
        raise ApiError(Reason.WRONG_PLAYER_COUNT, str(error)) from None
    draft.change(
        started_at=draft.now,
        start_at=None,
        rules_version=match.rules_version,
        seed_hash=seed_hash(match.seed),
        learned=(b"",) * len(seats),
    )
    draft.tell(game_started={"players": [messages.player_at(table, seat) for seat in seats]})
    _advance(draft, match)


def start_if_full(draft: Draft) -> None:
    if draft.table.settings.start_when_full and len(draft.table.players) == draft.table.seats:
        start(draft, ())


def move(draft: Draft, match: Match, seat: SeatNumber, choice: Choice[Any], by: Mover) -> Match:
    table = draft.table
    draft.moves.append(LoggedMove(seat, by, choice.key, choice.action.SerializeToString(deterministic=True)))
    draft.change(
        moves=table.moves + 1,
        decisions=tuple(d for d in table.decisions if d.seat != seat),
        activity=_with_move(table, seat, by, draft.now),
    )
    match = match.play(seat, choice)
    _advance(draft, match)
    return match


def reassign(draft: Draft, seat: SeatNumber) -> None:
    """Follows a seat's passing to a bot, or back."""
    table = draft.table
    decision = table.decision_of(seat)
    if decision is None or table.players[seat - 1].automatic == (decision.bot_at is not None):
        return
    bot_at = _bot_time(table, seat, max(decision.ready_at, draft.now), table.deadline)
    reassigned = structs.replace(decision, bot_at=bot_at)
    draft.change(decisions=tuple(reassigned if d is decision else d for d in table.decisions))


def retime(draft: Draft, *, restart_clock: bool) -> None:
    """Follows a change of `decision_timeout` or `bot_delay`. Both count from now."""
    table = draft.table
    if not table.decisions:
        return
    deadline, since = table.deadline, max(draft.now, *(d.ready_at for d in table.decisions))
    if restart_clock:
        timeout = table.settings.decision_timeout.ToMilliseconds()
        deadline = since + timeout if timeout else None
    decisions = (
        structs.replace(d, bot_at=_bot_time(table, d.seat, since, deadline)) for d in table.decisions
    )
    draft.change(deadline=deadline, decisions=tuple(decisions))


def decision_id(version: int, version_stamp: str, seat: SeatNumber) -> str:
    return f"{version}-{version_stamp}-{seat}"


def _with_move(table: Table, seat: SeatNumber, by: Mover, now: int) -> dict[str, Activity]:
    player_id = table.players[seat - 1].id
    done = table.activity_of(player_id)
    moves = list(done.moves)
    moves[by] += 1
    active_at = now if by is Mover.PERSON else done.active_at
    return table.activity | {player_id: Activity(active_at, tuple(moves), done.watched_before)}


def _reseat(draft: Draft, seat_order: Sequence[str]) -> None:
    by_id = {player.id: player for player in draft.table.players}
    if sorted(seat_order) != sorted(by_id):
        raise invalid_field("seat_order", f"must hold each of {', '.join(by_id)} once, or be empty")
    draft.change(players=tuple(by_id[player_id] for player_id in seat_order))


def _advance(draft: Draft, match: Match) -> None:
    game, learned, round_ended = match.game, list(draft.table.learned), False
    for event in match.events:
        if game.starts_afresh(event.body):
            learned = [b""] * len(learned)
        round_ended = round_ended or game.ends_round(event.body)
        body = envelope.wrap(table_pb2.TableEvent, game, event.body).SerializeToString(deterministic=True)
        logged = LoggedEvent(event.private_to, body)
        for seat in event.private_to:
            index = sum(earlier.reaches(seat) for earlier in draft.events)
            learned[seat - 1] += messages.learned(logged, draft.version, draft.now, index)
        draft.events.append(logged)
    draft.change(loaded_match=match, learned=tuple(learned))
    _ask(draft, match, round_ended)
    if not draft.table.decisions:
        draft.change(winners=match.winners)
        draft.tell(game_ended={"winners": match.winners})


def _ask(draft: Draft, match: Match, round_ended: bool) -> None:
    """Opens a decision for each seat that is waited on and has none."""
    table, settings, waiting_on = draft.table, draft.table.settings, match.waiting_on
    still_open = {d.seat: d for d in table.decisions if d.seat in waiting_on}
    ready_at = draft.now + (settings.round_pause.ToMilliseconds() if round_ended else 0)

    deadline = table.deadline if still_open else None
    if waiting_on and not still_open:
        if seconds := match.game.time_limit(match.state):
            deadline = ready_at + round(seconds * 1000)
        elif settings.HasField("decision_timeout"):
            deadline = ready_at + settings.decision_timeout.ToMilliseconds()

    def opened(seat: SeatNumber) -> Decision:
        identity = decision_id(draft.version, stamp(draft.revision), seat)
        bot_at = _bot_time(table, seat, ready_at, deadline)
        return Decision(identity, seat, table.moves, ready_at, bot_at, draft.now)

    draft.asked += tuple(seat for seat in waiting_on if seat not in still_open)
    draft.change(
        decisions=tuple(still_open.get(seat) or opened(seat) for seat in waiting_on), deadline=deadline
    )


def _bot_time(table: Table, seat: SeatNumber, ready_at: int, deadline: int | None) -> int | None:
    if not table.players[seat - 1].automatic:
        return None
    settings = table.settings
    delay = settings.bot_delay.ToMilliseconds() if settings.HasField("bot_delay") else DEFAULT_BOT_DELAY_MS
    return ready_at + delay if deadline is None else min(ready_at + delay, deadline)
