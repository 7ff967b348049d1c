"""Keeps a port for a server that is yet to start, or that will start again."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def reserved_port(host: str, port: int = 0) -> Iterator[int]:
    """Gives the port, or a free one for 0. The system will not hand it to a program that asks for any port.

    A server can still listen on it, with SO_REUSEADDR as servers do.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with suppress(OSError):  # The server will say why it cannot have it.
            holder.bind((host, port))
            port = holder.getsockname()[1]
        if sys.platform != "linux":  # Elsewhere the holder would keep the server out too.
            holder.close()
        yield port
