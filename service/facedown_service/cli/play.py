"""`facedown play`."""

import math
import shlex
from functools import partial
from typing import Any

import click

from facedown_service.cli.connecting import ADDRESS_HELP, api_key_option, connected, language_option, run
from facedown_terminal.play import Wishes, play
from facedown_terminal.text import harmless

_LOCAL_SERVER = "127.0.0.1:50051"
_WEEK = 7 * 24 * 3600

_option = partial(click.option, show_envvar=True, show_default=True)


@click.command("play")
@click.argument("game", required=False, envvar="FACEDOWN_GAME")
@_option(
    "--join",
    envvar="FACEDOWN_JOIN",
    type=harmless,
    metavar="CODE",
    help="Join a friend's table instead of hosting.",
)
@_option("--spectate", envvar="FACEDOWN_SPECTATE", is_flag=True, help="With --join: watch, without a seat.")
@_option("--name", envvar="FACEDOWN_NAME", type=harmless, metavar="NAME", help="Your name at the table.")
@_option(
    "--bots",
    envvar="FACEDOWN_BOTS",
    type=click.IntRange(1),
    metavar="N",
    help="Start at once, against this many bots.",
)
@_option(
    "--bot-delay",
    envvar="FACEDOWN_BOT_DELAY",
    type=click.FloatRange(0, 60),
    default=1,
    metavar="SECONDS",
    help="A bot's pause before it moves.",
)
@_option(
    "--time-limit",
    envvar="FACEDOWN_TIME_LIMIT",
    type=click.IntRange(1, _WEEK),
    metavar="SECONDS",
    help="The time allowed for a decision. None if not given.",
)
@_option(
    "--hints/--no-hints", envvar="FACEDOWN_HINTS", default=True, help="Whether players may ask for hints."
)
@language_option
@_option("--server", envvar="FACEDOWN_SERVER", default=_LOCAL_SERVER, metavar="ADDRESS", help=ADDRESS_HELP)
@api_key_option
def command(language: str, server: str, api_key: str, **options: Any) -> None:
    """Host or join a table in the terminal.

    GAME is the id or name of a game to host, or a part of one. What you leave out, you are asked.
    """
    where = "" if server == _LOCAL_SERVER else f" --server {shlex.quote(server)}"
    wishes = Wishes(invitation=f"facedown play{where} --join", **options)
    if math.isnan(wishes.bot_delay):
        raise click.ClickException("--bot-delay takes a number of seconds.")
    if wishes.spectate and not wishes.join:
        raise click.ClickException("--spectate needs the table's code: give it with --join.")
    if wishes.join and wishes.bots:
        raise click.ClickException("--bots is for a table that you host, so it does not go with --join.")

    async def job() -> None:
        async with connected(server, language, api_key) as client:
            await play(client, wishes)

    run(job())
