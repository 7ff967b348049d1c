"""Where tables are kept: Redis, or an embedded SQLite file."""
