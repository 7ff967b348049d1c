"""The two lookups in Unicode's data that Python lacks. `make unicode` writes their tables."""

import json
import re
from importlib.resources import files
from unicodedata import normalize

_TABLES = json.loads((files(__package__) / "tables.json").read_bytes())
_INVISIBLE = re.compile(f"[{''.join(f'{first}-{last}' for first, last in _TABLES['invisible'].items())}]")
_CONFUSABLES = str.maketrans(_TABLES["confusables"])


def visible(text: str) -> str:
    """Without its default-ignorable and format characters."""
    return _INVISIBLE.sub("", text)


def skeleton(text: str) -> str:
    """That of UTS #39, for text that is all visible. Two that look alike have the same one."""
    return normalize("NFD", normalize("NFD", text).translate(_CONFUSABLES))
