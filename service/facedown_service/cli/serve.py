"""`facedown serve`."""

import asyncio
import gc
import logging
import os
import signal
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import platformdirs

from facedown_engine import GAMES
from facedown_service.base.clock import Clock
from facedown_service.base.config import Config, Tls
from facedown_service.base.limits import Limits
from facedown_service.base.logs import log_as_json, log_loop_failure
from facedown_service.server import CannotStart, Server, running

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

_DEFAULT = Config()
_PORT = click.IntRange(0, 65535)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_LONGEST_DRAIN_DELAY = 5
"""With the grace for calls under way, a replica is then gone within 10 s."""
_OBJECTS_PER_COLLECTION = 20_000
"""At Python's default, the collector keeps visiting versions that are about to be replaced."""

log = logging.getLogger(__name__)


def _option(flag: str, meaning: str, *name: str, **settings: Any) -> Callable[[Any], Any]:
    variable = "FACEDOWN_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *name, help=meaning, envvar=variable, show_envvar=True, **settings)


def _limit(name: str, meaning: str) -> Callable[[Any], Any]:
    default = getattr(_DEFAULT.limits, name)
    flag = "--max-" + name.replace("_", "-")
    return _option(flag, meaning, name, type=click.IntRange(1), default=default, metavar="N")


@click.command("serve")
@_option("--host", "The address to listen on; 0.0.0.0 for all.", default=_DEFAULT.host)
@_option(
    "--grpc-port", "For gRPC; 0 picks a free one.", type=_PORT, default=_DEFAULT.grpc_port, metavar="PORT"
)
@_option(
    "--http-port",
    "For REST, the web table and probes.",
    type=_PORT,
    default=_DEFAULT.http_port,
    metavar="PORT",
)
@_option(
    "--redis", "redis://, redis+sentinel://, redis+cluster:// (rediss for TLS) or unix://.", metavar="URL"
)
@_option("--redis-file", "A file that holds the Redis URL.", type=_FILE)
@_option("--redis-prefix", "For every key and channel.", default=_DEFAULT.redis_prefix)
@_option(
    "--redis-wait", "Redis replicas that must have a commit.", type=click.IntRange(0), default=0, metavar="N"
)
@_option(
    "--data",
    "Without Redis: the SQLite file, by default in your data folder.",
    type=click.Path(dir_okay=False, path_type=Path),
)
@_option("--sandbox", "Accept rigs and ExpireDeadline, and lift the rate limits.", is_flag=True)
@_option("--api-key", "Repeatable. Then CreateTable needs one.", multiple=True, metavar="KEY")
@_option("--api-key-file", "A file of API keys, one a line.", type=_FILE)
@_option("--cors-origin", "Repeatable. Any origin if not given.", multiple=True, metavar="ORIGIN")
@_option("--tls-cert", "A PEM certificate chain, for both ports.", type=_FILE)
@_option("--tls-key", "Its PEM private key.", type=_FILE)
@_option("--client-address-header", "Set by a proxy that you trust, such as X-Forwarded-For.", metavar="NAME")
@_option(
    "--drain-delay",
    "After SIGTERM, how long to go on serving while unready.",
    type=click.FloatRange(0, _LONGEST_DRAIN_DELAY),
    default=_DEFAULT.drain_delay,
    metavar="SECONDS",
)
@_option("--log-level", "", type=click.Choice(["debug", "info", "warning", "error"], False), default="info")
@_limit("spectators", "Per table.")
@_limit("streams_per_token", "Watches per token on this replica.")
@_limit("streams", "Watches on this replica.")
@_limit("calls", "Calls under way on this replica.")
@_limit("creates_per_minute", "Tables created per client address.")
@_limit("wrong_codes_per_minute", "Wrong join codes per client address.")
def command(log_level: str, **flags: Any) -> None:
    """Serve gRPC, REST and the web table."""
    _refuse_blank_variables()
    config = _config(**flags)
    log_as_json(log_level)
    _allow_many_sockets()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        run(_serve(config))
    except CannotStart as error:
        raise click.ClickException(str(error)) from None


def _refuse_blank_variables() -> None:
    """click takes these for unset, and a mistyped secret would leave the server open, or on its own."""
    for name in ("API_KEY", "API_KEY_FILE", "REDIS", "REDIS_FILE", "TLS_CERT", "TLS_KEY"):
        if not os.environ.get(f"FACEDOWN_{name}", "unset").strip():
            raise click.UsageError(f"FACEDOWN_{name} is empty: give it a value, or unset it.")


