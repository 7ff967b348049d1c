"""`--game`, which several commands share."""

from collections.abc import Callable, Iterable
from typing import Any

import click
from click.core import ParameterSource

from facedown_engine import GAMES, Catalog
from facedown_engine.plugin.loading import CannotLoad, catalog_with


def game_option(envvar: str | None = "FACEDOWN_GAME") -> Callable[[Any], Any]:
    return click.option(
        "--game",
        "sources",
        multiple=True,
        metavar="GAME",
        envvar=envvar,
        show_envvar=True,
        callback=_without_the_demos,
        help="Repeatable. A plug-in game's file or module.",
    )


def _without_the_demos(context: click.Context, _: click.Parameter, sources: tuple[str, ...]) -> list[str]:
    """The same variable names the game that `facedown demo` plays, by any part of its id."""
    from_variable = context.get_parameter_source("sources") is ParameterSource.ENVIRONMENT
    return [s for s in sources if not (from_variable and any(s.lower() in game_id for game_id in GAMES))]


def catalog(sources: Iterable[str]) -> Catalog:
    try:
        return catalog_with(sources)
    except CannotLoad as error:
        raise click.UsageError(str(error)) from None
