"""Keys and secrets, from flags and from files. No error or warning quotes one."""

import base64
import binascii
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

SHORTEST_ADMIN_KEY = 20
WEBHOOK_SECRET_BYTES = range(24, 65)

log = logging.getLogger(__name__)


def lines_of(path: Path) -> dict[str, str]:
    """Each line that is neither blank nor a comment, under its place."""
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (OSError, UnicodeError):
        raise click.UsageError(f"{path} cannot be read as text.") from None
    numbered = enumerate(map(str.strip, text.splitlines()), 1)
    lines = {f"Line {n} of {path}": line for n, line in numbered if line and not line.startswith("#")}
    if not lines:
        raise click.UsageError(f"{path} is empty.")
    return lines


def first_line(path: Path) -> str:
    return next(iter(lines_of(path).values()))


def api_keys(given: Sequence[str], path: Path | None) -> tuple[str, ...]:
    keys = []
    for place, key in _placed("--api-key", given, path):
        if not (key and key.isascii() and key.isprintable()):
            raise click.UsageError(f"{place}: an API key must be printable ASCII, and not empty.")
        if re.search(r"""\s#|^["'`]|["'`]$""", key):
            log.warning("%s has quotes or a comment, which count as part of the key.", place)
        keys.append(key)
    return tuple(keys)


def admin_keys(given: Sequence[str], path: Path | None) -> tuple[str, ...]:
    keys = []
    for place, key in _placed("--admin-key", given, path):
        if len(key) < SHORTEST_ADMIN_KEY or re.search(r"""[^!-~]|["'`]""", key):
            raise click.UsageError(
                f"{place}: an admin key must be {SHORTEST_ADMIN_KEY} or more visible ASCII characters, "
                "with no space or quote. `openssl rand -hex 24` makes one."
            )
        keys.append(key)
    return tuple(keys)


def webhook_secrets(given: Sequence[str], path: Path | None) -> tuple[bytes, ...]:
    secrets = []
    for place, text in _placed("--webhook-secret", given, path):
        try:
            secret = base64.b64decode(text.removeprefix("whsec_").encode(), validate=True)
        except binascii.Error:
            secret = b""
        if not text.startswith("whsec_") or len(secret) not in WEBHOOK_SECRET_BYTES:
            raise click.UsageError(
                f"{place}: a webhook secret must be whsec_ and then {WEBHOOK_SECRET_BYTES[0]} to "
                f"{WEBHOOK_SECRET_BYTES[-1]} bytes in base64, as from `openssl rand -base64 32`."
            )
        secrets.append(secret)
    return tuple(secrets)


def _placed(flag: str, given: Sequence[str], path: Path | None) -> Iterator[tuple[str, str]]:
    yield from ((flag, text.strip()) for text in given)
    if path:
        yield from lines_of(path).items()
