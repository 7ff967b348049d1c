"""Renders what is in deploy/, and runs its programs on loopback."""

import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import yaml

from facedown.criminaldance.v1 import criminal_dance_pb2
from facedown.v1 import table_pb2, table_service_pb2
from tests.support.ports import reserved_ports
from tests.support.servers import clean_environment
from tests.support.tools import ROOT, need, run

DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "helm/facedown"
EVERYTHING = "--values", Path(__file__).with_name("everything.yaml")

NEW_TABLE = table_service_pb2.CreateTableRequest(
    settings=table_pb2.Settings(criminal_dance=criminal_dance_pb2.Options()), player_name="Ada"
)


def render(*flags):
    """The chart's objects, by "Kind/name"."""
    objects = filter(None, yaml.safe_load_all(run(need("helm"), "template", "facedown", CHART, *flags)))
    return {f"{each['kind']}/{each['metadata']['name']}": each for each in objects}


def answers(url, **options):
    return lambda: httpx.get(url, trust_env=False, **options).is_success


def listens(port):
    return lambda: socket.create_connection(("127.0.0.1", port)).close() is None


@contextmanager
def running(*command, ready, env=None):
    """A process that is ready. `.log()` is all that it printed."""
    with tempfile.NamedTemporaryFile("a") as log:
        environment = clean_environment(**env or {})
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        process.log = Path(log.name).read_text
        try:
            give_up_at = time.monotonic() + 150
            while not _is(ready):
                assert process.poll() is None and time.monotonic() < give_up_at, process.log()
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()
            process.wait()


def _is(ready):
    with suppress(OSError, httpx.TransportError):
        return ready()


@contextmanager
def facedown(*command, env, probe="/readyz", verify=None):
    """A server whose only change from the command given is that it listens on free loopback ports."""
    http, grpc = reserved_ports(2)
    url = f"{'https' if verify else 'http'}://127.0.0.1:{http}"
    ports = "--host=127.0.0.1", f"--http-port={http}", f"--grpc-port={grpc}"
    with running(*command, *ports, env=env, ready=answers(url + probe, verify=verify or False)) as server:
        server.http, server.grpc = url, f"127.0.0.1:{grpc}"
        yield server


@contextmanager
def redis(*command, folder):
    """Gives its port. The command is run as given, but for its address and its folder."""
    (port,) = reserved_ports(1)
    here = "--bind", "127.0.0.1", "--port", port
    arguments = [folder if argument == "/data" else argument for argument in command[1:]]
    with running(need(command[0]), *arguments, *here, ready=listens(port)):
        yield port
