"""Carrying a change at a finished table on to the rematches that are open already."""

from collections.abc import Callable
from functools import partial

from facedown_service.api.context import Context
from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason
from facedown_service.runtime.repository import Command
from facedown_service.table.callers import SERVER, Caller
from facedown_service.table.draft import Draft
from facedown_service.table.model import Table
from facedown_service.table.permissions import Viewer
from facedown_service.views.rendering import Rendering

AtRematch = Callable[[Table, Draft, Viewer], None]
"""A command that is also given the table which the caller named."""

_NOT_AT_TABLE = (Reason.TABLE_NOT_FOUND, Reason.PLAYER_NOT_FOUND, Reason.REMOVED_FROM_TABLE, Reason.BAD_TOKEN)


async def update_with_rematches(
    context: Context, table_id: str, caller: Caller, command: Command, at_rematch: AtRematch
) -> Rendering:
    """The latest goes first, so that a call that was cut short can be repeated.

    Each rematch judges the caller for itself, and one where they have no place is passed over.
    """
    repository = context.repository
    named = await repository.dry_run(table_id, caller, command)

    async def update_after(table: Table, depth: int) -> None:
        if depth >= limits.REMATCHES_FOLLOWED or not (rematch := await _next_in_line(context, table)):
            return
        await update_after(rematch, depth + 1)
        try:
            updated = await repository.update(rematch.id, caller, partial(at_rematch, named))
        except ApiError as error:
            if error.reason not in _NOT_AT_TABLE:
                raise
        else:
            if not rematch.rematch_id:
                await update_after(updated.table, depth + 1)  # One may have opened meanwhile.

    await update_after(named, 0)
    rendering = await repository.update(table_id, caller, command)
    if not named.rematch_id:
        await update_after(rendering.table, 0)
    return rendering


async def _next_in_line(context: Context, table: Table) -> Table | None:
    """The table's rematch, or if that is gone, the first that is left of those after it."""
    if not table.rematch_id:
        return None
    try:
        return (await context.repository.load(table.rematch_id, SERVER)).table
    except ApiError as error:
        if error.reason is not Reason.TABLE_NOT_FOUND:
            raise
    line = await context.lists.rematches(table.line.first_id if table.line else table.id)
    later = [other for other in line if other.generation > table.generation]
    return min(later, key=lambda other: other.generation, default=None)
