"""Presence as both stores keep it: a msgpack map of player id → replica → end of lease."""

from collections.abc import Mapping

from msgspec import msgpack

FORGET_AFTER_MS = 300_000
"""Leases last seconds, so one that ends this long before a player's newest is over, and is dropped."""

_decode = msgpack.Decoder(dict[str, dict[str, int]]).decode


def latest_ends(presence: bytes | None) -> dict[str, int]:
    if not presence:
        return {}
    return {player: max(ends.values()) for player, ends in _decode(presence).items()}


def with_leases(presence: bytes | None, replica: str, leases: Mapping[str, int]) -> bytes:
    """On Redis, renew_leases.lua does the same."""
    players = _decode(presence) if presence else {}
    for player, end in leases.items():
        ends = players.get(player, {}) | {replica: end}
        players[player] = {holder: at for holder, at in ends.items() if at >= end - FORGET_AFTER_MS}
    return msgpack.encode(players)
