"""What people type, on its way to other people's screens."""

import re

_DIRECTION_MARK = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def without_direction_marks(typed: str) -> str:
    """Whoever pasted them cannot see them, and they would reorder the text around."""
    return _DIRECTION_MARK.sub("", typed)
