"""Captions for views, events and decisions, in each language.

Text is made from views and events alone, so it cannot tell more than they do. A game's texts are the
folder named by its id: a module that picks phrases (see `contract`), and a catalogue per language.
"""

from facedown_service.text.languages import LANGUAGES
from facedown_service.text.narrator import Narrator, game_info, narrator_for

__all__ = ["LANGUAGES", "Narrator", "game_info", "narrator_for"]
