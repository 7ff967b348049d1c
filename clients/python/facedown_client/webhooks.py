"""Receiving what a server posts to its --webhook-url."""

from collections.abc import Mapping

import standardwebhooks
from google.protobuf.json_format import Parse

from facedown.v1.webhook_pb2 import Webhook
from facedown_client._errors import Unauthenticated

__all__ = ["verify_webhook"]


def verify_webhook(secret: str, body: bytes | str, headers: Mapping[str, str]) -> Webhook:
    """Checks a post's signature and age, and parses it. `body` is as it arrived, unparsed.

    Raises Unauthenticated for a post that the server did not send, or sent over five minutes ago.
    """
    try:
        standardwebhooks.Webhook(secret.strip()).verify(body, dict(headers), json_parse=False)
    except standardwebhooks.WebhookVerificationError as error:
        raise Unauthenticated(f"The webhook is refused: {error}.") from None
    return Parse(body, Webhook(), ignore_unknown_fields=True)
