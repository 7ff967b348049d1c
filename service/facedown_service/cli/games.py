"""`--game`, which several commands share."""

from collections.abc import Iterable

import click

from facedown_engine import Catalog
from facedown_engine.plugin.loading import CannotLoad, catalog_with

game_option = click.option(
    "--game",
    "sources",
    multiple=True,
    metavar="GAME",
    envvar="FACEDOWN_GAME",
    show_envvar=True,
    help="Repeatable. A plug-in game's file or module.",
)


def catalog(sources: Iterable[str]) -> Catalog:
    try:
        return catalog_with(sources)
    except CannotLoad as error:
        raise click.UsageError(str(error)) from None
