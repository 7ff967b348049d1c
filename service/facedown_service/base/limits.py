"""Every size, depth and rate that the server enforces. docs/limits.md states them."""

from dataclasses import dataclass

REQUEST_BYTES = 64 * 1024
JSON_DEPTH = 16
NAME_LENGTH = 32
CHAT_LENGTH = 500
SEED_LENGTH = 256
LANGUAGE_LENGTH = 64
USER_ID_LENGTH = 128
KEPT_FOR_MS = 7 * 24 * 3600 * 1000

CHAT_LINES_PER_TABLE = 5_000
CHAT_BYTES_PER_TABLE = 512 * 1024
CHAT_BURST = 10
CHAT_INTERVAL_MS = 1_000
SEAT_CHANGES_PER_TABLE = 1_000
"""Joins, added bots and switches to autopilot. Leaving and taking a seat back are never refused."""


@dataclass(frozen=True)
class Limits:
    """The limits that an operator can set."""

    spectators: int = 2_000
    """Per table."""
    streams_per_token: int = 16
    """On one replica."""
    streams: int = 20_000
    """On one replica."""
    calls: int = 1_000
    """Under way on one replica. More are shed."""
    creates_per_minute: int = 120
    """Per client address, over all replicas."""
    wrong_codes_per_minute: int = 60
    """Per client address, over all replicas."""
