"""Opens the data file: makes it if it is new, checks that it is ours, locks it, and upgrades it."""

import logging
import sqlite3
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path

from facedown_service.store.contract import StoreMisconfigured
from facedown_service.store.sqlite.backup import keep_copy

log = logging.getLogger(__name__)

FORMAT = 3
"""Each format has a script that makes it from the one before."""
APPLICATION_ID = int.from_bytes(b"Fdwn")
OWNER_ONLY = 0o600


def open_file(path: Path) -> sqlite3.Connection:
    """A connection that holds the file's lock until it is closed or the process ends."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Only a new file is touched: closing any descriptor drops the process's locks on a file.
        with suppress(FileExistsError):
            path.touch(OWNER_ONLY, exist_ok=False)
        if not path.is_file():
            raise _not_ours(path)
        with ExitStack() as on_failure:
            db = sqlite3.connect(path.absolute(), timeout=0, isolation_level=None)
            on_failure.callback(db.close)
            _prepare(db, path)
            on_failure.pop_all()
            return db
    except OSError as error:
        raise StoreMisconfigured(f"Cannot use the data file {path}: {error.strerror}.") from None
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise StoreMisconfigured(
                f"Another process is using {path}. Is Facedown already running? "
                "For a second server, give it its own --data file, or let both use --redis."
            ) from None
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise _not_ours(path) from None
        if is_damage(error):
            raise StoreMisconfigured(damaged(path)) from None
        raise StoreMisconfigured(f"Cannot use the data file {path}: {error}.") from None


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    owner, version, objects = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    is_new = not (owner or version or objects)
    if is_new:
        path.chmod(OWNER_ONLY)
    elif owner != APPLICATION_ID:
        raise _not_ours(path)
    elif version > FORMAT:
        raise StoreMisconfigured(f"{path} holds format {version}, newer than {FORMAT}. Upgrade Facedown.")
    elif db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise StoreMisconfigured(damaged(path))
    elif version < FORMAT:
        db.executescript("BEGIN EXCLUSIVE; COMMIT;")  # In this locking mode, the lock stays.
        copy = keep_copy(db, path, version, OWNER_ONLY)
        log.warning(
            "Upgrading %s from format %d to %d. Kept a copy as %s; delete it once you will not roll back.",
            path,
            version,
            FORMAT,
            copy,
        )

    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
    scripts = (files(__package__) / f"format-{number}.sql" for number in range(version + 1, FORMAT + 1))
    schema = "".join(script.read_text("utf-8") for script in scripts)
    db.executescript(
        f"BEGIN EXCLUSIVE; {schema}"
        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;"
    )


def is_damage(error: sqlite3.Error) -> bool:
    """An extended code has its kind in the low byte. An error of Python's own has no code."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damaged(path: Path) -> str:
    return f"The data file {path} is damaged. Restore a backup, or move it away to start empty."


def _not_ours(path: Path) -> StoreMisconfigured:
    return StoreMisconfigured(f"{path} is not a Facedown data file. Name another with --data.")
