"""Spectators and removed tokens. There can be thousands, so the store keeps them beside the record."""

from facedown_service.base.effects import InheritStandings
from facedown_service.table.draft import Draft
from facedown_service.table.model import Table


def inherit(rematch: Draft, finished: Table) -> None:
    rematch.effects.append(InheritStandings(finished.id))
