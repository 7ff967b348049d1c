import socket
from contextlib import ExitStack, contextmanager


@contextmanager
def dead_address(*, silent=False):
    """A port of our own that refuses connections, or takes them and never says a word."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if silent:
            held.listen()
        yield f"127.0.0.1:{held.getsockname()[1]}"


def free_ports(count):
    """For a program that must be told its port before it starts."""
    with ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [str(server.getsockname()[1]) for server in servers]
