"""`facedown demo`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from click.core import ParameterSource

from facedown_client import Client
from facedown_engine import Catalog
from facedown_engine.plugin.loading import load
from facedown_service.cli.connecting import ADDRESS_HELP, api_key_option, connected, language_option, run
from facedown_service.cli.games import catalog, game_option
from facedown_terminal.demo import demo


@click.command("demo")
@click.argument("game", required=False)
@click.option(
    "--players",
    type=int,
    envvar="FACEDOWN_PLAYERS",
    show_envvar=True,
    metavar="N",
    help="How many bots play. Five, or the nearest that the game allows, if not given.",
)
@game_option
@language_option
@click.option(
    "--server",
    envvar="FACEDOWN_SERVER",
    show_envvar=True,
    metavar="ADDRESS",
    help=f"{ADDRESS_HELP} Without it the demo starts its own.",
)
@api_key_option
def command(
    game: str | None,
    players: int | None,
    sources: tuple[str, ...],
    language: str,
    server: str | None,
    api_key: str,
) -> None:
    """Watch bots play a whole game.

    GAME is a game's id or name, or a part of one. The default is the one that --game loads, or else the
    server's first.
    """
    if server:
        if click.get_current_context().get_parameter_source("sources") is ParameterSource.COMMANDLINE:
            raise click.UsageError(
                "--game loads a game into the demo's own server, so it cannot go with --server."
            )
        sources = ()  # The variable may be set for that server's sake.
    games = catalog(sources)
    if sources and not game:
        game = load(sources[0])[0].id

    async def job() -> None:
        async with connected(server, language, api_key) if server else _own_server(games, language) as client:
            await demo(client, game, players)

    run(job())


@asynccontextmanager
async def _own_server(games: Catalog, language: str) -> AsyncIterator[Client]:
    # Imported here, so that a demo against another server starts sooner.
    from facedown_service.base.clock import Clock
    from facedown_service.base.config import Config
    from facedown_service.server import running

    with TemporaryDirectory(prefix="facedown-demo-") as folder:
        config = Config(grpc_port=0, http_port=0, data_file=Path(folder, "tables.db"))
        async with (
            running(config, games, Clock()) as server,
            Client(f"{config.host}:{server.grpc_port}", language=language) as client,
        ):
            yield client
