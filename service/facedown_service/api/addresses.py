"""Which calls count as one client's, for the limits that keep a client to its share."""

import ipaddress
from functools import lru_cache


def network_of(address: str) -> str:
    """One client has a whole /64 of IPv6 addresses, and any port that a proxy may report."""
    ip = _parse(address)
    if isinstance(ip, ipaddress.IPv6Address):
        return str(ipaddress.IPv6Network((int(ip), 64), strict=False))
    return str(ip or "unknown")


@lru_cache(maxsize=1024)
def own_network(address: str, forwarded: bool) -> str | None:
    """None where all callers may share the address: a private one, with no header to say who is behind it."""
    ip = _parse(address)
    return network_of(address) if forwarded or (ip and ip.is_global) else None


def _parse(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    host = address[1:].partition("]")[0] if address.startswith("[") else address
    if host.count(":") == 1:
        host = host.partition(":")[0]
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return None
    return (ip.ipv4_mapped or ip) if isinstance(ip, ipaddress.IPv6Address) else ip
