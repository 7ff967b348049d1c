"""Answers that the server gives in a person's place: the bots' and the clock's."""

import logging
from typing import Any

from facedown.v1 import table_pb2
from facedown_engine import Choice, Match, Rng, clock, deductive_bot, random_bot
from facedown_service.base import metrics
from facedown_service.table import turns
from facedown_service.table.draft import Draft
from facedown_service.table.model import Decision, Mover

HOLD_OFF_MS = 30_000

log = logging.getLogger(__name__)


def take_due_turn(draft: Draft, outage_ended_at: int) -> None:
    """Makes the bot's move or the expiry that is due. If none is, puts the due-queue's row right."""
    table, due_at = draft.table, draft.table.due_at
    if table.match is None or due_at is None or due_at > draft.now:
        draft.reschedule()
        return

    for decision in table.decisions:
        if decision.bot_at == due_at:
            turns.move(
                draft, table.match, decision.seat, _bot_choice(draft, table.match, decision), Mover.BOT
            )
            return

    held_until = outage_ended_at + HOLD_OFF_MS
    if table.started_at < outage_ended_at and draft.now < held_until:
        draft.reschedule(held_until)
    else:
        expire(draft, table.match)


def expire(draft: Draft, match: Match) -> None:
    """Decides every open decision as the clock does."""
    for decision in draft.table.decisions:
        if decision in draft.table.decisions:  # One seat's answer may have closed another's decision.
            draft.tell(timed_out={"seat": decision.seat})
            choice = clock(match, decision.seat, _rng(match, decision))
            match = turns.move(draft, match, decision.seat, choice, Mover.CLOCK)


def suggestion(match: Match, decision: Decision) -> Choice[Any]:
    return deductive_bot(match, decision.seat, _rng(match, decision))


def _bot_choice(draft: Draft, match: Match, decision: Decision) -> Choice[Any]:
    if draft.table.players[decision.seat - 1].bot == table_pb2.BOT_LEVEL_RANDOM:
        return random_bot(match, decision.seat, _rng(match, decision))
    try:
        return match.offered(decision.seat, suggestion(match, decision).key)
    except Exception:
        metrics.DUE_FAILURES.inc()
        log.exception("A bot failed, so the clock's choice was played", extra={"table": draft.table.id})
        return clock(match, decision.seat, _rng(match, decision))


def _rng(match: Match, decision: Decision) -> Rng:
    """A stream per decision, so that neither chat, hints nor the order of answers changes a game."""
    return Rng(match.seed, f"bots/{decision.moves_before}/{decision.seat}")
