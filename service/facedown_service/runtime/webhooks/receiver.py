"""The receiver at --webhook-url, and posts to it that are signed as Standard Webhooks describes."""

import asyncio
import base64
import hmac
import time
from collections.abc import Sequence

import aiohttp

ANSWER_SECONDS = 10
_IDLE_SECONDS = 4
"""Less than the 5 s after which Node and uvicorn close a connection, perhaps under a post."""


class NotDelivered(Exception):
    """The text holds nothing of the address, which may have a password, or of the answer's body."""


class Receiver:
    def __init__(self, url: str, secrets: Sequence[bytes]) -> None:
        self._url = url
        self._secrets = secrets
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(keepalive_timeout=_IDLE_SECONDS),
            headers={"content-type": "application/json", "user-agent": "Facedown"},
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )

    async def post(self, webhook_id: str, body: bytes) -> None:
        """Only the answer's status is read, so its body can neither fill memory nor take time."""
        headers = self._signed(webhook_id, body)
        try:
            async with (
                asyncio.timeout(ANSWER_SECONDS),
                self._session.post(self._url, data=body, headers=headers, allow_redirects=False) as answer,
            ):
                status = answer.status
        except TimeoutError:
            raise NotDelivered(f"no answer within {ANSWER_SECONDS} s") from None
        except aiohttp.ClientError as error:
            raise NotDelivered(type(error).__name__) from None
        if not 200 <= status < 300:
            raise NotDelivered(f"status {status}")

    async def close(self) -> None:
        await self._session.close()

    def _signed(self, webhook_id: str, body: bytes) -> dict[str, str]:
        # Not the table's clock: the receiver compares this with its own.
        timestamp = str(int(time.time()))
        content = f"{webhook_id}.{timestamp}.".encode() + body
        signatures = [base64.b64encode(hmac.digest(secret, content, "sha256")) for secret in self._secrets]
        return {
            "webhook-id": webhook_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": " ".join(f"v1,{signature.decode()}" for signature in signatures),
        }
