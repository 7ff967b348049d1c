"""The built-in games. A game listed here is served by default, and joins every generic test."""

from facedown_engine.catalog import Catalog
from facedown_engine.games import criminal_dance, white_rose

GAMES = Catalog([criminal_dance.GAME, white_rose.GAME])
