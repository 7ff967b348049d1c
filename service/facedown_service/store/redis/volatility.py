"""Whether a Redis could lose its tables, going by its INFO. Most hosts withhold CONFIG GET."""

import re

from facedown_service.store.redis.client.url import Address


def risks_of(address: Address, info: bytes) -> list[str]:
    """Each says how to mend it."""
    fields = dict(re.findall(r"(?m)^(\w+):(\S+)", info.decode(errors="replace")))
    risks = []
    if fields.get("aof_enabled", "0") == fields.get("connected_slaves", "0") == "0":
        risks.append(
            f"Redis at {address} has neither an append-only file nor a standby, so a crash loses tables. "
            "Set appendonly to yes."
        )
    if (policy := fields.get("maxmemory_policy", "noeviction")) != "noeviction":
        risks.append(
            f"Redis at {address} has maxmemory-policy {policy}, which can drop tables. Set it to noeviction."
        )
    return risks