def _config(
    *,
    host: str,
    grpc_port: int,
    http_port: int,
    redis: str | None,
    redis_file: Path | None,
    redis_prefix: str,
    redis_wait: int,
    data: Path | None,
    sandbox: bool,
    api_key: tuple[str, ...],
    api_key_file: Path | None,
    cors_origin: tuple[str, ...],
    tls_cert: Path | None,
    tls_key: Path | None,
    client_address_header: str | None,
    drain_delay: float,
    **limits: int,
) -> Config:
    stores = {"--redis": redis, "--redis-file": redis_file, "--data": data}
    if len(given := [flag for flag, value in stores.items() if value is not None]) > 1:
        raise click.UsageError(f"{' and '.join(given)} each name a store: give only one.")
    if redis_file:
        redis = _secrets_in(redis_file)[0]
    if redis is not None and not redis.strip():
        raise click.UsageError("--redis is empty: give a URL such as redis://127.0.0.1:6379.")
    if redis_wait and not redis:
        raise click.UsageError("--redis-wait needs --redis.")
    if grpc_port and grpc_port == http_port:
        raise click.UsageError("--grpc-port and --http-port must differ.")
    return Config(
        host=host.strip("[]"),
        grpc_port=grpc_port,
        http_port=http_port,
        tls=_tls(tls_cert, tls_key),
        cors_origins=_origins(cors_origin),
        client_address_header=client_address_header and client_address_header.strip().lower(),
        redis_url=redis and redis.strip(),
        redis_prefix=redis_prefix,
        redis_wait=redis_wait,
        data_file=None if redis else data or platformdirs.user_data_path("facedown") / "tables.db",
        sandbox=sandbox,
        api_keys=_api_keys([*api_key, *(_secrets_in(api_key_file) if api_key_file else ())]),
        limits=Limits(**limits),
        drain_delay=drain_delay,
    )


def _secrets_in(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (OSError, UnicodeError):
        raise click.UsageError(f"{path} cannot be read as text.") from None
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if not lines:
        raise click.UsageError(f"{path} is empty.")
    return lines


def _api_keys(given: list[str]) -> tuple[str, ...]:
    keys = tuple(key.strip() for key in given)
    if not all(key and key.isascii() and key.isprintable() for key in keys):
        raise click.UsageError("An API key must be printable ASCII, and not empty.")
    return keys


def _origins(given: tuple[str, ...]) -> tuple[str, ...]:
    origins = [origin.strip().rstrip("/").lower() for text in given for origin in text.split(",") if origin]
    if "*" in origins:
        return ()
    for origin in origins:
        with suppress(ValueError):
            parts = urlsplit(origin)
            if parts.netloc and origin == f"{parts.scheme}://{parts.netloc}":
                continue
        raise click.UsageError(f"--cors-origin must look like https://example.com, not {origin!r}.")
    return tuple(origins)


def _tls(certificate: Path | None, key: Path | None) -> Tls | None:
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise click.UsageError("--tls-cert and --tls-key go together.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError:
        raise click.UsageError(
            "--tls-cert and --tls-key must be a matching PEM pair with no password."
        ) from None
    return Tls(certificate, key)


def _allow_many_sockets() -> None:
    """The usual soft limit of 1,024 open files is far below the limit on streams."""
    if sys.platform != "win32":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


async def _serve(config: Config) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    loop.set_exception_handler(log_loop_failure)
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):
            loop.add_signal_handler(number, stop.set)
    async with running(config, GAMES, Clock()) as server:
        _greet(config, server)
        await stop.wait()
        log.info("Stopping")


def _greet(config: Config, server: Server) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
    shown = f"[{host}]" if ":" in host else host
    web = f"{'https' if config.tls else 'http'}://{shown}:{server.http_port}"
    everywhere = "" if host == config.host else " (and on this machine's other addresses)"
    click.echo(
        f"Facedown is listening{' as a sandbox' if config.sandbox else ''}{everywhere}.\n"
        f"  HTTP   {web}\n"
        f"  gRPC   {shown}:{server.grpc_port}\n"
        f"  Store  {server.store}\n"
        f"Open {web} to play."
    )
