"""What a game's texts are made with. They get views and events alone, so they cannot tell more."""

from facedown_engine.text.contract import Caption, GameTexts, Names
from facedown_engine.text.languages import LANGUAGES, nearest
from facedown_engine.text.phrases import Catalogue, Phrases, catalogues_of

__all__ = ["LANGUAGES", "Caption", "Catalogue", "GameTexts", "Names", "Phrases", "catalogues_of", "nearest"]
