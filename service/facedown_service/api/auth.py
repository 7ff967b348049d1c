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
    acting_as: str | None = None
    """The facedown-as header; None if it was not sent."""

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
