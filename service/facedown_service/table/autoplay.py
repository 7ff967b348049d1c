"""Answers that the server gives in a person's place: the bots' and the clock's.

How long a choice takes depends on what the seat holds, so it is made before it is due, and played on time.
"""

import logging
from typing import Any, TypeAlias

from msgspec import structs

from facedown.v1 import table_pb2
from facedown_engine import Choice, Match, Rng, clock, deductive_bot, random_bot
from facedown_service.base import metrics
from facedown_service.table import turns
from facedown_service.table.draft import Draft
from facedown_service.table.model import Decision, Mover, Table

HOLD_OFF_MS = 30_000
CLOCK_ERROR_MS = 5_000
"""A table that last changed further ahead than this did so under a wrong clock."""

Chosen: TypeAlias = dict[Decision, Choice[Any]]

log = logging.getLogger(__name__)


def turn_time(table: Table, outage_ended_at: int) -> int | None:
    """When the server next acts here. After an outage the clock holds off, so that players can come back."""
    due_at = table.due_at
    if due_at and 0 < table.started_at < outage_ended_at and not has_bot_turn(table):
        return max(due_at, outage_ended_at + HOLD_OFF_MS)
    return due_at


def has_bot_turn(table: Table) -> bool:
    return any(decision.bot_at is not None for decision in table.decisions)


def due_by(table: Table, time: int) -> list[Decision]:
    """The decisions that a bot or the clock will have answered by then."""
    return [d for d in table.decisions if (due_at := d.bot_at or table.deadline) and due_at <= time]


def choose(table: Table, match: Match, decision: Decision) -> Choice[Any]:
    """As the seat's bot does, or the clock if it has none."""
    seat = decision.seat
    if decision.bot_at is None:
        return clock(match, seat, _rng(match, decision))
    if table.players[seat - 1].bot == table_pb2.BOT_LEVEL_RANDOM:
        return random_bot(match, seat, _rng(match, decision))
    try:
        return match.offered(seat, suggestion(match, decision).action)
    except Exception:
        choice = clock(match, seat, _rng(match, decision))  # This raises if it is the game that is broken.
        metrics.DUE_FAILURES.inc()
        log.exception("A bot failed, so the clock's choice was played", extra={"table": table.id})
        return choice


def suggestion(match: Match, decision: Decision) -> Choice[Any]:
    return deductive_bot(match, decision.seat, _rng(match, decision))


def take_due_turn(draft: Draft, outage_ended_at: int, chosen: Chosen | None = None) -> None:
    """Makes the bot's move or the expiry that is due. If none is, puts the due-queue's row right."""
    table, at = draft.table, turn_time(draft.table, outage_ended_at)
    if table.match is None or at is None or at > draft.now:
        draft.reschedule(at or 0)
    elif decision := next((d for d in table.decisions if d.bot_at == at), None):
        choice = (chosen or {}).get(decision) or choose(table, table.match, decision)
        turns.move(draft, table.match, decision.seat, choice, Mover.BOT)
    else:
        expire(draft, table.match, chosen)


def expire(draft: Draft, match: Match, chosen: Chosen | None = None) -> None:
    """Decides every open decision as the clock does."""
    for decision in draft.table.decisions:
        if decision in draft.table.decisions:  # One seat's answer may have closed another's decision.
            draft.tell(timed_out={"seat": decision.seat})
            choice = (chosen or {}).get(decision) or clock(match, decision.seat, _rng(match, decision))
            match = turns.move(draft, match, decision.seat, choice, Mover.CLOCK)


def undo_clock_error(draft: Draft) -> None:
    """Brings back the times that were set while the clock ran ahead."""
    table, error = draft.table, draft.table.changed_at - draft.now
    if error <= CLOCK_ERROR_MS:
        return
    decisions = tuple(
        structs.replace(
            d,
            opened_at=min(d.opened_at, draft.now),
            ready_at=d.ready_at - error,
            bot_at=d.bot_at and d.bot_at - error,
        )
        for d in table.decisions
    )
    draft.change(
        decisions=decisions,
        deadline=table.deadline and table.deadline - error,
        start_at=table.start_at and table.start_at - error,
        started_at=table.started_at - error if table.started_at > draft.now else table.started_at,
    )


def _rng(match: Match, decision: Decision) -> Rng:
    """A stream per decision, so that neither chat, hints nor the order of answers changes a game."""
    return Rng(match.seed, f"bots/{decision.moves_before}/{decision.seat}")
