"""A `facedown` command in a pseudo-terminal, driven as a person would drive it."""

import errno
import os
import pty
import re
import select
import subprocess
import termios
from contextlib import contextmanager

from tests.support.servers import clean_environment
from tests.support.tools import FACEDOWN

OUR_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|\x1b\[K|\r")
_PATIENCE = 60


class Terminal:
    def __init__(self, arguments, env):
        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 100))
        environment = clean_environment(
            TERM="xterm", LINES="", COLUMNS="", NO_COLOR="", PYTHONUTF8="1", **env
        )
        self.process = subprocess.Popen(
            [FACEDOWN, *arguments], stdin=slave, stdout=slave, stderr=slave, env=environment
        )
        os.close(slave)
        self.raw = b""
        self._read_to = 0

    @property
    def text(self):
        whole_controls = re.sub(rb"\x1b[\[0-9;]*$", b"", self.raw)
        return OUR_CONTROLS.sub("", whole_controls.decode(errors="ignore"))

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def expect(self, pattern):
        """Waits for it in what has come since the last thing expected."""
        while not (found := re.compile(pattern).search(self.text, self._read_to)):
            assert self._read(), f"it ended without {pattern!r}:\n{self.text[-3000:]}"
        self._read_to = found.end()
        return found

    def exit_code(self):
        while self._read():
            pass
        assert "Traceback" not in self.text
        return self.process.wait()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def _read(self):
        assert select.select([self._master], [], [], _PATIENCE)[0], f"it went quiet:\n{self.text[-3000:]}"
        try:
            more = os.read(self._master, 65536)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            return False
        self.raw += more
        return bool(more)


@contextmanager
def terminal(*arguments, **env):
    opened = Terminal(arguments, env)
    try:
        yield opened
    finally:
        opened.close()
