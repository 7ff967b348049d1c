import socket
from contextlib import contextmanager


@contextmanager
def dead_address(*, silent=False):
    """A port of our own that refuses connections, or takes them and never says a word."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if silent:
            held.listen()
        yield f"127.0.0.1:{held.getsockname()[1]}"
