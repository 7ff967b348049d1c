"""Turns what a transport knows of a request into the one value that says who is calling."""

import hmac

from msgspec import Struct

from facedown_service.base.config import Config
from facedown_service.base.errors import ApiError, Reason
from facedown_service.table.callers import Anonymous, Caller, TokenHolder
from facedown_service.table.ids import hash_token


class Credentials(Struct, frozen=True):
    token: str
    """The bearer token or API key; empty if there is none."""
    address: str
    """The client's network address, for rate limits."""

    @classmethod
    def of(cls, authorization: str, peer: str, forwarded: str = "") -> "Credentials":
        """From the authorization header, the peer's address, and the trusted proxy's header if any.

        Only the last address in that header is the proxy's word; a client can send the others.
        """
        scheme, _, token = authorization.strip().partition(" ")
        return cls(
            token.strip() if scheme.lower() == "bearer" else "",
            forwarded.rpartition(",")[2].strip() or peer,
        )

    def __repr__(self) -> str:
        return "<Credentials>"


class Auth:
    def __init__(self, config: Config) -> None:
        self._api_keys = [hash_token(key) for key in config.api_keys]

    def caller(self, credentials: Credentials, *, needs_token: bool) -> Caller:
        if credentials.token:
            return TokenHolder(hash_token(credentials.token), credentials.address)
        if needs_token:
            raise ApiError(Reason.BAD_TOKEN, 'This call needs the header "authorization: Bearer <token>".')
        return Anonymous(credentials.address)

    def require_api_key(self, caller: Caller) -> bytes:
        """Returns the key's hash, or no bytes on a server without keys."""
        if not self._api_keys:
            return b""
        if isinstance(caller, TokenHolder) and any(
            hmac.compare_digest(caller.token_hash, known) for known in self._api_keys
        ):
            return caller.token_hash
        raise ApiError(Reason.BAD_TOKEN, 'Creating a table needs "authorization: Bearer <API key>" here.')
