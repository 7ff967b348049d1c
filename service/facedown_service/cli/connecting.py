"""What the commands that call a server have in common."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

import click

from facedown_client import Client, FacedownError, Unavailable
from facedown_terminal.text import harmless

ADDRESS_HELP = "A server's gRPC address: HOST:PORT, https://HOST:PORT for TLS, or several between commas."
LOCAL_SERVER = "127.0.0.1:50051"

server_option = click.option(
    "--server",
    envvar="FACEDOWN_SERVER",
    show_envvar=True,
    default=LOCAL_SERVER,
    show_default=True,
    metavar="ADDRESS",
    help=ADDRESS_HELP,
)
language_option = click.option(
    "--language",
    envvar="FACEDOWN_LANGUAGE",
    show_envvar=True,
    default="en",
    show_default=True,
    callback=lambda _context, _option, tag: harmless(tag).strip() or "en",
    metavar="TAG",
    help="The language of the game's text, such as en, zh-Hant or zh-Hans.",
)
api_key_option = click.option(
    "--api-key",
    envvar="FACEDOWN_API_KEY",
    show_envvar=True,
    default="",
    show_default=False,
    metavar="KEY",
    help="For a server that needs one to open a table.",
)

_FIRST_CONTACT_SECONDS = 3


@asynccontextmanager
async def connected(
    address: str, language: str, api_key: str = "", admin_key: str = ""
) -> AsyncIterator[Client]:
    """Fails soon if nothing is there, and is patient from then on."""
    try:
        scout = Client(
            address,
            timeout=_FIRST_CONTACT_SECONDS * len(address.split(",")),
            attempt_timeout=_FIRST_CONTACT_SECONDS,
        )
    except ValueError as error:
        raise click.ClickException(f"--server: {error}") from None
    async with scout:
        try:
            await scout.list_games()
        except Unavailable:
            raise click.ClickException(
                f"No Facedown server answers gRPC at {address}. "
                "Start one with `facedown serve`, or give its gRPC address with --server."
            ) from None
    async with Client(address, language=language, api_key=api_key, admin_key=admin_key) as client:
        yield client


def run(job: Coroutine[Any, Any, None]) -> None:
    """Runs it to its end. A refusal is one plain line; a signal or a closed pipe is none."""
    try:
        asyncio.run(_until_told_to_stop(job))
    except FacedownError as error:
        raise click.ClickException(harmless(str(error))) from None
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise click.exceptions.Exit(130) from None
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


async def _until_told_to_stop(job: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(job)
    with suppress(AttributeError, NotImplementedError):  # Windows has only Ctrl-C.
        for number in (signal.SIGHUP, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    await task
