"""What a game gives to be put into words: usually the module in its `text` folder."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias

from facedown_engine.text.phrases import Catalogue, Phrases

Names: TypeAlias = tuple[str, ...]
"""The players' names, indexed by seat. Index 0 is nobody."""

Caption: TypeAlias = tuple[str, str]
"""A choice's label, and its group; the group is empty for a choice without a target."""


class GameTexts(Protocol):
    """Picks phrases for the game's own messages.

    Its catalogues hold `game.name` and `game.description`, and a `name` and a `description` under
    each key of the glossary. The shared phrases in this folder are there for it to use too.
    """

    @property
    def GLOSSARY(self) -> Sequence[str]: ...

    def catalogue(self, language: str, /) -> Catalogue:
        """Whatever it lacks is taken from the English one."""

    def event(self, say: Phrases, names: Names, event: Any, owner: str | None) -> str | None:
        """One sentence, or None for an unknown kind. `owner` is for `Phrases.told`."""

    def board(self, say: Phrases, names: Names, board: Any) -> list[str]: ...

    def secrets(self, say: Phrases, names: Names, secrets: Any) -> list[str]: ...

    def prompt(self, say: Phrases, names: Names, view: Any, seat: int, actions: Sequence[Any], /) -> str: ...

    def captions(self, say: Phrases, names: Names, view: Any, actions: Iterable[Any], /) -> Iterable[Caption]:
        """One for each action, in order."""
