"""Which other sites' pages may read our replies."""

from collections.abc import Iterable, Sequence

from facedown_service.transports.http.exchange import Exchange, Header

_ALLOW_ORIGIN = b"access-control-allow-origin"
_EXPOSE = (
    b"access-control-expose-headers",
    b"retry-after, grpc-status, grpc-message, grpc-status-details-bin",
)
_VARY = (b"vary", b"origin")


def as_sent(origin: str) -> str:
    """As a client spells it: without a last slash, but for those of `file://`."""
    bare = origin.strip().rstrip("/").lower()
    return "file://" if bare == "file:" else bare


class Cors:
    def __init__(self, origins: Iterable[str]) -> None:
        self._origins = {as_sent(origin).encode() for origin in origins} or {b"*"}

    def allows(self, origin: bytes) -> bool:
        return b"*" in self._origins or origin.lower() in self._origins

    def headers(self, origin: bytes) -> Sequence[Header]:
        if b"*" in self._origins:
            return (_ALLOW_ORIGIN, b"*"), _EXPOSE
        if self.allows(origin):
            return (_ALLOW_ORIGIN, origin), _EXPOSE, _VARY
        return (_VARY,)


async def preflight(exchange: Exchange) -> None:
    """Grants whatever is asked: without the header that names its origin, a browser still refuses."""
    headers = [
        (b"access-control-allow-methods", exchange.headers[b"access-control-request-method"]),
        (b"access-control-max-age", b"86400"),
    ]
    if asked := exchange.headers.get(b"access-control-request-headers"):
        headers.append((b"access-control-allow-headers", asked))
    await exchange.reply_empty(204, headers)
