"""A commit as a script with its keys and arguments."""

from collections.abc import Sequence
from typing import assert_never

from facedown_service.base import effects
from facedown_service.store.contract import DELETED, LAST_KEY, Receipt, Version, Write
from facedown_service.store.redis import scripts
from facedown_service.store.redis.client.connection import Argument
from facedown_service.store.redis.client.router import Script
from facedown_service.store.redis.keys import Keys

_NO_VERSION = Version(number=0, revision=b"", record=b"", entry=b"", expires_at=0)


def script_for(
    home: Keys, writes: Sequence[Write], receipt: Receipt | None, subscribed: bool
) -> tuple[Script, list[bytes], list[Argument]]:
    keys = [home.due, home.receipt(receipt.key)] if receipt else [home.due]
    arguments: list[Argument] = [int(subscribed)]
    arguments += [1, receipt.ttl_ms, receipt.value] if receipt else [b""]
    for write in writes:
        keys += _keys(home, write)
        arguments += [*_arguments(write, write.version or _NO_VERSION), len(write.effects)]
        for effect in write.effects:
            its_keys, its_arguments = _effect(home, write.table_id, effect)
            keys += its_keys
            arguments += [type(effect).__name__, *its_arguments]
    only_erases = all(effects.Erase() in write.effects for write in writes)
    return scripts.ERASE if only_erases else scripts.COMMIT, keys, arguments


def _keys(home: Keys, write: Write) -> list[bytes]:
    return [home.table(write.table_id), home.log(write.table_id), home.code(write.join_code)]


def _arguments(write: Write, version: Version) -> list[Argument]:
    return [
        write.table_id,
        write.expected or b"",
        b"" if write.due_at is None else write.due_at,
        version.number or b"",
        version.revision,
        version.record,
        version.entry,
        version.expires_at,
        version.rendered,
    ]


def _effect(home: Keys, table_id: str, effect: effects.Effect) -> tuple[list[bytes], list[Argument]]:
    """In the order in which commit.lua takes them."""
    match effect:
        case effects.RetireCode(join_code):
            return [home.code(join_code)], []
        case effects.Revoke(token_hash, standing):
            return [], [token_hash, standing.value]
        case effects.DropStanding(token_hash, first_id):
            return [home.line(first_id)], [token_hash]
        case effects.AdmitSpectator(token_hash, most):
            return [], [token_hash, most]
        case effects.InheritStandings(source_id, first_id, generation):
            return [home.table(source_id), home.line(first_id)], [generation]
        case effects.KeepLine(first_id, until):
            return [home.line(first_id)], [until]
        case effects.Reindex():
            return [home.index, home.index_expiry], index_changes(effect)
        case effects.ExpectRows(name, known, limit):
            return [home.index], [len(known), *known, *index_range(name, b""), limit]
        case effects.OweWebhook(due_at, expires_at):
            return [home.owed, *home.outbox(table_id)], [due_at, expires_at, DELETED]
        case effects.RewriteLog(entries):
            _, queue = home.outbox(table_id)
            return [queue], [len(entries), *(part for entry in entries.items() for part in entry)]
        case effects.ClearSpectators() | effects.Erase():
            return [], []
        case _:
            assert_never(effect)


def index_changes(rows: effects.Reindex) -> list[Argument]:
    arguments: list[Argument] = [len(rows.removed), *rows.removed, len(rows.kept)]
    for row in rows.kept.items():
        arguments += row
    return arguments


def index_range(name: bytes, after: bytes) -> tuple[bytes, bytes]:
    return b"(" + name + after, b"(" + name + LAST_KEY
