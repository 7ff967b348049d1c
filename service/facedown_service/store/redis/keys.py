"""The names of keys. They are a stored format: docs/storage.md describes what each holds."""

import hashlib


class Keys:
    """One shard's. The braces are a hash tag, which puts them all in one slot of a Cluster."""

    def __init__(self, prefix: str, shard: str) -> None:
        self.shard = shard
        self._stem = f"{prefix}{{{shard}}}:"
        self.due = f"{self._stem}due".encode()
        self.state = f"{self._stem}shard".encode()

    def table(self, table_id: str) -> bytes:
        """Also the name of the table's channel."""
        return f"{self._stem}table:{table_id}".encode()

    def log(self, table_id: str) -> bytes:
        return f"{self._stem}log:{table_id}".encode()

    def code(self, join_code: str) -> bytes:
        return f"{self._stem}code:{join_code}".encode()

    def receipt(self, key: str) -> bytes:
        return f"{self._stem}receipt:{key}".encode()

    def counter(self, key: str) -> bytes:
        return f"{self._stem}count:{hashlib.sha256(key.encode()).hexdigest()[:32]}".encode()
