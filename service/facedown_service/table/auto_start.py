"""Lobbies that start by themselves."""

from facedown_service.base.effects import Erase
from facedown_service.table import seating, turns
from facedown_service.table.draft import Draft


def start_if_due(draft: Draft) -> None:
    """Once `bots_after` has run out. If it has not, puts the due-queue's row right."""
    table = draft.table
    if table.start_at is None or table.start_at > draft.now:
        draft.reschedule()
    elif not table.seats_of_people:
        draft.effects.append(Erase())
    else:
        for _ in range(table.seats - len(table.players)):
            seating.seat_bot(draft, "", 0, table.bots_language)
        turns.start(draft, ())
