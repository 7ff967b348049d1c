"""A sealed draft as what the store writes, with all that follows from how the table changed."""

from facedown_service.base.effects import Erase, RetireCode
from facedown_service.base.limits import KEPT_FOR_MS
from facedown_service.runtime.formats import pack_entry, pack_table
from facedown_service.store.contract import Version, Write
from facedown_service.table.draft import Draft
from facedown_service.table.model import Entry


def write_of(draft: Draft, entry: Entry | None) -> Write:
    base, table = draft.base, draft.table
    expected = base.revision or None
    if draft.erased:
        return Write(base.id, expected, base.join_code, effects=(Erase(),))
    effects, version = tuple(draft.effects), None
    if base.join_code != table.join_code:
        effects += (RetireCode(base.join_code),)
    if entry:
        expires_at = max(draft.now, table.deadline or 0) + KEPT_FOR_MS
        record, logged = pack_table(table), pack_entry(table.revision, entry)
        version = Version(table.version, table.revision, record, logged, expires_at)
    return Write(table.id, expected, table.join_code, draft.due_at, version, effects)
