"""The tables that this replica has lately loaded or committed. Only a commit may trust one."""

from collections import OrderedDict

from facedown_service.table.model import Table

MOST_TABLES = 4096
MOST_BYTES = 32 * 1024 * 1024
"""Of their stored records."""


class TableCache:
    def __init__(self) -> None:
        self._tables: OrderedDict[str, tuple[Table, int]] = OrderedDict()
        self._bytes = 0

    def get(self, table_id: str) -> Table | None:
        found = self._tables.get(table_id)
        return found[0] if found else None

    def put(self, table: Table, size: int) -> None:
        self.drop(table.id)
        self._tables[table.id] = table, size
        self._bytes += size
        while len(self._tables) > MOST_TABLES or self._bytes > MOST_BYTES:
            self.drop(next(iter(self._tables)))

    def drop(self, table_id: str) -> None:
        if found := self._tables.pop(table_id, None):
            self._bytes -= found[1]
