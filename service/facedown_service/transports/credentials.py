"""A request's credentials, from its headers."""

from facedown_service.api.auth import Credentials


def credentials_of(authorization: str, acting_as: str | None, peer: str, forwarded: str) -> Credentials:
    """Only the last address in `forwarded` is the proxy's word; a client can send the others."""
    scheme, _, token = authorization.strip().partition(" ")
    return Credentials(
        token.strip() if scheme.lower() == "bearer" else "",
        forwarded.rpartition(",")[2].strip() or peer,
        acting_as,
    )
