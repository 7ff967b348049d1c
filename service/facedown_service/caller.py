"""Who is calling, as far as a transport can tell."""

from msgspec import Struct


class Caller(Struct, frozen=True):
    token: str
    """The bearer token or API key; empty if there is none."""
    address: str
    """The client's network address, for rate limits."""

    @classmethod
    def of(cls, authorization: str, peer: str, forwarded: str = "") -> "Caller":
        """From the authorization header, the peer's address, and the trusted proxy's header if any.

        Only the last address in that header is the proxy's word; a client can send the others.
        """
        scheme, _, token = authorization.strip().partition(" ")
        return cls(
            token.strip() if scheme.lower() == "bearer" else "",
            forwarded.rpartition(",")[2].strip() or peer,
        )

    def __repr__(self) -> str:
        return "<Caller>"
