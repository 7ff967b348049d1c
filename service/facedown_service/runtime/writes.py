"""A sealed draft as what the store writes, with all that follows from how the table changed."""

from collections.abc import Iterator

from facedown.v1.table_pb2 import TABLE_STATUS_FINISHED
from facedown_service.base.effects import Effect, Erase, KeepLine, OweWebhook, Reindex, RetireCode, RewriteLog
from facedown_service.base.limits import KEPT_FOR_MS
from facedown_service.runtime.formats import pack_entry, pack_table
from facedown_service.runtime.indexes import Trace, rows_of, trace_rows
from facedown_service.store.contract import Version, Write
from facedown_service.table.draft import Draft
from facedown_service.table.erasure import users_of
from facedown_service.table.model import Entry, Table

_ROUNDING_MS = 30_000
"""Index rows outlive their table by up to this, so that most moves need not renew them."""


def write_of(
    draft: Draft, entry: Entry | None, keep_finished_ms: int = KEPT_FOR_MS, rendered: bytes = b""
) -> Write:
    base, table = draft.base, draft.table
    expected = base.revision or None
    if draft.erased:
        return Write(base.id, expected, base.join_code, effects=tuple(_effects_of_erasing(draft)))
    if entry is None:
        return Write(table.id, expected, table.join_code, draft.due_at, effects=tuple(draft.effects))
    record, logged = pack_table(table), pack_entry(table.revision, entry)
    if draft.rewritten:
        draft.effects.append(RewriteLog({e.version: pack_entry(b"", e) for e in draft.rewritten}))
    if entry.hidden:
        expires_at = _expiry(table, table.changed_at, keep_finished_ms)
        version = Version(None, table.revision, record, logged, expires_at, rendered)
        webhooks = table.settings.webhooks
        if (entry.events or entry.news_for) and webhooks.whispers and not webhooks.results_only:
            draft.effects += _owe_webhook(draft, table, reindex=True)
        return Write(table.id, expected, table.join_code, draft.due_at, version, tuple(draft.effects))

    # An expiry never moves back because a clock did.
    expires_at = _expiry(table, max(table.changed_at, base.changed_at), keep_finished_ms)
    effects = list(draft.effects)
    if base.join_code != table.join_code:
        effects.append(RetireCode(base.join_code))
    until = _rounded_up(expires_at)
    only_a_move = base.decisions and table.decisions and base.players is table.players
    reindex = not (
        only_a_move
        and base.settings is table.settings
        and base.created_at
        and until == _rounded_up(_expiry(base, base.changed_at, keep_finished_ms))
    )
    if reindex:
        rows = rows_of(table, until)
        effects.append(Reindex(tuple(rows_of(base, until).keys() - rows), rows))
        if table.line:
            effects.append(KeepLine(table.line.first_id, until))
    if table.settings.HasField("webhooks"):
        finishes = table.status == TABLE_STATUS_FINISHED != base.status
        if finishes or not table.settings.webhooks.results_only:
            effects += _owe_webhook(draft, table, reindex=reindex)
    version = Version(table.version, table.revision, record, logged, expires_at, rendered)
    return Write(table.id, expected, table.join_code, draft.due_at, version, tuple(effects))


def _effects_of_erasing(draft: Draft) -> Iterator[Effect]:
    settings = draft.base.settings
    yield Reindex(tuple(rows_of(draft.base, 0)), {})
    if settings.HasField("webhooks") and not settings.webhooks.results_only:
        yield from _owe_webhook(draft, draft.base, reindex=True)
    yield Erase()


def _owe_webhook(draft: Draft, table: Table, *, reindex: bool) -> Iterator[Effect]:
    """The rows cover each move that does not renew them."""
    yield OweWebhook(draft.now, draft.now + KEPT_FOR_MS)
    if reindex and (users := users_of(table)):
        until = _rounded_up(max(draft.now, table.deadline or 0) + KEPT_FOR_MS)
        yield Reindex((), trace_rows(users, Trace.OWED, table.id, until))


def _expiry(table: Table, changed_at: int, keep_finished_ms: int) -> int:
    if table.started_at and not table.decisions:
        return changed_at + keep_finished_ms
    return max(changed_at, table.deadline or table.start_at or 0) + KEPT_FOR_MS


def _rounded_up(time: int) -> int:
    return time - time % _ROUNDING_MS + _ROUNDING_MS
