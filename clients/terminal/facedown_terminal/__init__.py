"""Facedown in a terminal, for any game: what `facedown play` and `facedown demo` show.

It stands on facedown_client alone. The commands are its public face; these names are not.
"""
