import atexit
from contextlib import ExitStack

from facedown_service.dev.ports import reserved_port

_held = ExitStack()
atexit.register(_held.close)


def reserved_ports(count):
    """For a program that must be told its port before it starts. They are kept until the tests end."""
    return [_held.enter_context(reserved_port("127.0.0.1")) for _ in range(count)]
