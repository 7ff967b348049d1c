"""Lobbies that start by themselves."""

from facedown_engine import GameUnavailable
from facedown_service.base.effects import Erase
from facedown_service.base.errors import ApiError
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
        empty_seats = table.seats - len(table.players)
        try:
            for _ in range(empty_seats):
                seating.seat_bot(draft, "", 0, table.bots_language)
            turns.start(draft, ())
        except ApiError as error:  # No caller would hear of it. This is logged, and tried again.
            raise GameUnavailable(f"A lobby of {table.game_id} cannot start. {error.message}") from None
