"""Real `facedown serve` processes."""

import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from facedown_service.dev.ports import reserved_port
from tests.support.tools import FACEDOWN

_GREETING = re.compile(r"HTTP +(\S+)\n +gRPC +(\S+)\n")


def clean_environment(**variables):
    return {k: v for k, v in os.environ.items() if not k.startswith("FACEDOWN_")} | variables


class ServerProcess:
    def __init__(self, flags, folder, env, subcommand="serve"):
        self._subcommand, self._flags = subcommand, [str(flag) for flag in flags]
        if subcommand == "serve" and not {"--redis", "--redis-file", "--data"} & set(self._flags):
            self._flags += ["--data", str(folder / "tables.db")]
        self._env = clean_environment(**env)
        self._log = folder / "server.log"
        self._greeting = folder / "greeting.txt"
        self.process = None

    @property
    def pid(self):
        return self.process.pid

    def start(self):
        command = [FACEDOWN, self._subcommand, *self._flags]
        with self._greeting.open("w") as greeting, self._log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=greeting, stderr=log, env=self._env)
        give_up_at = time.monotonic() + 60
        while not (found := _GREETING.search(self._greeting.read_text())):
            assert self.process.poll() is None and time.monotonic() < give_up_at, self.log()
            time.sleep(0.02)
        self.http, self.grpc = found.groups()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Sends SIGTERM, and returns the exit code."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(30)

    def restart(self):
        """Starts again on the same ports and store."""
        if self.process.poll() is None:
            self.stop()
        self.start()

    def log(self):
        return self._log.read_text()


@contextmanager
def serve(*flags, env=None, subcommand="serve"):
    with (
        tempfile.TemporaryDirectory() as folder,
        reserved_port("127.0.0.1") as http,
        reserved_port("127.0.0.1") as grpc,
    ):
        flags = "--http-port", http, "--grpc-port", grpc, *flags
        server = ServerProcess(flags, Path(folder), env or {}, subcommand)
        try:
            server.start()
            yield server
        finally:
            server.kill()
