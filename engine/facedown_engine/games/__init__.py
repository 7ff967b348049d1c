"""A folder per game. Each one declares a `GAME`."""
