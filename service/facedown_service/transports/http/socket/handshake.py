"""Judges a request to become a WebSocket."""

from websockets.datastructures import Headers
from websockets.exceptions import InvalidHandshake
from websockets.http11 import Request
from websockets.server import ServerProtocol

from facedown_service.base.errors import quoted
from facedown_service.transports.http.cors import Cors
from facedown_service.transports.http.exchange import Head
from facedown_service.transports.http.failures import Failure

PATH = "/v1/socket"
NOT_A_HANDSHAKE = Failure.plain(
    426,
    f"{PATH} is a WebSocket. A proxy in front of it must pass on the headers Upgrade and Connection.",
    (b"upgrade", b"websocket"),
)

_HEADERS = ("connection", "upgrade", "sec-websocket-key", "sec-websocket-version")
_ACCEPTED = (
    b"HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n"
    b"sec-websocket-accept: %b\r\n\r\n"
)


def answer(head: Head, cors: Cors) -> bytes | Failure:
    """Agrees to no compression, as a message's length would then tell of the secrets in it."""
    origin = head.header(b"origin")
    is_own = origin.partition("://")[2].lower() == head.header(b"host").lower()
    if origin and not is_own and not cors.allows(head.headers[b"origin"]):
        return Failure.plain(403, f"Pages of {quoted(origin)} may not call this server: see --cors-origin.")
    try:
        headers = Headers([(name, line) for name in _HEADERS for line in head.lines(name.encode())])
        accept, _, _ = ServerProtocol().process_request(Request(PATH, headers))
    except InvalidHandshake as error:
        return Failure.plain(400, f"This is no WebSocket handshake: {error}.")
    return _ACCEPTED % accept.encode()
