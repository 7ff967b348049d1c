"""The rules of a table, whatever its game, as pure functions of a draft."""
